"""A collection's model: one for each facet, fitted, saved and asked together."""

from dataclasses import replace

import pytest

from sia_ranker.answering.model import BATCH
from sia_ranker.answering.snapshot import Outdated
from sia_ranker.facets.fit import fit_facets
from sia_ranker.facets.model import CollectionModel
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_shared.domain.descriptors import DESCRIPTORS
from sia_shared.domain.taxonomy import Facet, Taxonomy
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import examples, image, names, taxonomy, text

VALUES = {"article": ("shirt", "shoe", "cap"), "colour": ("red", "blue"), "season": ("summer",)}
ARTICLE, COLOUR, SEASON = FACETS = tuple(Facet(name, name) for name in VALUES)
PARENTS = {value: (facet,) for facet, values in VALUES.items() for value in values}
SHOP = Taxonomy("root", taxonomy([], PARENTS).concepts, FACETS)
STOCK = [(article, colour) for article in VALUES["article"] for colour in VALUES["colour"]]


def product(article, colour, shot=0, profile="fast"):
    """The network sees its article, and only a colour descriptor its colour."""
    seen = image(article, (colour, shot), profile=profile)
    return seen | {"csd": image(colour, (article, shot), telling=["csd"])["csd"]}


CATALOGUE = [
    Example(f"{label} {photo}", label, product(*labels, shot), photo=photo)
    for labels in STOCK
    for shot in range(1, 7)
    for photo in [f"{labels} {shot}"]
    for label in labels
]
QUERIES = [product(*labels) for labels in STOCK]


@pytest.fixture(scope="module")
def shop():
    return fit_facets(CATALOGUE, SHOP, Tuning(), {})


def firsts(model, queries=QUERIES):
    answered = model.answers(queries, SHOP)
    return [tuple(each.votes[0].concept for each in answers[:2]) for answers in answered]


def test_a_facets_root_is_never_an_answer(shop):
    model, branch = shop.of("article"), SHOP.within(ARTICLE)
    unsure = replace(model, calibration=replace(model.calibration, least_probability=2))
    plain = Taxonomy(branch.root, branch.concepts)
    said = [unsure.answer(QUERIES[:1], each)[0].concept for each in (plain, branch)]
    assert said == ["article", None]


def test_each_facet_answers_with_its_own_concepts_and_weights(shop):
    assert firsts(shop) == STOCK
    weights = [shop.reports(SHOP)[facet].weights for facet in ("article", "colour")]
    assert [max(each, key=each.get) for each in weights] == ["vit", "csd"]


def test_a_facet_with_neither_examples_nor_names_answers_unknown(shop):
    assert {answers[2].verdict for answers in shop.answers(QUERIES, SHOP)} == {"unknown"}
    assert shop.reports(SHOP)["season"] is None


def test_a_collection_of_one_facet_answers_as_that_facet_alone():
    known, shown = taxonomy("abc"), examples(dict.fromkeys("abc", 3))
    queries = [image(look) for look in ("a", "b+c", "z")]
    alone = fit(shown, known, Tuning())[0].answer(queries, known)
    assert fit_facets(shown, known, Tuning(), {}).answers(queries, known) == [(a,) for a in alone]


def test_feedback_amends_only_the_facet_of_its_concept(shop):
    amended = shop.amended([Example("new", "blue", QUERIES[0])], [], SHOP)
    assert firsts(amended)[0] == ("shirt", "blue")
    assert [a[0] for a in amended.answers(QUERIES, SHOP)] == [
        a[0] for a in shop.answers(QUERIES, SHOP)
    ]


def test_an_example_that_moves_to_another_facet_leaves_the_first(shop):
    amended = shop.amended([replace(CATALOGUE[0], concept="red")], [], SHOP)
    assert len(amended.of("article").index.examples) == len(shop.of("article").index.examples) - 1


def test_a_refit_takes_over_the_facets_that_have_not_changed(shop):
    refit = fit_facets([*CATALOGUE, Example("new", "blue", QUERIES[0])], SHOP, Tuning(), {}, shop)
    assert refit.of("article").index is shop.of("article").index
    assert firsts(refit)[0] == ("shirt", "blue")


