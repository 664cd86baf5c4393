from pathlib import Path

import cv2
import numpy as np
import pytest

import sia
from benchmarks.regions import iou, join, read
from sia_extractor.regions import propose, refine
from sia_shared.errors import BadInput
from tests.needs import data

DOG, HORSES = (read(Path(sia.__file__).parent / "samples" / f"{n}.jpg") for n in ("dog", "horses"))
DOG_BOX = (120, 215, 200, 330)


def test_animals_are_found_unaided_and_better_from_their_box():
    unaided, boxed = [], []
    for photo in sorted(data("masks").glob("*.jpg"))[::6]:
        pixels, truth = read(photo), read(photo.with_suffix(".png"))[..., 0]
        unaided.append(iou(propose(pixels).foreground, truth))
        boxed.append(iou(refine(pixels, cv2.boundingRect(truth)), truth))
    assert np.mean(boxed) > np.mean(unaided) > 0.8


def test_animals_apart_are_separate_candidates():
    photos = sorted(data("masks").glob("*.jpg"))[::58]
    pieces = [each for each in propose(join(photos, 1)).subjects if not each.guess]
    (x, _, width, _), (other_x, *_) = sorted(each.box for each in pieces)
    assert x + width <= other_x


def test_neither_sky_nor_grass_is_foreground():
    mask = propose(HORSES).foreground
    assert mask[250:290, 60:220].all()
    assert mask[:100].mean() < 0.02
    assert mask[-60:].mean() < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (2, 1024), (300, 1), (64, 64)])
def test_a_blank_image_of_any_shape_gives_masks_and_boxes_that_fit_it(shape):
    pixels = np.full((*shape, 3), 128, np.uint8)
    proposal = propose(pixels)
    assert proposal.foreground.shape == refine(pixels, (0, 0, *shape[::-1])).shape == shape
    for candidate in proposal.subjects:
        x, y, width, height = candidate.box
        assert 0 <= x < x + width <= shape[1]
        assert 0 <= y < y + height <= shape[0]


def test_a_box_picks_its_subject_out_of_a_scene_the_same_way_each_time():
    mask = refine(DOG, DOG_BOX)
    assert np.allclose(cv2.boundingRect(mask.astype(np.uint8)), (130, 220, 180, 320), atol=15)
    assert 0.4 < mask.sum() / (DOG_BOX[2] * DOG_BOX[3]) < 0.8
    assert np.array_equal(mask, refine(DOG, DOG_BOX))


def test_strokes_are_obeyed_even_against_the_evidence():
    mask = refine(DOG, DOG_BOX, [[(315, 300)], [(5, 5), (30, 5)]], [[(200, 400)], []])
    assert mask[300, 315]
    assert mask[5, 5:30].all()
    assert not mask[400, 200]


def test_a_background_stroke_removes_the_thing_that_it_lies_on():
    dog_and_bicycle, wheel = (110, 130, 470, 420), np.s_[370:400, 440:520]
    assert refine(DOG, dog_and_bicycle)[wheel].mean() > 0.9
    mask = refine(DOG, dog_and_bicycle, background=[[(400, 250), (500, 340)]])
    assert mask[wheel].mean() < 0.1
    assert mask[350:450, 170:230].all()


def test_a_box_outside_the_image_is_refused():
    with pytest.raises(BadInput, match="outside the image"):
        refine(DOG, (2000, 0, 10, 10))
