"""The starter collection: dog breeds as vectors, read from the package and never copied."""

from collections.abc import Collection
from functools import cache
from importlib.resources import files

import msgspec

from sia_shared.domain.descriptors import TEXT_RECIPE, Profile
from sia_shared.domain.records import StoredExample
from sia_shared.errors import BadInput

NAME = "dogs"
INSTALLED = "starter installed"
"""The fact that a database has had its starter."""
PREFIX = "starter-"
VECTORS = files(__package__) / "dogs.msgpack"
TEXTS = files(__package__) / f"texts-{TEXT_RECIPE}.msgpack"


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


@cache
def texts() -> dict[str, bytes]:
    """The vectors of its names and their rivals, by text, so that it needs no text model."""
    return msgspec.msgpack.decode(TEXTS.read_bytes(), type=dict[str, bytes])


def check_descriptors(profile: Profile | None, models: Collection[str] = ()) -> None:
    """Refuse a profile, or models of the operator's, whose vectors the examples lack."""
    if profile == "accurate" or models:
        raise BadInput(
            f"{NAME} cannot use {'further models' if models else 'the accurate profile'}: its "
            "examples come as vectors, without the photos that would have to be described again"
        )


@cache
def _packed() -> dict[str, bytes]:
    return msgspec.msgpack.decode(VECTORS.read_bytes(), type=dict[str, bytes])
