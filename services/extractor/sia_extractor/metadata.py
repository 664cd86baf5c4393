"""What a file says of itself: date, photographer, camera and place. A broken field is left out."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from lxml import etree
from PIL import IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base
from PIL.ImageFile import ImageFile

from sia_extractor.formats import DAMAGE
from sia_shared.domain.annotation import Metadata

Tags = dict[int, Any]

LONGEST_TEXT = 200
IPTC_BYLINE = (2, 80)

# Best first, each with the tag of its time zone.
DATE_TAGS = (
    (Base.DateTimeOriginal, Base.OffsetTimeOriginal),
    (Base.DateTimeDigitized, Base.OffsetTimeDigitized),
    (Base.DateTime, Base.OffsetTime),
)
TAGS = (Base.Orientation, Base.Artist, Base.Make, Base.Model, Base.DateTime)

XMP_PARSER = etree.XMLParser(resolve_entities=False)
XMP_CREATORS = ".//{http://purl.org/dc/elements/1.1/}creator//{*}li"


def read_exif(image: ImageFile) -> Tags:
    """The main tags and the camera's in one mapping, with the GPS tags under `IFD.GPSInfo`."""
    if image.format in ("PNG", "TIFF"):
        # A PNG's tags may follow its pixels. Loading a TIFF applies and removes its orientation.
        image.load()
    tags: Tags = {}
    with suppress(*DAMAGE):
        exif = image.getexif()
        tags |= {tag: exif[tag] for tag in TAGS if tag in exif}
        tags = exif.get_ifd(IFD.Exif) | tags
        tags[IFD.GPSInfo] = exif.get_ifd(IFD.GPSInfo)
    return tags


def collect(image: ImageFile, exif: Tags, size: tuple[int, int], page: int, pages: int) -> Metadata:
    return Metadata(
        width=size[0],
        height=size[1],
        format=str(image.format),
        page=page,
        pages=pages,
        date=_date(exif),
        photographer=_creators(image) or _text(exif.get(Base.Artist)) or _byline(image) or None,
        camera=_camera(exif) or None,
        gps=_position(exif.get(IFD.GPSInfo, {})),
    )


def _text(value: object) -> str:
    """One printable line. Tags hold UTF-8, which Pillow has read as Latin-1."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value
    if not isinstance(data, bytes):
        return ""
    text = data[: 4 * LONGEST_TEXT].decode(errors="replace")
    words = "".join(letter if letter.isprintable() else " " for letter in text).split()
    return " ".join(words)[:LONGEST_TEXT]


def _date(exif: Tags) -> str | None:
    for time_tag, zone_tag in DATE_TAGS:
        time, zone = _text(exif.get(time_tag)).replace(":", "-", 2), _text(exif.get(zone_tag))
        for moment in (time + zone, time):
            with suppress(ValueError):
                return datetime.fromisoformat(moment).isoformat()
    return None


def _camera(exif: Tags) -> str:
    """Make and model, without the make where the model repeats it."""
    make, model = _text(exif.get(Base.Make)), _text(exif.get(Base.Model))
    brand = make.partition(" ")[0]
    return model if model.lower().startswith(brand.lower()) else f"{make} {model}".strip()


def _creators(image: ImageFile) -> str:
    with suppress(*DAMAGE):
        packet = etree.fromstring(image.info["xmp"].rstrip(b"\0"), XMP_PARSER)
        return _text("; ".join(li.text for li in packet.iterfind(XMP_CREATORS) if li.text).encode())
    return ""


def _byline(image: ImageFile) -> str:
    with suppress(*DAMAGE):
        names = (IptcImagePlugin.getiptcinfo(image) or {})[IPTC_BYLINE]
        return _text(b"; ".join(names) if isinstance(names, list) else names)
    return ""


def _position(gps: Tags) -> tuple[float, float] | None:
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
