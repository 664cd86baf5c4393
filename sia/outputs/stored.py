"""A small file that is read, changed and written back, on disk or in a bucket."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sia.outputs.disk import replace
from sia.sources.bucket import Version
from sia.sources.places import Place, S3Path


@dataclass(frozen=True)
class Stored:
    """`data` is None if there is no such file. `changed` is in nanoseconds since 1970."""

    path: Place
    data: bytes | None = None
    changed: int = 0
    version: Version | None = None

    @staticmethod
    def at(path: Place) -> "Stored":
        if isinstance(path, S3Path):
            with suppress(FileNotFoundError):
                file, version = path.download()
                with file:
                    return Stored(path, file.read(), version.modified * 10**9, version)
        elif path.is_file():
            return Stored(path, changed=path.stat().st_mtime_ns, data=path.read_bytes())
        return Stored(path)

    def is_same_as(self, other: "Stored") -> bool:
        """Whether both exist, and are one file."""
        if self.data is None or other.data is None:
            return False
        if isinstance(self.path, Path) and isinstance(other.path, Path):
            return self.path.samefile(other.path)
        return self.path == other.path

    def write(self, data: bytes) -> None:
        """A bucket has no locks, so there this raises `Overtaken` if another has written since."""
        if isinstance(self.path, S3Path):
            self.path.bucket.swap(self.path.key, self.version, data)
        else:
            replace(self.path, [data])
