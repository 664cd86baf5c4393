import pytest

from sia_shared.settings import Settings
from sia_shared.store.migrating import migrate
from sia_shared.store.store import Store


@pytest.fixture(scope="module")
def store(tmp_path_factory, new_database):
    """An empty store, on each database in turn."""
    home = tmp_path_factory.mktemp("store")
    opened = Store(Settings(home=home, database_url=new_database(), store_url=None))
    migrate(opened.database)
    yield opened
    opened.database.close()
