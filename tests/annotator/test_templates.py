from collections import Counter, defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_annotator.templates import suggest
from sia_ranker.exploring.matching import likeness
from sia_shared.domain.annotation import Metadata, SpatialRelation, Template
from sia_shared.errors import BadInput
from sia_shared.words.completion import complete
from sia_shared.words.concept_space import concepts_in, links, related
from tests.annotator.samples import annotation, built, dogs, region


def described(name, **fields):
    return annotation(name, template=Template(**{key: (text,) for key, text in fields.items()}))


def counted(*annotations):
    counts = defaultdict(Counter)
    for iri, key in (
        pair for each in annotations for pair in links(concepts_in(each), each.template)
    ):
        counts[iri][key] += 1
    return counts


def texts(suggestions, field):
    return [(each.text, each.origin) for each in suggestions.suggested if each.field == field]


def test_nouns_complete_in_the_sense_that_suits_the_field():
    beach, *rest = complete("place", "bea", 5)
    assert (beach.word, beach.is_a, len(rest)) == ("beach", ("geological formation",), 4)
    assert "springtime" in complete("time", "spring", 1)[0].synonyms
    assert "fountain" in complete("place", "spring", 1)[0].synonyms


def test_verbs_complete_with_cause_and_entailment():
    assert complete("activity", "snore", 1)[0].entails == ("sleep",)
    assert complete("activity", "kill", 1)[0].causes == ("die",)
    assert complete("activity", "running", 1)[0].word == "run"


def test_completion_needs_a_prefix_and_a_field():
    assert complete("place", " ", 5) == complete("place", "qqq", 5) == []
    with pytest.raises(BadInput, match="no field 'where'"):
        complete("where", "bea", 5)


def test_a_template_is_filled_from_concept_regions_and_metadata():
    image = annotation(
        "pug",
        regions=(region("pug"), region("beagle")),
        relations=(SpatialRelation(subject=0, relation="left of", object=1),),
        metadata=Metadata(width=4, height=3, date="2009-07-14T16:20:05"),
    )
    suggestions = suggest(image, dogs(), [], {})
    assert texts(suggestions, "agents") == [("pug", "concept"), ("beagle", "regions")]
    assert texts(suggestions, "relations") == [("pug left of beagle", "regions")]
    assert texts(suggestions, "time") == [("2009-07-14", "metadata")]


def test_things_are_objects_and_not_agents():
    taxonomy, _ = built("Fruit/Kiwi", "Juice/Apple", collection="grocery")
    suggestions = suggest(annotation("Kiwi", taxonomy), taxonomy, [], {})
    assert texts(suggestions, "objects") == [("Kiwi", "concept")]


def test_the_concept_space_ranks_what_people_wrote_for_similar_images():
    similar = [(described("pug", place="sofa"), 0.9), (described("pug", place="Beach"), 0.8)]
    before = suggest(annotation("pug"), dogs(), similar, {})
    assert texts(before, "place") == [("sofa", "similar images"), ("Beach", "similar images")]
    counts = counted(described("pug", place="beach"), described("dog", place="park"))
    after = suggest(annotation("pug"), dogs(), similar, counts)
    assert [text for text, _ in texts(after, "place")] == ["Beach", "sofa", "park"]
    assert after.fields[0] == "place"


def test_what_a_person_wrote_is_kept_apart_and_not_suggested():
    image = described("pug", place="BEACH")
    suggestions = suggest(image, dogs(), [], counted(described("pug", place="beach")))
    assert (suggestions.written, texts(suggestions, "place")) == (image.template, [])


def test_concepts_are_linked_by_hierarchy_and_by_appearing_together():
    together = annotation("malamute", regions=(region("malamute"), region("pug")))
    found = related(dogs().find("malamute"), dogs(), counted(together, annotation("malamute")))
    assert [(link.label, link.relation, link.weight) for link in found] == [
        ("sled dog", "broader", 6 / 7),
        ("Siberian husky", "sibling", 6 / 8),
        ("pug", "appears with", 1 / 3),
    ]


def test_nearer_breeds_are_more_alike():
    others = ["malamute", "Siberian husky", "boxer", "pug"]
    scores = [likeness(annotation("malamute"), annotation(name), dogs()) for name in others]
    assert scores == pytest.approx([1, 2 / 3, 2 / 5, 0])


def test_synonyms_and_inflections_match_within_a_field():
    image = described("pug", objects="sofa", activity="running", place="on the beach")
    same = described("pug", objects="Couch", activity="ran", place="beaches")
    other = described("pug", objects="beach", activity="sleep", place="sofa")
    assert (likeness(image, same, dogs()), likeness(image, other, dogs())) == (1, 0.5)


words = st.lists(st.sampled_from(["sofa", "couch", "the", "red ball"]) | st.text()).map(tuple)
annotations = st.builds(
    annotation,
    st.sampled_from(["pug", "dog", "terrier", "cairn"]),
    keywords=words,
    template=st.none() | st.builds(Template, objects=words, activity=words),
)


@given(annotations, annotations)
def test_likeness_is_a_symmetric_share(a, b):
    assert 0 <= likeness(a, b, dogs()) == likeness(b, a, dogs()) <= likeness(a, a, dogs()) == 1
