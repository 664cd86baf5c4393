from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sia_ranker.answering.subjects import Subject, merge
from sia_shared.domain.answer import Answer, Vote

BOTH, LEFT, RIGHT = (0, 0, 200, 100), (0, 0, 110, 100), (95, 0, 105, 100)
APART = (300, 0, 50, 50)


def answer(concept, confidence=0.99):
    verdict = {None: "unknown", "dog": "broader"}.get(concept, "match")
    return Answer(verdict, concept, confidence, (), (), {}, 0, 0)


def piece(box, concept, confidence=0.99, guess=False):
    return Subject(box, box[2] * box[3] / 100_000, answer(concept, confidence), 0, guess)


def guess(box, concept, confidence=0.99):
    return piece(box, concept, confidence, guess=True)


def merged(*subjects, whole=None):
    return [(each.box, each.answer.concept) for each in merge(subjects, answer(whole))]


def test_the_halves_of_one_dog_are_dropped():
    found = merged(piece(BOTH, "pug"), guess(LEFT, "pug"), guess(RIGHT, "dog"))
    assert found == [(BOTH, "pug")]


def test_one_half_alone_cannot_contradict_its_piece():
    assert merged(piece(BOTH, "pug"), guess(LEFT, "boxer")) == [(BOTH, "pug")]


def test_two_dogs_that_touch_replace_their_piece():
    found = merged(piece(BOTH, "pug"), guess(LEFT, "pug"), guess(RIGHT, "boxer"))
    assert found == [(LEFT, "pug"), (RIGHT, "boxer")]


def test_halves_of_one_concept_are_joined():
    assert merged(piece(BOTH, "dog"), guess(LEFT, "pug"), guess(RIGHT, "pug")) == [(BOTH, "pug")]


def test_two_of_a_kind_that_stand_apart_stay_two():
    assert merged(piece(LEFT, "pug"), piece(APART, "pug")) == [(LEFT, "pug"), (APART, "pug")]


def test_an_unknown_piece_is_a_subject_but_an_unknown_guess_is_not():
    assert merged(piece(LEFT, None), guess(APART, None)) == [(LEFT, None)]


def test_an_unsure_guess_counts_only_if_the_whole_image_agrees():
    assert merged(guess(APART, "pug", 0.8)) == []
    assert merged(guess(APART, "pug", 0.8), whole="pug") == [(APART, "pug")]


def test_the_concept_of_the_whole_image_comes_first_and_unknowns_last():
    subjects = piece((0, 200, 300, 300), None), piece(LEFT, "pug"), piece(APART, "boxer")
    assert [concept for _, concept in merged(*subjects, whole="boxer")] == ["boxer", "pug", None]


boxes = st.tuples(*[st.integers(0, 50)] * 2, *[st.integers(1, 50)] * 2)
concepts = st.sampled_from([None, "dog", "pug", "boxer"])


@given(st.lists(st.builds(piece, boxes, concepts, guess=st.booleans()), min_size=1, max_size=6))
def test_an_image_with_a_foreground_keeps_a_subject_and_gains_no_answer(subjects):
    found = merge(subjects, answer(None))
    assert found or all(each.guess for each in subjects)
    assert {each.answer.concept for each in found} <= {each.answer.concept for each in subjects}


def test_the_background_around_a_subject_is_not_a_second_one():
    dog = (120, 140, 170, 190)
    assert merged(piece(dog, "pug"), guess((0, 0, 400, 360), "pug")) == [(dog, "pug")]


def test_an_unsure_guess_counts_if_it_is_any_of_the_whole_images_labels():
    present = (Vote("horse", 0.99, 1), Vote("person", 0.8, 1))
    whole = replace(answer("horse"), present=present)
    found = merge([guess(LEFT, "person", 0.7), guess(APART, "cow", 0.7)], whole)
    assert [each.answer.concept for each in found] == ["person"]
