"""Any of Pillow's pixel types becomes opaque 8-bit grey, RGB or CMYK, in its own colours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile


@dataclass(frozen=True)
class Flattener:
    """Flattens strips of one image alike. `key` is its transparent colour."""

    key: Any = None

    @staticmethod
    def of(image: ImageFile) -> "Flattener":
        """Call this before the image is loaded, while Pillow still knows its stored depth."""
        return Flattener(_transparent_color(image))

    def __call__(self, strip: Image.Image) -> Image.Image:
        if strip.mode.startswith("I;16"):
            return self._scale(np.asarray(strip, np.float32))
        mode = "L" if strip.mode in ("1", "L", "LA") else "CMYK" if strip.mode == "CMYK" else "RGB"
        if self.key is not None:
            strip.info["transparency"] = self.key
        if not strip.has_transparency_data:
            return strip if strip.mode == mode else strip.convert(mode)
        layer, paper = strip.convert(mode + "A"), Image.new(mode, strip.size, "white")
        paper.paste(layer, mask=layer)
        return paper

    def _scale(self, values: Any) -> Image.Image:
        grey = (values * (255 / 65535)).round()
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
