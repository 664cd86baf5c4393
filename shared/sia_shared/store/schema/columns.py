"""What the tables are written with."""

from typing import Any

from sqlalchemy import Column, Index, MetaData, text

metadata = MetaData()


def key(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def column(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


def optional(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind)


def index(name: str, *columns: str, where: str | None = None) -> Index:
    condition = text(where) if where else None
    return Index(name, *columns, sqlite_where=condition, postgresql_where=condition)
