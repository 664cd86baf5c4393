"""Reads a block of IPTC-IIM fields, each in the character set that the block declares."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

KEYWORDS, DATE, TIME, BYLINE = 25, 55, 60, 80
CHARACTER_SET = (1, 90)
APPLICATION_RECORD = 2
MOST_FIELDS = 100_000

# A character set is named by an escape of ISO 2022. Its last letter tells the part of ISO 8859.
UTF_8 = b"\x1b%"
UPPER_HALF = re.compile(rb"\x1b[-./](.)")
ISO_8859 = dict(zip(b"BCDLGFHMVTY_bf", (*range(2, 12), *range(13, 17)), strict=True))


def read(block: bytes) -> dict[int, list[str]]:
    """The texts of the application record, by their numbers. Blank ones are left out."""
    fields = list(islice(_fields(block), MOST_FIELDS))
    declared = dict(fields).get(CHARACTER_SET, b"")
    texts = defaultdict(list)
    for (record, number), value in fields:
        if record == APPLICATION_RECORD and (text := _text(value, declared).strip("\0 \r\n")):
            texts[number].append(text)
    return dict(texts)


def undeclared_text(data: bytes) -> str:
    """Text of IPTC or EXIF that names no character set: UTF-8 if it can be, or else Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _text(value: bytes, declared: bytes) -> str:
    if UTF_8 in declared:
        # A writer that cuts a value to IPTC's length may cut through its last letter.
        return value.decode(errors="replace").rstrip("\ufffd")
    if escape := UPPER_HALF.search(declared):
        part = ISO_8859.get(ord(escape[1]))
        return value.decode(f"iso8859-{part}" if part else "cp1252", "replace")
    return undeclared_text(value)


def _fields(block: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    position = 0
    while position + 5 <= len(block) and block[position] == 0x1C:
        start, length = position + 5, int.from_bytes(block[position + 3 : position + 5])
        if length >= 0x8000:  # then it counts the bytes that hold the length
            start += length - 0x8000
            length = int.from_bytes(block[position + 5 : start])
        yield (block[position + 1], block[position + 2]), block[start : start + length]
        position = start + length
