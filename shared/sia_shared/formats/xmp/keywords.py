"""Keywords, and the lists in which photo managers keep them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from lxml import etree

from sia_shared.formats.xmltext import xml_text
from sia_shared.formats.xmp.packet import Packet

Keyword = tuple[str, ...]
"""A path from the broadest term down; a plain keyword has one step."""

FLAT, PATHS, TAGS = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
LISTS = {PATHS: "Bag", TAGS: "Seq", FLAT: "Bag"}
"""The lists that SIA writes, with their kinds of array."""
FURTHER_LISTS = ("MicrosoftPhoto:LastKeywordXMP", "mediapro:CatalogSets", "acdsee:keywords")
"""digiKam reads these only where it finds no list of its own, so ours would hide them."""
CATEGORIES = "acdsee:categories"
SEPARATORS = {PATHS: "|", TAGS: "/", FURTHER_LISTS[0]: "/", FURTHER_LISTS[1]: "|"}
# The lists have no escape, so a separator inside a term becomes its look-alike.
LOOK_ALIKES = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}
_ANY_SEPARATOR = re.compile(r"\s*[|/\\\N{BROKEN BAR}\N{DIVISION SLASH}]\s*")


@lru_cache(4096)
def key(keyword: str | Keyword) -> str:
    """The form in which keywords are compared, whatever a tool did to case and separators."""
    text = keyword if isinstance(keyword, str) else "|".join(keyword)
    steps = _ANY_SEPARATOR.split(unicodedata.normalize("NFC", " ".join(text.split())).casefold())
    return "|".join(filter(None, steps)) or text


def unique(keywords: Iterable[Keyword]) -> list[Keyword]:
    found: dict[str, Keyword] = {}
    for keyword in keywords:
        found.setdefault(key(keyword), keyword)
    return list(found.values())


def keys(keywords: Iterable[str | Keyword]) -> set[str]:
    return set(map(key, keywords))


def terms(keywords: Iterable[Keyword]) -> set[str]:
    """The keys of all that a flat list may hold for these keywords: any step, or a whole path."""
    return {key(term) for keyword in keywords for term in (keyword, *keyword)}


def of_labels(labels: Iterable[str]) -> Keyword:
    """Each label on one line, in characters that XML can hold."""
    return tuple(step for label in labels if (step := " ".join(xml_text(label).split())))


def spell(name: str, keyword: Keyword) -> str:
    """A keyword as an item of that list."""
    if separator := SEPARATORS.get(name):
        return separator.join(step.replace(separator, LOOK_ALIKES[separator]) for step in keyword)
    return keyword[-1]


def parse(name: str, item: str) -> Keyword:
    if separator := SEPARATORS.get(name):
        steps = [step.replace(LOOK_ALIKES[separator], separator) for step in item.split(separator)]
        return tuple(filter(None, map(str.strip, steps))) or (item,)
    return (item,)


def is_in_every_list(keyword: Keyword, held: Mapping[str, set[str]]) -> bool:
    """`held` has the keys of each list's items."""
    return all(
        key(spell(name, keyword)) in held[name] or key(keyword) in held[name] for name in LISTS
    )


def read(packet: Packet, ours: Mapping[str, list[str]], known: list[Keyword]) -> list[Keyword]:
    """The keywords in the three lists, but for the items in `ours`.

    A flat keyword that is a term of a path, here or among `known`, only repeats that path.
    """
    items = {name: list(_without(packet.texts(name), ours[name])) for name in LISTS}
    paths = unique(parse(name, item) for name in (PATHS, TAGS) for item in items[name])
    repeated = terms(paths + known) | _spread_out(packet, [parse(PATHS, p) for p in ours[PATHS]])
    found = paths + [(word,) for word in items[FLAT] if key(word) not in repeated]
    return unique(keyword for keyword in found if not _is_darktables(keyword))


def read_further(packet: Packet) -> list[Keyword]:
    """The keywords in the lists of other programs."""
    found = [parse(name, item) for name in FURTHER_LISTS for item in packet.texts(name)]
    for text in packet.texts(CATEGORIES):
        with suppress(etree.XMLSyntaxError):
            tree = etree.fromstring(text.encode(), etree.XMLParser(resolve_entities=False))
            for each in tree.iterfind(".//Category[@Assigned='1']"):
                steps = [each, *each.iterancestors("Category")][::-1]
                found.append(of_labels(step.text or "" for step in steps))
    return unique(filter(None, found))


def write(packet: Packet, theirs: list[Keyword], ours: list[Keyword]) -> None:
    """Make each list hold these keywords, people's first. Items keep the spelling they have."""
    notes = [each for item in packet.texts(PATHS) if _is_darktables(each := parse(PATHS, item))]
    for name, kind in LISTS.items():
        match = keys if name in SEPARATORS else terms
        people, machine = match(theirs + notes), match(ours)
        present = list(dict.fromkeys(packet.texts(name)))
        items = [item for item in present if key(item) in people]
        held = keys(items)
        for keyword in theirs + ours:
            # A person's `Italy/Rome` stays as they typed it, so that tools read it as before.
            is_typed = len(keyword) == 1 and key(keyword) in people
            item = keyword[0] if is_typed else spell(name, keyword)
            if held.isdisjoint({key(item), key(keyword)}):
                items.append(item)
                held.add(key(item))
        items += [item for item in present if key(item) in machine and key(item) not in held]
        packet.replace(name, kind, items)


def withdraw_further(packet: Packet, gone: list[Keyword]) -> None:
    """Take keywords out of the further lists, into which digiKam copies all that it reads."""
    unwanted = keys(gone)
    for name in FURTHER_LISTS:
        items = packet.texts(name)
        if not unwanted.isdisjoint(keys(items)):
            packet.replace(name, "Bag", [item for item in items if key(item) not in unwanted])


def _without(items: list[str], unwanted: list[str]) -> Iterator[str]:
    """Each unwanted item is left out once: a second copy is one that a person added."""
    left = Counter(keys(unwanted))
    for item in items:
        left[key(item)] -= 1
        if left[key(item)] < 0:
            yield item


def _spread_out(packet: Packet, ours: list[Keyword]) -> set[str]:
    """Our broader terms, where Lightroom or darktable has copied them all into the flat list."""
    flat = keys(packet.texts(FLAT))
    spreads = packet.toolkit.startswith("Adobe") or bool(packet.items("darktable:xmp_version"))
    broader = (keys(keyword[:-1]) for keyword in ours)
    return {
        term for each in broader if spreads or (len(each) > 1 and each <= flat) for term in each
    }


def _is_darktables(keyword: Keyword) -> bool:
    """darktable notes a photo's state as keywords, such as `darktable|changed`."""
    return len(keyword) > 1 and keyword[0] == "darktable"
