"""What reviews teach, and what discovery finds: `python -m benchmarks.teaching`."""

from collections import Counter

import numpy as np

from benchmarks import photos
from sia_ranker.exploring.discover import discover
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_shared.wire.reports import Tuning

DRAWS = 10
REVIEWS = 60
LEFT_OUT = 5


def answers(examples, queries, taxonomy):
    model, _ = fit(examples, taxonomy, Tuning())
    return model.answer([image for image, _ in queries], taxonomy)


def errors(examples, queries, taxonomy):
    found = zip(answers(examples, queries, taxonomy), queries, strict=True)
    return sum(answer.votes[0].concept != truth for answer, (_, truth) in found)


def reviewing(name):
    """The share of errors in one half of the queries that reviews of the other half remove."""
    examples, queries, taxonomy = photos.collection(name)
    priorities = np.array([answer.priority for answer in answers(examples, queries, taxonomy)])
    left = Counter()
    for draw in range(DRAWS):
        pool, test = np.array_split(np.random.default_rng(draw).permutation(len(queries)), 2)
        queue = pool[np.argsort(-priorities[pool], kind="stable")]
        for kind, chosen in {"none": [], "queue": queue, "random": pool}.items():
            taught = [Example(str(at), queries[at][1], queries[at][0]) for at in chosen[:REVIEWS]]
            left[kind] += errors(examples + taught, [queries[at] for at in test], taxonomy)
    return {kind: 1 - left[kind] / left["none"] for kind in ("queue", "random")}


def discovering(name):
    """How many of the concepts left out get a group of five or more that is 80% theirs."""
    examples, queries, taxonomy = photos.collection(name)
    images, truths = zip(*queries, strict=True)
    found = []
    for draw in range(DRAWS):
        hidden = set(np.random.default_rng(draw).choice(sorted({*truths}), LEFT_OUT, replace=False))
        known = [example for example in examples if example.concept not in hidden]
        familiarity = [answer.familiarity for answer in answers(known, queries, taxonomy)]
        groups = discover(images, familiarity, [frozenset()] * len(images), ["vit"])
        counts = [Counter(truths[at] for at in group.members) for group in groups]
        pure = [c for c in counts if c.total() >= 5 and max(c.values()) >= 0.8 * c.total()]
        found.append(len(hidden & {max(count, key=count.get) for count in pure}))
    return np.mean(found)


if __name__ == "__main__":
    removed = reviewing("grocery")
    print(f"grocery, errors removed by {REVIEWS} reviews:", end=" ")
    print(f"{removed['queue']:.1%} from the queue, {removed['random']:.1%} at random")
    for name in ("dogs30", "pets"):
        print(f"{name}: {discovering(name):.1f} of {LEFT_OUT} concepts discovered")
