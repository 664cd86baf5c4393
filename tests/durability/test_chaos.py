"""The short form of `benchmarks.chaos`."""

import pytest

from benchmarks.chaos import storm
from benchmarks.systems import DATABASES, NAME, place
from tests import patterns


@pytest.mark.parametrize("database", DATABASES)
def test_every_job_ends_once_with_its_undisturbed_answer_through_every_disaster(tmp_path, database):
    photos = [patterns.photo(concept, n) for concept in patterns.COLOURS for n in range(100, 105)]
    with place(database) as where, where.up("--extractors", 2, lease_seconds=3) as system:
        system.client.learn(NAME, patterns.folder(tmp_path / "examples"), profile="classic")
        found = storm(system, where.postgres, photos, uploads=600, kills_each=1, seed=1)
    assert (found.accepted, found.faults) == (600, {})
    assert found.retaken > 0
