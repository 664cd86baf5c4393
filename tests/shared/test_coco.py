"""COCO, as pycocotools reads it, and Datumaro, on which CVAT's importer stands."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from sia_shared.domain.annotation import Metadata
from sia_shared.formats import cvat
from sia_shared.formats.legend import legend_of
from sia_shared.formats.masks import run_lengths
from tests.readers import in_datumaro
from tests.shared.annotations import AWKWARD, NS, annotation, region, taxonomy_with, written
from tests.shared.test_formats import MIXED

# pycocotools decodes by a call that NumPy has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


def coco(tmp_path, annotations, **more):
    (tmp_path / "coco.json").write_text(written("coco", annotations, **more).decode("ascii"))
    return COCO(tmp_path / "coco.json")


def painted(*boxes, size=(640, 480)):
    mask = np.zeros(size[::-1], bool)
    for x, y, width, height in boxes:
        mask[y : y + height, x : x + width] = True
    return mask


def png(mask):
    Image.fromarray(mask).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def covering(name, box, mask, **changes):
    return region(name, box, area=float(mask.mean()), **changes)


def test_coco_lists_each_image_once_with_its_boxes(tmp_path):
    read = coco(tmp_path, MIXED)
    boxes = {
        image["file_name"]: [
            (read.cats[box["category_id"]]["name"], box["bbox"], box["attributes"]["source"])
            for box in read.loadAnns(read.getAnnIds(imgIds=image["id"]))
        ]
        for image in read.dataset["images"]
    }
    assert len(read.dataset["images"]) == 4
    assert boxes == {
        "é 1#.jpg": [("cairn", [10, 20, 30, 40], "machine"), ("cat", [10, 20, 30, 40], "machine")],
        "2.jpg": [("terrier", [1, 2, 3, 4], "machine"), ("cat", [5, 6, 7, 8], "person")],
        "3.jpg": [],
        "4.jpg": [("retriever", [0, 0, 640, 480], "machine")],
    }


def test_coco_keeps_two_photos_of_one_name_apart(tmp_path):
    two = [annotation(metadata=Metadata(width=1, height=1, fingerprint=each)) for each in "aba"]
    assert [box["image_id"] for box in coco(tmp_path, two).dataset["annotations"]] == [1, 2, 1]


def test_no_annotations_make_a_valid_file(tmp_path):
    assert coco(tmp_path, []).getImgIds() == []
    assert in_datumaro(written("coco", []), tmp_path) == {}


@pytest.mark.parametrize("scale", [1, 4])
def test_datumaro_gets_each_regions_own_mask(scale, tmp_path):
    def scaled(*boxes):
        return [tuple(scale * n for n in box) for box in boxes]

    size = (640 * scale, 480 * scale)
    # An L, another subject that reaches into its box, and a drawn one in two parts.
    ell = painted(*scaled((0, 0, 40, 480), (0, 400, 300, 80)), size=size)
    other = painted(*scaled((200, 100, 200, 100)), size=size)
    drawn = painted(*scaled((500, 0, 20, 20), (620, 460, 20, 20)), size=size)
    boxes = scaled((500, 0, 140, 480), (0, 0, 300, 480), (200, 100, 200, 100), (420, 300, 50, 50))
    regions = (
        covering("retriever", boxes[0], drawn, drawn=True),
        covering("cairn", boxes[1], ell),
        covering("cat", boxes[2], other),
        region("terrier", boxes[3]),  # found in the background
    )
    photo = annotation("dog", regions=regions, metadata=Metadata(width=size[0], height=size[1]))
    document = written("coco", [photo], masks={None: png(ell | other), 0: png(drawn)})

    [shapes] = in_datumaro(document, tmp_path).values()
    masks = {label: shape.image for label, shape in shapes if shape.type.name == "mask"}
    assert masks.keys() == {"retriever", "cairn", "cat"}
    for label, expected in [("retriever", drawn), ("cairn", ell), ("cat", other)]:
        assert np.array_equal(masks[label], expected)
    found = {label: tuple(shape.get_bbox()) for label, shape in shapes if shape.type.name == "bbox"}
    assert found == {each.concept.label: each.box for each in regions} | {"dog": (0, 0, *size)}
    areas = [each["area"] for each in json.loads(document)["annotations"]]
    assert areas[1:] == [drawn.sum(), ell.sum(), other.sum(), (50 * scale) ** 2]


def test_a_region_without_a_mask_of_its_own_has_an_empty_segmentation(tmp_path):
    """CVAT's importer refuses a box that lacks the field, and a mask without a pixel."""
    regions = (region("cat", area=0.0001), region("dog", drawn=True), region("terrier", drawn=True))
    masks = {None: png(painted((0, 0, 640, 480))), 1: png(painted())}
    read = coco(tmp_path, [annotation(regions=regions)], masks=masks)
    assert [each["segmentation"] for each in read.dataset["annotations"]] == [[]] * 4


@given(
    arrays(bool, st.tuples(st.integers(1, 5), st.integers(1, 5))),
    st.tuples(*[st.integers(0, 2)] * 4),
)
def test_run_lengths_decode_to_the_mask(mask, margins):
    left, top, right, bottom = margins
    whole = np.pad(mask, ((top, bottom), (left, right)))
    counts = run_lengths(mask, (left, top, *mask.shape[::-1]), *whole.shape[::-1])
    assert sum(counts) == whole.size
    assert all(counts[1:])
    runs = coco_masks.frPyObjects({"size": whole.shape, "counts": counts}, *whole.shape)
    assert np.array_equal(coco_masks.decode(runs), whole)


def test_categories_have_distinct_names_which_cvats_labels_hold(tmp_path):
    taxonomy = taxonomy_with(
        {"label": "toy"},
        {"label": "toy", "parents": (NS + "dog",)},
        {"label": "twin"},
        {"label": "twin"},
        *({"label": label} for label in AWKWARD),
        {"label": "cairn", "retired": True},
    )
    iris = [NS + "cairn", *(iri for iri in taxonomy.concepts if iri[len(NS) :].isdigit())]
    photos = [
        replace(annotation(file=f"{n}.jpg"), concept=taxonomy.resolve(iri))
        for n, iri in enumerate(iris)
    ]
    read = in_datumaro(written("coco", photos, taxonomy), tmp_path)
    *live, retired = (read[str(n)][0][0] for n in range(len(iris)))
    assert live == ["cairn", "toy (cat)", "toy (dog)", f"twin ({NS}2)", f"twin ({NS}3)", *AWKWARD]
    assert retired == f"cairn ({iris[-1]})"
    assert {each["name"] for each in json.loads(cvat.config(legend_of(taxonomy)))} > set(live)
