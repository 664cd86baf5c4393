"""Names beside examples, names alone, rivals, and the second look."""

import json
from dataclasses import asdict
from functools import partial

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sia_ranker.answering.model import BATCH
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, READ_WHOLE, Names, fits
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import unit
from sia_shared.errors import BadInput
from sia_shared.wire.reports import Tuning
from tests.ranker import made_up
from tests.ranker.made_up import names, taxonomy

SEEN = {"telling": ("vit", "siglip"), "profile": "balanced"}
image, examples = partial(made_up.image, **SEEN), partial(made_up.examples, **SEEN)
BALANCED = Tuning(profile="balanced")
PETS = ["cairn", "norwich", "pug", "cat"]
KNOWN = taxonomy(PETS, {"cairn": ("terrier",), "norwich": ("terrier",)})
SIX = dict.fromkeys(PETS, 6)


def said(model, query, known=KNOWN):
    (answer,) = model.answer([query], known)
    by_name = answer.votes and answer.votes[0].avr is None
    return answer.verdict, answer.concept, "name" if by_name else "examples"


@pytest.fixture(scope="module")
def named():
    return fit([], KNOWN, BALANCED, names(KNOWN))[0]


@pytest.fixture(scope="module")
def taught():
    return fit(examples(SIX), KNOWN, BALANCED, names(KNOWN, rivals=["pug+boxer"]))[0]


def test_names_alone_give_each_verdict(named):
    assert said(named, image("pug")) == ("match", "pug", "name")
    assert said(named, image("cairn+norwich", noise=0))[:2] == ("broader", "terrier")
    (stranger,) = named.answer([image("horse")], KNOWN)
    assert (stranger.verdict, stranger.reason, stranger.rival) == ("unknown", "unfamiliar", None)


def test_a_general_name_is_an_answer_for_what_none_below_it_fits(named):
    assert said(named, image("terrier")) == ("broader", "terrier", "name")


def test_a_profile_that_cannot_read_names_needs_examples():
    with pytest.raises(BadInput, match="no examples"):
        fit([], KNOWN, Tuning(profile="fast"), names(KNOWN))


def test_a_correction_overrules_a_name_and_leaves_the_others(named):
    correction = Example("fix", "cat", image("pug"))
    refitted, report = fit([correction], KNOWN, BALANCED, named.names)
    assert (report.examples, report.named) == (1, 3)
    for model in (named.amended([correction], []), refitted):
        assert said(model, image("pug")) == ("match", "cat", "examples")
        assert said(model, image("cairn")) == ("match", "cairn", "name")


def test_a_first_example_does_not_hide_a_concepts_other_looks(named):
    model, _ = fit(examples({"pug": 1}), KNOWN, BALANCED, named.names)
    unlike = image("pug", telling=["siglip"])
    assert said(model, unlike)[:2] == ("match", "pug")


@pytest.mark.parametrize("rejected", ["cairn", "terrier"])
def test_a_rejection_rules_out_a_name_for_that_image_alone(named, rejected):
    negative = Example("no", rejected, image("cairn"), negative=True)
    refitted, _ = fit([negative], KNOWN, BALANCED, named.names)
    for model in (named.amended([negative], []), refitted):
        assert said(model, image("cairn"))[:2] == ("unknown", None)
        assert said(model, image("cairn", 1))[:2] == ("match", "cairn")


def test_a_retired_name_is_never_answered(named):
    known = taxonomy(PETS, retired=["pug"])
    assert said(named, image("pug"), known)[:2] == ("unknown", None)


def top1(model, known, looks, **how):
    queries = [(look, image(look, shot, **how)) for look in looks for shot in range(8)]
    return np.mean([model.answer([q], known)[0].votes[0].concept == look for look, q in queries])


def test_names_make_up_for_poor_examples():
    looks = [f"c{n}" for n in range(12)]
    known, shown = taxonomy(looks), examples(dict.fromkeys(looks, 1), noise=5)
    (alone, _), (both, report) = (fit(shown, known, BALANCED, n) for n in (NO_NAMES, names(known)))
    assert report.name_weight > 0
    assert top1(both, known, looks, noise=5) > top1(alone, known, looks, noise=5) + 0.2


@pytest.mark.parametrize("size", [1, 6])
@pytest.mark.parametrize("meanings", [PETS[1:] + PETS[:1], "wxyz"], ids=["misleading", "empty"])
def test_bad_names_leave_the_examples_to_themselves(meanings, size):
    known, shown = taxonomy(PETS), examples(dict.fromkeys(PETS, size))
    bad = names(known, dict(zip(PETS, meanings, strict=True)), rivals=["pug+boxer"])
    (alone, _), (both, report) = (fit(shown, known, BALANCED, each) for each in (NO_NAMES, bad))
    queries = [image(look) for look in (*PETS, "pug+cat")]
    assert (report.name_weight, report.rivals) == (0, 0)
    assert both.answer(queries, known) == alone.answer(queries, known)


def test_one_misleading_name_among_good_ones_does_not_lose_its_concept():
    looks = [f"c{n}" for n in range(10)]
    known = taxonomy([*looks, "untaught"])
    swapped = names(known, {"c0": "untaught", "untaught": "c0"})
    model, report = fit(examples(dict.fromkeys(looks, 4)), known, BALANCED, swapped)
    assert report.name_weight > 0
    assert said(model, image("c0"), known) == ("match", "c0", "examples")


