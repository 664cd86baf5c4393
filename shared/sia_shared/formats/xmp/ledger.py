"""What SIA notes in a sidecar, to tell at the next run what people have changed since."""

import msgspec
from msgspec import Struct

from sia_shared.errors import BadInput
from sia_shared.formats.xmp.keywords import Keyword
from sia_shared.formats.xmp.packet import Packet

PROPERTY = "sia:Ledger"


class Share(Struct, omit_defaults=True):
    """What one collection says: its keywords, and its templates' words by field."""

    keywords: list[Keyword] = []
    template: dict[str, list[str]] = {}
    described: list[str] = []
    """The ids of the annotations whose templates these are."""


class Seen(Struct, omit_defaults=True):
    """What the photo, or another of its sidecars, held when it was last read."""

    keywords: list[Keyword] = []
    removed: list[Keyword] = []
    digests: list[str] = []


class Ledger(Struct, omit_defaults=True):
    """Sidecars last for decades, so a new field needs a default."""

    photo: str | None = None
    """The photo's fingerprint."""
    origin: str | None = None
    """A digest of where the photo was, by which it is known again after retouching."""
    shares: dict[str, Share] = {}
    theirs: list[Keyword] = []
    """People's keywords, which were then in every list."""
    removed: list[Keyword] = []
    """Keywords that a person took out."""
    seen: dict[str, Seen] = {}
    filled: dict[str, list[str]] = {}
    """The words of templates that SIA put in IPTC's fields."""
    declined: dict[str, list[str]] = {}
    """Those that a person took out again."""
    copied: list[str] = []
    """The digests of SIA's own fields that a tool has copied into the photo."""


def read(packet: Packet) -> Ledger | None:
    try:
        return next(
            (msgspec.json.decode(text, type=Ledger) for text in packet.texts(PROPERTY)), None
        )
    except msgspec.DecodeError as error:
        raise BadInput(f"the sidecar's {PROPERTY} is damaged: {error}") from error


def write(packet: Packet, ledger: Ledger) -> None:
    packet.replace(PROPERTY, None, [msgspec.json.encode(ledger, order="sorted").decode()])
