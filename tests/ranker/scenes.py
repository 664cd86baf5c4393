"""Made-up photos for a facet of several: each blends the looks of its concepts."""

from itertools import combinations

from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording
from sia_ranker.several.naming import BACKGROUND, EVERYDAY
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import image, taxonomy, text

WORDS = ("boat", "car", "cat", "dog", "sofa", "tree")
PARENTS = {"cat": ("animal",), "dog": ("animal",)}
KNOWN = taxonomy(WORDS, PARENTS)
SCENES = [*WORDS, *map("+".join, combinations(WORDS, 2))]
NAMED = Tuning(profile="balanced")
BOTH = {"profile": "balanced", "telling": ("vit", "siglip")}


def shown(scene, shot, keywords=None, **how):
    """One photo's examples."""
    vectors, photo = image(scene, shot, **how), f"{scene} {shot}"
    words = scene.split("+") if keywords is None else keywords
    return [Example(f"{photo} {word}", word, vectors, photo, photo=photo) for word in words]


def archive(shots=3, **how):
    return [e for scene in SCENES for shot in range(shots) for e in shown(scene, 100 + shot, **how)]


def names(known, meanings=None):
    looks = {iri: iri for iri in known.concepts if iri != known.root} | (meanings or {})
    worded = [Wording(iri, iri, looks[iri], iri, iri in known.children) for iri in looks]
    worded += [Wording(BACKGROUND + each, each, each, None) for each in EVERYDAY]
    return Names.of(worded, {each.sentence: text(each.sentence) for each in worded})


def labels(model, scenes, known=KNOWN, shot=0, **how):
    answers = model.answer([image(scene, shot, **how) for scene in scenes], known)
    return ["+".join(sorted(vote.concept for vote in each.present)) for each in answers]


def pairs(scenes):
    return {(at, word) for at, scene in enumerate(scenes) for word in scene.split("+") if word}
