"""A facet of several: its labels, its report, and what feedback does to them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.facets.fit import fit_facets
from sia_ranker.facets.model import CollectionModel
from sia_ranker.index.examples import Example
from sia_ranker.several.album import Album
from sia_ranker.several.figures import average_precision
from sia_ranker.several.fit import fit
from sia_ranker.several.taught import Taught
from sia_shared.domain.taxonomy import Facet, Taxonomy
from sia_shared.errors import BadInput
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import image, taxonomy
from tests.ranker.scenes import (
    KNOWN,
    PARENTS,
    SCENES,
    WORDS,
    archive,
    labels,
    shown,
)


@pytest.fixture(scope="module")
def fitted():
    return fit(archive(), KNOWN, Tuning())


@pytest.fixture(scope="module")
def model(fitted):
    return fitted[0]


def test_every_concept_present_is_given_and_no_ancestor_beside_it(model):
    scenes = [*SCENES, "boat+cat+tree"]
    assert labels(model, scenes) == scenes


def test_an_image_of_something_else_gets_no_label(model):
    answers = model.answer([image(f"stranger {n}") for n in range(20)], KNOWN)
    assert {(e.verdict, e.concept, e.present, e.reason) for e in answers} == {
        ("unknown", None, (), "unfamiliar")
    }


def test_an_answer_explains_itself(model):
    own, strange = model.answer([image("boat+dog"), image("stranger")], KNOWN)
    assert (own.verdict, own.concept, own.confidence) == (
        "match",
        own.present[0].concept,
        own.present[0].probability,
    )
    assert own.votes[:2] == own.present
    assert {vote.concept for vote in own.votes} == set(WORDS)
    assert [vote.avr for vote in own.present] == [2, 2]
    assert {each.example.split()[0] for each in own.neighbours[:3]} == {"boat+dog"}
    assert own.shares == {"vit": 1.0}
    assert own.familiarity > strange.familiarity


def test_an_example_of_a_concept_is_one_of_its_ancestors(model):
    chances = model.chances(image("cat"), KNOWN)
    assert model.taught.sizes[model.taught.labels["animal"]] == 3 * 11
    assert chances["animal"] >= chances["cat"] > 0.9 > 0.1 > chances["dog"]
    assert "root" not in chances


def test_the_report_counts_photos_and_finds_the_weak_concept():
    unseen = [e for scene in SCENES[::3] for e in shown(scene, 100, ["mood"])]
    _, report = fit([*archive(), *unseen], taxonomy([*WORDS, "mood"], PARENTS), Tuning())
    assert (report.concepts, report.examples, report.several.photos) == (7, 115, 63)
    assert report.several.precision > 0.95
    assert report.several.recall == pytest.approx(108 / 115, abs=0.02)
    assert [(each.concept, each.examples) for each in report.several.weak] == [("mood", 7)]


def test_keywords_that_always_come_together_are_both_given():
    paris = [e for shot in range(1, 7) for e in shown("paris", shot, ["paris", "france"])]
    known = taxonomy([*WORDS, "paris", "france"], PARENTS)
    model, _ = fit([*archive(), *paris], known, Tuning())
    assert labels(model, ["paris"], known) == ["france+paris"]


def test_a_keyword_of_every_photo_is_given_to_their_like_alone():
    model, _ = fit([e for n in range(1, 25) for e in shown("car", n)], KNOWN, Tuning())
    assert labels(model, ["car", "stranger"]) == ["car", ""]


def test_a_classic_descriptor_earns_weight_only_where_it_tells(fitted):
    model, report = fit(archive(telling=["csd"]), KNOWN, Tuning())
    assert max(report.weights, key=report.weights.get) == "csd"
    assert labels(model, WORDS, telling=["csd"]) == list(WORDS)
    assert fitted[0].album.descriptors == ("vit",)


def test_factors_silence_and_strengthen_descriptors():
    weights = fit(archive(1), KNOWN, Tuning(factors={"cld": 4, "scd": 0}))[1].weights
    assert weights["cld"] > 0.3
    assert weights["scd"] == 0


def test_a_rejection_counts_at_once_for_the_concept_and_all_below_it(model):
    query = image("boat+dog", 7)
    rejected = model.amended([Example("no", "animal", query, negative=True)], [])
    assert labels(rejected, ["boat+dog"], shot=7) == ["boat"]
    assert labels(rejected, ["dog", "cat+tree"]) == ["dog", "cat+tree"]
    assert rejected.amended([], ["no"]).answer([query], KNOWN) == model.answer([query], KNOWN)


def test_a_new_concept_counts_at_once_and_not_for_the_photo_that_takes_it_back(model):
    known, added = taxonomy([*WORDS, "kite"], PARENTS), shown("kite+tree", 7)
    taught = model.amended([*added, *shown("kite", 8)], [])
    assert labels(taught, ["kite+tree"], known, shot=7) == ["kite+tree"]
    assert labels(taught, ["kite"], known) == ["kite"]
    (answer,) = (
        model.amended(added, [])
        .amended([], [e.id for e in added])
        .answer([added[0].vectors], known)
    )
    assert [answer] == model.answer([added[0].vectors], known)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.sets(st.integers(0, 35)), min_size=2, max_size=3))
def test_sums_that_follow_feedback_are_those_of_the_examples_left(stages):
    pool, hierarchy = archive(1), Hierarchy(KNOWN, ())
    album = Album.empty(["vit"])
    taught = Taught.of(album, hierarchy)
    for stage in stages:
        album = album.without([each.id for each in pool]).plus([pool[at] for at in stage])
        taught = taught.following(album, hierarchy)
    for label, iri in enumerate(taught.concepts):
        own = {pool[at].photo: pool[at] for at in stage if iri in KNOWN.ancestors(pool[at].concept)}
        expected = sum((each.vectors["vit"][0] for each in own.values()), np.zeros(384))
        assert taught.sizes[label] == len(own)
        assert taught.sums["vit"].concepts[label] == pytest.approx(expected, abs=0.02)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["root", "animal", "cat", "car"]), st.integers(0, 4), st.booleans()
        ),
        max_size=8,
    ),
    st.integers(0, 8),
)
def test_any_few_examples_and_any_feedback_give_a_consistent_answer(said, fitted_from):
    every = [
        Example(str(n), word, image("cat", photo), negative=negative, photo=str(photo))
        for n, (word, photo, negative) in enumerate([("root", 0, False), *said])
    ]
    model, _ = fit(every[: fitted_from + 1], KNOWN, Tuning(profile="classic"))
    model = model.amended(every[fitted_from + 1 :], ["0"])
    for photo, answer in enumerate(model.answer([image("cat", n) for n in range(5)], KNOWN)):
        lineages = [KNOWN.ancestors(vote.concept) for vote in answer.present]
        implied = {iri for lineage in lineages for iri in lineage}
        rejected = {word for word, at, negative in said if at == photo and negative}
        own = {word for word, at, negative in said if at == photo and not negative} - {"root"}
        assert not rejected & implied
        assert {word for word in own if rejected.isdisjoint(KNOWN.ancestors(word))} <= implied
        assert not {e[0] for e in lineages} & {iri for each in lineages for iri in each[1:]}


def test_a_retired_concept_is_never_given(model):
    known = taxonomy(WORDS, PARENTS, retired=["dog"])
    (answer,) = model.answer([image("boat+dog")], known)
    assert "boat" in [vote.concept for vote in answer.present]
    assert "dog" not in [each.concept for each in (*answer.votes, *answer.neighbours)]


def test_answers_depend_on_neither_order_nor_batch_nor_saving(model, tmp_path):
    several = Taxonomy("root", KNOWN.concepts, (Facet("subject", "root", several=True),))
    fit_facets(archive()[::-1], several, Tuning(), {}).save(tmp_path / "snapshot")
    loaded, queries = CollectionModel.load(tmp_path / "snapshot"), [image(s) for s in SCENES]
    one_by_one = [loaded.answers([query], several)[0][0] for query in queries]
    assert one_by_one == model.answer(queries, KNOWN)


def test_boxes_of_one_picture_are_held_out_together():
    """Each picture's keyword is its own, so only a leak could find it."""
    boxes = [
        replace(each, picture=str(n))
        for n in range(12)
        for box in range(3)
        for each in shown(f"thing {n}", box)
    ]
    known = taxonomy([f"thing {n}" for n in range(12)])
    assert fit(boxes, known, Tuning())[1].several.recall is None


def test_boxes_teach_but_only_their_whole_pictures_are_held_out():
    wholes = [replace(e, picture=e.photo) for n in range(6) for e in shown("cat+dog", n)]
    boxes = [
        replace(box, picture=whole.picture, boxed=True)
        for n, whole in enumerate(wholes)
        for box in shown(whole.concept, 100 + n)
    ]
    report = fit([*wholes, *boxes], KNOWN, Tuning())[1]
    assert (report.examples, report.held_out) == (24, 6)


def test_rejections_alone_are_nothing_to_learn_from():
    with pytest.raises(BadInput, match="no examples"):
        fit([Example("no", "dog", image("cat"), negative=True)], KNOWN, Tuning())


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1))
@settings(max_examples=30, deadline=None, derandomize=True)
def test_average_precision_agrees_with_scikit_learn(ranked):
    scores, truth = np.array([*ranked, (3, True)]).T
    assert average_precision(scores, truth) == pytest.approx(average_precision_score(truth, scores))
