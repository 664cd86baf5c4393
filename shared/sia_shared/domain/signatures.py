"""Tells from a file's first bytes what kind of picture it holds, if any."""

import re
from typing import IO

from sia_shared.errors import BadInput

HEAD = 2048
"""How many bytes to show: an SVG may open with a long comment."""
ADVICE = "Export it as JPEG, PNG or TIFF."

READABLE = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)",
    "AVIF": rb"....ftypavi[fs]",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    # Canon's CR2, CR3 and CRW, Phase One, Fujifilm, Olympus, Panasonic and Minolta. DNG, NEF, ARW
    # and others start like any TIFF.
    "RAW": rb"II\*\0....CR|....ftypcrx |II....HEAPCCDR|II\*\0....IIII|FUJIFILM|IIR[OS]|MMOR|IIU\0"
    rb"|\0MRM",
    "TIFF": rb"II[*+]\0|MM\0[*+]|II\0\*|MM\*\0",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "PSD": rb"8BPS",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
}
UNREADABLE = {
    "PDF": rb"%PDF",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "SVG": rb"(\xef\xbb\xbf)?(?>\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE svg[^>[]*(\[.*?])?\s*>)*+<svg",
    "GIMP": rb"gimp xcf",
    "OpenEXR": rb"v/1\x01",
    "Radiance HDR": rb"#\?(RADIANCE|RGBE)",
    "JPEG XR": rb"II\xbc\x01",
    "Sigma X3F": rb"FOVb",
    "DICOM": rb".{128}DICM",
    "FITS": rb"SIMPLE  =",
    "Netpbm": rb"P[1-6]\s+(#|\d+\s+\d)",
    "ICO": rb"\0\0\x01\0[\x01-\x20]\0",
}
_PATTERNS = {kind: re.compile(sign, re.DOTALL) for kind, sign in (READABLE | UNREADABLE).items()}


def kind_of(head: bytes) -> str | None:
    """A key of `READABLE` or of `UNREADABLE`."""
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.match(head)), None)


def check(file: IO[bytes]) -> str | None:
    """A key of `READABLE`, or None if the kind is unknown. Refuses a kind in `UNREADABLE`."""
    file.seek(0)
    kind = kind_of(file.read(HEAD))
    file.seek(0)
    if kind in UNREADABLE:
        raise BadInput(f"{kind} files are not supported. {ADVICE}")
    return kind
