"""The messages of searches by likeness and in words."""

from msgspec import Struct

from sia_shared.domain.records import Image
from sia_shared.wire.messages.base import Message

MOST_HITS = 1000
"""How many annotations a search by likeness ranks."""


class SearchByImage(Message, frozen=True):
    """Find annotations like these, and like the image whose vectors are `query`."""

    queue = "search"
    like: tuple[str, ...]
    unlike: tuple[str, ...]
    query: bytes | None = None


class DescribeQuery(Message, frozen=True):
    """Compute the vectors of the image that a search is to start from."""

    queue = "extract"
    image: Image
    search: SearchByImage


class EncodeQuery(Message, frozen=True):
    """Encode the words of a search, on the way to `SearchInWords`. They are not kept."""

    queue = "prepare"
    text: str
    query: str


class SearchInWords(Message, frozen=True):
    """Among a query's matches, find the images that best fit the vector of a text."""

    queue = "search"
    vector: bytes
    query: str


class SearchByDescription(Message, frozen=True):
    queue = "search"
    like: tuple[str, ...]
    unlike: tuple[str, ...]


class Hits(Struct, frozen=True):
    """The result of a search by likeness: annotation ids and scores, best first.

    `pending` and `looking` are as in a `Page`.
    """

    hits: list[tuple[str, float]]
    pending: int | None = None
    looking: str | None = None
