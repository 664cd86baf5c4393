"""Finds a Redis server, or installs Valkey from conda-forge into the user's cache."""

import asyncio
import shutil
from pathlib import Path

from filelock import FileLock

from sia_shared.errors import Unavailable
from sia_shared.store.database import DURABLE

LOG = "server.log"


def find(cache: Path) -> str | None:
    cached = cache / "valkey" / "bin" / "valkey-server"
    installed = str(cached) if (cache / "valkey" / "complete").exists() else None
    return shutil.which("valkey-server") or shutil.which("redis-server") or installed


def obtain(cache: Path) -> str:
    if not (found := find(cache)):
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "valkey.lock"):
            if not find(cache):
                _install(cache)
    return found or str(find(cache))


def command(server: str, folder: Path, socket: Path) -> list[str]:
    options = DURABLE | {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "700",
        "dir": str(folder),
        "logfile": str(folder / LOG),
        "save": "",
        "hash-max-listpack-value": "256",  # an ended job then takes less than half the memory
        # Plain commands, which Redis and Valkey can both read, unlike each other's snapshots.
        "aof-use-rdb-preamble": "no",
    }
    return [server, *(word for name, value in options.items() for word in (f"--{name}", value))]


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
            f"no Redis server is installed, and Valkey could not be fetched from conda-forge "
            f"({str(error).splitlines()[0]}); install redis-server, or set SIA_REDIS_URL"
        ) from None
    (cache / "valkey" / "complete").touch()
