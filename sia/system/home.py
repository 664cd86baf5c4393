"""The files in `SIA_HOME` by which commands find a running system and share it.

The supervisor holds `system.lock`, and every command holds `users.lock` shared. Locks die with
their process, so nothing is left to clean up after a crash.
"""

import fcntl
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO

from sia_shared.errors import BadInput


@dataclass(frozen=True)
class Running:
    """A `temporary` system stops once no command uses it. `redis_url` is its private Redis."""

    pid: int
    url: str
    redis_url: str | None
    temporary: bool


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.log = self.path / "system.log"
        self.redis = self.path / "redis"
        self.format_1 = self.redis / "appendonlydir"
        self._run = self.path / "run"
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._run.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise BadInput(f"SIA_HOME cannot be {self.path}: {error.strerror}") from None

    def lock(self, name: str) -> IO[str]:
        return (self._run / f"{name}.lock").open("a")

    def announce(self, running: Running | None) -> None:
        if running is None:
            (self._run / "system.json").unlink(missing_ok=True)
        else:
            (self._run / "system.new").write_text(json.dumps(asdict(running)))
            (self._run / "system.new").replace(self._run / "system.json")

    def supervised(self) -> bool:
        with self.lock("system") as lock:
            return not try_lock(lock, fcntl.LOCK_SH)

    def running(self) -> Running | None:
        with suppress(FileNotFoundError):
            if self.supervised():
                return Running(**json.loads((self._run / "system.json").read_text()))
        return None
