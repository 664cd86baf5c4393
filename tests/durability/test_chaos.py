"""The short form of `benchmarks.chaos`."""

from benchmarks.chaos import NAME, storm
from tests import patterns
from tests.harness import up


def test_every_job_ends_once_with_its_undisturbed_answer_while_each_part_is_killed(tmp_path):
    photos = [patterns.photo(concept, n) for concept in patterns.COLOURS for n in range(100, 105)]
    with up(tmp_path / "home", "--extractors", 2, lease_seconds=3) as system:
        system.client.learn(NAME, patterns.folder(tmp_path / "examples"), profile="classic")
        found = storm(system, photos, uploads=600, kills_each=1, seed=1)
    assert (found.accepted, found.faults) == (600, {})
    assert found.retaken > 0
