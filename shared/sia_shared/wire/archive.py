"""The archive that carries a collection between installations. docs/archive.md describes it."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Literal

import msgspec
from msgspec import Struct

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import StoredExample
from sia_shared.errors import BadInput
from sia_shared.versions import ARCHIVE_FORMAT, refuse_newer
from sia_shared.wire.api import CollectionSettings

MANIFEST, TAXONOMY, VOCABULARY = "manifest.json", "taxonomy.json", "vocabulary"
DOCUMENTS: dict[str, Literal["taxonomy", "vocabulary"]] = {
    TAXONOMY: "taxonomy",
    VOCABULARY: "vocabulary",
}
EXAMPLES, ANNOTATIONS, BLOBS = "examples.jsonl", "annotations.jsonl", "blobs/"
AUDIT = "audit.json"
LARGEST_ENTRY = 256_000_000
"""Bytes of one JSON document or line, which has to fit in memory."""


class Version(Struct, frozen=True):
    format: int


class Manifest(Version, frozen=True):
    name: str
    revision: int
    profile: Profile
    settings: CollectionSettings
    starter: bool
    withdrawn: tuple[str, ...]


class ExampleLine(Struct, frozen=True):
    example: StoredExample
    vectors: bytes


@contextmanager
def reading(file: IO[bytes]) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    """Whatever is found damaged within the block is reported as bad input."""
    try:
        with zipfile.ZipFile(file) as archive:
            data = entry(archive, MANIFEST)
            found = msgspec.json.decode(data, type=Version).format
            refuse_newer(found, ARCHIVE_FORMAT, "the archive")
            yield archive, msgspec.json.decode(data, type=Manifest)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, msgspec.DecodeError) as error:
        raise BadInput(f"this is not a whole SIA archive: {error}") from error


def entry(archive: zipfile.ZipFile, name: str) -> bytes:
    with archive.open(name) as file:
        return file.read(LARGEST_ENTRY)


def lines(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as file:
        yield from iter(lambda: file.readline(LARGEST_ENTRY), b"")
