"""Hands a file to the reader of its format, and words the refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import BinaryIO

from PIL import Image, UnidentifiedImageError

from sia_extractor.decoding.page import DAMAGE, Page, Wanted
from sia_extractor.decoding.readers import pillow
from sia_shared.domain import signatures
from sia_shared.errors import BadInput

# Pillow reads the rest. These are imported when first needed, since their libraries load slowly.
READERS = {"TIFF": "tiff", "RAW": "raw", "JXL": "jpegxl", "PSD": "photoshop"}


@contextmanager
def open_page(file: BinaryIO, wanted: Wanted) -> Iterator[Page]:
    """Opens one page of a file. Damage that is met while it is in use is BadInput."""
    kind = _recognize(file)
    reader = import_module(f"..{READERS[kind]}", pillow.__name__) if kind in READERS else pillow
    try:
        yield reader.open_page(file, wanted)
    except Image.DecompressionBombError as error:
        raise wanted.too_large("The image") from error
    except UnidentifiedImageError as error:
        raise BadInput(
            f"The {kind} file is truncated or damaged, or of an unsupported kind."
        ) from error
    except DAMAGE as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise BadInput(f"The {kind} file is truncated or damaged: {cause}.") from error


def _recognize(file: BinaryIO) -> str:
    if kind := signatures.check(file):
        return kind
    if not file.read(1):
        raise BadInput("The file is empty.")
    raise BadInput(f"The file is not a supported image. {signatures.ADVICE}")
