import numpy as np
import pytest

from sia_extractor import learned
from sia_extractor.learned import own
from sia_shared.domain.vectors import pack, unpack
from sia_shared.errors import BadInput, Conflict
from tests.own_model import DESCRIPTION, write

ORANGE = np.full((20, 30, 3), (204, 102, 0), np.uint8)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SIA_HOME", str(tmp_path))
    own.model.cache_clear()
    return tmp_path / "models"


@pytest.mark.parametrize("layout", [{}, {"shape": "1, 8, 8, 3", "axes": "1, 2"}])
def test_a_model_gets_levels_as_described_and_its_vector_can_be_stored(folder, layout):
    write(folder, "tint", "size = 8\nmean = [0.2, 0.4, 0.4]\ndeviation = [1, 1, 0.5]", **layout)
    name = own.Model("tint").descriptor
    stored = unpack(pack({name: learned.describe(ORANGE, name)}))
    np.testing.assert_allclose(stored[name], [[0.6, 0, -0.8]], atol=0.001)


def test_a_grey_model_sees_the_middle_of_a_photo_but_all_of_a_box(folder):
    description = "size = [2, 4]\nmean = [0]\ndeviation = [1]\ncrop = true"
    write(folder, "rays", description, shape="1, 1, 2, 4", outputs=["pixels"])
    edged = np.full((20, 160, 3), 200, np.uint8)
    edged[:, :40] = 0
    assert np.ptp(own.Model("rays").describe(edged)) == 0
    assert np.ptp(own.Model("rays").describe(edged, boxed=True)) > 0.2


def test_a_changed_model_is_never_taken_for_the_old_one(folder):
    write(folder)
    old = own.Model("tint").descriptor
    write(folder, description=f"\ufeff# Only a remark is new.\n{DESCRIPTION}")
    assert own.Model("tint").descriptor == old
    write(folder, description=DESCRIPTION.replace("[0, 0, 0]", "[0, 0, 0.5]"))
    with pytest.raises(Conflict, match="tint has changed"):
        learned.describe(ORANGE, old)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "other"}, r"no tint.onnx .*its models: other"),
        ({"description": "size = "}, "tint.toml: "),
        ({"description": DESCRIPTION.replace("8", "0")}, "size must lie between"),
        ({"description": DESCRIPTION + "std = 1"}, "unknown field `std`"),
        ({"description": "size = 8\nmean = [0]\ndeviation = [1, 1, 1]"}, "both three"),
        ({"description": DESCRIPTION.replace("8", "9")}, "fails on the input described"),
        ({"outputs": ["means", "pixels"]}, "must be one of: means, pixels"),
        ({"description": DESCRIPTION + "output = 'x'"}, "must be one of: means"),
        ({"axes": "1, 2, 3"}, "gives 1 numbers"),
        (
            {"outputs": ["logs"], "description": DESCRIPTION.replace("0, 0]", "0, 1]")},
            "not finite",
        ),
    ],
)
def test_a_faulty_model_is_refused_with_the_cause(folder, changes, message):
    write(folder, **changes)
    with pytest.raises(BadInput, match=message):
        own.Model("tint")


def test_a_file_that_is_no_model_is_refused(folder):
    write(folder)
    (folder / "tint.onnx").write_text("<html>Not found</html>")
    with pytest.raises(BadInput, match="not an ONNX model"):
        own.Model("tint")


@pytest.mark.parametrize("name", ["../tint", "tint.onnx", "", "vit"])
def test_a_name_is_neither_a_path_nor_a_built_in_descriptor(folder, name):
    write(folder)
    with pytest.raises(BadInput, match="name"):
        own.Model(name)
