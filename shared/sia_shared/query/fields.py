"""What each `field:value` asks of an annotation."""

import calendar
import dataclasses
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import get_args

from sia_shared.domain.annotation import Source, Template, Verdict
from sia_shared.domain.names import near_spellings
from sia_shared.domain.taxonomy import Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.query.terms import (
    Added,
    AnyOf,
    Changed,
    Having,
    Query,
    Showing,
    Taken,
    Written,
    day_number,
    folded,
)

Field = Callable[[str], Query]
"""From a value to its query. Raises `BadInput` for a value that the field cannot have."""

LAST_DAY = 99_999_999
NEVER = 86_400 * 10**13
"""A midnight in microseconds, later than any date."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Span = tuple[int, int]
"""The first and the last of some days or microseconds."""


def field(name: str, taxonomy: Taxonomy) -> Field:
    """A facet, a built-in field or a property. A facet's name may be one of the others' too."""
    facet = next((each for each in taxonomy.declared if fold(each.name) == fold(name)), None)
    if facet is None:
        return _other_field(name, taxonomy)
    meanings: list[Field] = [partial(_label, taxonomy.within(facet))]
    with suppress(BadInput):
        meanings.append(_other_field(name, taxonomy))
    return partial(_either, meanings)


def _other_field(name: str, taxonomy: Taxonomy) -> Field:
    """A built-in field or else a property, whose `has` may be left out or added."""
    fields: dict[str, Field] = {
        "concept": partial(concept, taxonomy),
        "file": partial(_text, "file"),
        "verdict": partial(_choice, "verdict", get_args(Verdict)),
        "source": partial(_choice, "source", get_args(Source)),
        "date": lambda value: Taken(*_span(value, _days, (0, LAST_DAY))),
        "added": lambda value: Added(*_span(value, _instants, (-NEVER, NEVER - 1))),
        "changed": lambda value: Changed(*_span(value, _instants, (-NEVER, NEVER - 1))),
    }
    for each in dataclasses.fields(Template):
        fields[each.name] = partial(_text, each.name)
    key = fold(name)
    if key in fields:
        return fields[key]
    properties = sorted({name for each in taxonomy.concepts.values() for name in each.properties})
    for spelling in (key, f"has{key}", key.removeprefix("has")):
        if names := [each for each in properties if fold(each) == spelling]:
            return partial(_property, taxonomy, names)
    known = [*(facet.name for facet in taxonomy.declared), *fields, *properties]
    raise BadInput("no field or property has this name" + _hint(name, known))


def concept(taxonomy: Taxonomy, name: str) -> Query:
    """Every concept of this name, all below them, and those that they replaced."""
    named = taxonomy.named(name)
    if not named:
        start = re.compile(rf"\b{re.escape(name)}", re.IGNORECASE)
        longer = [iri for iri, each in taxonomy.concepts.items() if start.search(each.label)]
        near = dict.fromkeys(taxonomy.concepts[i].label for i in longer + taxonomy.nearest(name))
        raise BadInput("no concept has this name" + _offer("nearest", list(near)[:5]))
    tops = {*named, *map(taxonomy.current, named)}
    iris = {iri for top in tops for iri in taxonomy.descendants(top)}
    replaced = [each.iri for each in taxonomy.concepts.values() if each.replaced_by]
    return Showing(frozenset(iris).union(i for i in replaced if taxonomy.current(i) in iris))


def _label(branch: Taxonomy, value: str) -> Query:
    """A concept of one facet, else a verdict of that facet, or with `*` any of its concepts."""
    if value == "*":
        return Showing(frozenset(branch.concepts))
    if value.lower() in get_args(Verdict) and not branch.named(value):
        return Showing(frozenset(branch.concepts), value.lower())
    return concept(branch, value)


def _either(meanings: list[Field], value: str) -> Query:
    """Whatever the value can mean. If that is nothing, the first meaning says why."""
    queries, errors = [], []
    for meaning in meanings:
        try:
            queries.append(meaning(value))
        except BadInput as error:
            errors.append(error)
    if not queries:
        raise errors[0]
    return AnyOf(tuple(queries)) if len(queries) > 1 else queries[0]


def _property(taxonomy: Taxonomy, names: list[str], value: str) -> Query:
    def values(properties: dict[str, tuple[str, ...]]) -> list[str]:
        return [each for name in names for each in properties.get(name, ())]

    def holds(properties: dict[str, tuple[str, ...]]) -> bool:
        return any(value == "*" or fold(each) == fold(value) for each in values(properties))

    every = taxonomy.concepts.values()
    heirs = {i for each in every if holds(each.properties) for i in taxonomy.descendants(each.iri)}
    if not heirs:
        known = sorted({known for each in every for known in values(each.properties)})
        raise BadInput(f"no concept has this value of {names[0]!r}" + _hint(value, known))
    return Showing(frozenset(iri for iri in heirs if holds(taxonomy.resolve(iri).properties)))


def _choice(name: str, choices: tuple[str, ...], value: str) -> Query:
    choice = value.lower()
    if choice not in choices:
        raise BadInput(f"not a {name}" + _offer("choose from", choices))
    return Having(name, choice)


def _text(name: str, value: str) -> Query:
    return Written(name, folded(value))


def changed_after(moment: datetime) -> Query:
    """What changed after a moment, which is in UTC unless it names a zone."""
    return Changed(_microseconds(moment) + 1, NEVER)


def _span(value: str, period: Callable[[str], Span], ever: Span) -> Span:
    """What a period, a range or a comparison allows. `period` reads one period."""
    if compared := re.fullmatch("([<>]=?)(.*)", value, re.DOTALL):
        start, end = period(compared[2])
        after = {">=": (start, ever[1]), ">": (end + 1, ever[1])}
        return (after | {"<=": (ever[0], end), "<": (ever[0], start - 1)})[compared[1]]
    first, last = value.split("..", 1) if ".." in value else (value, value)
    start, end = (period(first) if first else ever)[0], (period(last) if last else ever)[1]
    if start > end:
        raise BadInput("the range ends before it starts")
    return start, end


def _days(text: str) -> Span:
    return day_number(_period(text), "0"), day_number(text, "9")


def _instants(text: str) -> Span:
    """The microseconds of a year, a month or a day in UTC, or the one of a date with a time."""
    if not re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ]", text):
        first, last = _days(text)
        return _midnight(first), _midnight(last + 1) - 1
    try:
        moment = _microseconds(datetime.fromisoformat(text.upper()))
    except ValueError:
        raise BadInput("write a time as 2024-05-17T09:30, in UTC or with +02:00 after it") from None
    return moment, moment


def _microseconds(moment: datetime) -> int:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


def _midnight(number: int) -> int:
    """The start of the first real day at or after a day number, in microseconds since 1970."""
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    if not 0 < year < 9999:
        return NEVER if year else -NEVER
    if month > 12:
        return _midnight((year + 1) * 10_000)
    if month and day > calendar.monthrange(year, month)[1]:
        return _midnight(year * 10_000 + (month + 1) * 100)
    start = datetime(year, month or 1, day if month and day else 1, tzinfo=UTC)
    return round(start.timestamp()) * 1_000_000


def _period(text: str) -> str:
    if not re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", text):
        raise BadInput("write a date as 2024, 2024-05, 2024-05-17, 2020..2024 or >=2024")
    try:
        date.fromisoformat(f"{text}-01-01"[:10])
    except ValueError:
        raise BadInput("there is no such date") from None
    return text


def _hint(given: str, known: list[str]) -> str:
    by_key = {fold(each): each for each in known}
    near = [by_key[key] for key in near_spellings(fold(given), by_key)]
    return _offer("nearest", near) or _offer("there are", known[:20])


def _offer(lead: str, names: Iterable[str]) -> str:
    listed = ", ".join(map(repr, names))
    return f"; {lead}: {listed}" if listed else ""
