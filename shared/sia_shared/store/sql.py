"""Column types and SQL constructs that behave alike on SQLite and PostgreSQL."""

import hashlib
import re
from typing import Any

import msgspec
import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

Number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
"""Spelt `INTEGER` on SQLite, where such a primary key costs no index."""
ESCAPE = "\uffff"


class Text(sa.TypeDecorator[str]):
    """Any text. NUL is escaped, since PostgreSQL refuses it and SQLite's `LIKE` stops at it."""

    impl, cache_ok = sa.Text, True

    def process_bind_param(self, value: str | None, _: sa.Dialect) -> str | None:
        return value and _escaped(value)

    def process_result_value(self, value: str | None, _: sa.Dialect) -> str | None:
        if value is None or ESCAPE not in value:
            return value
        return re.sub(f"{ESCAPE}(.)", lambda found: found[1].replace("0", "\0"), value)


class Json(sa.TypeDecorator[Any]):
    """A value of one Python type, stored as JSON text."""

    impl, cache_ok = sa.Text, True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind, self._decode = kind, msgspec.json.Decoder(kind).decode

    def process_bind_param(self, value: Any, _: sa.Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, _: sa.Dialect) -> Any:
        return None if value is None else self._decode(value)


class _Values(sa.TypeDecorator[Any]):
    """Any number of texts or integers as one parameter."""

    impl, cache_ok = sa.types.NullType, True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> Any:
        values = [_escaped(each) if isinstance(each, str) else each for each in value]
        return msgspec.json.encode(values).decode() if dialect.name == "sqlite" else values


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    return f"({column} IN (SELECT value FROM json_each({values})))"


@compiles(_Among, "postgresql")
def _among_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(each, **options) for each in element.clauses)
    kind = "text" if isinstance(next(iter(element.clauses)).type, Text) else "bigint"
    return f"({column} = ANY({values}::{kind}[]))"


def among(column: sa.ColumnElement[Any], values: Any = None) -> sa.ColumnElement[bool]:
    """`column IN values`, by default the parameter called `values`.

    Unlike `in_`, it has no limit on their number, and one prepared statement serves for any.
    """
    if values is None:
        return _Among(column, sa.bindparam("values", type_=_Values()))
    return _Among(column, sa.bindparam(None, list(values), type_=_Values()))


def fingerprint(*parts: object) -> int:
    """A 63-bit number that stands for values too long to index."""
    return int.from_bytes(hashlib.sha256(msgspec.json.encode(parts)).digest()[:8]) >> 1


def _escaped(text: str) -> str:
    return text.replace(ESCAPE, 2 * ESCAPE).replace("\0", f"{ESCAPE}0")
