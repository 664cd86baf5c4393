"""Migrations, transactions, and the feed while several writers commit at once."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sia_shared.errors import BadInput, Outage
from sia_shared.settings import Settings
from sia_shared.store import counters, schema
from sia_shared.store.database import Database
from sia_shared.store.jobs import new_job
from sia_shared.store.migrating import identity, migrate
from sia_shared.versions import STORE_FORMAT
from tests.harness import free_ports, run_sia


def test_the_migrations_make_the_tables_that_the_schema_declares(store):
    with store.database.writing() as transaction:
        context = MigrationContext.configure(transaction.connection)
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == str(STORE_FORMAT)


def test_services_that_start_together_make_one_database(tmp_path, new_database):
    settings = Settings(home=tmp_path, database_url=new_database())

    def start(_):
        with closing(Database(settings)) as database:
            migrate(database)
            return identity(database)

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(start, range(4)))) == 1


def test_data_of_a_newer_format_is_refused_by_name(tmp_path, new_database):
    settings = {"home": tmp_path, "database_url": new_database()}
    with closing(Database(Settings(**settings))) as database:
        migrate(database)
        with database.writing() as transaction:
            transaction.run(sa.text(f"UPDATE alembic_version SET version_num = {STORE_FORMAT + 1}"))
    result = run_sia("up", "--port", 0, **settings)
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"version {STORE_FORMAT + 1}, and this SIA reads up to version {STORE_FORMAT}" in line


def test_a_transaction_that_raises_leaves_nothing(store):
    with pytest.raises(ZeroDivisionError), store.writing() as transaction:
        counters.take(transaction, "undone", 1)
        raise ZeroDivisionError
    assert counters.read(store.database, "undone") == 0


def test_a_reader_of_the_feed_skips_no_job_while_writers_commit_at_once(store):
    def write(_):
        with store.writing() as transaction:
            return store.jobs.open(transaction, [new_job("test", None).done()])[0].id

    seen, cursor = [], None
    with ThreadPoolExecutor(6) as pool:
        writes = [pool.submit(write, number) for number in range(200)]
        finished = False
        while not finished:
            finished = all(each.done() for each in writes)
            page, cursor = store.feed.page(None, cursor, 1000)
            seen += (job.id for job in page)
    assert sorted(seen) == sorted(each.result() for each in writes)


def test_a_database_out_of_reach_is_an_outage_that_shows_no_password():
    url = f"postgresql://sia:secret-word@127.0.0.1:{free_ports(1)[0]}/sia"
    with pytest.raises(Outage, match="the database cannot be used") as caught:
        migrate(Database(Settings(database_url=url)))
    assert "secret-word" not in str(caught.value)


@pytest.mark.parametrize("url", ["mysql://a:secret@host/sia", "sia.db", "sqlite://"])
def test_an_unusable_url_is_explained(url):
    with pytest.raises(BadInput, match="SIA_DATABASE_URL must be postgresql://user:password"):
        Database(Settings(database_url=url))
