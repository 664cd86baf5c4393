"""The formats that Pillow reads, each decoded as cheaply as it allows."""

import io
import warnings
from contextlib import suppress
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
    WebPImagePlugin,
)
from PIL.ImageFile import ImageFile

from sia_extractor.decoding import cicp, containers, strips, tags
from sia_extractor.decoding.flatten import Flattener
from sia_extractor.decoding.orientation import Bounds, Orientation
from sia_extractor.decoding.page import DAMAGE, Page, Pixels, Wanted
from sia_extractor.decoding.readers import jpeg_end

PLUGINS = (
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
FORMATS = [str(plugin.format) for plugin in PLUGINS]

# An extractor is one process on one core.
pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1
# Photo editors write more XMP into a PNG than the one megabyte that Pillow allows.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
# Pillow warns of broken tags, which are left out, and of large images, which have their own limit.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


def open_page(file: BinaryIO, wanted: Wanted) -> Page:
    image = open_image(file, wanted)
    wanted.check_size(image.size)
    count = getattr(image, "n_frames", 1)
    wanted.check_count(count)
    if (page := wanted.page) > 1:
        # A HEIF file opens at its primary image, wherever that is stored. It counts as the first.
        image.seek(page - 1 if page - 1 > image.tell() else page - 2)
        wanted.check_size(image.size)
    if image.format == "JPEG2000":
        image.info["icc_profile"] = containers.jp2_profile(file)
    codes, flatten = _colour_codes(image, file), Flattener.of(image)
    if image.format in ("PNG", "TIFF"):
        # A PNG's tags may follow its pixels. Loading a TIFF applies and removes its orientation.
        image.load()
    exif = tags.of_image(image)

    def read(bounds: Bounds, side: int) -> Pixels:
        loaded, scale = _load(image, file, strips.reduction(bounds, side))
        left, top, right, bottom = bounds
        bounds = left // scale, top // scale, -(-right // scale), -(-bottom // scale)
        pixels = strips.cut(lambda part: flatten(loaded.crop(part)), bounds, side)
        return cicp.convert(pixels, image.info.get("icc_profile"), codes)

    return Page(str(image.format), image.size, Orientation.of(exif), exif, read, count)


def open_image(file: BinaryIO, wanted: Wanted) -> ImageFile:
    """Reads the file's header."""
    file.seek(0)
    start = file.read(16)
    # AVIF and HEIF can share a signature.
    formats = [name for name in FORMATS if (fits := Image.OPEN[name][1]) and fits(start)]
    if "HEIF" in formats and (missing := containers.missing_heif_bytes(file)):
        raise EOFError(f"{missing:,} bytes are missing")
    # Pillow's own guard stays, for the readers that allocate while opening, but never below ours.
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS or 0, wanted.max_pixels)
    try:
        return Image.open(file, formats=formats)
    except ValueError as error:
        if "Invalid Exif payload" not in str(error):
            raise
    # libavif refuses a good picture for its broken EXIF, but passes over an item of unknown type.
    file.seek(0)
    return Image.open(io.BytesIO(file.read().replace(b"Exif", b"skip", 1)), formats=formats)


def _colour_codes(image: ImageFile, file: BinaryIO) -> cicp.Codes | None:
    if nclx := image.info.get("nclx_profile"):
        return nclx["color_primaries"], nclx["transfer_characteristics"]
    with suppress(*DAMAGE):
        if image.format == "AVIF":
            return containers.avif_colour_codes(file)
        if image.format == "PNG":
            return containers.png_colour_codes(file)
    return None


def _load(image: ImageFile, file: BinaryIO, reduction: float) -> tuple[Image.Image, int]:
    """Decodes at 1/scale of the size where the format can, with scale at most `reduction`."""
    scale, width = 1 << max(0, int(reduction).bit_length() - 1), image.width
    if scale > 1 and image.format == "JPEG2000":
        return _load_wavelets(image, scale)
    least = max(1, width // scale), max(1, image.height // scale)
    draft = image.draft(None, least)
    scale = round(width / draft[1][2]) if draft else 1
    try:
        image.load()
    except OSError:
        is_jpeg = isinstance(image, JpegImagePlugin.JpegImageFile) and image.tell() == 0
        if is_jpeg and (whole := jpeg_end.load_unended(file, least)):
            return whole, scale
        raise
    return image, scale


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
