"""Says in plain words why pydantic refused a value."""

import reprlib
from collections.abc import Mapping
from typing import Any

WANTED = {
    "greater_than": "be more than {gt:,}",
    "greater_than_equal": "be at least {ge:,}",
    "less_than": "be less than {lt:,}",
    "less_than_equal": "be at most {le:,}",
    "string_too_short": "have a length of at least {min_length:,}",
    "string_too_long": "have a length of at most {max_length:,}",
    "too_short": "have a length of at least {min_length:,}",
    "too_long": "have a length of at most {max_length:,}",
    "literal_error": "be {expected}",
    "enum": "be {expected}",
    "finite_number": "be a finite number",
    "string_pattern_mismatch": "have the form {pattern}",
}
"""By pydantic's type of error."""

KINDS = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text",
    "path": "a path",
    "datetime": "a time such as 2026-05-17T09:30:00Z",
    "date": "a date such as 2026-05-17",
    "list": "a list",
    "tuple": "a list",
    "dict": "a JSON object",
    "dataclass": "a JSON object",
    "model": "a JSON object",
}
"""By the first word of any other type, such as `int_parsing` or `list_type`."""


def explain(name: str, fault: Mapping[str, Any]) -> str:
    """One of a `ValidationError`'s `errors()`, about the value that the user knows as `name`."""
    kind, limits = fault["type"], fault.get("ctx", {})
    if kind == "missing":
        return f"{name} is missing"
    if kind == "json_invalid":
        return f"{name} is not valid JSON: {limits['error']}"
    if kind == "value_error":
        return str(limits["error"])
    if kind in WANTED:
        wanted = WANTED[kind].format_map({key: _whole(each) for key, each in limits.items()})
    elif expected := KINDS.get(kind.partition("_")[0]):
        wanted = f"be {expected}"
    else:
        return f"{name}: {fault['msg']}"
    given = fault.get("input")
    shown = isinstance(given, str | int | float) and "length" not in wanted
    return f"{name} must {wanted}" + (f", not {reprlib.repr(given)}" if shown else "")


def place(path: tuple[str | int, ...]) -> str:
    """Where a value lies in JSON, as in `trials[0].concept`."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".")


def _whole(limit: object) -> object:
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit
