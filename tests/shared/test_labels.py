"""What the machine and a person say comes to one list of labels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sia_gateway import judging
from sia_shared.domain import revise
from sia_shared.domain.labels import standings
from sia_shared.domain.present import present
from sia_shared.errors import BadInput
from sia_shared.wire.api import Feedback
from tests.shared.shop import SHOP, answered, doubting, finding, matching

BEACH, STREET, STUDIO = "place/outdoors/beach", "place/outdoors/street", "place/studio"
SHIRT = answered(matching("article/shirt"), doubting("colour/red"), finding(BEACH, STUDIO))


def say(record, concept=None, **more):
    return judging.applied(Feedback(concept=concept, **more), record, record.whole, 1, SHOP)


def labels(record, facet=None):
    return [
        (label.concept and label.concept.iri, label.source)
        for label in present(record, SHOP).labels
        if facet in (None, label.facet)
    ]


def settled(record):
    return [each.settled for each in standings(record.whole, SHOP)]


def test_each_facet_has_its_labels_and_the_first_is_the_annotations_own():
    shown = present(SHIRT, SHOP)
    assert [(e.facet, e.verdict, e.confidence, e.basis, e.reason) for e in shown.labels] == [
        ("article", "match", 0.9, "examples", None),
        ("colour", "unknown", 0, None, "unfamiliar"),
        ("place", "match", 0.9, "examples", None),
        ("place", "match", 0.8, "name", None),
    ]
    assert (shown.concept, shown.candidates) == (
        shown.labels[0].concept,
        shown.labels[0].candidates,
    )
    assert shown.keywords == ("shirt", "beach", "studio")
    assert shown.facets == ("article", "colour", "place")


def test_a_facet_of_several_may_have_no_label_but_a_facet_of_one_always_has_one():
    assert labels(answered(finding())) == [(None, "machine"), (None, "machine")]


def test_answers_and_reviews_find_their_facets_whatever_the_order():
    turned = replace(SHOP, declared=SHOP.declared[::-1])
    shown = present(say(SHIRT, "red"), turned)
    assert [label.concept.name for label in shown.labels] == ["beach", "studio", "red", "shirt"]
    assert shown.concept.name == "beach"


def test_a_keyword_is_added_and_removed_alone():
    changed = say(say(SHIRT, "street"), "studio", relevant=False)
    assert labels(changed, "place") == [(STREET, "person"), (BEACH, "machine")]
    assert present(changed, SHOP).rejected == (STUDIO,)
    lessons = {(e.concept, e.negative) for e, _ in revise.lessons(changed).values()}
    assert lessons == {(STREET, False), (STUDIO, True)}


def test_an_ancestor_is_not_repeated_and_rejecting_it_rejects_what_is_below():
    assert labels(say(SHIRT, "outdoors"), "place") == labels(SHIRT, "place")
    assert labels(say(SHIRT, "outdoors", relevant=False), "place") == [(STUDIO, "machine")]


def test_a_second_colour_takes_the_place_of_the_first():
    changed = say(say(SHIRT, "red"), "orange", facet="Colour")
    assert changed.whole.review.confirmed == ("colour/orange",)


def test_what_was_said_of_a_merged_concept_holds_for_its_heir():
    rejected = replace(SHIRT.whole.review, rejected=("colour/scarlet",))
    red = answered(matching("colour/red"))
    record = replace(red, whole=replace(red.whole, review=rejected))
    assert labels(record, "colour") == [(None, "person")]
    assert revise.undone(record, None, ["colour/red"], SHOP) == red


def test_a_facet_is_settled_until_the_machine_has_something_new():
    assert settled(say(SHIRT, all=True)) == [True, False, True]
    assert settled(say(SHIRT, "beach")) == [False, False, False]
    assert settled(empty := say(answered(finding()), all=True)) == [False, False, True]
    assert not labels(empty, "place") and not revise.lessons(empty)
    rejected = say(SHIRT, relevant=False)
    assert settled(rejected)[0]
    assert not settled(revise.merged(rejected, answered(matching("article/orange")), "redo"))[0]


@pytest.mark.parametrize(
    ("feedback", "message"),
    [
        ({"concept": "orange"}, "several concepts; give the facet"),
        ({"concept": "shirt", "facet": "colour"}, "no concept is called 'shirt'"),
        ({"facet": "size"}, "there are: article, colour, place"),
        ({"facet": "colour"}, "nothing to judge"),
        ({"concept": "colour"}, "the name of a facet"),
        ({"concept": "unasked"}, "in none of the collection's facets"),
        ({"all": True, "relevant": False}, "confirms every label"),
    ],
)
def test_feedback_that_means_no_one_label_is_refused(feedback, message):
    with pytest.raises(BadInput, match=message):
        say(SHIRT, **feedback)


judgements = st.tuples(
    st.sampled_from([iri for iri in SHOP.concepts if "/" in iri and iri != "colour/scarlet"]),
    st.booleans(),
)


@given(st.lists(judgements, max_size=6), judgements)
def test_feedback_leaves_other_facets_alone_counts_once_and_can_be_undone(earlier, last):
    record = SHIRT
    for iri, relevant in earlier:
        record = say(record, iri, relevant=relevant)
    iri, relevant = last
    changed, facet = say(record, iri, relevant=relevant), SHOP.facet_of(iri).name
    for other in {"article", "colour", "place"} - {facet}:
        assert labels(changed, other) == labels(record, other)
    implied = {above for each, _ in labels(changed) if each for above in SHOP.ancestors(each)}
    assert iri in implied if relevant else iri not in dict(labels(changed))
    assert say(changed, iri, relevant=relevant) == changed
    undone = revise.undone(changed, None, judging.meant(None, facet, SHOP), SHOP)
    assert labels(undone, facet) == labels(SHIRT, facet)
