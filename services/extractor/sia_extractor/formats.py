"""Which file formats are read, how they are recognised, and how each is decoded cheaply."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import pillow_heif
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)
from PIL.ImageFile import ImageFile

from sia_extractor import containers
from sia_shared.errors import BadInput, TooLarge

READERS = (
    JpegImagePlugin.JpegImageFile,
    PngImagePlugin.PngImageFile,
    AvifImagePlugin.AvifImageFile,
    pillow_heif.HeifImageFile,
    WebPImagePlugin.WebPImageFile,
    GifImagePlugin.GifImageFile,
    TiffImagePlugin.TiffImageFile,
    Jpeg2KImagePlugin.Jpeg2KImageFile,
    BmpImagePlugin.BmpImageFile,
)
FORMATS = [str(reader.format) for reader in READERS]

# Files that people take for images. Their signatures serve only to word the refusal.
UNSUPPORTED = {
    b"%PDF": "PDF",
    b"%!PS": "PostScript",
    b"8BPS": "Photoshop",
    b"<svg": "SVG",
    b"<?xml": "XML or SVG",
    b"\xff\x0a": "JPEG XL",
    b"\0\0\0\x0cJXL ": "JPEG XL",
    b"\0\0\1\0": "ICO",
}

# Rows cost memory of their own, so a count of pixels alone does not bound it.
MAX_SIDE = 1_000_000

# What Pillow and its plugins raise on bytes that they cannot make sense of.
DAMAGE = (
    OSError,
    EOFError,
    SyntaxError,
    ValueError,
    TypeError,
    AttributeError,
    LookupError,
    ArithmeticError,
    RuntimeError,
    struct.error,
)

# An extractor is one process on one core.
pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
# Photo editors write more XMP into a PNG than the one megabyte that Pillow allows.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
# Pillow warns of broken tags, which are left out, and of large images, which have their own limit.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


@contextmanager
def open_page(file: BinaryIO, page: int, max_pixels: int) -> Iterator[tuple[ImageFile, int]]:
    """One page, counted from 1, and the number of pages. Damage met meanwhile is BadInput."""
    candidates = _recognize(file)
    # Pillow's own guard stays, for the readers that allocate while opening, but never below ours.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, max_pixels)
    try:
        if "HEIF" in candidates and (missing := containers.missing_heif_bytes(file)):
            raise EOFError(f"{missing:,} bytes are missing")
        with _open(file, candidates) as image:
            _check_size(image, max_pixels)
            pages = getattr(image, "n_frames", 1)
            _turn_to(image, page, pages)
            _check_size(image, max_pixels)
            if image.format == "JPEG2000":
                image.info["icc_profile"] = containers.jp2_profile(file)
            yield image, pages
    except Image.DecompressionBombError as error:
        raise _too_many_pixels("The image", max_pixels) from error
    except UnidentifiedImageError as error:
        raise BadInput(
            f"The {candidates[-1]} file is truncated or damaged, or of an unsupported kind."
        ) from error
    except DAMAGE as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise BadInput(f"The {candidates[-1]} file is truncated or damaged: {cause}.") from error


def _recognize(file: BinaryIO) -> list[str]:
    """The formats whose signature the file has: AVIF and HEIF can share one."""
    file.seek(0)
    start = file.read(16)
    if not start:
        raise BadInput("The file is empty.")
    if known := [name for name in FORMATS if (fits := Image.OPEN[name][1]) and fits(start)]:
        return known
    kind = next((name for sign, name in UNSUPPORTED.items() if start.startswith(sign)), None)
    cause = f"{kind} files are not supported" if kind else "The file is not a supported image"
    raise BadInput(f"{cause}. Use one of {', '.join(FORMATS)}.")


def _open(file: BinaryIO, candidates: list[str]) -> ImageFile:
    try:
        return Image.open(file, formats=candidates)
    except ValueError as error:
        if "Invalid Exif payload" not in str(error):
            raise
    # libavif refuses a good picture for its broken EXIF, but passes over an item of unknown type.
    file.seek(0)
    return Image.open(io.BytesIO(file.read().replace(b"Exif", b"skip", 1)), formats=candidates)


def _check_size(image: ImageFile, max_pixels: int) -> None:
    subject = f"The {image.width}x{image.height} image"
    if image.width * image.height > max_pixels:
        raise _too_many_pixels(subject, max_pixels)
    if max(image.size) > MAX_SIDE:
        raise TooLarge(f"{subject} is over the limit of {MAX_SIDE:,} pixels a side.")


def _too_many_pixels(subject: str, max_pixels: int) -> TooLarge:
    return TooLarge(f"{subject} is over the limit of {max_pixels:,} pixels (SIA_MAX_PIXELS).")


def _turn_to(image: ImageFile, page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise BadInput(f"There is no page {page}: the file has {pages}, counted from 1.")
    if page > 1:
        # A HEIF file opens at its primary image, wherever that is stored. It counts as the first.
        image.seek(page - 1 if page - 1 > image.tell() else page - 2)


def load(image: ImageFile, reduction: float) -> tuple[Image.Image, int]:
    """Decodes at 1/scale of the size where the format can, with scale at most `reduction`."""
    scale, width = 1 << max(0, int(reduction).bit_length() - 1), image.width
    if scale > 1 and image.format == "JPEG2000":
        return _load_wavelets(image, scale)
    draft = image.draft(None, (max(1, width // scale), max(1, image.height // scale)))
    image.load()
    return image, round(width / draft[1][2]) if draft else 1


def _load_wavelets(image: ImageFile, scale: int) -> tuple[Image.Image, int]:
    """Leaves out JPEG 2000's finest levels. Only trying tells how many the file can spare."""
    assert image.fp
    for levels in range(scale.bit_length() - 1, 0, -1):
        image.fp.seek(0)
        reduced = Jpeg2KImagePlugin.Jpeg2KImageFile(image.fp)
        reduced.reduce = levels
        # The codec rounds the reduced size up and Pillow to nearest: a multiple suits both.
        reduced._size = -(-image.width >> levels) << levels, -(-image.height >> levels) << levels
        with suppress(OSError):
            reduced.load()
            return reduced, 1 << levels
    image.load()
    return image, 1
