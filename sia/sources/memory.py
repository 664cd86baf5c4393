"""Photos that a program holds in memory: bytes, file objects and PIL images."""

import hashlib
import io
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from sia.files import Photo, spelt
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from PIL.Image import Image

Held: TypeAlias = "bytes | bytearray | memoryview | IO[bytes] | Image"
PNG_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")
TIFF_MODES = ("CMYK", "F", "I", "I;16B", "I;16L", "LAB")


@dataclass(frozen=True)
class InMemory(Photo):
    """A photo that is sent from `content`. If that could not be had, `fault` says why."""

    content: bytes = field(default=b"", repr=False)
    fault: str | None = None

    def size(self) -> int:
        return len(self.content)

    def open(self) -> IO[bytes]:
        if self.fault:
            raise BadInput(self.fault)
        return io.BytesIO(self.content)


def is_held(thing: object) -> bool:
    return isinstance(thing, bytes | bytearray | memoryview) or _is_pil(thing) or _is_file(thing)


def photo_of(held: Held, file: str | None = None) -> InMemory:
    """Copy an image at once, since its owner may go on to close or change it.

    `file` defaults to the name of the file that it was opened from, or else to a digest.
    """
    content, fault = b"", None
    try:
        content = _content(held)
    except (OSError, ValueError, SyntaxError) as error:  # Pillow raises all three
        fault = f"cannot be read: {error}"
    source = getattr(held, "filename", None) or getattr(held, "name", None)
    if file is None and isinstance(source, str | os.PathLike):
        file = spelt(Path(source).name)
    file = file or hashlib.sha256(content).hexdigest()[:16]
    return InMemory(Path(file), file, content=content, fault=fault)


def _content(held: Any) -> bytes:
    if _is_pil(held):
        return _encoded(held)
    if _is_file(held):
        if getattr(held, "seekable", bool)():
            held.seek(0)
        if isinstance(held, io.TextIOBase):
            raise ValueError("it was opened as text; open it with 'rb'")
        return bytes(held.read())
    return bytes(held)


def _encoded(image: "Image") -> bytes:
    """The pixels as they now are, without loss, with their EXIF and colour profile."""
    image.load()
    if image.mode not in PNG_MODES + TIFF_MODES:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    kept = {name: image.info[name] for name in ("exif", "icc_profile") if image.info.get(name)}
    file = io.BytesIO()
    if image.mode in PNG_MODES:
        image.save(file, "PNG", compress_level=1, **kept)
    else:
        image.save(file, "TIFF", compression="raw", **kept)
    return file.getvalue()


def _is_pil(thing: object) -> bool:
    return hasattr(thing, "getbands")  # so that other callers need not import Pillow


def _is_file(thing: object) -> bool:
    return hasattr(thing, "read")
