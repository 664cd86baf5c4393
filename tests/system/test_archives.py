"""Moving a collection, and opening what the first format stored."""

import zipfile
from dataclasses import replace

import pytest

from sia import Template
from sia_shared.errors import BadInput, Conflict
from tests import patterns


@pytest.fixture
def archive(system, stripes, tmp_path):
    for number in range(3):
        annotation = system.client.annotate(
            patterns.photo("gold", number), stripes, file=f"{number}"
        )
    system.client.feedback(annotation.id, "red")
    system.client.fill(annotation.id, Template(place=("<b>&",)))
    assert system.sia("export", stripes, "-o", tmp_path / "all.zip").returncode == 0
    return tmp_path / "all.zip"


def altered(archive, change):
    target = archive.with_name("altered.zip")
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def test_an_archive_carries_the_whole_collection(system, stripes, archive):
    def contents():
        found = [replace(each, revision=0) for each in system.client.search("", stripes)]
        return found, system.client.examples(stripes)

    before = contents()
    system.client.delete_collection(stripes)
    assert system.sia("import", archive).returncode == 0
    assert contents() == before

    corrected = before[0][-1]
    assert b"&lt;b&gt;&amp;" in system.client.mpeg7(corrected.id)
    assert system.client.preview(corrected.id)
    assert (
        system.client.annotate(patterns.resaved(patterns.photo("gold", 2)), stripes).concept.name
        == "red"
    )


def test_under_another_name_corrections_still_belong_to_their_images(system, stripes, archive):
    with pytest.raises(Conflict, match="exists already"):
        system.client.import_archive(archive)
    copy = system.client.import_archive(archive, f"{stripes}-copy")
    again = system.client.annotate(patterns.photo("gold", 2), copy.name, file="2")
    assert (again.source, system.client.collection(copy.name).annotations) == ("person", 3)
    system.client.undo(again.id)
    assert [system.client.collection(each).examples for each in (copy.name, stripes)] == [18, 19]


def test_a_damaged_archive_leaves_nothing_behind(system, stripes, archive):
    damaged = altered(archive, lambda name, data: data[:-9] if "blobs" in name else data)
    with pytest.raises(BadInput, match="damaged"):
        system.client.import_archive(damaged, f"{stripes}-copy")
    with pytest.raises(BadInput, match="not a whole SIA archive"):
        system.client.import_archive(b"PK", f"{stripes}-copy")
    assert system.client.import_archive(archive, f"{stripes}-copy").annotations == 3


def test_a_newer_archive_is_refused_by_its_version(system, archive):
    newer = altered(archive, lambda name, data: b'{"format": 7}' if "manifest" in name else data)
    response = system.http.put(
        "/v1/collections/new/archive", content=newer.read_bytes(), headers={"Prefer": "wait=60"}
    )
    assert "format version 7" in response.json()["error"]["detail"]


def test_a_copy_of_the_starter_takes_further_examples(system, name, tmp_path):
    system.client.export("dogs", tmp_path / "dogs.zip")
    system.client.import_archive(tmp_path / "dogs.zip", name)
    learned = system.client.learn(name, patterns.folder(tmp_path / "more", concepts=["red"]))
    assert (learned.fit.concepts, learned.fit.examples) == (121, 966)
    assert system.client.forget_concept(name, "pug").fit.examples == 958
    assert system.client.annotate(patterns.photo("red", 9), name).candidates[0].name == "red"
