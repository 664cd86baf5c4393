import subprocess
import sys
from dataclasses import replace

import msgspec
import pytest

from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_shared.domain.answer import Answer
from sia_shared.domain.taxonomy import COLLECTIONS
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import examples, image, taxonomy

SIZES = dict.fromkeys(["cairn", "norwich", "pug", "boxer", "cat"], 6)
PARENTS = {
    "cairn": ("small", "terrier"),
    "norwich": ("small", "terrier"),
    "pug": ("small",),
    "small": ("dog",),
    "terrier": ("dog",),
    "boxer": ("dog",),
}
TAXONOMY = taxonomy([*SIZES, "horse"], PARENTS)
QUERIES = [image(look) for look in (*SIZES, "cairn+norwich", "horse")]


@pytest.fixture(scope="module")
def model():
    return fit(examples(SIZES, views=2), TAXONOMY, Tuning())[0]


def said(model, query, known=TAXONOMY):
    (answer,) = model.answer([query], known)
    return answer.verdict, answer.concept


def blurred(look):
    """The first image of that look, slightly changed."""
    return image(look, noise=0.8)


def test_an_answer_explains_itself(model):
    (answer,) = model.answer([image("pug")], TAXONOMY)
    assert (answer.verdict, answer.concept, answer.votes[0].avr) == ("match", "pug", 2)
    assert answer.confidence == answer.votes[0].probability > 0.9
    assert [(n.concept, n.rank) for n in answer.neighbours] == [("pug", r) for r in range(1, 6)]
    assert answer.shares == {"vit": 1}
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(answer), type=Answer) == answer


def lenient(model):
    """Blends of two looks are less familiar than real photos of a doubtful kind would be."""
    softmax = replace(model.calibration.softmax, farthest=0.9, temperature=0.05)
    return replace(model, calibration=replace(model.calibration, softmax=softmax, least_cosine=0))


@pytest.mark.parametrize(
    ("look", "ancestor"),
    [
        ("cairn+norwich", "terrier"),
        ("cairn+pug", "small"),
        ("pug+boxer", "dog"),
        ("pug+cat", "root"),
    ],
)
def test_doubt_gives_the_most_specific_ancestor_that_is_likely(model, look, ancestor):
    assert said(lenient(model), image(look)) == ("broader", ancestor)


def test_a_real_root_is_as_likely_as_all_below_it(model):
    (answer,) = lenient(model).answer([image("pug+cat")], TAXONOMY)
    assert answer.confidence == pytest.approx(sum(v.probability for v in answer.votes), abs=1e-3)
    assert 0.5 < answer.confidence < 1


def test_a_made_up_root_is_no_answer(model):
    known = taxonomy(SIZES, PARENTS, root=COLLECTIONS + "shop")
    limits = replace(lenient(model).calibration, least_familiarity=0)
    answers = replace(model, calibration=limits).answer([image("pug+cat"), image("horse")], known)
    assert [(a.verdict, a.concept, a.confidence) for a in answers] == [("unknown", None, 0)] * 2
    assert [answer.reason for answer in answers] == ["undecided", "unfamiliar"]
    assert said(lenient(model), image("pug+boxer"), known) == ("broader", "dog")


def test_doubtful_images_come_first_in_the_queue_and_strangers_are_least_familiar(model):
    answers = lenient(model).answer(QUERIES, TAXONOMY)
    assert max(answers, key=lambda answer: answer.priority) is answers[-2]
    assert min(answers, key=lambda answer: answer.familiarity) is answers[-1]


def test_a_retired_concept_is_never_answered(model):
    known = taxonomy(SIZES, PARENTS, retired=["pug", "terrier"])
    (answer,) = model.answer([image("pug")], known)
    assert answer.verdict == "unknown"
    assert "pug" not in {each.concept for each in (*answer.votes, *answer.neighbours)}
    assert said(lenient(model), image("cairn+norwich"), known) == ("broader", "small")
    assert said(model, image("pug"), taxonomy(SIZES, retired=SIZES)) == ("unknown", None)


def test_an_inner_concept_can_have_examples(model):
    taught = model.amended(examples({"terrier": 6}), [])
    assert said(taught, image("terrier")) == ("match", "terrier")


def test_an_answer_does_not_depend_on_its_batch(model):
    alone = [model.answer([query], TAXONOMY)[0] for query in QUERIES]
    assert model.answer(QUERIES, TAXONOMY) == alone


def test_a_correction_holds_for_the_image_and_near_copies_only(model):
    correction = Example("fix", "boxer", image("pug"))
    refitted, _ = fit([*examples(SIZES), correction], TAXONOMY, Tuning())
    for taught in (model.amended([correction], []), refitted):
        assert said(taught, image("pug")) == said(taught, blurred("pug")) == ("match", "boxer")
        assert said(taught, image("pug", 1)) == ("match", "pug")
    assert said(model, image("pug")) == ("match", "pug")


def test_feedback_teaches_a_concept_that_had_no_example(model):
    assert said(model, image("horse")) == ("unknown", None)
    taught = model.amended([Example("first", "horse", image("horse", 1))], [])
    assert said(taught, image("horse")) == ("match", "horse")


def test_a_negative_keeps_like_images_from_its_concept(model):
    negative = Example("no", "pug", image("pug"), negative=True)
    refitted, _ = fit([*examples(SIZES), negative], TAXONOMY, Tuning())
    for taught in (model.amended([negative], []), refitted):
        assert said(taught, image("pug")) == said(taught, blurred("pug")) == ("unknown", None)
        assert said(taught, image("pug", 1)) == ("match", "pug")


def test_a_negative_of_an_ancestor_rules_out_all_below_it(model):
    doubtful = image("cairn+norwich")
    taught = lenient(model).amended([Example("no", "terrier", doubtful, negative=True)], [])
    (answer,) = taught.answer([doubtful], TAXONOMY)
    assert {vote.concept for vote in answer.votes if not vote.probability} == {"cairn", "norwich"}
    assert said(taught, image("cairn")) == ("match", "cairn")


def test_feedback_counts_once_and_can_be_undone(model):
    feedback = [
        Example("yes", "horse", image("horse")),
        Example("fix", "cat", image("boxer")),
        Example("no", "pug", image("pug"), negative=True),
    ]
    once = model.amended(feedback, [])
    assert once.amended(feedback, []).answer(QUERIES, TAXONOMY) == once.answer(QUERIES, TAXONOMY)
    undone = once.amended([], ["yes", "fix", "no"])
    assert undone.answer(QUERIES, TAXONOMY) == model.answer(QUERIES, TAXONOMY)


def test_a_concept_whose_examples_are_removed_is_forgotten(model):
    assert said(model.amended([], [f"cat/{n}" for n in range(6)]), image("cat"))[0] == "unknown"


def test_feature_weights_follow_feedback(model):
    weighted = replace(model, metric=replace(model.metric, subspaces=True))
    taught = weighted.amended(examples({"horse": 6}), [])
    assert [a.votes[0].concept for a in taught.answer(QUERIES, TAXONOMY)][::6] == ["cairn", "horse"]


def test_answering_and_searching_import_no_heavy_library():
    imports = "sys, sia_ranker.answering.model, sia_ranker.exploring.similar"
    script = f"import {imports}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "scipy", "numba"} & {*modules}
