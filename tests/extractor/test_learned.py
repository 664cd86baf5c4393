import dataclasses
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sia
from sia_extractor import learned
from sia_extractor.decode import decode
from sia_extractor.learned import build, weights
from sia_extractor.learned.networks import NETWORKS
from sia_extractor.learned.runtime import Session
from sia_extractor.learned.texts import _tokens
from sia_extractor.learned.tokens import END
from sia_extractor.learned.transformer import Transformer
from sia_extractor.learned.views import View
from sia_shared.domain.descriptors import DESCRIPTORS, LOGIT_BIAS, LOGIT_SCALE

SAMPLES = Path(sia.__file__).parent / "samples"
DOG, HORSES = (decode((SAMPLES / name).read_bytes()).pixels for name in ("dog.jpg", "horses.jpg"))


def python(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        stderr=subprocess.PIPE,
        text=True,
    )


@pytest.mark.parametrize("name", ["vit", "dino", "siglip"])
def test_a_photo_is_nearer_its_mirror_image_than_another_photo(name):
    dog, mirrored, horses = (learned.describe(p, name) for p in (DOG, DOG[:, ::-1], HORSES))
    assert dog.shape == (1, DESCRIPTORS[name].length)
    assert dog.dtype == DESCRIPTORS[name].dtype
    assert np.vdot(dog, dog) == pytest.approx(1, abs=0.002)
    assert np.vdot(dog, mirrored) > 0.85
    assert np.vdot(dog, horses) < (0.7 if name == "siglip" else 0.5)  # its vectors share a mean


def test_an_example_has_the_query_row_first_then_other_views():
    rows = learned.describe(DOG, "vit", example=True)
    assert np.array_equal(rows[:1], learned.describe(DOG, "vit"))
    assert len(np.unique(rows, axis=0)) == 3


@pytest.mark.parametrize("shape", [(1, 1), (1, 1024), (1024, 2)])
def test_a_blank_sliver_has_a_finite_descriptor(shape):
    assert np.isfinite(learned.describe(np.zeros((*shape, 3), np.uint8), "vit")).all()


@given(st.integers(1, 1024), st.integers(1, 1024), st.booleans())
def test_a_view_is_whole_patches_and_about_as_many_as_asked(height, width, whole):
    shown = View(144, 0.8, whole).of(np.zeros((height, width, 3), np.uint8), 16)
    assert shown.shape[0] % 16 == shown.shape[1] % 16 == 0
    assert 96 <= shown.shape[0] * shown.shape[1] / 16**2 <= 192


def test_int8_keeps_the_float_vector_of_a_photo():
    network = NETWORKS["vit"]
    exact = Session(Transformer(network, weights.load(network), int8=False).descriptor())
    expected = exact.run(**network.views[0].shown(DOG, network.patch))
    assert np.vdot(expected, learned.describe(DOG, "vit")) > 0.98


def test_the_graph_with_its_makers_classifier_knows_a_sled_dog():
    dog = View(196, 1).of(DOG[215:545, 60:390], 16)
    token = Session(build.published("vit")).run(pixels=dog)
    loaded = weights.load(NETWORKS["vit"])
    eskimo_dog, malamute, husky = 248, 249, 250  # ImageNet's class numbers
    scores = loaded["head.weight"] @ token + loaded["head.bias"]
    assert scores.argmax() in (eskimo_dog, malamute, husky)


def test_a_network_that_int8_ruins_is_built_in_float(caplog):
    unguarded = dataclasses.replace(NETWORKS["dino"], fragile=())
    assert len(build.build(unguarded, weights.load(unguarded))) > 4 * 85_000_000
    assert "runs in slower float32" in caplog.text


def test_two_processes_prepare_one_network(tmp_path, monkeypatch):
    monkeypatch.setenv("SIA_CACHE", str(tmp_path))
    assert not learned.ready("vit")
    both = [python("from sia_extractor import learned; learned.prepare('vit')") for _ in range(2)]
    assert [process.communicate()[1] for process in both if process.wait()] == []
    assert learned.ready("vit")
    assert sorted(path.suffix for path in (tmp_path / "models").iterdir()) == [".lock", ".onnx"]


def test_an_unreachable_hub_gives_one_line_that_names_the_model(tmp_path):
    code = """
from sia_extractor import learned
from sia_shared.errors import Unavailable
try:
    learned.prepare("vit")
except Unavailable as error:
    raise SystemExit(str(error))
"""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        process = python(code, SIA_CACHE=str(tmp_path), HF_HUB_CACHE=str(tmp_path), HF_ENDPOINT=hub)
        (line,) = process.communicate()[1].splitlines()
    assert line.startswith("cannot download the model timm/vit_small")


def test_a_box_is_seen_to_its_edges():
    plain = np.full((300, 200, 3), 128, np.uint8)
    topped = plain.copy()
    topped[:20] = (255, 0, 0)
    same = [
        np.array_equal(*(learned.describe(each, "vit", boxed=boxed) for each in (plain, topped)))
        for boxed in (False, True)
    ]
    assert same == [True, False]


def test_a_rounded_view_leaves_out_each_corner_alike():
    kept = View(169, 0.8, rounded=True).shown(np.zeros((375, 500, 3), np.uint8), 16)["kept"]
    grid = np.isin(np.arange(169), kept).reshape(13, 13)
    assert grid.sum(axis=1).tolist() == [7, 9, 11, *[13] * 7, 11, 9, 7]
    assert np.array_equal(grid, np.rot90(grid))


def test_siglip_gives_the_log_odds_that_its_makers_code_gives():
    texts = ["a photo of a dog.", "horses in a field", "ein Fahrrad vor einer Mauer, Größe 5"]
    images = np.concatenate([learned.describe(each, "siglip") for each in (DOG, HORSES)])
    cosines = images.astype(float) @ np.array([learned.encode(text) for text in texts]).T
    # From transformers 5.27 in float32, given the texts in lower case.
    expected = [[-5.83, -18.41, -9.83], [-12.20, -1.66, -22.67]]
    np.testing.assert_allclose(cosines * LOGIT_SCALE + LOGIT_BIAS, expected, atol=0.8)


def test_a_long_text_is_cut_and_a_special_token_in_it_stays_text():
    assert np.array_equal(learned.encode("very " * 90), learned.encode("very " * 90 + "long"))
    assert _tokens().ids("a <eos> b").count(END) == 1
    assert _tokens().ids("very " * 90)[63:] == [END]
