"""The private Redis: an installed server that is new enough, or else Valkey from conda-forge."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import SecretStr

from sia.system.child import Child, stop_all
from sia_shared.errors import Outage, Unavailable
from sia_shared.queue.backend import await_redis
from sia_shared.queue.redis import OLDEST, Redis, connect
from sia_shared.settings import Settings
from sia_shared.versions import STORE_FORMAT

LOG = "server.log"
NAMES = ("valkey-server", "redis-server")


def find(cache: Path) -> str | None:
    """The first server on PATH that will do, or else the one that SIA has fetched."""
    folders, fetched = os.get_exec_path(), cache / "valkey"
    servers = (shutil.which(name, path=folder) for name in NAMES for folder in folders)
    if found := next((each for each in servers if each and _is_new_enough(each)), None):
        return found
    return str(fetched / "bin" / "valkey-server") if (fetched / "complete").exists() else None


def obtain(cache: Path) -> str:
    if not (found := find(cache)):
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "valkey.lock"):
            if not find(cache):
                _install(cache)
    return found or str(find(cache))


class Private:
    """A Redis server that only this user can reach, for the length of a `with` block.

    It keeps nothing on disk but its log in `folder`. With `old_data`, it opens format 1's files
    there instead. It inherits `files`, which are locks.
    """

    def __init__(
        self, settings: Settings, folder: Path, files: Sequence[int], *, old_data: bool = False
    ) -> None:
        folder.mkdir(exist_ok=True)
        # Not in SIA_HOME, whose path may be too long for a socket.
        self._scratch = tempfile.TemporaryDirectory(prefix="sia-")
        socket = Path(self._scratch.name, "redis")
        self.url = f"unix://{socket}"
        self.settings = settings.model_copy(update={"redis_url": SecretStr(self.url)})
        options = {"port": "0", "unixsocket": str(socket), "unixsocketperm": "700", "save": ""}
        options["set-proc-title"] = "no"  # which would overwrite its environment
        options |= {"logfile": str(folder / LOG), "dir": self._scratch.name}
        if old_data:
            options |= {"dir": str(folder), "appendonly": "yes", "appendfsync": "always"}
            options["auto-aof-rewrite-percentage"] = "0"
        words = (word for name, value in options.items() for word in (f"--{name}", value))
        command = [obtain(settings.cache), *words]
        environment = os.environ | {"SIA_HOME": str(settings.home)}
        self.server = Child("Redis server", command, environment, files, folder / LOG)

    def __enter__(self) -> Self:
        try:
            with connect(self.settings) as client:
                while not _answers(client):
                    self.server.tend()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        stop_all([self.server])
        self._scratch.cleanup()


def close_to_format_1(folder: Path) -> None:
    """Leave the one Redis command that has a SIA of format 1 refuse this data folder."""
    folder.mkdir(exist_ok=True)
    words = ("SET", "sia:format", str(STORE_FORMAT))
    command = "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
    (folder / "appendonly.aof").write_bytes(f"*{len(words)}\r\n{command}".encode())


def _is_new_enough(server: str) -> bool:
    try:
        said = subprocess.run([server, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"\bv=(\d+)\.", said)
    return bool(version and int(version[1]) >= OLDEST)


def _answers(client: Redis) -> bool:
    try:
        await_redis(client, patience=0.2)
    except Outage:
        return False
    return True


def _install(cache: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            ["valkey-server >=8"],
            gateway=rattler.Gateway(cache_dir=cache / "conda"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, cache / "valkey", cache / "conda", show_progress=False)

    try:
        asyncio.run(install())
    except Exception as error:
        raise Unavailable(
            f"no Redis server of version {OLDEST} or later is installed, and Valkey could not be "
            f"fetched from conda-forge ({str(error).splitlines()[0]}); install one, or set "
            "SIA_REDIS_URL"
        ) from None
    (cache / "valkey" / "complete").touch()