def test_a_concept_whose_name_is_not_encoded_yet_answers_from_its_examples(taught):
    known = taxonomy([*PETS, "horse"])
    model = taught.amended(examples({"horse": 3}), [])
    assert said(model, image("horse"), known) == ("match", "horse", "examples")


def test_a_rival_keeps_a_relative_from_a_match_and_is_named(taught):
    relative = image("pug+boxer", noise=0.2) | {"vit": image("pug", noise=0.8)["vit"]}
    (answer,) = taught.answer([relative], KNOWN)
    assert (answer.verdict, answer.votes[0].concept) == ("broader", "pug")
    assert (answer.rival.label, answer.rival.lacking) == ("pug+boxer", True)
    assert said(taught, image("pug")) == ("match", "pug", "examples")


def test_a_group_is_proposed_a_name_that_has_no_examples(taught):
    def proposal(look):
        rival = taught.name_for([image(look, shot) for shot in range(3)], KNOWN)
        return rival and rival.label

    assert [proposal(look) for look in ("pug+boxer", "cat", "horse")] == ["pug+boxer", None, None]
    assert taught.name_for([made_up.image("pug")], KNOWN) is None


def test_a_sure_first_look_needs_no_second_and_is_not_changed_by_one(taught):
    clear = image("pug", noise=0.3)
    glanced = {name: vector for name, vector in clear.items() if name != "siglip"}
    contradicted = clear | {"siglip": image("cat")["siglip"]}
    assert not taught.doubts(glanced, KNOWN)
    first, *others = taught.answer([glanced, clear, contradicted], KNOWN)
    assert (first.concept, others) == ("pug", [first, first])
    assert all(taught.doubts(image(look), KNOWN) for look in ("pug+cat", "horse"))


LOOKS = [*PETS, "pug+cat", "cairn+norwich", "pug+boxer", "horse"]
MIXED = [image(look, shot, noise=noise) for look in LOOKS for shot, noise in enumerate((0.3, 1))]


@pytest.fixture(scope="module")
def corrected(taught):
    """A model with a correction and rejections among `MIXED`, and its answer to each alone."""
    feedback = [
        Example("fix", "cat", MIXED[0]),
        Example("no", "pug", MIXED[4], negative=True),
        Example("neither", "terrier", MIXED[10], negative=True),
    ]
    model = taught.amended(feedback, [])
    return model, [model.answer([query], KNOWN)[0] for query in MIXED]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(range(len(MIXED))), min_size=2), st.sampled_from([1, BATCH // 2]))
def test_neither_look_depends_on_the_batch(corrected, chosen, times):
    model, alone = corrected
    assert {"siglip" in answer.shares for answer in alone} == {False, True}
    batch = chosen * times
    assert model.answer([MIXED[at] for at in batch], KNOWN) == [alone[at] for at in batch]


def test_the_first_look_settles_nothing_while_a_concept_has_only_a_name():
    known = taxonomy([*PETS, "horse"])
    model, report = fit(examples(SIX), known, BALANCED, names(known))
    assert model.doubts(image("pug", noise=0.3), known)
    assert report.second_looks == 1


def test_a_rival_that_reads_like_a_concept_is_dropped():
    a, b = np.eye(768)[:2]
    worded = [Wording(name, name, name, "cat") for name in ("cat", "kitty", "lynx")]
    found = Names.of(worded, {"cat": a, "kitty": unit(a + 0.1 * b), "lynx": unit(a + b)})
    assert [each.label for each in found.rivals] == ["lynx"]


def test_the_shortlist_of_a_large_vocabulary_holds_the_best_name():
    random = np.random.default_rng(0)
    spectrum = np.arange(1, 769) ** -0.5
    texts = unit(random.standard_normal((2 * READ_WHOLE, 768)) * spectrum + 0.1)
    worded = [Wording(str(n), "", str(n), str(n)) for n in range(len(texts))]
    table = Names.of(worded, {str(n): text for n, text in enumerate(texts)})
    for photo in unit(0.2 * texts[:30] + unit(random.standard_normal((30, 768)))):
        rows, found = table.fitting(photo.astype(np.float32))
        assert len(rows) < READ_WHOLE
        assert rows[found.argmax()] == fits(photo, table.vectors).argmax()


@settings(max_examples=10)
@given(
    st.lists(st.tuples(st.sampled_from([*PETS, "terrier"]), st.sampled_from(PETS), st.booleans())),
    st.sets(st.sampled_from([*PETS, "terrier"]), max_size=3),
)
def test_any_feedback_and_any_missing_texts_give_plain_numbers(rows, missing):
    shown = [Example(str(n), c, image(look), negative=no) for n, (c, look, no) in enumerate(rows)]
    worded = [*names(KNOWN, rivals=["horse"]).rivals, *names(KNOWN).concepts]
    texts = {e.sentence: made_up.text(e.sentence) for e in worded if e.iri not in missing}
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        model, report = fit(shown[::2], KNOWN, BALANCED, Names.of(worded, texts))
        answers = model.amended(shown[1::2], []).answer([image("pug"), image("horse")], KNOWN)
    json.dumps([asdict(report), msgspec.to_builtins(answers)], allow_nan=False)
    assert all(0 <= sum(vote.probability for vote in a.votes) <= 1.001 for a in answers)
