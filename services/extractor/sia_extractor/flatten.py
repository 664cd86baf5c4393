"""Any stored pixel type becomes opaque 8-bit grey, RGB or CMYK, in its own colour space still."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from PIL.ExifTags import Base
from PIL.ImageFile import ImageFile

DEEP_MODES = ("I;16", "I;16B", "I;16L", "I", "F")
WHITE_IS_ZERO = 0


@dataclass(frozen=True)
class Flattener:
    """Flattens strips of one image alike.

    `levels` are the values of black and white in deep grey. `key` is the transparent colour.
    """

    levels: tuple[float, float] | None
    key: Any

    @staticmethod
    def of(image: ImageFile) -> "Flattener":
        """Call this before the image is loaded, while Pillow still knows its stored depth."""
        key = _transparent_color(image)
        return Flattener(_levels(image) if image.mode in DEEP_MODES else None, key)

    def __call__(self, strip: Image.Image) -> Image.Image:
        if self.levels:
            return self._scale(np.asarray(strip, np.float32), *self.levels)
        mode = "L" if strip.mode in ("1", "L", "LA") else "CMYK" if strip.mode == "CMYK" else "RGB"
        if self.key is not None:
            strip.info["transparency"] = self.key
        if not strip.has_transparency_data:
            return strip if strip.mode == mode else strip.convert(mode)
        layer, paper = strip.convert(mode + "A"), Image.new(mode, strip.size, "white")
        paper.paste(layer, mask=layer)
        return paper

    def _scale(self, values: Any, black: float, white: float) -> Image.Image:
        grey = np.nan_to_num((values - black) * (255 / (white - black))).clip(0, 255).round()
        if self.key is not None:
            grey[values == self.key] = 255
        return Image.fromarray(grey.astype(np.uint8))


def _transparent_color(image: ImageFile) -> Any:
    """Pillow brings a PNG's pixels to 8 bits but leaves this colour at the stored depth."""
    key = image.info.get("transparency")
    if key is None or image.format != "PNG":
        return None
    match image.tile[0].args:
        case "L;2":
            return key * 85
        case "L;4":
            return key * 17
        case "RGB;16B":
            return tuple(channel >> 8 for channel in key)
    return key


def _levels(image: ImageFile) -> tuple[float, float]:
    tiff = getattr(image, "tag_v2", {})
    black: float = 0
    white: float = 2 ** tiff.get(Base.BitsPerSample, (16,))[0] - 1
    if image.mode in ("I", "F"):
        # Signed, 32-bit and float samples have no agreed white: span 0 to 1 and all that is used.
        rows = (image.crop((0, y, image.width, y + 64)) for y in range(0, image.height, 64))
        white = 1
        for values in map(np.asarray, rows):
            finite = np.isfinite(values)
            black = float(values.min(initial=black, where=finite))
            white = float(values.max(initial=white, where=finite))
    inverted = tiff.get(Base.PhotometricInterpretation) == WHITE_IS_ZERO
    return (white, black) if inverted else (black, white)
