"""A facet of several, on made-up images that blend the looks of their concepts."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.metrics import average_precision_score

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.facets.fit import fit_facets
from sia_ranker.facets.model import CollectionModel
from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording
from sia_ranker.several import scale
from sia_ranker.several.album import Album
from sia_ranker.several.evidence import WEIGHED_WHOLE
from sia_ranker.several.figures import average_precision
from sia_ranker.several.fit import fit
from sia_ranker.several.naming import BACKGROUND, EVERYDAY, wordings
from sia_ranker.several.scale import LISTED, MISSING, REJECTED, Cases, Prior, Scale
from sia_ranker.several.taught import Taught
from sia_shared.domain.taxonomy import Facet, Taxonomy
from sia_shared.errors import BadInput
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


def test_keywords_left_out_of_the_lists_are_found_all_the_same(monkeypatch):
    random, scenes = np.random.default_rng(0), [*SCENES[6:], *map("+".join, combinations(WORDS, 3))]
    every = (each for scene in scenes for shot in range(1, 5) for each in shown(scene, shot))
    kept, present = [each for each in every if random.random() < 0.6], pairs(scenes)
    model, report = fit(kept, KNOWN, Tuning())
    found = pairs(labels(model, scenes))
    assert found <= present
    assert len(found) > 0.8 * len(present)
    assert report.several.precision < 0.85 < 0.94 < report.several.likely_precision
    assert 0.6 < report.several.completeness < 0.85
    assert report.several.overlooked
    assert all(each.looks_like in each.example.file for each in report.several.overlooked)

    monkeypatch.setattr(scale, "COMPLETENESS", (1, 1))
    assert len(pairs(labels(fit(kept, KNOWN, Tuning())[0], scenes))) < len(found) / 2


def test_a_rejection_is_stronger_evidence_than_a_missing_keyword():
    scores = np.linspace(-3, 3, 400)
    rows, one = np.column_stack([np.ones(400), scores]), np.zeros(400, int)
    prior = Prior(np.array([0.0, 4.0]), np.ones(2))

    def chance(kind):
        said = np.where(scores < 0, MISSING, np.tile([LISTED, kind], 200))
        return Scale.fitted(prior, Cases(rows, one, said))(rows, one)[270]

    assert chance(MISSING) > 0.9 > 0.5 > chance(REJECTED)


def test_weak_evidence_is_not_taken_for_incomplete_lists():
    scores = np.tile([0.0, 1.0], 200)
    rows, one = np.column_stack([np.ones(400), scores]), np.zeros(400, int)
    said = (np.random.default_rng(0).random(400) < 0.1 + 0.2 * scores).astype(int)
    found = Scale.fitted(Prior(np.array([-1.0, 2.0]), np.full(2, 0.2)), Cases(rows, one, said))
    assert found.completeness > 0.99


def test_the_scale_recovers_the_true_odds_and_completeness():
    random = np.random.default_rng(0)
    rows = np.column_stack([np.ones(20_000), random.normal(0, 2, 20_000)])
    one = np.zeros(20_000, int)
    said = (random.random(20_000) < 0.7 * expit(rows @ [-2, 3])).astype(int)
    found = Scale.fitted(Prior(np.zeros(2), np.full(2, 5)), Cases(rows, one, said))
    assert [found.weights[0] + found.offsets[0], found.weights[1], found.completeness] == (
        pytest.approx([-2, 3, 0.7], rel=0.1)
    )


def test_labels_are_as_precise_as_aimed_at_where_images_are_unclear():
    examples, scenes, given_at = archive(4, noise=3.2), SCENES * 8, {}
    for aim in (0.8, 0.97):
        model, _ = fit(examples, KNOWN, Tuning(precision=aim))
        answers = model.answer([image(s, n + 500, noise=3.2) for n, s in enumerate(scenes)], KNOWN)
        right = [
            any(vote.concept in KNOWN.ancestors(word) for word in scene.split("+"))
            for scene, answer in zip(scenes, answers, strict=True)
            for vote in answer.present
        ]
        assert np.mean(right) > aim - 0.03
        given_at[aim] = len(right)
    assert given_at[0.8] > given_at[0.97] > 40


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


def test_names_alone_give_what_is_present_and_take_feedback():
    model, report = fit([], KNOWN, NAMED, names(KNOWN))
    assert labels(model, [*SCENES, "stranger"], **BOTH) == [*SCENES, ""]
    (answer,) = model.answer([image("cat", **BOTH)], KNOWN)
    assert (answer.votes[0].avr, answer.shares, report.named) == (None, {"name": 1.0}, 6)
    assert model.doubts(image("cat"), KNOWN)
    assert model.name_for([image("sofa", n, **BOTH) for n in range(3)], KNOWN).iri == "sofa"

    taught = model.amended(shown("puppy", 0, ["dog"], **BOTH), [])
    assert labels(taught, ["puppy", "dog", "cat+tree"], **BOTH) == ["dog", "dog", "cat+tree"]


def test_a_name_that_is_only_alike_the_right_one_is_explained_away():
    known = taxonomy(["cow", "horse", "tree"])
    model, _ = fit([], known, NAMED, names(known, {"cow": "cow+farm", "horse": "horse+farm"}))
    assert labels(model, ["cow+farm", "farm+horse+tree"], known, **BOTH) == ["cow", "horse+tree"]


def test_examples_decide_where_a_name_misleads_and_names_where_there_are_none():
    known = taxonomy([*WORDS, "kite"], PARENTS)
    model, report = fit(archive(2, **BOTH), known, NAMED, names(known, {"dog": "hot dog"}))
    assert "dog" in model.rules.distrusted
    assert model.rules.distrusted <= {"dog", "animal"}
    assert report.name_weight > 0.5
    scenes = ["dog+sofa", "car+kite", "hot dog"]
    assert labels(model, scenes, known, **BOTH) == ["dog+sofa", "car+kite", ""]


def test_a_large_vocabulary_is_weighed_from_a_shortlist():
    words = [f"w{n:03}" for n in range(WEIGHED_WHOLE + 30)]
    known = taxonomy(words, dict.fromkeys(words[1::2], ("odd",)))
    examples = [e for word in words for shot in (1, 2) for e in shown(word, shot)]
    model, _ = fit(examples, known, Tuning())
    assert labels(model, words[::20], known) == words[::20]
    assert len(model.chances(image("w000"), known)) < WEIGHED_WHOLE
    by_name, _ = fit([], known, NAMED, names(known))
    assert labels(by_name, ["w001+w150"], known, **BOTH) == ["w001+w150"]


def test_everyday_texts_take_the_forms_of_the_names():
    def sentences(known):
        return {each.sentence for each in wordings(known) if each.label in ("zork", "hammer")}

    assert sentences(taxonomy(["zork"], root="urn:sia:collection:x")) == {
        "a photo of a zork.",
        "a photo of a hammer.",
    }
    assert sentences(taxonomy(["zork"], root="game")) == {
        "zork, a type of game.",
        "hammer, a type of tool.",
    }
    assert sentences(taxonomy(["class 1", "class 2"])) == set()


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1))
@settings(max_examples=30, deadline=None, derandomize=True)
def test_average_precision_agrees_with_scikit_learn(ranked):
    scores, truth = np.array([*ranked, (3, True)]).T
    assert average_precision(scores, truth) == pytest.approx(average_precision_score(truth, scores))
