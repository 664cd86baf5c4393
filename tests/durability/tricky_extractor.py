"""The real extractor, except that the first word of an upload's `file` can make it misbehave.

Each time it meets such a file it adds its process id to the file of that name in `SIA_HOME`.
"""

import ctypes
import os
import time

from sia_extractor.jobs import extract, prepare
from sia_shared import logs, settings
from sia_shared.queue.backend import await_backend
from sia_shared.queue.service import serve
from sia_shared.wire import messages


def misbehave(home, file):
    trick = file.split()[0]
    if trick not in ("kills", "hangs", "waits", "raises"):
        return
    with (home / file).open("a") as visits:
        print(os.getpid(), file=visits)
    if trick == "kills":
        os.kill(os.getpid(), 9)
    if trick == "hangs":
        ctypes.CDLL(None).sleep(3600)
    if trick == "raises":
        raise ZeroDivisionError
    while not (home / f"{file} released").exists():
        time.sleep(0.02)


def load():
    def describe(message, step):
        misbehave(step.store.settings.home, step.job.file)
        return extract.describe_draft(message, step)

    return {**extract.load(), messages.DescribeDraft: describe}


if __name__ == "__main__":
    logs.configure("extractor", "debug")
    await_backend(settings.load())
    serve("extractor", settings.load(), {"extract": load, "prepare": prepare.load}, processes=1)
