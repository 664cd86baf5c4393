"""A watched folder that fills while things die: `python -m benchmarks.watching [FILES]`.

Exits with 1 unless each file is annotated once, and none while it was half-written.
"""

import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from benchmarks.systems import NAME, feed, feed_end, place
from sia.sources.arrivals import STILL_SECONDS
from tests import patterns
from tests.durability.parts import is_ready, service
from tests.harness import SIA, environment, eventually

FILES, SLOW_EVERY = 2_000, 20
PAUSE = 2 * STILL_SECONDS + 1


def write(path, data, number):
    """Most files at once. A slow writer stops in the middle or, where a JPEG can already be read,
    two bytes short; it keeps the file open or, as one on another machine would seem to, closes it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    slow, late = divmod(number, SLOW_EVERY)
    cut = len(data) if late else len(data) // 2 if slow % 2 else -2
    with path.open("wb", buffering=0) as file:
        file.write(data[:cut])
        if slow % 4 > 1:
            file.close()
        time.sleep(0 if late else PAUSE)
        with path.open("ab") as rest:
            rest.write(data[cut:])


def fill(system, name, scratch, files):
    """The faults found. The gateway is killed after the first third, and the watcher after two."""
    folder, output = scratch / "watched", scratch / "watched" / "answers.jsonl"
    folder.mkdir()
    command = [*SIA, "annotate", folder, "-c", name, "--watch", "-f", "jsonl", "-o", output]
    photos, cursor = [patterns.photo(colour, 100) for colour in patterns.KNOWN], feed_end(system)

    def start():
        return subprocess.Popen(command, env=environment(home=system.home))

    def written():
        assert watcher.poll() is None, "the watcher has ended"
        return output.read_bytes().count(b"\n") if output.exists() else 0

    def arrive(number):
        photo = photos[number % len(photos)]
        comment = b"\xff\xfe\x00\x0a%08d" % number  # makes each another file
        write(folder / f"{number // 50}/{number}.jpg", photo[:2] + comment + photo[2:], number)

    watcher, third = start(), files // 3
    try:
        with ThreadPoolExecutor(files // SLOW_EVERY + 2) as pool:
            writing = [pool.submit(arrive, number) for number in range(third)]
            eventually(written, 300)
            service(system, "gateway").kill()
            writing += [pool.submit(arrive, number) for number in range(third, 2 * third)]
            eventually(lambda: written() > third, 600)
            watcher.kill()
            watcher.wait()
            writing += [pool.submit(arrive, number) for number in range(2 * third, files)]
            watcher = start()
            for each in writing:
                each.result()
        eventually(lambda: written() >= files, 900)
    finally:
        watcher.terminate()
        watcher.wait()
    eventually(lambda: is_ready(system.http))
    jobs = (job for job in feed(system.client, cursor) if job.collection == name and job.file)
    failed = sum(job.state != "done" for job in jobs)
    lines = [json.loads(line) for line in output.read_bytes().splitlines()]
    stored = system.client.collection(name).annotations
    # An id hashes the file's content.
    whole = {each.annotation.id for each in system.client.annotate_many(folder, name)}
    return +Counter(
        missing=len(whole - {line.get("id") for line in lines}),
        twice=len(lines) - len({line["file"] for line in lines}),
        half_written=sum(line.get("id") not in whole for line in lines),
        failed_jobs=failed,
        annotations_off=abs(stored - files),
    )


def main(files):
    with place("sqlite") as where, where.up() as system:
        system.client.learn(NAME, patterns.folder(where.home / "examples"), profile="classic")
        faults = fill(system, NAME, where.home, files)
    print(f"{files:,} files, of which {files // SLOW_EVERY} stood half-written for {PAUSE} s")
    print(f"the gateway and the watcher were each killed once; faults: {dict(faults) or 'none'}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else FILES))
