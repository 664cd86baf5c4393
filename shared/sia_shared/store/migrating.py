"""Brings a database's tables up to this version's, with Alembic."""

import secrets
from pathlib import Path

import sqlalchemy as sa

from sia_shared.store import counters
from sia_shared.store.database import Database
from sia_shared.versions import STORE_FORMAT, refuse_newer


def migrate(database: Database) -> None:
    """Make or update the tables. Tables of a newer format are refused."""
    if _format(database) == STORE_FORMAT:
        return
    from alembic import command, config

    with database.alone(), database.writing() as transaction:
        setup = config.Config(attributes={"connection": transaction.connection})
        folder = str(Path(__file__).with_name("migrations"))
        setup.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(setup, str(STORE_FORMAT))
        counters.record(transaction, "identity", secrets.token_hex(8))


def identity(database: Database) -> str:
    """What tells this database from others. A copy of an SQLite file is another database."""
    return f"{counters.fact(database, 'identity')} {database.file and database.file.stat().st_ino}"


def _format(database: Database) -> int:
    exists = "SELECT to_regclass('alembic_version')"
    if database.file:
        exists = "SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"
    if not database.value(sa.text(exists)):
        return 0
    found = int(database.value(sa.text("SELECT version_num FROM alembic_version")) or 0)
    refuse_newer(found, STORE_FORMAT, "the stored data")
    return found
