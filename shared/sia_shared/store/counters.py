"""Named numbers and named facts about the whole installation."""

from collections.abc import Mapping

import sqlalchemy as sa

from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import counters, facts
from sia_shared.store.sql import Text

_NAME = sa.bindparam("name", type_=Text)
_ADD = sa.text(
    "INSERT INTO counters (name, value) VALUES (:name, :amount)"
    " ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value"
).bindparams(_NAME)
_ADD_AND_READ = sa.text(f"{_ADD.text} RETURNING value").bindparams(_NAME)
_READ = sa.select(counters.c.value).where(counters.c.name == _NAME)
_RECORD = sa.text(
    "INSERT INTO facts (name, value) VALUES (:name, :value) ON CONFLICT DO NOTHING RETURNING name"
)


def read(database: Database, name: str) -> int:
    return int(database.value(_READ, name=name) or 0)


def read_all(database: Database) -> dict[str, int]:
    return {row.name: row.value for row in database.rows(sa.select(counters))}


def add(transaction: Transaction, amounts: Mapping[str, int]) -> None:
    # In one order everywhere, so that two transactions never wait for each other.
    rows = [{"name": name, "amount": amounts[name]} for name in sorted(amounts) if amounts[name]]
    transaction.run_each(_ADD, rows)


def take(transaction: Transaction, name: str, count: int) -> range:
    """The next numbers of a sequence. Unlike SQL's own, they rise in the order of commits."""
    [[last]] = transaction.run(_ADD_AND_READ, name=name, amount=count)
    return range(last - count + 1, last + 1)


def fact(database: Database, name: str) -> str | None:
    found: str | None = database.value(sa.select(facts.c.value).where(facts.c.name == name))
    return found


def record(transaction: Transaction, name: str, value: str = "yes") -> bool:
    """Record a fact. False, with nothing changed, if it was recorded before."""
    return bool(transaction.run(_RECORD, name=name, value=value))
