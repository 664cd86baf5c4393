"""A collection of three facets, and its annotations as they are presented from records."""

from sia_shared.domain.annotation import Metadata
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.present import present
from sia_shared.domain.records import Image, Part, Record, Review
from sia_shared.domain.taxonomy import COLLECTIONS, Concept, Facet, Taxonomy

ROOT, NS = COLLECTIONS + "shop", "urn:sia:concept:"
PARENTS = {
    "article": None,
    "tops": "article",
    "shirt": "tops",
    "vest": "tops",
    "colour": None,
    "navy": "colour",
    "orange": "colour",
    "place": None,
    "beach": "place",
    "street": "place",
    "park": "place",
}
PROPERTIES = {
    "tops": {"aisle": ("4",)},
    "navy": {"Colour": ("#000080",)},
    "beach": {"season": ("summer",)},
    "street": {"season": ("summer", "winter")},
}
CONCEPTS = {ROOT: Concept(iri=ROOT, name="shop", label="shop")} | {
    NS + name: Concept(
        iri=NS + name,
        name=name,
        label=name,
        parents=(NS + parent if parent else ROOT,),
        properties=PROPERTIES.get(name, {}),
    )
    for name, parent in PARENTS.items()
}
ARTICLE, COLOUR = Facet("article", NS + "article"), Facet("colour", NS + "colour")
PLACE = Facet("place", NS + "place", several=True)
SHOP = Taxonomy(ROOT, CONCEPTS, (ARTICLE, COLOUR, PLACE))
KEYWORDS = Taxonomy(ROOT, CONCEPTS, (Facet("concept", ROOT, several=True),))
"""The same concepts, as one facet of several."""


def part(*names, box=None, confirmed=(), rejected=(), taxonomy=SHOP):
    """The machine gives these concepts, at 0.9, 0.8 and so on within each facet."""
    answers = []
    for facet in taxonomy.facets:
        given = [NS + name for name in names if taxonomy.facet_of(NS + name) == facet]
        votes = tuple(Vote(iri, (9 - n) / 10, 1.0) for n, iri in enumerate(given))
        if votes:
            shown = votes if facet.several else ()
            answers.append(Answer("match", given[0], 0.9, votes, (), {}, 0, 1, present=shown))
    review = Review(tuple(NS + n for n in confirmed), (), tuple(NS + n for n in rejected))
    return Part(answers=tuple(answers), review=review, box=box)


def photo(*names, regions=(), id="p", file="1.jpg", taxonomy=SHOP, **review):
    record = Record(
        id=id,
        collection="shop",
        file=file,
        owner="",
        image=Image("blob"),
        metadata=Metadata(width=100, height=100),
        whole=part(*names, taxonomy=taxonomy, **review),
        regions=regions,
    )
    return present(record, taxonomy)
