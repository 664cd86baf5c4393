"""Every speed figure, beside its peer from the same run: python -m benchmarks.speed [PART...]"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks.speed import parts
from benchmarks.speed.bench import Bench
from tests import harness
from tests.needs import DATA

PARTS = {
    "idle": parts.idle,
    "headline": parts.headline,
    "descriptors": parts.descriptors,
    "single": parts.single,
    "commands": parts.commands,
    "accurate": parts.accurate,
    "ranking": parts.ranking,
    "learning": parts.learning,
    "volume": parts.volume,
}


def main(chosen):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    harness.run_sia("prefetch", "--profile", "accurate").check_returncode()
    with tempfile.TemporaryDirectory() as scratch, harness.up(Path(scratch, "home")) as system:
        system.client.learn("breeds", DATA / "dogs30" / "examples", profile="fast")
        for name in chosen or PARTS:
            print(f"\n{name}", flush=True)
            PARTS[name](Bench(system, Path(scratch, name)))


if __name__ == "__main__":
    main(sys.argv[1:])
