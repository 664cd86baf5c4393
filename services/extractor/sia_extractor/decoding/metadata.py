"""What a file says of itself: date, photographer, camera and place. A broken field is left out."""

from collections.abc import Iterator
from contextlib import suppress

from PIL.ExifTags import GPS, IFD, Base

from sia_extractor.decoding import dates
from sia_extractor.decoding.orientation import Size
from sia_extractor.decoding.page import DAMAGE, Exif, Page
from sia_shared.domain import iptc
from sia_shared.domain.annotation import Metadata
from sia_shared.formats.embedded import Embedded

LONGEST_TEXT = 200


def collect(page: Page, number: int, size: Size, written: Embedded) -> Metadata:
    exif = page.exif
    creators = _line("; ".join(written.creators))
    bylines = _line("; ".join(written.records.get(iptc.BYLINE, [])))
    facts = Metadata(
        width=size[0],
        height=size[1],
        format=page.format,
        page=number,
        pages=page.count,
        date=_date(exif, written),
        photographer=creators or _text(exif.get(Base.Artist)) or bylines or None,
        camera=_camera(exif) or None,
        gps=_position(exif.get(IFD.GPSInfo, {})),
    )
    return written.add_to(facts)


def _text(value: object) -> str:
    """An EXIF tag as one line. Pillow has read its bytes as Latin-1."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value
    return _line(iptc.undeclared_text(data)) if isinstance(data, bytes) else ""


def _line(text: str) -> str:
    """One short line of printable text."""
    letters = (letter if letter.isprintable() else " " for letter in text[: 4 * LONGEST_TEXT])
    return " ".join("".join(letters).split())[:LONGEST_TEXT]


def _date(exif: Exif, written: Embedded) -> str | None:
    """When the photo was taken. The date of the last change serves only if there is no other."""
    stated = False
    for text, zone in _dates_taken(exif, written):
        if moment := dates.iso(text, zone):
            return moment
        stated |= bool(text)
    if stated:
        return None
    return dates.iso(_text(exif.get(Base.DateTime)), _text(exif.get(Base.OffsetTime)))


def _dates_taken(exif: Exif, written: Embedded) -> Iterator[tuple[str, str]]:
    """Each date with its time zone, the best first."""
    fields = written.records
    yield _text(exif.get(Base.DateTimeOriginal)), _text(exif.get(Base.OffsetTimeOriginal))
    yield _property(written, "exif:DateTimeOriginal"), ""
    yield _property(written, "photoshop:DateCreated"), ""
    yield _line(" ".join(fields.get(iptc.DATE, []) + fields.get(iptc.TIME, []))), ""
    yield _text(exif.get(Base.DateTimeDigitized)), _text(exif.get(Base.OffsetTimeDigitized))
    yield _property(written, "xmp:CreateDate"), ""


def _property(written: Embedded, name: str) -> str:
    return _line(next(iter(written.packet.texts(name)), "")) if written.packet else ""


def _camera(exif: Exif) -> str:
    """Make and model, without the make where the model repeats it."""
    make, model = _text(exif.get(Base.Make)), _text(exif.get(Base.Model))
    brand = make.partition(" ")[0]
    return model if model.lower().startswith(brand.lower()) else f"{make} {model}".strip()


def _position(gps: Exif) -> tuple[float, float] | None:
    with suppress(*DAMAGE):
        latitude = _degrees(gps[GPS.GPSLatitude], _text(gps.get(GPS.GPSLatitudeRef)) == "S")
        longitude = _degrees(gps[GPS.GPSLongitude], _text(gps.get(GPS.GPSLongitudeRef)) == "W")
        # Cameras with no fix write zeros, or 0/0, which reads as NaN and fails these comparisons.
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return latitude, longitude
    return None


def _degrees(parts: tuple[float, float, float], negative: bool) -> float:
    degrees, minutes, seconds = map(float, parts)
    return round((degrees + minutes / 60 + seconds / 3600) * (-1 if negative else 1), 7)