def test_a_refit_notices_other_settings_and_other_vectors(shop):
    articles = [each for each in CATALOGUE if each.concept in VALUES["article"]]
    redescribed = [replace(articles[0], vectors=QUERIES[0]), *articles[1:]]
    for shown, tuning in ((articles, Tuning(precision=0.9)), (redescribed, Tuning())):
        refit = fit_facets(shown, SHOP, tuning, {}, shop)
        assert refit.of("article").index is not shop.of("article").index


def test_the_order_of_the_examples_does_not_matter(shop, tmp_path):
    shop.save(tmp_path / "first")
    fit_facets(CATALOGUE[::-1], SHOP, Tuning(), {}).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_a_saved_model_answers_the_same_from_a_mapped_file(shop, tmp_path):
    shop.save(tmp_path / "model")
    loaded = CollectionModel.load(tmp_path / "model")
    assert loaded.answers(QUERIES, SHOP) == shop.answers(QUERIES, SHOP)
    assert loaded.reports(SHOP) == shop.reports(SHOP)
    assert not loaded.of("article").index.examples.rows["vit"].flags.writeable


def test_a_model_of_another_fingerprint_is_outdated(shop, tmp_path, monkeypatch):
    shop.save(tmp_path / "model")
    monkeypatch.setitem(DESCRIPTORS, "vit", replace(DESCRIPTORS["vit"], recipe="newer"))
    with pytest.raises(Outdated):
        CollectionModel.load(tmp_path / "model")


@pytest.fixture(scope="module")
def named():
    """Articles have examples, and colours only names."""
    how = {"telling": ("vit", "siglip"), "profile": "balanced"}
    shown = examples(dict.fromkeys(VALUES["article"], 8), **how)
    worded = {facet.name: names(SHOP.within(facet)) for facet in (ARTICLE, COLOUR)}
    return fit_facets(shown, SHOP, Tuning(profile="balanced"), worded)


def test_an_image_gets_a_second_look_if_any_facet_doubts(named):
    plain = image("shirt", noise=0.1)
    assert not named.of("article").doubts(plain, SHOP.within(ARTICLE))
    assert named.doubts(plain, SHOP)


def test_every_facet_uses_a_second_look_that_one_of_them_needs(named):
    plain = image("shirt", noise=0.1, telling=("vit", "siglip"), profile="balanced")
    (alone,) = named.of("article").answer([plain], SHOP.within(ARTICLE))
    assert "siglip" not in alone.shares
    assert "siglip" in named.answers([plain], SHOP)[0][0].shares


def test_only_images_that_lack_a_look_they_need_go_unanswered():
    how = {"telling": ("vit", "siglip"), "profile": "balanced"}
    shown = examples(dict.fromkeys(VALUES["article"], 8), **how)
    model = fit_facets(shown, SHOP, Tuning(profile="balanced"), {})
    sure, torn = image("shirt", noise=0.1, **how), image("shirt+shoe", **how)
    glanced = [{name: each[name] for name in model.first_look} for each in (sure, torn)]
    (first,), (second,) = model.answers([sure], SHOP), model.answers([torn], SHOP)
    attempts = model.attempts([{}, *glanced, torn, sure] * BATCH, SHOP)
    assert attempts == [None, first, None, second, first] * BATCH


def test_a_saved_model_given_its_texts_answers_the_same(named, tmp_path):
    named.save(tmp_path / "model")
    loaded = CollectionModel.load(tmp_path / "model")
    assert not loaded.of("colour").names.concepts
    loaded = loaded.with_texts(lambda sentences: {each: text(each) for each in sentences})
    queries = [image("cap+red", telling=("vit", "siglip"), profile="balanced")]
    assert firsts(loaded, queries) == [("cap", "red")]
    assert loaded.answers(queries, SHOP) == named.answers(queries, SHOP)
