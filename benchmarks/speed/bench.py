"""What every part has to hand: the running system, new photos, and clocks."""

import itertools
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import psutil

from tests import harness
from tests.needs import DATA

seeds = itertools.count()


@dataclass
class Bench:
    system: harness.System
    scratch: Path

    def photos(self, count, size=(500, 375)):
        """A folder a breed of JPEGs that nothing has seen: each a new crop of a real photo."""
        seed = next(seeds)
        rng, folder = np.random.default_rng(seed), self.scratch / f"photos-{seed}"
        for number in range(count):
            path, source = _sources()[number * 7 % len(_sources())]
            (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
            y, x = (rng.integers(0, side // 8, 2) for side in source.shape[:2])
            crop = cv2.resize(source[y[0] : -y[1] - 1, x[0] : -x[1] - 1], size)
            cv2.imwrite(
                folder / path.parent.name / f"{number}.jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, 88]
            )
        return folder

    def processes(self):
        supervisor = psutil.Process(self.system.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def command(self, *arguments, home=None):
        """Runs `sia`, and returns its seconds and the peak of its own memory in MB."""
        environment = harness.environment(home=home or self.system.home)
        start, peak = time.perf_counter(), 0
        command = [*harness.SIA, *map(str, arguments)]
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            watched = psutil.Process(process.pid)
            while process.poll() is None:
                peak = max(peak, watched.memory_info().rss)
                time.sleep(0.005 if time.perf_counter() - start < 5 else 0.1)
        assert process.returncode == 0
        return time.perf_counter() - start, peak / 1e6


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median_ms(work, inputs):
    return 1000 * statistics.median(seconds(work, each) for each in inputs)


def jpegs(folder):
    return sorted(folder.rglob("*.jpg"))


def show(what, figure):
    print(f"  {what:<58}{figure}", flush=True)


@cache
def _sources():
    return [(path, cv2.imread(os.fspath(path))) for path in jpegs(DATA / "dogs120")]
