"""What each released format stored must open, whole. These fixtures are never made again."""

import io
import tarfile
from pathlib import Path

import pytest
from PIL import Image

from sia_shared.wire.api import Key
from tests import harness, patterns

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))


def unpack_home(fixture, folder, name="home"):
    with tarfile.open(fixture / f"{name}.tar.gz") as home:
        home.extractall(folder, filter="data")
    return folder


def assert_whole(client, name):
    collection = client.collection(name)
    assert (collection.examples, collection.profile, collection.settings.precision) == (
        12,
        "fast",
        0.9,
    )
    harness.eventually(lambda: all(each.metadata.fingerprint for each in client.search("", name)))
    found = {each.file: each for each in client.search("", name)}
    red, green, gold = (found.pop(f"{colour} é.jpg") for colour in ("red", "green", "gold"))
    assert not found
    assert (gold.source, gold.concept.path) == ("person", ("colour", "warm", "red"))
    assert gold.concept.properties == {"temperature": ("high",)}
    assert green.rejected == (client.concept(name, "blue").concept.iri,)
    assert (red.template.place, red.regions[0].source) == (("shelf",), "person")
    assert b"shelf" in client.mpeg7(red.id)
    for image in (client.preview(red.id), client.mask(red.id, 0)):
        assert Image.open(io.BytesIO(image)).size == (160, 120)
    assert client.annotate(patterns.resaved(patterns.photo("gold", 20)), name).concept.name == "red"
    assert client.fit(name).fit.examples == 11
    client.rename_concept(name, "red", "scarlet")
    assert client.annotation(gold.id).concept.label == "scarlet"
    client.rollback(name)
    assert client.annotation(gold.id).concept == gold.concept


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_an_archive_of_each_format_imports(system, name, fixture):
    system.client.import_archive(fixture / "stripes.zip", name)
    assert_whole(system.client, name)


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda path: path.name)
def test_a_data_folder_of_each_format_opens(tmp_path, fixture):
    with harness.up(unpack_home(fixture, tmp_path), "--extractors", 1, api_key="any") as system:
        assert_whole(system.client, "stripes")
        assert system.client.keys() == [Key(name="app", role="annotate")]
