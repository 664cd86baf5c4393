"""Tasks and their configuration, as Label Studio's own library checks them."""

from dataclasses import replace

import pytest

from sia_shared.domain.annotation import Metadata
from sia_shared.formats import label_studio
from sia_shared.formats.legend import legend_of
from tests.readers import in_label_studio
from tests.shared.annotations import (
    AWKWARD,
    NS,
    TAXONOMY,
    annotation,
    region,
    taxonomy_with,
    written,
)
from tests.shared.test_formats import MIXED


def tasks(annotations, taxonomy=TAXONOMY, **more):
    config = label_studio.config(legend_of(taxonomy))
    return in_label_studio(written("label-studio", annotations, taxonomy, **more), config)


def results(task):
    return task["predictions"][0]["result"]


def said(task):
    return [(each["from_name"], *each["value"][each["type"]]) for each in results(task)]


def test_a_photo_is_one_task_with_all_its_labels_and_boxes():
    box = "concept-boxes"
    assert {task["data"]["file"]: said(task) for task in tasks(MIXED)} == {
        "é 1#.jpg": [("concept", "cairn"), (box, "cairn"), (box, "cat"), (box,)],
        "2.jpg": [(box, "terrier"), (box, "cat")],
        "3.jpg": [],
        "4.jpg": [("concept", "retriever")],
    }
    assert tasks([]) == []


def test_photos_of_one_name_stay_apart():
    two = [annotation(metadata=Metadata(width=1, height=1, fingerprint=each)) for each in "ab"]
    assert len(tasks(two)) == 2


def test_boxes_are_in_percent_and_end_at_the_edge():
    regions = (region("cat", (64, 120, 320, 240), confidence=0.7), region("cat", (320, 0, 999, 48)))
    [task] = tasks([annotation(regions=regions)])
    _, *boxes = results(task)
    sides = [[each["value"][side] for side in ("x", "y", "width", "height")] for each in boxes]
    assert sides == [[10, 25, 50, 50], [50, 0, 50, 10]]
    assert len({each["id"] for each in results(task)}) == 3
    assert task["predictions"][0]["score"] == boxes[0]["score"] == 0.7


@pytest.mark.parametrize(
    ("file", "base", "address"),
    [
        ("a/é &.jpg", None, "/data/local-files/?d=animals/a/%C3%A9%20%26.jpg"),
        ("a/1.jpg", "/data/local-files/?d=", "/data/local-files/?d=a/1.jpg"),
        ("a 1.jpg", "https://example.org/x", "https://example.org/x/a%201.jpg"),
        ("a 1.jpg", "s3://bucket/x/", "s3://bucket/x/a 1.jpg"),
        ("https://example.org/1.jpg?a=b", "s3://bucket", "https://example.org/1.jpg?a=b"),
    ],
)
def test_the_image_has_an_address_that_label_studio_opens(file, base, address):
    [task] = tasks([annotation(file=file)], base=base)
    assert task["data"]["image"] == address


def test_any_label_is_one_of_the_configurations():
    labels = [*AWKWARD, "$file", 'name="image"', "two\nlines", *(f"cat {n}" for n in range(20))]
    taxonomy = taxonomy_with(*({"label": each} for each in [*labels, "bell\x07", "cairn"]))
    concepts = [taxonomy.resolve(f"{NS}{n}") for n in range(len(labels) + 2)]
    [task] = tasks([annotation(regions=[region("cat", concept=c) for c in concepts])], taxonomy)
    expected = ["cairn (terrier)", *labels, "bell\ufffd", "cairn (cat)"]
    assert [label for _, label in said(task)] == expected
    assert b'value="$file"' not in label_studio.config(legend_of(taxonomy))


def test_a_retired_concept_does_not_spoil_the_file():
    [task] = tasks([replace(annotation(), concept=TAXONOMY.resolve(NS + "skye"))])
    assert (said(task), task["data"]["labels"]) == ([], "skye")


def test_the_reader_refuses_a_label_that_the_configuration_lacks():
    document = written("label-studio", [annotation()]).replace(b'["cairn"]', b'["carin"]')
    with pytest.raises(AssertionError, match="carin"):
        in_label_studio(document, label_studio.config(legend_of(TAXONOMY)))
