"""The operator's own models: NAME.onnx and its description NAME.toml, in the folder SIA_MODELS."""

import functools
import hashlib
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sia_extractor.learned.runtime import Session
from sia_shared import settings
from sia_shared.domain import descriptors
from sia_shared.errors import BadInput, Conflict

LARGEST_SIDE = 4096


class Description(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What the model takes and gives. `mean` and `deviation` apply to levels from 0 to 1."""

    size: int | tuple[int, int]
    """The side of the input in pixels, or its height and width."""
    mean: tuple[float, ...]
    """One number for a model of grey images, or three for red, green and blue."""
    deviation: tuple[Annotated[float, msgspec.Meta(gt=0)], ...]
    output: str | None = None
    """Which output is the descriptor, if the model has several."""
    crop: bool = False
    """Cuts the image to the input's proportions about its middle, rather than stretching it."""

    @property
    def shape(self) -> tuple[int, int]:
        return (self.size, self.size) if isinstance(self.size, int) else self.size

    def __post_init__(self) -> None:
        # Not a constraint on the type: msgspec 0.23 crashes on one in a union with a tuple.
        if not all(1 <= side <= LARGEST_SIDE for side in self.shape):
            raise ValueError(f"size must lie between 1 and {LARGEST_SIDE}")
        if len(self.mean) not in (1, 3) or len(self.deviation) != len(self.mean):
            raise ValueError("mean and deviation must both hold one number, or both three")


class Model:
    """A model that has been loaded and tried. `descriptor` names this version of it."""

    def __init__(self, name: str) -> None:
        graph = _file(name, ".onnx")
        self._name, self._about = name, _description(_file(name, ".toml"))
        try:
            self._session = Session(graph)
        except Exception as error:  # ONNX Runtime's errors have no class in common.
            raise BadInput(f"{graph.name} is not an ONNX model that can be run: {error}") from None
        inputs, outputs = self._session.input_shapes, self._session.output_names
        if len(inputs) != 1:
            raise BadInput(f"{graph.name} must take one input, an image, not {', '.join(inputs)}")
        ((self._input, shape),) = inputs.items()
        self._channels_last = shape[-1:] == [len(self._about.mean)]
        self._output = self._about.output or outputs[0]
        if self._output not in outputs or (len(outputs) > 1 and not self._about.output):
            raise BadInput(f"output in {name}.toml must be one of: {', '.join(outputs)}")
        length = self.describe(np.full((8, 8, 3), 128, np.uint8)).size
        if not 2 <= length <= descriptors.LONGEST_OWN:
            raise BadInput(
                f"{graph.name} gives {length:,} numbers an image, and a descriptor has from 2 to "
                f"{descriptors.LONGEST_OWN:,}: use the output of a layer that pools the image"
            )
        self.descriptor = descriptors.own_name(name, _digest(graph, self._about), length)

    def describe(self, pixels: NDArray[np.uint8], *, boxed: bool = False) -> NDArray[np.float16]:
        """One unit row. `boxed` pixels were cut to their subject already, and are not cropped."""
        try:
            inputs = {self._input: self._batch(pixels, boxed)}
            row = np.asarray(self._session.outputs(inputs, [self._output]), np.float64).reshape(
                1, -1
            )
        except Exception as error:
            cause = " ".join(str(error).split())
            raise BadInput(f"{self._name}.onnx fails on the input described: {cause}") from None
        if not np.isfinite(row).all():
            raise BadInput(f"{self._name}.onnx gives numbers that are not finite for this image")
        return (row / (np.linalg.norm(row) or 1)).astype(np.float16)

    def _batch(self, pixels: NDArray[np.uint8], boxed: bool) -> NDArray[np.float32]:
        about, resample = self._about, Image.Resampling.BILINEAR
        height, width = about.shape
        image = Image.fromarray(pixels).convert("RGB" if len(about.mean) == 3 else "L")
        if about.crop and not boxed:
            image = ImageOps.fit(image, (width, height), resample)
        levels = np.atleast_3d(np.asarray(image.resize((width, height), resample))) / 255
        batch = ((levels - about.mean) / about.deviation)[None]
        return np.ascontiguousarray(
            batch if self._channels_last else batch.transpose(0, 3, 1, 2), np.float32
        )


@functools.lru_cache(maxsize=8)
def model(descriptor: str) -> Model:
    """The model in the very version that `descriptor` names, since no other's vectors compare."""
    name = descriptors.plain_name(descriptor)
    if (found := Model(name)).descriptor != descriptor:
        raise Conflict(
            f"the model {name} has changed since the collection learned with it: "
            "put the old files back, or run `sia learn` on it again"
        )
    return found


def current(name: str) -> str:
    """The descriptor that a model's files give as they are now. Trying them reports any fault."""
    return Model(name).descriptor


def _file(name: str, suffix: str) -> Path:
    configured = settings.load()
    folder = (configured.models or configured.home / "models").expanduser()
    if not (path := folder / f"{descriptors.check_own(name)}{suffix}").is_file():
        present = ", ".join(sorted(each.stem for each in folder.glob("*.onnx"))) or "none"
        raise BadInput(f"the extractor has no {path.name} in {folder} (its models: {present})")
    return path


def _description(path: Path) -> Description:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Description)
    except (msgspec.DecodeError, OSError, UnicodeError) as error:
        raise BadInput(f"{path.name}: {error}") from None


def _digest(graph: Path, about: Description) -> str:
    """Covers the weights that an exporter puts beside the graph, in NAME.onnx.data."""
    digest = hashlib.sha256(msgspec.json.encode(about))
    for path in (graph, *sorted(graph.parent.glob(f"{graph.name}[._]data"))):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
