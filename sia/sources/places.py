"""A place is a path on disk or in a bucket. Both are used in the same way."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Literal

from sia.sources.bucket import Bucket, Version
from sia_shared.errors import BadInput, Forbidden

SCHEME = "s3://"
IN_MEMORY = 16_000_000
"""A larger object passes through a temporary file."""


@dataclass(frozen=True)
class S3Path:
    """An object or a prefix, with those of `Path`'s methods that SIA needs.

    `listed` is the object's version, if the path comes from a listing.
    """

    url: str
    bucket: Bucket = field(compare=False, repr=False)
    listed: Version | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> "S3Path":
        return self.joinpath(name)

    @property
    def key(self) -> str:
        return self.url[len(f"{SCHEME}{self.bucket.name}/") :]

    @property
    def prefix(self) -> str:
        """How the keys under this folder start."""
        return f"{self.key}/" if self.key else ""

    @property
    def name(self) -> str:
        return posixpath.basename(self.key)

    @property
    def stem(self) -> str:
        return self.name.removesuffix(self.suffix)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def parent(self) -> "S3Path":
        return S3Path(self.url.rpartition("/")[0], self.bucket) if self.key else self

    def joinpath(self, *names: str) -> "S3Path":
        return S3Path("/".join((self.url, *names)), self.bucket)

    def with_name(self, name: str) -> "S3Path":
        return self.parent / name

    def with_suffix(self, suffix: str) -> "S3Path":
        return self.with_name(self.stem + suffix)

    def absolute(self) -> "S3Path":
        return self

    def version(self) -> Version:
        return self.listed or self.bucket.version(self.key)

    def is_file(self) -> bool:
        try:
            return bool(self.key and self.version())
        except OSError:
            return False

    def is_dir(self) -> bool:
        """Whether it is a whole bucket, or a prefix with something under it."""
        try:
            return any(self.bucket.pages(self.prefix, most=1)) or not self.key
        except Forbidden:
            if self.is_file():  # reading one object needs no right to list
                return False
            raise

    def iterdir(self) -> Iterator["S3Path"]:
        """The objects in this folder, without its subfolders."""
        return (each for page in self.pages(deep=False) for each in page)

    def pages(self, *, deep: bool = True) -> Iterator[list["S3Path"]]:
        """The objects under this folder, in order, a thousand at a time."""
        for page in self.bucket.pages(self.prefix, deep=deep):
            yield [
                S3Path(f"{SCHEME}{self.bucket.name}/{key}", self.bucket, version)
                for key, version in page
                if not key.endswith("/")  # consoles mark a folder so
            ]

    def download(self) -> tuple[IO[bytes], Version]:
        """The object as a file, and the version that this is."""
        file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        try:
            version = self.bucket.download(self.key, file)
        except BaseException:
            file.close()
            raise
        file.seek(0)
        return file, version

    def open(self, mode: Literal["rb"]) -> IO[bytes]:
        return self.download()[0]

    def read_bytes(self) -> bytes:
        with self.open("rb") as file:
            return file.read()


Place = Path | S3Path


def place_of(given: str | os.PathLike[str] | S3Path) -> Place:
    """Text that starts with `s3://` is in a bucket. Anything else is on disk."""
    if isinstance(given, S3Path):
        return given
    if not (isinstance(given, str) and given.lower().startswith(SCHEME)):
        return Path(given)
    path = given[len(SCHEME) :].rstrip("/")
    if not (name := path.partition("/")[0]):
        raise BadInput(f"{given} names no bucket; write s3://bucket/prefix")
    return S3Path(SCHEME + path, Bucket(name))


def real(place: Place) -> Place:
    """The place with its links followed."""
    return place if isinstance(place, S3Path) else Path(os.path.realpath(place))


def is_folder(place: Place) -> bool:
    # Path.is_dir raises where access is denied.
    return place.is_dir() if isinstance(place, S3Path) else os.path.isdir(place)  # noqa: PTH112
