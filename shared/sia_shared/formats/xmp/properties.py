"""Carries captions, ratings and other properties from one XMP document to another."""

import re
from collections.abc import Collection

from sia_shared.formats.xmp import keywords
from sia_shared.formats.xmp.packet import Element, Packet, digest

_WORDS = r"""(dc:(?!format) | Iptc4xmpCore: | Iptc4xmpExt: | xmpRights: | plus:).*
    | xmp:(Rating|Label) | digiKam:(ColorLabel|PickLabel) | tiff:ImageDescription
    | photoshop:(Headline|Credit|Source|City|State|Country|Instructions|CaptionWriter
                 |AuthorsPosition|TransmissionReference|Category|SupplementalCategories)"""
_FACES = "mwg-rs:Regions | MP:RegionInfo"


def _names(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.VERBOSE)


EVERYTHING = _names(".*")
FROM_THE_PHOTO = _names(_WORDS, _FACES, "photoshop:DateCreated")
"""Nothing that repeats EXIF, which tools read from the photo unless a sidecar overrides it."""
FROM_THE_PHOTO_FOR_LIGHTROOM = _names(FROM_THE_PHOTO.pattern, "crs:.*")
"""A DNG holds its develop settings, which a sidecar without them would reset."""
FROM_ANOTHER_FILE = _names(_WORDS, "exif:(GPS.*|DateTimeOriginal) | photoshop:DateCreated")
"""What is as true of a JPEG as of the raw file taken with it."""
DEVELOPMENT = _names("crs:.* | photoshop:SidecarForExtension")
NOT_LIGHTROOMS = _names("(?!crs: | xmpMM: | darktable: | photoshop:SidecarForExtension).*")

_KEYWORD_LISTS = {*keywords.LISTS, *keywords.FURTHER_LISTS, keywords.CATEGORIES}


def chosen(packet: Packet, names: re.Pattern[str]) -> dict[str, Element]:
    """The properties with these names, but for the lists of keywords."""
    properties = packet.properties().items()
    return {n: each for n, each in properties if names.fullmatch(n) and n not in _KEYWORD_LISTS}


def carry(
    offered: dict[str, Element], before: Collection[str], target: Packet, *, overrule: bool
) -> list[str]:
    """Repeat in `target` what has changed in a source. Returns the source's digests now.

    `before` are its digests at the last run. A value that a person has given in `target` stays,
    unless the source has changed too and may `overrule` it.
    """
    now, before = {name: digest(name, element) for name, element in offered.items()}, set(before)
    present = {name: digest(name, element) for name, element in target.properties().items()}
    for name, value in now.items():
        is_news = value not in before and value != present.get(name)
        if is_news and (overrule or name not in present or present[name] in before):
            target.put(name, offered[name])
    for name, value in present.items():
        if name not in now and value in before:
            target.remove(name)
    return sorted(now.values())
