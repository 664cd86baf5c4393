"""How a facet weighs the subject's colours, rarity and the names of qualities."""

from dataclasses import replace

import numpy as np
import pytest

from sia_annotator.ontology.build import build
from sia_ranker.answering.calibration import TRIAL, calibrate
from sia_ranker.facets.fit import fit_facets
from sia_ranker.index.examples import Example
from sia_ranker.index.metric import Metric
from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording, wordings
from sia_shared.domain.descriptors import PROFILES, SUBJECT
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import image, text
from tests.ranker.test_facets import CATALOGUE, COLOUR, SHOP

FACETED = Tuning(subject=True)


def with_subject(example, look):
    """Its subject's descriptors show this look, and the whole image's only noise."""
    seen = image(look, example.photo, telling=SUBJECT.values())
    subject = {name: seen[classic] for name, classic in SUBJECT.items()}
    return replace(example, vectors=image("any", example.photo) | subject)


@pytest.fixture(scope="module")
def coloured():
    return [with_subject(e, e.concept) for e in CATALOGUE if e.concept in ("red", "blue")]


def test_the_subjects_colours_get_weight_where_they_tell(coloured):
    model = fit_facets(coloured, SHOP, FACETED, {})
    weights = model.reports(SHOP)["colour"].weights
    assert sum(weights.get(name, 0) for name in SUBJECT) >= 0.5
    assert set(SUBJECT) <= set(model.first_look)


def test_a_factor_silences_a_descriptor_of_the_subject_too(coloured):
    silenced = replace(FACETED, factors=dict.fromkeys(SUBJECT.values(), 0))
    assert fit_facets(coloured, SHOP, silenced, {}).descriptors == PROFILES["fast"]


def test_uploads_need_no_descriptors_of_the_subject_if_no_facet_gains():
    articles = [
        replace(each, vectors=with_subject(each, "grey").vectors | each.vectors)
        for each in CATALOGUE
        if each.concept in ("shirt", "shoe")
    ]
    assert fit_facets(articles, SHOP, FACETED, {}).descriptors == PROFILES["fast"]


def test_rarity_counts_in_a_catalogue_but_not_among_photos_gathered_for_one_facet():
    colours = [
        Example(f"{n}", colour, image(colour, n, noise=6), photo=f"{n}")
        for n, colour in enumerate(["red"] * 50 + ["blue"] * 6)
    ]
    articles = [replace(each, id=f"shirt {each.id}", concept="shirt") for each in colours]
    gathered, listed = (
        fit_facets(shown, SHOP, Tuning(), {}).reports(SHOP)["colour"]
        for shown in (colours, colours + articles)
    )
    assert listed.rarity_weight > gathered.rarity_weight == 0
    assert listed.accuracy > gathered.accuracy


def test_lucky_trials_do_not_let_a_facets_doubtful_answers_match():
    trials = np.zeros(100, TRIAL)
    trials["answerable"], trials["right"] = True, np.arange(100) < 80
    trials["right"][:80:25] = False
    trials["distances"] = 0.5
    trials["distances"][:, 0] = np.linspace(0.3, 0.49, 100)
    trials["distances"][:, 2:] = np.inf
    for wary in (False, True):
        limits = calibrate(trials, 0.95, Metric({}, {}, {}, 0.9), wary=wary)
        chances = limits.softmax(trials["distances"])[:, 0]
        assert (chances[chances > limits.least_probability].mean() >= 0.95) == wary


@pytest.mark.parametrize(("quality", "verdict"), [(True, "match"), (False, "unknown")])
def test_the_name_of_a_quality_need_not_fit_as_well_as_that_of_a_thing(quality, verdict):
    worded = [Wording(name, name, name, name, quality=quality) for name in ("red", "blue")]
    names = Names.of(worded, {name: text(name, fit=0.085) for name in ("red", "blue")})
    model = fit_facets([], SHOP, Tuning(profile="balanced"), {"colour": names})
    query = image("red", noise=0, telling=["siglip"], profile="balanced")
    assert model.of("colour").answer([query], SHOP.within(COLOUR))[0].verdict == verdict


@pytest.fixture(scope="module")
def worded():
    values = {
        "article": ("Shirts", "Sandals", "Caps"),
        "colour": ("Red", "Blue", "Green"),
        "gender": ("Men", "Women", "Unisex"),
        "dog": ("Pug", "Beagle", "Whippet"),
    }
    folders = [(facet, value) for facet, own in values.items() for value in own]
    options = {"vocabulary": None, "overrides": {}, "previous": None}
    shop, _ = build(collection="shop", folders=folders, facets=list(values), **options)
    return {each.label: each for facet in shop.facets for each in wordings(shop.within(facet))}


def test_a_facets_name_is_used_only_if_it_says_what_its_concepts_are(worded):
    sentences = [worded[label].sentence for label in ("Shirts", "Red", "Men", "Pug")]
    assert sentences == ["shirts", "red colour", "men", "pug, a type of dog."]


def test_colours_and_genders_are_qualities(worded):
    labels = ("Shirts", "Red", "Men", "Pug")
    assert [label for label in labels if worded[label].quality] == ["Red", "Men"]


def test_other_colours_are_rivals_but_kinds_of_people_are_not(worded):
    homes = {each.home for each in worded.values() if each.lacking}
    assert worded["yellow"].lacking
    assert not any("gender" in home for home in homes if home)
