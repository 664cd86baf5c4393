"""Brings a sidecar up to date with the other places in which people describe its photo.

The ledger holds what each place said at the last run, so only changes are carried over: a
keyword that a person took out of the sidecar does not return from the photo.
"""

import re
from copy import copy
from dataclasses import dataclass
from typing import Literal

from sia_shared.domain.annotation import Metadata
from sia_shared.formats.xmp import answers, keywords, properties, template
from sia_shared.formats.xmp.keywords import Keyword, key, keys, terms, unique
from sia_shared.formats.xmp.ledger import Seen
from sia_shared.formats.xmp.packet import Packet, digest
from sia_shared.formats.xmp.sidecar import CAPTION, UNNAMED, Sidecar

PHOTO, LIGHTROOM = "photo", "lightroom"


@dataclass(frozen=True)
class Source:
    """A document that is read and not written. `name` is what the ledger knows it by.

    It is one of the photo's `own` sidecars, that of `another` file taken with it, the photo's
    `embedded` metadata, or the part of that which was `stored` with an annotation at some time.
    """

    name: str
    kind: Literal["own", "another", "embedded", "stored"]
    sidecar: Sidecar
    carried: re.Pattern[str]
    newer: bool = False

    @staticmethod
    def stored(metadata: Metadata) -> "Source":
        sidecar = Sidecar(Packet())
        sidecar.theirs = unique(filter(None, map(keywords.of_labels, metadata.keywords)))
        sidecar.packet.set_languages(CAPTION, metadata.captions)
        return Source(PHOTO, "stored", sidecar, properties.FROM_THE_PHOTO)


def take_from(target: Sidecar, source: Source) -> None:
    """Repeat in `target` what people have changed in `source`."""
    before = target.ledger.seen.get(source.name, Seen())
    if source.kind == "own":
        _adopt(target, source.sidecar)
        target.from_first_version |= source.sidecar.from_first_version
    elif source.kind == "another" and target.from_first_version:
        _take_back_development(target.packet, source)
    seen = Seen(
        keywords=_carry_keywords(target, source, before),
        removed=source.sidecar.ledger.removed if source.kind == "own" else [],
        digests=_carry_properties(target, source, before.digests),
    )
    _remember(target, source.name, seen)


def pair(long: Sidecar, short: Sidecar) -> None:
    """Start a raw file's `x.NEF.xmp` and its `x.xmp`, Lightroom's, from each other.

    Tools prefer the first to the second, so it also follows later changes to the second.
    """
    _adopt(long, short)
    _adopt(short, long)
    if not short.packet.properties():
        for name, element in properties.chosen(long.packet, properties.FROM_THE_PHOTO).items():
            short.packet.put(name, element)
    _follow(long, short)


def unite(first: Sidecar, second: Sidecar) -> None:
    """Give a raw file's two sidecars the same keywords: what either has, less what either lost."""
    fresh = keys(first.fresh + second.fresh)
    removed = [
        k for k in unique(first.ledger.removed + second.ledger.removed) if key(k) not in fresh
    ]
    gone = keys(removed)
    theirs = [each for each in unique(first.theirs + second.theirs) if key(each) not in gone]
    for one in (first, second):
        new = [each for each in theirs if key(each) not in keys(one.theirs)]
        one.theirs = [each for each in one.theirs if key(each) not in gone] + new
        one.ledger.removed = list(removed)
    _follow(first, second)


def _follow(long: Sidecar, short: Sidecar) -> None:
    source = Source(LIGHTROOM, "own", short, properties.NOT_LIGHTROOMS)
    before = long.ledger.seen.get(LIGHTROOM, Seen())
    _remember(long, LIGHTROOM, Seen(digests=_carry_properties(long, source, before.digests)))


def _remember(target: Sidecar, name: str, seen: Seen) -> None:
    target.ledger.seen[name] = seen
    if seen == Seen():
        del target.ledger.seen[name]


