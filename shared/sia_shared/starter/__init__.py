"""The starter collection: dog breeds as vectors, read from the package and never copied."""

from functools import cache
from importlib.resources import files

import msgspec

from sia_shared.domain.descriptors import Profile
from sia_shared.domain.records import StoredExample
from sia_shared.errors import BadInput

NAME = "dogs"
INSTALLED = "starter installed"
"""The fact that a database has had its starter."""
PREFIX = "starter-"
VECTORS = files(__package__) / "dogs.msgpack"


def vocabulary() -> bytes:
    return (files(__package__) / "dogs.csv").read_bytes()


@cache
def examples() -> list[StoredExample]:
    return [
        StoredExample(PREFIX + file.rpartition("/")[2], file, None, tuple(file.split("/")[:-1]))
        for file in _packed()
    ]


@cache
def vectors() -> dict[str, bytes]:
    """Packed vectors by example id."""
    return {example.id: _packed()[example.file] for example in examples()}


def check_profile(profile: Profile) -> None:
    if profile == "accurate":
        raise BadInput(
            f"{NAME} cannot use the accurate profile: its examples come as vectors, "
            "without the photos that would have to be described again"
        )


@cache
def _packed() -> dict[str, bytes]:
    return msgspec.msgpack.decode(VECTORS.read_bytes(), type=dict[str, bytes])
