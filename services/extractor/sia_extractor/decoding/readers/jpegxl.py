"""JPEG XL, through libjxl's C interface.

imagecodecs ships that library, but its own function gives only pixels: neither the size before
decoding, nor the colour space that they are in.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import byref, c_double, c_int, c_size_t, c_uint32, c_void_p
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from imagecodecs import _jpegxl
from numpy.typing import NDArray
from PIL.ExifTags import Base

from sia_extractor.decoding import cicp, srgb, strips, tags
from sia_extractor.decoding.orientation import Bounds, Orientation
from sia_extractor.decoding.page import DAMAGE, Exif, Page, Pixels, Wanted
from sia_shared.domain.chunks import LARGEST_CONTENT, Chunk
from sia_shared.errors import BadInput

# Looking a symbol up in the extension finds it in the library that the extension is linked to.
LIBJXL = ctypes.CDLL(_jpegxl.__file__)
LIBJXL.JxlDecoderCreate.restype = c_void_p

# From libjxl's decode.h, types.h and color_encoding.h.
NEED_BUFFER = 5
BASIC_INFO, COLOR_ENCODING, FRAME, FULL_IMAGE = 0x40, 0x100, 0x400, 0x1000
PROFILE_OF_PIXELS, UINT8, UINT16 = 1, 2, 3
RGB, GREY, D65, SRGB_PRIMARIES, SRGB_TRANSFER, RELATIVE_INTENT = 0, 1, 1, 1, 13, 1


class BasicInfo(ctypes.Structure):
    _fields_ = (
        ("have_container", c_int),
        ("width", c_uint32),
        ("height", c_uint32),
        ("bits", c_uint32),
        ("exponent_and_brightness", c_uint32 * 5),
        ("uses_original_profile", c_int),
        ("have_preview", c_int),
        ("have_animation", c_int),
        ("orientation", c_int),
        ("colour_channels", c_uint32),
        ("extra_channels", c_uint32),
        ("alpha_bits", c_uint32),
        ("rest", c_uint32 * 35),
    )


class ColourEncoding(ctypes.Structure):
    _fields_ = (
        ("space", c_int),
        ("white", c_int),
        ("white_xy", c_double * 2),
        ("primaries", c_int),
        ("primaries_xy", c_double * 6),
        ("transfer", c_int),
        ("gamma", c_double),
        ("intent", c_int),
    )


class PixelFormat(ctypes.Structure):
    _fields_ = (("channels", c_uint32), ("type", c_int), ("endian", c_int), ("align", c_size_t))


class Decoder(c_void_p):
    """A pointer to a JxlDecoder."""

    def call(self, function: str, *arguments: Any) -> None:
        if getattr(LIBJXL, f"JxlDecoder{function}")(self, *arguments):
            raise ValueError("libjxl cannot decode it")

    def reaches(self, event: int) -> bool:
        return bool(LIBJXL.JxlDecoderProcessInput(self) == event)

    def run_to(self, event: int) -> None:
        if not self.reaches(event):
            raise ValueError("libjxl cannot decode it")

    def profile(self) -> bytes:
        """The ICC profile of the pixels that will come out."""
        size = c_size_t()
        self.call("GetICCProfileSize", PROFILE_OF_PIXELS, byref(size))
        profile = ctypes.create_string_buffer(size.value)
        self.call("GetColorAsICCProfile", PROFILE_OF_PIXELS, profile, size)
        return profile.raw


def open_page(file: BinaryIO, wanted: Wanted) -> Page:
    data, info, count = file.read(), BasicInfo(), 0
    with _decoder(data, BASIC_INFO | FRAME) as decoder:
        decoder.run_to(BASIC_INFO)
        decoder.call("GetBasicInfo", byref(info))
        wanted.check_size((info.width, info.height))
        while info.have_animation and decoder.reaches(FRAME):
            count += 1
    wanted.check_count(max(count, 1))

    def read(bounds: Bounds, side: int) -> Pixels:
        samples, profile = _decode(data, info, wanted.page)
        if samples.dtype == np.uint16:
            samples, profile = _encoded(samples, profile), b""
        return cicp.convert(strips.cut_array(samples, bounds, side), profile)

    # The format's own orientation overrules the one in EXIF.
    orientation = Orientation.of({Base.Orientation: info.orientation})
    return Page("JXL", (info.width, info.height), orientation, _exif(file), read, max(count, 1))


@contextmanager
def _decoder(data: bytes, events: int) -> Iterator[Decoder]:
    decoder = Decoder(LIBJXL.JxlDecoderCreate(None))
    try:
        decoder.call("SubscribeEvents", events)
        decoder.call("SetKeepOrientation", True)
        decoder.call("SetUnpremultiplyAlpha", True)
        decoder.call("SetInput", data, c_size_t(len(data)))
        yield decoder
    finally:
        LIBJXL.JxlDecoderDestroy(decoder)


def _decode(data: bytes, info: BasicInfo, frame: int) -> tuple[NDArray[Any], bytes]:
    """A frame's samples and their ICC profile. They have 8 bits, or 16 if they are linear light."""
    channels = info.colour_channels + bool(info.alpha_bits)
    with _decoder(data, COLOR_ENCODING | FULL_IMAGE) as decoder:
        decoder.run_to(COLOR_ENCODING)
        if not info.uses_original_profile and not cicp.hdr_codes(decoder.profile()):
            # libjxl converts a lossy file itself, from more than 8 bits.
            colour = ColourEncoding(GREY if info.colour_channels == 1 else RGB, D65)
            colour.primaries, colour.transfer = SRGB_PRIMARIES, SRGB_TRANSFER
            colour.intent = RELATIVE_INTENT
            decoder.call("SetPreferredColorProfile", byref(colour))
        profile = decoder.profile()
        if profile[16:20] == b"CMYK":
            raise BadInput("JPEG XL files in CMYK are not supported. Export it as TIFF or in RGB.")
        LIBJXL.JxlDecoderSkipFrames(decoder, c_size_t(frame - 1))
        decoder.run_to(NEED_BUFFER)
        deep = info.bits > 8 and not cicp.hdr_codes(profile) and srgb.is_linear(profile)
        samples = np.empty((info.height, info.width, channels), np.uint16 if deep else np.uint8)
        buffer = c_void_p(samples.ctypes.data), c_size_t(samples.nbytes)
        layout = PixelFormat(channels, UINT16 if deep else UINT8)
        decoder.call("SetImageOutBuffer", byref(layout), *buffer)
        decoder.run_to(FULL_IMAGE)
    return samples, profile


def _encoded(light: NDArray[Any], profile: bytes) -> Pixels:
    """Linear light as sRGB, with its alpha."""
    height, width, channels = light.shape
    pixels, colours = np.asarray(light >> 8, np.uint8), 3 if channels >= 3 else 1
    for _, top, _, bottom in strips.split((0, 0, width, height)):
        values = light[top:bottom, :, :colours] / np.float32(65535)
        pixels[top:bottom, :, :colours] = srgb.from_light(values, profile)
    return pixels


def _exif(file: BinaryIO) -> Exif:
    whole = Chunk.whole(file)
    for box in whole.children() if whole.read(1) == b"\0" else ():  # or it is a bare codestream
        is_packed = box.kind == b"brob" and box.read(4) == b"Exif"
        if is_packed or box.kind == b"Exif":
            with suppress(*DAMAGE):
                block = _unpack(box.after(4).read()) if is_packed else box.read()
                return tags.exif_in_block(block[4 + int.from_bytes(block[:4]) :])
    return {}


def _unpack(brotli: bytes) -> bytes:
    return bytes(imagecodecs.brotli_decode(brotli, out=LARGEST_CONTENT))
