"""The tables of docs/accuracy.md: `python -m benchmarks.accuracy [SECTION]...`.

The first run describes every photo, which takes about an hour of one core.
"""

import csv
import sys
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from benchmarks import peers
from benchmarks.photos import Photos, labelled, vectors
from sia_extractor.describe import describe
from sia_ranker.evaluation.evaluate import thesis_on
from sia_ranker.evaluation.figures import figures
from sia_ranker.evaluation.truth import Truth
from sia_shared.domain.descriptors import PROFILES
from sia_shared.words import iris
from tests.needs import DATA

SETS = ("dogs30", "pets", "grocery")
SMALL = 0.15
"""A small subject's boxes cover less than this share of its photo."""


def table(title, columns, rows):
    """Prints Markdown, with shares in percent."""
    print(f"\n| {title} | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for name, shares in rows.items():
        cells = ("" if share is None else f"{100 * share:.1f}" for share in shares)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


@cache
def photos(name):
    return Photos.of(name)


@cache
def fitted(chosen, profile, precision):
    return chosen.fit(profile, precision=precision)


def measure(chosen, profile="balanced", *, precision=0.95, strangers=None, experiments=False):
    """On the collection's queries, or else on `strangers`, which are described images."""
    queries = chosen.queries(profile) if strangers is None else [(s, None) for s in strangers]
    (model, _), examples = fitted(chosen, profile, precision), chosen.examples(profile)
    images, taxonomy = [image for image, _ in queries], chosen.taxonomy
    shown = [Truth.of([concept] if concept else [], taxonomy) for _, concept in queries]
    found = figures(model.answer(images, taxonomy), shown, taxonomy, profile)
    repeated = thesis_on(model.descriptors, examples, images, shown) if experiments else None
    return replace(found, experiments=repeated)


def described(paths):
    return [vectors(path, "balanced") for path in paths]


def other_breeds():
    taught = photos("dogs30").folders
    return [(path, breed) for path, breed in labelled(DATA / "dogs120") if breed not in taught]


def rivals_named():
    """The shares of the other breeds that are given a rival, and given their own breed as one."""
    dogs, (paths, breeds) = photos("dogs30"), zip(*other_breeds(), strict=True)
    answers = fitted(dogs, "balanced", 0.95)[0].answer(described(paths), dogs.taxonomy)
    named = np.array([answer.rival.iri if answer.rival else "" for answer in answers])
    truths = [iris.of_synset(iris.synset_in(name)) for (name,) in breeds]
    return [np.mean(named != ""), np.mean(named == truths)]


def main_figures():
    """The profiles beside the scripts, and their verdicts."""
    every = [photos(name) for name in SETS]
    found = {
        f"`{p}`": [measure(each, p) for each in every] for p in ("accurate", "balanced", "fast")
    }
    found["Names alone"] = [measure(each.by_name()) for each in every]
    rows = {title: [each.top1 for each in results] for title, results in found.items()}
    rows["A script: the nearest name"] = [peers.by_names(each) for each in every]
    rows["A script: the nearest mean"] = [peers.by_means(each) for each in every]
    table("Top-1", SETS, rows)
    for title, results in found.items():
        table(title, SETS, verdicts(results))
    table("`balanced`", SETS, {"second looks": [second_looks(each) for each in every]})
    rows = {
        p: [fitted(each, p, 0.95)[1].accuracy for each in every] for p in ("accurate", "balanced")
    }
    table("Cross-validated on the examples", SETS, rows)


def verdicts(results):
    return {
        **{v: [each.verdicts[v].coverage for each in results] for v in results[0].verdicts},
        "matches right": [each.verdicts["match"].precision for each in results],
        "answers right, the root not counted": [each.precision for each in results],
        "top-3": [each.top3 for each in results],
        "calibration error": [each.calibration_error for each in results],
    }


def second_looks(chosen):
    model, _ = fitted(chosen, "balanced", 0.95)
    return np.mean([model.doubts(q, chosen.taxonomy) for q, _ in chosen.queries("balanced")])


def bad_names():
    """Names that mean nothing, and names that belong to other concepts."""
    columns = []
    for name in SETS:
        plain = photos(name).plainly()
        folders, fifth = plain.folders, plain.folders[::5]
        shuffled = [folders[at] for at in np.random.default_rng(0).permutation(len(folders))]
        renamings = {
            "Numbers": [(f"class_{n:02}",) for n in range(len(folders))],
            "All shuffled": shuffled,
            "A fifth shuffled": [fifth[fifth.index(f) - 1] if f in fifth else f for f in folders],
        }
        columns.append(
            {
                title: measure(plain.renamed(dict(zip(folders, new, strict=True)).get)).top1
                for title, new in renamings.items()
            }
        )
    table("Top-1, `balanced`", SETS, {row: [each[row] for each in columns] for row in columns[0]})


def strangers():
    """Untaught relatives, and photos of another domain."""
    dogs, breeds = photos("dogs30"), described(path for path, _ in other_breeds())
    rows = {}
    for profile, aim in (("fast", 0.95), *(("balanced", aim) for aim in (0.9, 0.95, 0.97, 0.98))):
        own = measure(dogs, profile, precision=aim)
        others = measure(dogs, profile, precision=aim, strangers=breeds).stranger_verdicts
        rows[f"`{profile}`, {aim}"] = [
            own.verdicts["match"].coverage,
            own.precision,
            others["match"],
        ]
    table("dogs30", ("own matched", "own right", "other breeds matched"), rows)
    table("Other breeds", ("a rival named", "the right one"), {"`balanced`": rivals_named()})

    rows = {}
    for name in ("pets", "grocery"):
        halves = [photos(name).teaching(half) for half in _halves(photos(name).folders)]
        for profile in ("fast", "balanced"):
            results = [measure(each, profile) for each in halves]
            shares = [(r.verdicts["match"].coverage, r.stranger_verdicts["match"]) for r in results]
            rows[f"{name}, `{profile}`"] = np.mean(shares, axis=0)
    table("Half of the concepts taught", ("own matched", "others matched"), rows)

    pets = photos("pets").asked
    domains = {
        "groceries": (described(path for path, _ in photos("grocery").asked), SETS[:2]),
        "pets": (described(path for path, _ in pets), SETS[2:]),
        "cats": (described(path for path, (name,) in pets if name[0].isupper()), SETS[:1]),
        "clothes": (described(sorted((DATA / "fashion" / "queries").glob("*.jpg"))[::5]), SETS),
        "blank or noise": (_blanks(), SETS),
    }
    for title, choose in (("examples", photos), ("names alone", lambda n: photos(n).by_name())):
        rows = {
            f"{len(images)} {kind}": [
                measure(choose(name), strangers=images).stranger_verdicts["unknown"]
                if name in foreign_to
                else None
                for name in SETS
            ]
            for kind, (images, foreign_to) in domains.items()
        }
        table(f"`unknown`, with {title}", SETS, rows)


def _halves(folders):
    """Three random splits, each taught both ways."""
    for draw in range(3):
        order = np.random.default_rng(draw).permutation(len(folders))
        yield from ([folders[at] for at in half] for half in np.array_split(order, 2))


def _blanks():
    random = np.random.default_rng(0)
    colors = [(0, 0, 0), (255, 255, 255), (128, 128, 128), *random.integers(256, size=(9, 3))]
    images = [np.full((300, 400, 3), color, np.uint8) for color in colors]
    images += [random.integers(256, size=(n, n, 3), dtype=np.uint8) for n in (64, 224, 600)]
    images += [image[..., :1].repeat(3, axis=2) for image in images[-3:]]
    return [describe(image, PROFILES["balanced"]) for image in images]


def few_examples():
    """One example a concept, in each of six choices, and concepts of uneven sizes."""
    rows = defaultdict(list)
    for name in SETS:
        for profile in ("balanced", "fast"):
            results = [measure(photos(name).keeping(1, skip=n), profile) for n in range(6)]
            rows[f"`{profile}`: top-1"].append(np.mean([each.top1 for each in results]))
            if profile == "balanced":
                rows["calibration error"].append(np.mean([r.calibration_error for r in results]))
    table("One example", SETS, rows)
    table("Top-1 among uneven concepts", ("1 example", "2", "6"), {n: _uneven(n) for n in SETS})


def _uneven(name, sizes=(1, 2, 6)):
    """Each concept has each size once."""
    top1 = defaultdict(list)
    for turn in range(len(sizes)):
        chosen = photos(name).keeping(*np.roll(sizes, turn))
        kept = [chosen.concept(folder) for _, folder in chosen.shown]
        for each in measure(chosen).concepts:
            top1[kept.count(each.concept)].append(each.top1)
    return [np.mean(top1[size]) for size in sizes]


def small_subjects():
    """VOC's photos of one concept. The vocabulary lists all twenty, since four have no example."""
    objects = defaultdict(list)
    with (DATA / "voc" / "objects.csv").open() as file:
        for row in csv.DictReader(file):
            if row["difficult"] == "0":
                objects[row["file"]].append(row)

    def single(part):
        for path in sorted((DATA / "voc" / part).glob("*.jpg")):
            if len(concepts := {row["concept"] for row in objects[path.name]}) == 1:
                yield path, tuple(concepts)

    def is_small(path):
        with Image.open(path) as image:
            covered = sum(int(row["width"]) * int(row["height"]) for row in objects[path.name])
            return covered < SMALL * image.width * image.height

    listed = tuple(sorted({(row["concept"],) for rows in objects.values() for row in rows}))
    asked = tuple(each for each in single("queries") if is_small(each[0]))
    voc = Photos("voc", tuple(single("examples")), asked, listed)
    rows = {
        "`balanced`": [measure(voc).top1],
        "Names alone": [measure(replace(voc, shown=())).top1],
    }
    table(f"{len(asked)} small subjects", ("top-1",), rows)


def thesis():
    """The classic descriptors, which see only the heads of pets."""
    every = [Photos.of(name, heads=name == "pets") for name in SETS]
    results = [measure(each, "classic", experiments=True) for each in every]
    rows = {
        "top-1": [each.top1 for each in results],
        "the thesis as written": [each.experiments.top1 for each in results],
    }
    table("`classic`", SETS, rows | verdicts(results))
    votes = results[SETS.index("pets")].experiments.votes
    table("The thesis on heads", ("first", "second", "third"), votes)


SECTIONS = (main_figures, bad_names, strangers, few_examples, small_subjects, thesis)

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
