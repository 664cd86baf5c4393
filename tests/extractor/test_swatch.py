"""The colours of a subject, whatever its backdrop."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_extractor.classic.swatch import swatch
from sia_extractor.describe import describe
from sia_shared.domain.descriptors import DESCRIPTORS, SUBJECT
from sia_shared.domain.vectors import pack, unpack

RED, BLUE, WHITE = (200, 20, 30), (20, 40, 190), (255, 255, 255)


def staged(subject, backdrop, rows=slice(64, 160), columns=slice(96, 160)):
    pixels = np.full((256, 256, 3), backdrop, np.uint8)
    pixels[rows, columns] = subject
    return pixels


def share(pixels, colour):
    return (pixels == colour).all(axis=2).mean()


@pytest.mark.parametrize(
    "place",
    [
        {},
        {"rows": slice(0, 256)},  # cut off by the frame, as trousers are
        {"rows": slice(24, 104), "columns": slice(160, 240)},
    ],
)
@pytest.mark.parametrize(("subject", "backdrop"), [(RED, WHITE), (RED, BLUE), (WHITE, RED)])
def test_a_swatch_shows_the_subject_alone(subject, backdrop, place):
    assert share(swatch(staged(subject, backdrop, **place)), subject) > 0.95


def test_a_subject_that_fills_the_image_is_its_own_swatch():
    assert share(swatch(staged(RED, RED)), RED) == 1


@given(st.integers(1, 300), st.integers(1, 300))
def test_an_image_of_any_size_has_vectors_that_can_be_stored(height, width):
    pixels = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    stored = unpack(pack(describe(pixels, SUBJECT)))
    assert {n: len(v) for n, v in stored.items()} == {n: DESCRIPTORS[n].length for n in SUBJECT}
