"""How far downloads and other long work have come, for whoever is waiting."""

import sqlalchemy as sa

from sia_shared.store.database import Database, Transaction
from sia_shared.store.schema import progress
from sia_shared.wire.api import Progress

SHOWN_SECONDS = 120
"""Work that has not reported for so long is taken to have stopped."""

_REPORT = sa.text(
    "INSERT INTO progress (doing, progress, until) VALUES (:doing, :progress, :until)"
    " ON CONFLICT (doing) DO UPDATE SET progress = excluded.progress, until = excluded.until"
).bindparams(*(sa.bindparam(column.name, type_=column.type) for column in progress.c))


def under_way(database: Database) -> list[Progress]:
    current = sa.select(progress.c.progress).where(progress.c.until > database.now())
    return [each for [each] in database.rows(current.order_by(progress.c.doing))]


def report(transaction: Transaction, reached: Progress) -> None:
    until = transaction.now + SHOWN_SECONDS
    transaction.run(_REPORT, doing=reached.doing, progress=reached, until=until)


def end(transaction: Transaction, doing: str) -> None:
    """Stop showing this work, and forget any other that has stopped reporting."""
    over = (progress.c.doing == doing) | (progress.c.until < transaction.now)
    transaction.run(progress.delete().where(over))
