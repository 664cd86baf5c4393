"""A process that the supervisor runs, and starts again when it dies."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sia_shared.errors import Unavailable

GRACE_SECONDS = 30
FALSE_STARTS = 3
PR_SET_PDEATHSIG = 1

log = logging.getLogger("sia")


class Child:
    def __init__(
        self,
        name: str,
        command: list[str],
        environment: dict[str, str],
        files: Sequence[int],
        own_log: Path | None = None,
    ) -> None:
        self._name, self._own_log, self._false_starts = name, own_log, 0
        self._open = partial(
            subprocess.Popen,
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            pass_fds=files,
            start_new_session=True,
            preexec_fn=_die_with_parent,
        )
        self._process, self._started = self._launch(), time.monotonic()

    def tend(self) -> None:
        if (status := self._process.poll()) is None:
            return
        self._kill_group()
        failed_to_start = status > 0 and time.monotonic() - self._started < 10
        self._false_starts = self._false_starts + 1 if failed_to_start else 0
        if self._false_starts == FALSE_STARTS:
            cause = f"{self._own_log} says why" if self._own_log else f"exit status {status}"
            raise Unavailable(f"the {self._name} cannot start: {cause}")
        level = logging.INFO if failed_to_start else logging.WARNING  # the error follows soon
        log.log(level, "the %s ended with status %s; starting it again", self._name, status)
        self._process, self._started = self._launch(), time.monotonic()

    def terminate(self) -> None:
        self._process.terminate()

    def finish(self, deadline: float) -> None:
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self._process.wait(1)
            except subprocess.TimeoutExpired:
                self.terminate()  # again, since a process that is starting can miss it
        self._kill_group()
        self._process.wait()

    def _launch(self) -> "subprocess.Popen[Any]":
        if not self._own_log:
            return self._open(stdout=sys.stderr)
        with self._own_log.open("a") as file:  # Redis refuses a setting before it opens its log
            return self._open(stdout=file, stderr=file)

    def _kill_group(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


def stop_all(children: Sequence[Child]) -> None:
    """Ask the processes to stop, and kill any that has not done so in time."""
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.terminate()
    for child in children:
        child.finish(deadline)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
