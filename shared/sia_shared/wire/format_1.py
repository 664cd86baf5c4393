"""Reads the records of format 1, in which a part had one answer and one confirmed concept."""

from typing import Any

import msgspec

from sia_shared.domain.records import Record


def record(fields: Any) -> Record:
    """The record that was stored with these fields. Raises `msgspec.ValidationError`."""
    old = msgspec.convert(fields, _Record)
    parts = {"whole": _part(old.whole), "regions": [*map(_part, old.regions)]}
    return msgspec.convert(fields | parts, Record)


class _Record(msgspec.Struct):
    whole: dict[str, Any] = {}
    regions: list[dict[str, Any]] = []


def _part(fields: dict[str, Any]) -> dict[str, Any]:
    review = msgspec.convert(fields.get("review", {}), dict[str, Any])
    if concept := review.get("concept"):
        review = review | {"agreed" if review.get("broader") else "confirmed": [concept]}
    return fields | {"answers": [fields["answer"]] if "answer" in fields else [], "review": review}
