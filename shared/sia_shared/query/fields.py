"""What each `field:value` asks of an annotation."""

import dataclasses
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, date
from difflib import get_close_matches
from fnmatch import translate
from functools import partial
from typing import get_args

from sia_shared.domain.annotation import Annotation, Source, Template, Verdict
from sia_shared.domain.taxonomy import Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.query.logic import Query, showing

Field = Callable[[str], Query]
"""From a value to its query. Raises `BadInput` for a value that the field cannot have."""

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def field(name: str, taxonomy: Taxonomy) -> Field:
    """A built-in field or else a property, whose `has` may be left out or added."""
    fields: dict[str, Field] = {
        "concept": partial(concept, taxonomy),
        "file": partial(_text, lambda annotation: [annotation.file]),
        "verdict": partial(_choice, "verdict", get_args(Verdict)),
        "source": partial(_choice, "source", get_args(Source)),
        "date": partial(_dated, lambda annotation: annotation.metadata.date),
        "added": partial(_dated, lambda annotation: annotation.created.astimezone(UTC).isoformat()),
    }
    for each in dataclasses.fields(Template):
        fields[each.name] = partial(_text, partial(_template_entries, each.name))
    key = fold(name)
    if key in fields:
        return fields[key]
    properties = sorted({name for each in taxonomy.concepts.values() for name in each.properties})
    for spelling in (key, f"has{key}", key.removeprefix("has")):
        if names := [each for each in properties if fold(each) == spelling]:
            return partial(_property, taxonomy, names)
    raise BadInput("no field or property has this name" + _hint(name, [*fields, *properties]))


def concept(taxonomy: Taxonomy, name: str) -> Query:
    """Every concept of this name, all below them, and those that they replaced."""
    named = taxonomy.named(name)
    if not named:
        key, every = fold(name), taxonomy.concepts.values()
        longer = [each.iri for each in every if key and key in fold(each.label)]
        near = dict.fromkeys(taxonomy.concepts[i].label for i in longer + taxonomy.nearest(name))
        raise BadInput("no concept has this name" + _offer("nearest", list(near)[:5]))
    tops = {*named, *map(taxonomy.current, named)}
    iris = {iri for top in tops for iri in taxonomy.descendants(top)}
    replaced = [each.iri for each in taxonomy.concepts.values() if each.replaced_by]
    return showing(frozenset(iris).union(i for i in replaced if taxonomy.current(i) in iris))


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
    return showing(frozenset(iri for iri in heirs if holds(taxonomy.resolve(iri).properties)))


def _choice(name: str, choices: tuple[str, ...], value: str) -> Query:
    choice = value.lower()
    if choice not in choices:
        raise BadInput(f"not a {name}" + _offer("choose from", choices))
    return Query(lambda annotation: getattr(annotation, name) == choice)


def _template_entries(name: str, annotation: Annotation) -> tuple[str, ...]:
    return getattr(annotation.template, name) if annotation.template else ()


def _text(texts: Callable[[Annotation], Iterable[str]], value: str) -> Query:
    """A part of the text or, with `*` or `?`, a pattern for all of it from any `/` on."""
    glob = _plain(value).replace("[", "[[]")
    globs = [glob, f"*/{glob}"] if {"*", "?"} & set(glob) else [f"*{glob}*"]
    pattern = re.compile("|".join(map(translate, globs)))
    return Query(lambda annotation: any(pattern.match(_plain(text)) for text in texts(annotation)))


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _dated(moment: Callable[[Annotation], str | None], value: str) -> Query:
    """ISO dates sort as text, so a bound is compared with as much of the date as it spells."""
    if sign := next((sign for sign in COMPARISONS if value.startswith(sign)), None):
        bounds = {sign: _period(value.removeprefix(sign))}
    else:
        first, last = value.split("..", 1) if ".." in value else (value, value)
        bounds = {sign: _period(end) for sign, end in ((">=", first), ("<=", last)) if end}
        if first and last and first[: len(last)] > last:
            raise BadInput("the range ends before it starts")

    def matches(annotation: Annotation) -> bool:
        when = moment(annotation)
        return bool(when and all(COMPARISONS[s](when[: len(b)], b) for s, b in bounds.items()))

    return Query(matches)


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
    near = [by_key[key] for key in get_close_matches(fold(given), by_key)]
    return _offer("nearest", near) or _offer("there are", known[:20])


def _offer(lead: str, names: Iterable[str]) -> str:
    listed = ", ".join(map(repr, names))
    return f"; {lead}: {listed}" if listed else ""
