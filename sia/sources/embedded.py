"""Reads what people have written inside a photo, wherever the photo is."""

from typing import BinaryIO, cast

import msgspec

from sia.sources.places import Place, S3Path
from sia.sources.remembered import recall, remember
from sia_shared.formats import embedded
from sia_shared.formats.embedded import Embedded
from sia_shared.formats.xmp.packet import Packet

FACT = "embedded 1"
"""Raise the number when `Embedded`, or the way that it is read, changes."""
Stored = tuple[str, bytes | None, list[str], dict[int, list[str]]]


def embedded_in(photo: Place) -> Embedded:
    """An object is downloaded for this only once."""
    if not isinstance(photo, S3Path):
        with photo.open("rb") as local:
            return embedded.read(local)
    if known := recall(photo, FACT):
        fingerprint, xmp, creators, records = msgspec.msgpack.decode(known, type=Stored)
        return Embedded(
            fingerprint, Packet(xmp, forgiving=True) if xmp else None, creators, records
        )
    file, version = photo.download()
    with file:
        found = embedded.read(cast(BinaryIO, file))
    xmp = found.packet.serialize() if found.packet else None
    stored: Stored = found.fingerprint, xmp, found.creators, found.records
    remember(photo, version, FACT, msgspec.msgpack.encode(stored))
    return found
