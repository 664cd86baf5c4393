"""Facets and several labels, from the command line and over HTTP to the answer."""

import pytest

import sia
from sia_shared.errors import BadInput
from tests import patterns

WARMTH = {"red": "warm", "green": "cool", "blue": "cool"}


def labels(system, name, concept):
    found = system.client.annotate(patterns.photo(concept, 50), name).labels
    return {each.facet: each.concept.name for each in found}


def test_a_collection_gains_a_facet_from_a_column_and_remembers_it(system, stripes, tmp_path):
    client, folder, table = system.client, tmp_path / "examples", tmp_path / "warmth.csv"
    corrected = client.annotate(patterns.photo("green", 60), stripes)
    client.feedback(corrected.id, "blue")
    rows = [f"{concept}/{n}.jpg,{WARMTH[concept]}\n" for concept in WARMTH for n in range(6)]
    table.write_text("file,warmth\n" + "".join(rows[1:]))
    assert (
        system.sia("learn", stripes, folder, "--labels", table, "--facet", "warmth").returncode == 0
    )
    assert labels(system, stripes, "red") == {"concept": "red", "warmth": "warm"}
    kept = client.annotation(corrected.id)
    assert (kept.concept.name, kept.source) == ("blue", "person")

    table.write_text("file,warmth\n" + "".join(rows))
    assert system.sia("learn", stripes, folder, "--labels", table).returncode == 0
    assert client.collection(stripes).examples == 2 * len(rows) + 1


def test_copies_under_top_folders_need_facets_and_are_then_sent_once(system, name, tmp_path):
    patterns.folder(tmp_path / "hue", range(3))
    for concept, warmth in WARMTH.items():
        for n in range(3):
            (copy := tmp_path / "warmth" / warmth / f"{concept}{n}.jpg").parent.mkdir(
                parents=True, exist_ok=True
            )
            copy.write_bytes(patterns.photo(concept, n))
    with pytest.raises(BadInput, match=r"9 of 9 photos .* say --facet hue --facet warmth"):
        system.client.learn(name, tmp_path, profile="classic")
    assert name not in [each.name for each in system.client.collections()]

    sent, settings = [], {"facets": ["warmth", "hue"]}
    system.client.learn(name, tmp_path, profile="classic", settings=settings, each=sent.append)
    assert len(sent) == 9
    assert list(labels(system, name, "blue").items()) == [("warmth", "cool"), ("hue", "blue")]
    for folder in (tmp_path / "warmth", tmp_path / "hue", tmp_path):
        assert not system.client.learn(name, folder, prune=True).change.changes_anything


def test_a_facet_must_name_something_unless_its_examples_may_follow(system, name, tmp_path):
    (names := tmp_path / "names.txt").write_text("hue > red\nhue > blue\n")
    with pytest.raises(BadInput, match=r"'heu' is no column.*nearest: hue"):
        system.client.learn(name, ontology=names, profile="classic", settings={"facets": ["heu"]})
    system.client.configure(name, profile="classic", facets=("hue", "warmth"))
    report = system.client.load_ontology(name, names).vocabulary
    assert report.facets == ("warmth has no concepts, so it is not asked",)


def test_the_gateway_itself_refuses_several_concepts_for_a_facet_of_one(system, name, tmp_path):
    client, folder = system.client, patterns.folder(tmp_path, range(2))
    photos = [
        sia.Photo(path, str(path.relative_to(folder)), others=(("stripes",),))
        for path in sorted(folder.glob("*/*.jpg"))
    ]
    assert not any(sent.error for sent in client.add_examples(name, photos, "classic"))
    with pytest.raises(BadInput, match=r"6 of 6 photos have several labels.*--several"):
        client.fit(name)
    client.configure(name, several=True)
    assert client.fit(name).fit
