"""The connection to the database, and its transactions."""

import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy import event, exc

from sia_shared.errors import BadInput, Outage
from sia_shared.settings import Settings

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]
Values = Mapping[str, Any]

LOCK_SECONDS = 10
"""How long a writer waits for another before the database counts as out of reach."""
SQLITE_SETTINGS = (
    "page_size = 8192",
    "journal_mode = WAL",
    "synchronous = FULL",
    "journal_size_limit = 67108864",
)
POSTGRESQL_SETTINGS = {
    "lock_timeout": f"{LOCK_SECONDS}s",
    # A frozen or cut-off process must not keep its locks.
    "idle_in_transaction_session_timeout": "60s",
    # A plan is made once for each connection, perhaps while its table was still empty.
    "enable_seqscan": "off",
    "jit": "off",
}
POSTGRESQL_TIMEOUTS = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10}


@dataclass
class Transaction:
    """A write transaction, and what it has done that others must hear of."""

    connection: sa.Connection
    now: float
    counts: Counter[str] = field(default_factory=Counter)
    """What to add to each counter."""
    blobs: dict[str, bool] = field(default_factory=dict)
    """The blobs that rows began to use (True), or stopped using (False)."""
    to_send: list[Any] = field(default_factory=list)
    to_drop: list[Any] = field(default_factory=list)
    """The jobs' steps that enter the queues, and that leave them, once it commits."""

    def run(self, statement: sa.Executable, **values: Any) -> Sequence[Row]:
        result = self.connection.execute(statement, values)
        return result.all() if result.returns_rows else ()

    def run_each(self, statement: sa.Executable, rows: Sequence[Values]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def insert(self, table: sa.Table, rows: Sequence[Values]) -> None:
        self.run_each(_insert(table), rows)


class Database:
    """Reads made inside `snapshot` or `writing` share that transaction. Others stand alone."""

    def __init__(self, settings: Settings) -> None:
        url = database_url(settings)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self._current = threading.local()
        self._clock_offset = 0.0
        if self.file:
            self._readers = self._engine(url, {"timeout": LOCK_SECONDS}, pool_size=8)
            # SQLite takes one writer at a time. A short timeout keeps its pauses between tries
            # short, so that a writer finds the gaps between another's transactions.
            self._writers = self._engine(url, {"timeout": 0.003}, pool_size=1)
        else:
            self._readers = self._writers = self._engine(url, POSTGRESQL_TIMEOUTS, pool_size=16)

    def now(self) -> float:
        """The time by the database's clock, on which all hosts agree."""
        return time.time() + self._clock_offset

    def rows(self, statement: sa.Executable, **values: Any) -> Sequence[Row]:
        if connection := getattr(self._current, "connection", None):
            found: Sequence[Row] = connection.execute(statement, values).all()
            return found
        with _reported(), self._readers.connect() as connection:
            return _patiently(lambda: connection.execute(statement, values).all(), connection)

    def value(self, statement: sa.Executable, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(statement, **values)), None)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Have the block's reads see one moment."""
        if getattr(self._current, "connection", None):
            yield
            return
        begin = "BEGIN" if self.file else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        with self._transaction(self._readers, begin):
            yield

    @contextmanager
    def searching(self) -> Iterator[None]:
        """A snapshot in which PostgreSQL plans each statement for the values it is given."""
        with self.snapshot():
            if not self.file:
                self._current.connection.exec_driver_sql(
                    "SELECT set_config('plan_cache_mode', 'force_custom_plan', true),"
                    " set_config('enable_seqscan', 'on', true)"
                )
            yield

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction that commits, durably, unless the block raises."""
        assert not getattr(self._current, "connection", None), "transactions do not nest"
        begin = "BEGIN IMMEDIATE" if self.file else "BEGIN ISOLATION LEVEL READ COMMITTED"
        with self._transaction(self._writers, begin) as connection:
            yield Transaction(connection, self.now())

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Wait until no other process is in this block, which is for migrations."""
        if self.file:
            from filelock import FileLock

            with FileLock(f"{self.file}.lock"):
                yield
            return
        with _reported(), self._readers.connect() as connection:
            while not connection.exec_driver_sql("SELECT pg_try_advisory_lock(1)").scalar():
                time.sleep(0.1)
            try:
                yield
            finally:
                connection.invalidate()  # the lock ends with its session

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()

    @contextmanager
    def _transaction(self, engine: sa.Engine, begin: str) -> Iterator[sa.Connection]:
        with _reported(), engine.connect() as connection:
            _patiently(lambda: connection.exec_driver_sql(begin), connection)
            self._current.connection = connection
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                connection.rollback()
                raise
            finally:
                self._current.connection = None

    def _engine(self, url: sa.URL, options: Values, pool_size: int) -> sa.Engine:
        engine = sa.create_engine(
            url,
            connect_args=dict(options),
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            pool_size=pool_size,
            max_overflow=0,
            pool_use_lifo=True,
            pool_reset_on_return=None,  # `_transaction` ends what it begins
        )
        event.listen(engine, "connect", _set_up_sqlite if self.file else self._set_up_postgresql)
        return engine

    def _set_up_postgresql(self, connection: Any, _: object) -> None:
        connection.autocommit = True
        for setting in POSTGRESQL_SETTINGS.items():
            connection.execute("SELECT set_config(%s, %s, false)", setting)
        [[theirs]] = connection.execute("SELECT date_part('epoch', clock_timestamp())")
        self._clock_offset = theirs - time.time()


def database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        home = settings.home.expanduser()
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"SIA_HOME cannot be {home}: {error.strerror}") from None
        return sa.URL.create("sqlite", database=str(home.absolute() / "sia.db"))
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (exc.ArgumentError, ValueError):
        url = sa.URL.create("")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise BadInput(
        "SIA_DATABASE_URL must be postgresql://user:password@host/name or sqlite:///file"
    )


@cache
def _insert(table: sa.Table) -> sa.Insert:
    return sa.insert(table)


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for setting in SQLITE_SETTINGS:
        _patiently(partial(connection.execute, f"PRAGMA {setting}"))


def _patiently(attempt: Callable[[], T], connection: sa.Connection | None = None) -> T:
    """Run a connection's first statement, for as long as SQLite says that another has the lock.

    If the server closed the `connection` while it lay idle, try once more with a new one.
    """
    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            return attempt()
        except (exc.DBAPIError, sqlite3.OperationalError) as error:
            if connection and connection.invalidated:
                connection.rollback()
                return attempt()
            code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
            if code & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.001)


@contextmanager
def _reported() -> Iterator[None]:
    """Turn a database that is down, full, locked or damaged into an `Outage`."""
    try:
        yield
    except exc.TimeoutError as error:
        raise Outage("the database cannot be used: every connection is busy") from error
    except exc.DBAPIError as error:
        ours = isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.DataError)
        if ours and not error.connection_invalidated:
            raise
        cause = str(error.orig).strip().partition("\n")[0]
        raise Outage(f"the database cannot be used: {cause}") from error
