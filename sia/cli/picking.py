"""Finds the annotation that a command's IMAGE argument means."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sia import terminal
from sia_shared.errors import BadInput

if TYPE_CHECKING:
    from sia import Annotation, Client

LISTED = 10


def picked(client: "Client", image: str, collection: str | None) -> str:
    """The id of the annotation that has this id or file.

    Of several pictures under one name, it is the one now at that path, or else the newest. Among
    the copies of one picture any will do, since what is said of one holds for all.
    """
    if re.fullmatch("[0-9a-f]{24}", image):
        return image
    found = list(client.search("", collection, file=image, order="newest"))
    if not (found := found or _sent_from(client, Path(image), collection)):
        raise BadInput(f"no annotations have the file {image!r}")
    if len(pictures := set(map(_picture, found))) > 1:
        here = _fingerprint(Path(image))
        meant = here if here in pictures else _picture(found[0])
        others = {_picture(each): each for each in reversed(found) if _picture(each) != meant}
        found = [each for each in found if _picture(each) == meant]
        terminal.note(
            f"{len(pictures)} different pictures were sent as {image}. This is the "
            f"{'one at that path now' if meant == here else 'newest'}; for another, give its id: "
            + "; ".join(
                f"{e.id} (sent {e.created:%Y-%m-%d %H:%M})" for e in [*others.values()][-LISTED:]
            )
        )
    parts = {(each.metadata.page, each.box): each for each in reversed(found)}
    if len(parts) > 1:
        choices = "; ".join(f"{each.id} ({_where(each)})" for each in [*parts.values()][:LISTED])
        raise BadInput(f"{image!r} was annotated in {len(parts)} parts; give one's id: {choices}")
    return found[0].id


def _sent_from(client: "Client", path: Path, collection: str | None) -> list["Annotation"]:
    """The annotations of the picture at this path, if it was sent with one of its folders."""
    here = _fingerprint(path)
    for start in range(1, len(path.parts)) if here else ():
        named = client.search("", collection, file="/".join(path.parts[start:]), order="newest")
        if found := [each for each in named if _picture(each) == here]:
            return found
    return []


def _picture(annotation: "Annotation") -> str:
    """Large uploads that format 1 stored have no fingerprint, so each counts as another."""
    return annotation.metadata.fingerprint or annotation.id


def _fingerprint(path: Path) -> str | None:
    from sia.sources.embedded import embedded_in

    with suppress(OSError):
        return embedded_in(path).fingerprint if path.is_file() else None
    return None


def _where(annotation: "Annotation") -> str:
    page = [f"page {annotation.metadata.page}"] if annotation.metadata.pages > 1 else []
    box = [f"box {','.join(map(str, annotation.box))}"] if annotation.box else []
    return ", ".join(page + box) or "the whole photo"
