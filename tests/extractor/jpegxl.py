"""JPEG XL files in any colour space, which imagecodecs' own encoder cannot name."""

from ctypes import byref, c_size_t, c_void_p, cast, create_string_buffer

import numpy as np

from sia_extractor.decoding.readers.jpegxl import LIBJXL, BasicInfo, ColourEncoding, PixelFormat

LIBJXL.JxlEncoderCreate.restype = LIBJXL.JxlEncoderFrameSettingsCreate.restype = c_void_p
UINT16 = 3


def encode(values, primaries, transfer, lossless=False):
    """RGB values from 0 to 1, in 16 bits. The codes are those of ITU-T H.273."""
    samples = (values * 65535).round().astype(np.uint16)
    info, colour = BasicInfo(), ColourEncoding(white=1, transfer=transfer, intent=1)
    colour.primaries = 11 if primaries == 12 else primaries  # its P3 may have any white
    LIBJXL.JxlEncoderInitBasicInfo(byref(info))
    info.height, info.width = samples.shape[:2]
    info.bits, info.uses_original_profile = 16, lossless
    encoder = c_void_p(LIBJXL.JxlEncoderCreate(None))
    frame = c_void_p(LIBJXL.JxlEncoderFrameSettingsCreate(encoder, None))
    assert not LIBJXL.JxlEncoderSetBasicInfo(encoder, byref(info))
    assert not LIBJXL.JxlEncoderSetColorEncoding(encoder, byref(colour))
    assert not LIBJXL.JxlEncoderSetFrameLossless(frame, lossless)
    pixels = byref(PixelFormat(3, UINT16)), samples.tobytes(), c_size_t(samples.nbytes)
    assert not LIBJXL.JxlEncoderAddImageFrame(frame, *pixels)
    LIBJXL.JxlEncoderCloseInput(encoder)
    file = create_string_buffer(samples.nbytes + 1000)
    position, room = cast(file, c_void_p), c_size_t(len(file))
    assert not LIBJXL.JxlEncoderProcessOutput(encoder, byref(position), byref(room))
    LIBJXL.JxlEncoderDestroy(encoder)
    return file.raw[: -room.value]
