"""The tables of docs/accuracy.md: `python -m benchmarks.accuracy`.

The first run describes every photo, which takes about twenty minutes of one core.
"""

import hashlib
from collections import defaultdict
from dataclasses import replace
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps

from benchmarks import photos
from sia_extractor.describe import describe
from sia_extractor.learned.build import published
from sia_extractor.learned.runtime import Session
from sia_ranker.evaluation.evaluate import evaluate
from sia_ranker.fitting.fit import fit
from sia_ranker.space.distances import unit
from sia_shared.domain.descriptors import PROFILES
from sia_shared.wire.reports import Tuning
from tests.needs import DATA

SETS = ("dogs30", "pets", "grocery")


def table(title, columns, rows):
    """Prints Markdown, with shares in percent."""
    print(f"\n| {title} | {' | '.join(columns)} |\n" + "|---" * (len(columns) + 1) + "|")
    for name, shares in rows.items():
        print(f"| {name} | {' | '.join('' if s is None else f'{100 * s:.1f}' for s in shares)} |")


@cache
def peer():
    return Session(published("dino"))


def scripted_vector(photo):
    """DINOv2-base in float32 with its makers' preprocessing: 256 px, then the central 224."""

    def compute():
        square = ImageOps.fit(Image.open(photo).convert("RGB"), (256, 256))
        return peer().run(pixels=np.asarray(square.crop((16, 16, 240, 240)))).tobytes()

    key = hashlib.sha256(photo.read_bytes()).hexdigest(), "scripted"
    return unit(np.frombuffer(photos.cached(key, compute), np.float32))


def scripted(name):
    """The top-1 accuracy of taking the nearest example's concept."""
    shown, asked = (photos.labelled(DATA / name / part) for part in ("examples", "queries"))
    examples = np.array([scripted_vector(photo) for photo, _ in shown])
    nearest = [(examples @ scripted_vector(photo)).argmax() for photo, _ in asked]
    return np.mean([shown[at][1] == folder for at, (_, folder) in zip(nearest, asked, strict=True)])


def measure(name, profile="fast", *, precision=0.95, choose=list, strangers=(), **metric):
    """`choose` picks the examples to learn from, and `metric` overrides what fitting chose."""
    examples, queries, taxonomy = photos.collection(
        name, profile, (name, profile) == ("pets", "classic")
    )
    examples, queries = choose(examples), [*queries, *((image, None) for image in strangers)]
    model, _ = fit(examples, taxonomy, Tuning(profile=profile, precision=precision))
    model = replace(model, metric=replace(model.metric, **metric))
    return evaluate(model, examples, queries, taxonomy, experiments=profile == "classic")


def in_sizes(*sizes, skip=0):
    """Chooses so many examples of each concept, in turn."""

    def choose(examples):
        by_concept = defaultdict(list)
        for example in examples:
            by_concept[example.concept].append(example)
        groups = enumerate(by_concept.values())
        return [each for at, group in groups for each in group[skip:][: sizes[at % len(sizes)]]]

    return choose


def blanks():
    random = np.random.default_rng(0)
    colors = [(0, 0, 0), (255, 255, 255), (128, 128, 128), *random.integers(256, size=(9, 3))]
    images = [np.full((300, 400, 3), color, np.uint8) for color in colors]
    images += [
        random.integers(256, size=(side, side, 3), dtype=np.uint8) for side in (64, 224, 600)
    ]
    images += [image[..., :1].repeat(3, axis=2) for image in images[-3:]]
    return [describe(image, PROFILES["fast"]) for image in images]


def strangers():
    """What dogs30 was never taught."""
    taught = {folder for _, folder in photos.labelled(DATA / "dogs30" / "examples")}
    found = {
        "grocery": [photo for photo, _ in photos.labelled(DATA / "grocery" / "queries")],
        "cats": [
            p for p, (name,) in photos.labelled(DATA / "pets" / "queries") if name[0].isupper()
        ],
        "horses.jpg": [files("sia") / "samples" / "horses.jpg"],
        "other breeds": [
            p for p, breed in photos.labelled(DATA / "dogs120") if breed not in taught
        ],
    }
    described = {kind: [photos.vectors(p, "fast") for p in paths] for kind, paths in found.items()}
    return {"blank and noise": blanks(), **described}


def main():
    found = {p: [measure(name, p) for name in SETS] for p in ("accurate", "fast", "classic")}
    rows = {f"`{profile}`": [each.top1 for each in found[profile]] for profile in found}
    rows["the thesis as written"] = [each.experiments.top1 for each in found["classic"]]
    rows["a script"] = [scripted(name) for name in SETS]
    rows["`fast`, feature weights forced on"] = [measure(n, subspaces=True).top1 for n in SETS]
    for descriptor in ("vit", "dino"):
        alone = [measure(name, "accurate", weights={descriptor: 1}).top1 for name in SETS]
        rows[f"`{descriptor}` alone"] = alone
    table("Top-1", SETS, rows)
    votes = found["classic"][SETS.index("pets")].experiments.votes
    table("The thesis on heads", ("first", "second", "third"), votes)

    for profile, results in found.items():
        rows = {
            "top-3": [each.top3 for each in results],
            "right, the root not counted": [each.precision for each in results],
            **{v: [each.verdicts[v].coverage for each in results] for v in results[0].verdicts},
            "calibration error": [each.calibration_error for each in results],
        }
        table(f"`{profile}`", SETS, rows)

    unseen = strangers()
    rows = {
        f"{kind} ({len(images)})": measure("dogs30", strangers=images).stranger_verdicts.values()
        for kind, images in unseen.items()
    }
    table("Shown to dogs30", ("match", "broader", "unknown"), rows)

    rows = {}
    for aim in (0.9, 0.95, 0.97, 0.98, 0.99):
        result = measure("dogs30", precision=aim, strangers=unseen["other breeds"])
        wrong = result.stranger_verdicts["match"]
        rows[aim] = [result.verdicts["match"].coverage, result.precision, wrong]
    table("Precision aimed at", ("own matched", "own right", "other breeds matched"), rows)

    lone = [
        measure("dogs30", choose=in_sizes(1, skip=n), strangers=unseen["cats"]) for n in range(6)
    ]
    figures = [
        (r.top1, r.verdicts["unknown"].coverage, r.stranger_verdicts["unknown"]) for r in lone
    ]
    table(
        "One example",
        ("top-1", "own unknown", "cats unknown"),
        {"dogs30": np.mean(figures, axis=0)},
    )

    table(
        "Top-1 among uneven concepts",
        ("1 example", "2", "6"),
        {name: uneven(name) for name in SETS},
    )


def uneven(name, sizes=(1, 2, 6)):
    """Each concept has each size once."""
    examples, top1 = photos.collection(name, "fast", False)[0], defaultdict(list)
    for turn in range(len(sizes)):
        choose = in_sizes(*np.roll(sizes, turn))
        kept = [example.concept for example in choose(examples)]
        for figures in measure(name, choose=choose).concepts:
            top1[kept.count(figures.concept)].append(figures.top1)
    return [np.mean(top1[size]) for size in sizes]


if __name__ == "__main__":
    main()
