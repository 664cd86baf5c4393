"""A taxonomy with three facets, and the machine's answers in them."""

from msgspec.structs import replace

from sia_shared.domain.answer import Vote
from sia_shared.domain.records import UNANSWERED, Image, Part, Record
from sia_shared.domain.taxonomy import COLLECTIONS, Concept, Facet, Taxonomy

ROOT = COLLECTIONS + "shop"
PATHS = """article article/shirt article/orange colour colour/red colour/orange place
    place/outdoors place/outdoors/beach place/outdoors/street place/studio unasked"""


def _concept(path):
    parent, _, name = path.rpartition("/")
    return Concept(iri=path, name=name, label=name, parents=(parent or ROOT,))


CONCEPTS = [
    Concept(iri=ROOT, name="shop", label="shop"),
    *map(_concept, PATHS.split()),
    replace(_concept("colour/scarlet"), retired=True, replaced_by="colour/red"),
]
FACETS = Facet("article", "article"), Facet("colour", "colour"), Facet("place", "place", True)
SHOP = Taxonomy(ROOT, {concept.iri: concept for concept in CONCEPTS}, FACETS)


def matching(iri, priority=0.5):
    votes = (Vote(iri, 0.9, 1.0),)
    return replace(
        UNANSWERED, verdict="match", concept=iri, confidence=0.9, votes=votes, priority=priority
    )


def doubting(iri, priority=0.5):
    return replace(UNANSWERED, votes=(Vote(iri, 0.4, 1.0),), priority=priority)


def finding(*iris):
    """Of a facet of several. Only the first has examples."""
    present = tuple(Vote(iri, 0.9 - at / 10, None if at else 1.0) for at, iri in enumerate(iris))
    return replace(matching(iris[0]), present=present) if iris else doubting("place/studio")


def answered(*answers, file="1.jpg"):
    return Record(f"id of {file}", "shop", file, "", Image(file), whole=Part(answers=answers))
