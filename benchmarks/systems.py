"""A running system on either database, and what can be seen of it from outside."""

import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sia_shared.store import counters, schema
from sia_shared.store.feed import cursor
from tests.durability.parts import service
from tests.harness import System, up
from tests.postgres import Postgres

DATABASES = ("sqlite", "postgresql")
NAME = "measured"
UPLOAD = f"/v1/collections/{NAME}/annotations"


@dataclass
class Place:
    """A data folder and a database, on which a system can be started any number of times."""

    home: Path
    postgres: Postgres | None

    @property
    def settings(self):
        return {"home": self.home, "database_url": self.postgres and self.postgres.url()}

    def up(self, *arguments, **settings):
        return up(self.home, *arguments, database_url=self.settings["database_url"], **settings)


@contextmanager
def place(database):
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        yield Place(home, stack.enter_context(Postgres()) if database == "postgresql" else None)


def family(system: System, name):
    process = service(system, name)
    return [process, *process.children(recursive=True)]


def counted(system: System, *names):
    return sum(counters.read(system.backend.store.database, name) for name in names)


def open_jobs(system: System):
    return counted(system, "open:bulk", "open:interactive")


def feed_end(system: System):
    return cursor(counted(system, "feed"))


def feed(client, after):
    while (page := client.ended_jobs(after)).jobs:
        yield from page.jobs
        after = page.cursor


def rows(system: System, table, *columns):
    selected = schema.metadata.tables[table].select()
    return system.backend.store.database.rows(
        selected.with_only_columns(*(selected.selected_columns[name] for name in columns))
    )