def _carry_properties(target: Sidecar, source: Source, before: list[str]) -> list[str]:
    """Repeat the changes in all but keywords. Returns the digests to remember of the source."""
    packet = source.sidecar.packet
    offered = properties.chosen(packet, source.carried)
    if source.kind == "stored" and before:  # perhaps older than what was last read from the file
        return before
    if source.name == PHOTO and not offered:  # stripped: the sidecar has the only copy
        return before
    digests = {name: digest(name, element) for name, element in offered.items()}
    if source.kind == "another":
        skipped = set(source.sidecar.ledger.seen.get(PHOTO, Seen()).digests) - set(before)
    else:
        # SIA's own words, which a tool has copied from the sidecar into the photo.
        copied = target.machine_digests | set(target.ledger.copied)
        if set(packet.texts(CAPTION)) <= set(target.machine_captions):
            copied.add(digests.get(CAPTION, ""))
        skipped = copied.intersection(digests.values()) if source.name == PHOTO else set()
        if source.name == PHOTO:
            target.ledger.copied = sorted(skipped)
    offered = {name: element for name, element in offered.items() if digests[name] not in skipped}
    return properties.carry(offered, before, target.packet, overrule=source.newer)


def _take_back_development(target: Packet, raws: Source) -> None:
    """Version 0.1.0 copied a raw file's whole sidecar into that of the JPEG beside it."""
    theirs = properties.chosen(raws.sidecar.packet, properties.EVERYTHING)
    for name, element in properties.chosen(target, properties.EVERYTHING).items():
        is_copy = name in theirs and digest(name, element) == digest(name, theirs[name])
        if properties.DEVELOPMENT.fullmatch(name) or (is_copy and not raws.carried.fullmatch(name)):
            target.remove(name)


def _adopt(target: Sidecar, other: Sidecar) -> None:
    """Take over the answers of the collections that `target` has not heard from.

    A new sidecar also goes on from what `other` has seen, so that nothing removed there returns.
    """
    notes = target.ledger
    heard = {*notes.shares, *map(answers.collection_of, target.findings)}
    if target.is_new:
        notes.seen, notes.copied = other.ledger.seen | notes.seen, other.ledger.copied
        target.machine_captions += other.machine_captions
    else:
        heard.add(UNNAMED)
    for name, share in other.ledger.shares.items():
        if name not in heard:
            notes.shares[name] = copy(share)
    target.findings += [each for each in other.findings if answers.collection_of(each) not in heard]
    notes.declined = template.united(notes.declined, other.ledger.declined)


def _carry_keywords(target: Sidecar, source: Source, before: Seen) -> list[Keyword]:
    """Returns the keywords to remember of the source."""
    now, notes = source.sidecar.theirs, target.ledger
    skipped = keys(before.keywords)
    gone = _less(before.keywords, now)
    if source.kind == "own":
        gone += _less(source.sidecar.ledger.removed, before.removed + now)
    elif source.kind == "another":
        inside_it = source.sidecar.ledger.seen.get(PHOTO, Seen()).keywords
        now = _less(now, _less(inside_it, before.keywords))
    elif source.kind == "stored":  # perhaps older than what was last read from the file
        skipped, gone = skipped | keys(notes.removed), []
    elif not now:  # stripped: the sidecar has the only copy
        gone = []
    # SIA's keywords, if a tool copied them into the photo, come with its list of tags.
    skipped |= keys(target.ours) & source.sidecar.in_tags_list
    remembered = unique(now + _less(before.keywords, gone))
    if source.kind != "own":
        gone = [each for each in gone if key(each) in keys(target.theirs)]

    kept = _less(target.theirs, gone)
    repeated = terms(_less(kept, now)) - source.sidecar.in_tags_list
    added = [each for each in now if key(each) not in skipped and key(each) not in repeated]
    target.theirs = unique(kept + added)
    target.fresh = _less(target.fresh, gone) + _less(added, kept)
    notes.removed = _less(unique(notes.removed + gone), target.theirs)
    return remembered


def _less(some: list[Keyword], others: list[Keyword]) -> list[Keyword]:
    unwanted = keys(others)
    return [keyword for keyword in some if key(keyword) not in unwanted]
