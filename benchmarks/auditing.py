"""What an audit achieves, and whether its intervals hold: `python -m benchmarks.auditing`.

Half of a set's concepts are taught, and all its queries stand for the uploads.
"""

from collections import defaultdict

import numpy as np

from benchmarks.accuracy import table
from benchmarks.photos import Photos
from sia_ranker.evaluation.audit import audit_facet
from sia_ranker.evaluation.truth import Truth
from sia_shared.domain.intervals import corrected_count

AIM, SIZE, DRAWS = 0.95, 150, 200
HALVES = (10, 11)
"""Seeds of random halves, each taught both ways. The constants were chosen on other halves."""


def audits(photos, profile):
    """For each figure, its value in each seeded draw."""
    taxonomy, (images, concepts) = photos.taxonomy, zip(*photos.queries(profile), strict=True)
    answers = photos.fit(profile, precision=AIM)[0].answer(images, taxonomy)
    truths = [Truth.of([concept] if concept else [], taxonomy) for concept in concepts]
    shown, found = np.array([concept or "" for concept in concepts]), defaultdict(list)
    before = matched(answers)
    for draw in range(DRAWS):
        drawn = np.random.default_rng(draw).permutation(len(answers)) < SIZE
        sample = [[each[at] for at in np.flatnonzero(drawn)] for each in (answers, truths)]
        thresholds, report = audit_facet(*sample, taxonomy.facets[0], taxonomy, AIM)
        after = matched(map(thresholds.applied, answers))
        (precision, recall), others = rates(after, shown), rates(after[~drawn], shown[~drawn])
        counts = [count_holds(after == iri, shown == iri, drawn) for iri in set(shown) - {""}]
        figures = {
            "precision before": rates(before, shown)[0],
            "precision of the other matches after": others[0],
            "draws in which that reaches the aim": others[0] >= AIM,
            "recall before": rates(before, shown)[1],
            "recall of the other photos after": others[1],
            "draws certified": report.result == "certified",
            "precision reported": report.precision.estimate,
            "its interval's lower end": report.precision.low,
            "interval holds the precision of all matches": holds(report.precision, precision),
            "interval holds that of the other matches": holds(report.precision, others[0]),
            "interval holds the recall": holds(report.recall, recall),
            "intervals hold a concept's count": np.mean(counts),
            "interval holds the count of all concepts": count_holds(
                after != "", shown != "", drawn
            ),
        }
        for name, value in figures.items():
            found[name].append(value)
    return found


def matched(answers):
    return np.array([each.concept if each.verdict == "match" else "" for each in answers])


def rates(given, shown):
    """Precision and recall."""
    right = ((given == shown) & (shown != "")).sum()
    return right / max((given != "").sum(), 1), right / (shown != "").sum()


def holds(interval, truth):
    return interval.low <= round(truth, 4) <= interval.high


def count_holds(counted, shows, drawn):
    groups = [(shows[drawn & each].sum(), (drawn & each).sum()) for each in (counted, ~counted)]
    return holds(corrected_count(counted.sum(), (~counted).sum(), *groups), shows.sum())


def main():
    for name, profile in (("pets", "balanced"), ("pets", "fast"), ("grocery", "balanced")):
        photos, columns = Photos.of(name), []
        for seed in HALVES if name == "pets" else HALVES[:1]:
            order = np.random.default_rng(seed).permutation(len(photos.folders))
            for half in np.array_split(order, 2):
                columns.append(audits(photos.teaching([photos.folders[i] for i in half]), profile))
        rows = {row: [np.mean(each[row]) for each in columns] for row in columns[0]}
        table(f"{name}, `{profile}`", [f"half {n}" for n in range(1, len(columns) + 1)], rows)


if __name__ == "__main__":
    main()
