import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_extractor import classic
from sia_extractor.decode import decode
from sia_shared.domain.descriptors import CLASSIC, DESCRIPTORS
from tests import needs

LARGEST = {"scd": 255, "csd": 255, "cld": 63, "ehd": 7, "cedd": 7, "fcth": 7}

CHECKED_RUN = """
import itertools, sys
import numpy as np
from numba.core.dispatcher import Dispatcher
from sia_extractor import classic

for shape in itertools.product([1, 2, 4, 5, 7, 8, 39, 40, 64, 65, 80, 121, 1024], repeat=2):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    pixels.flags.writeable = shape[0] % 2
    classic.describe(pixels if shape[1] % 2 else pixels[::-1, ::-1])
modules = [module for name, module in sys.modules.items() if name.startswith(classic.__name__)]
values = [value for module in modules for value in vars(module).values()]
print({len(value.signatures) for value in values if isinstance(value, Dispatcher)})
"""


def noise(height, width, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)


def plain(color, height=100, width=100):
    return classic.describe(np.full((height, width, 3), color, np.uint8))


def of_grey(grey):
    return classic.describe(np.dstack([grey.astype(np.uint8)] * 3))


@pytest.mark.parametrize("name", LARGEST)
def test_vectors_equal_the_references_exactly(name):
    folder = needs.data("descriptors")
    references = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    assert len(references) == 15
    for reference in references:
        pixels = decode((folder / reference["file"]).read_bytes()).pixels
        assert classic.describe(pixels)[name].tolist() == reference[name], reference["file"]


@given(st.integers(1, 130), st.integers(1, 130), st.integers(0, 99))
def test_any_size_gives_seven_vectors_of_the_declared_shape_and_range(height, width, seed):
    vectors = classic.describe(noise(height, width, seed))
    assert tuple(vectors) == CLASSIC
    for name, vector in vectors.items():
        assert (vector.shape, vector.dtype) == (
            (DESCRIPTORS[name].length,),
            DESCRIPTORS[name].dtype,
        )
        assert abs(vector).max() <= LARGEST.get(name, 127.5)


def test_kernels_stay_in_bounds_and_compile_once_whatever_the_array(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", CHECKED_RUN]
    run = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert run.stdout.strip() == "{1}", run.stderr


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_one_pixel_has_the_colours_of_a_plain_image(color):
    pixel, image = plain(color, 1, 1), plain(color)
    for name in ("scd", "csd", "cld", "ehd", "tamura", "cedd"):
        assert pixel[name].tolist() == image[name].tolist()


def test_scalable_color_tells_bright_colours_apart():
    colors = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)]
    assert len({plain(color)["scd"].tobytes() for color in colors}) == 4


@given(st.integers(0, 129), st.integers(0, 19))
def test_color_structure_counts_the_windows_that_hold_a_pixel(x, y):
    grey = np.zeros((20, 130))
    grey[y, x] = 255
    windows = (min(x, 122) - max(x - 7, 0) + 1) * (min(y, 12) - max(y - 7, 0) + 1)
    share = windows / (123 * 13)
    code = 1 + share * 25 / 0.037 if share < 0.037 else 26 + (share - 0.037) * 20 / 0.043
    csd = of_grey(grey)["csd"]
    assert {int(i): csd[i] for i in np.flatnonzero(csd)} == {224: 255, 255: int(code)}


def test_edge_histogram_puts_upright_stripes_in_the_vertical_bins():
    stripes = np.indices((80, 80))[1] % 2 * 255
    assert of_grey(stripes)["ehd"].tolist() == [7, 0, 0, 0, 0] * 16
    assert of_grey(stripes.T)["ehd"].tolist() == [0, 7, 0, 0, 0] * 16


def test_tamura_of_a_plain_image_is_finest_with_no_contrast_or_direction():
    assert plain((90, 140, 30))["tamura"].tolist() == [2] + [0] * 17


@pytest.mark.parametrize("share", [0.5, 0.25, 0.1])
def test_tamura_contrast_of_black_and_white_has_its_closed_form(share):
    grey = np.zeros((100, 100))
    grey[: round(100 * share)] = 255
    variance = share * (1 - share)
    expected = 255 * variance**0.5 / (1 / variance - 3) ** 0.25
    assert of_grey(grey)["tamura"][1] == pytest.approx(expected)


@pytest.mark.parametrize("direction", range(16))
def test_tamura_puts_stripes_in_the_bin_of_their_direction(direction):
    y, x = np.indices((128, 128))
    angle = direction * np.pi / 16
    stripes = 128 + 120 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / 3)
    assert of_grey(stripes)["tamura"][2 + direction] > 0.99


def test_tamura_coarseness_grows_with_blur():
    white = np.random.default_rng(0).normal(size=(256, 256))
    blurred = [cv2.GaussianBlur(white, (0, 0), sigma) for sigma in (0.5, 1, 2, 4, 8)]
    found = [of_grey(128 + 120 * grey / abs(grey).max())["tamura"][0] for grey in blurred]
    assert found == pytest.approx([2.7, 3.8, 7.5, 14, 23], rel=0.12)


def test_tamura_coarseness_equals_its_definition():
    grey = cv2.blur(noise(12, 17)[..., 0], (3, 3))
    padded, best = np.pad(grey.astype(int), 32, "edge"), []
    for y, x in np.ndindex(grey.shape):
        differences = {}
        for size in (2, 4, 8, 16, 32):
            around = padded[32 + y - size : 32 + y + size, 32 + x - size : 32 + x + size]
            pairs = [np.hsplit(view[size // 2 : -size // 2], 2) for view in (around, around.T)]
            differences[size] = max(abs(one.mean() - other.mean()) for one, other in pairs)
        best.append(max(differences, key=differences.get))
    assert of_grey(grey)["tamura"][0] == pytest.approx(np.mean(best))


def test_tamura_describes_a_large_image_at_its_working_size():
    small = noise(192, 256)
    large = small.repeat(4, 0).repeat(4, 1)
    assert classic.describe(large)["tamura"].tolist() == classic.describe(small)["tamura"].tolist()
