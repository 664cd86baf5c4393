"""What reviews teach, and what discovery finds: `python -m benchmarks.teaching`."""

from collections import Counter

import numpy as np

from benchmarks.photos import Photos
from sia_ranker.exploring.discover import discover, familiarity_of
from sia_ranker.index.examples import Example
from sia_shared.domain.labels import standings
from sia_shared.domain.records import Part
from sia_shared.words import iris

PROFILE = "balanced"
DRAWS = 5
REVIEWS = 60
LEFT_OUT = 5


def reviewing(photos):
    """The top-1 accuracy on one half of the queries, after reviews of the other half."""
    queries, taxonomy, (untaught, _) = photos.queries(PROFILE), photos.taxonomy, photos.fit(PROFILE)
    priorities = np.array([a.priority for a in untaught.answer([q for q, _ in queries], taxonomy)])
    right = Counter()
    for draw in range(DRAWS):
        pool, test = np.array_split(np.random.default_rng(draw).permutation(len(queries)), 2)
        queue = pool[np.argsort(-priorities[pool], kind="stable")]
        images, truths = zip(*(queries[at] for at in test), strict=True)
        for kind, chosen in {"no reviews": [], "the queue": queue, "at random": pool}.items():
            more = [Example(str(at), queries[at][1], queries[at][0]) for at in chosen[:REVIEWS]]
            model = photos.fit(PROFILE, more=more)[0] if more else untaught
            firsts = np.array([each.votes[0].concept for each in model.answer(images, taxonomy)])
            right[kind] += np.mean(firsts == truths) / DRAWS
    return right


def discovering(photos):
    """Of the concepts left out, those that get a group of five or more that is 80% theirs.

    Yields, for each, its folder's name and the name that is proposed.
    """
    images = [image for image, _ in photos.queries(PROFILE)]
    for draw in range(DRAWS):
        order = np.random.default_rng(draw).permutation(len(photos.folders))
        known = photos.teaching([photos.folders[at] for at in order[LEFT_OUT:]])
        model, _ = known.fit(PROFILE)
        parts = (Part(answers=(answer,)) for answer in model.answer(images, known.taxonomy))
        familiarity = [familiarity_of(standings(part, known.taxonomy)[0]) for part in parts]
        found = {}
        for group in discover(images, familiarity, [frozenset()] * len(images), ["vit"]):
            (folder, count), *_ = Counter(photos.asked[at][1] for at in group.members).most_common()
            if len(group.members) >= 5 and count >= 0.8 * len(group.members):
                proposal = model.name_for([images[at] for at in group.members], known.taxonomy)
                found.setdefault(folder, proposal)
        yield from ((f[-1], rival) for f, rival in found.items() if f not in known.folders)


def main():
    grocery = Photos.of("grocery")
    for title, photos in {"six examples": grocery, "names alone": grocery.by_name()}.items():
        figures = ", ".join(f"{kind} {top1:.1%}" for kind, top1 in reviewing(photos).items())
        print(f"grocery, {title}, top-1 after {REVIEWS} reviews: {figures}", flush=True)
    for name in ("pets", "dogs30"):
        found = list(discovering(Photos.of(name)))
        print(f"{name}: {len(found) / DRAWS:.1f} of {LEFT_OUT} concepts discovered")
    right = sum(bool(r) and r.iri == iris.of_synset(iris.synset_in(breed)) for breed, r in found)
    print(f"dogs30: {right} of {len(found)} groups were proposed their breed's name")


if __name__ == "__main__":
    main()
