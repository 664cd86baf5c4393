"""The figures for facets in docs/accuracy.md: `python -m benchmarks.facets [SECTION]...`.

Only `queries` and `names_alone` look at the queries. Make choices by the other sections.
"""

import csv
import hashlib
import sys
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from benchmarks.accuracy import table
from benchmarks.photos import text, vectors
from sia_annotator.ontology.build import build
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_ranker.facets.fit import fit_facets
from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_ranker.names.wording import wordings
from sia_shared.domain.descriptors import CLASSIC, SUBJECT
from sia_shared.domain.records import identify
from sia_shared.wire.reports import Tuning
from tests.needs import DATA

FASHION = DATA / "fashion"
FACETS = ("article", "colour", "gender")
FOLDS = 5


@dataclass(frozen=True)
class Product:
    """`ids` are those that the gateway gives its examples, since they decide a fit's folds."""

    file: str
    labels: tuple[str, ...]
    ids: tuple[str, ...]
    vectors: dict


def rows(part):
    with (FASHION / f"{part}.csv").open() as file:
        return list(csv.DictReader(file))


@cache
def shop():
    """The taxonomy that `sia learn --labels` builds."""
    folders = sorted({(facet, row[facet]) for row in rows("examples") for facet in FACETS})
    options = {"vocabulary": None, "overrides": {}, "previous": None}
    return build(collection="shop", folders=folders, facets=FACETS, **options)[0]


@cache
def names():
    worded = {facet.name: wordings(shop().within(facet)) for facet in shop().facets}
    return {
        facet: Names.of(own, {each.sentence: text(each.sentence) for each in own})
        for facet, own in worded.items()
    }


def described(path, example):
    subject = describe(decode(path.read_bytes()).pixels, SUBJECT)
    return vectors(path, "balanced", example=example) | subject


@cache
def products(part, how=described):
    return [
        Product(
            row["file"],
            tuple(shop().concept_of((facet, row[facet])) for facet in FACETS),
            tuple(identify([facet, row[facet], path.name], blob, 1, None) for facet in FACETS),
            how(path, part == "examples"),
        )
        for row in rows(part)
        for path in [FASHION / part / row["file"]]
        for blob in [hashlib.sha256(path.read_bytes()).hexdigest()]
    ]


def fitted(shown, profile="balanced", *, subject=True, facets=FACETS):
    examples = [
        Example(id, label, each.vectors, each.file, photo=each.file)
        for each in shown
        for facet, label, id in zip(FACETS, each.labels, each.ids, strict=True)
        if facet in facets
    ]
    named = {facet: names()[facet] for facet in facets} if profile == "balanced" else {}
    return fit_facets(examples, shop(), Tuning(profile=profile, subject=subject), named)


def outcomes(model, asked):
    """For each product and facet: whether its first candidate is right, a match, and how likely."""
    answered = model.answers([each.vectors for each in asked], shop())
    return np.array(
        [
            [
                (a.votes[0].concept == label, a.verdict == "match", a.votes[0].probability)
                if a.votes
                else (0, 0, 0)
                for a, label in zip(answers, product.labels, strict=True)
            ]
            for answers, product in zip(answered, asked, strict=True)
        ]
    )


def figures(found):
    right, matched, chance = np.moveaxis(found, -1, 0)
    return {
        "First candidate right": right.mean(axis=0),
        "Its mean probability": chance.mean(axis=0),
        "`match`": matched.mean(axis=0),
        "Matches right": (right * matched).sum(axis=0) / matched.sum(axis=0).clip(min=1),
    }


def held_out(shown, **how):
    """The outcomes of the examples, each answered by a whole fit to four fifths of them."""
    folds = np.random.default_rng(0).permutation(len(shown)) % FOLDS
    found = []
    for fold in range(FOLDS):
        kept, asked = (
            [each for each, at in zip(shown, folds, strict=True) if (at == fold) == held]
            for held in (False, True)
        )
        found.append(outcomes(fitted(kept, **how), asked))
    return np.concatenate(found)


def cross_validated():
    table("Cross-validated", FACETS, figures(held_out(products("examples"))))


def queries():
    model, asked = fitted(products("examples")), products("queries")
    table("Queries", FACETS, figures(outcomes(model, asked)))
    looks = np.mean([model.doubts(each.vectors, shop()) for each in asked])
    print(f"\nSecond looks: {100 * looks:.1f}")
    for facet, report in model.reports(shop()).items():
        weights = {name: weight for name, weight in report.weights.items() if weight}
        print(facet, weights, f"names {report.name_weight}, rarity {report.rarity_weight}")


def names_alone():
    table("Names alone", FACETS, figures(outcomes(fitted([]), products("queries"))))


def repainted(path, _):
    """The classic descriptors of a photo whose white backdrop has a random colour instead."""
    pixels = decode(path.read_bytes()).pixels.copy()
    _, areas = cv2.connectedComponents((pixels.min(axis=2) > 240).astype(np.uint8))
    border = np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]])
    colour = np.random.default_rng(int(path.stem)).integers(256, size=3)
    pixels[np.isin(areas, border[border > 0])] = colour
    return describe(pixels, [*CLASSIC, *SUBJECT])


def colour():
    """What the subject's descriptors bring, in cross-validation of that facet alone."""
    shown, at = products("examples"), FACETS.index("colour")
    trials = {f"`{profile}`": (shown, profile) for profile in ("balanced", "fast", "classic")}
    trials["`classic`, on random backdrops"] = products("examples", repainted), "classic"
    found = {
        title: [
            held_out(each, profile=profile, subject=subject, facets=["colour"])[:, at, 0].mean()
            for subject in (False, True)
        ]
        for title, (each, profile) in trials.items()
    }
    table("Colour", ("without the subject's", "with them"), found)


SECTIONS = (cross_validated, colour, queries, names_alone)

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
