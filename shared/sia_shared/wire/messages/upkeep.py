"""The messages that go through a whole collection."""

from typing import Literal

from sia_shared.wire.messages.base import Message


class RefreshAnswers(Message, frozen=True):
    """Answer every annotation of an older revision again, a page at a time."""

    queue = "fit"
    after: tuple[int, int] = (-1, 0)
    """The revision and the number of the last annotation that has had its turn."""
    started: int = 0
    only_at: int | None = None
    """Set on a pass that nobody waits for, which ends once the collection leaves this revision."""


class AnswerAgain(Message, frozen=True):
    """Answer those of these annotations again that are of an older revision."""

    queue = "fit"
    ids: tuple[str, ...]


class TakeSecondLooks(Message, frozen=True):
    """Open a `TakeSecondLook` job for each match of a query that needs one, page by page."""

    queue = "upkeep"
    query: str
    total: int
    after: str | None = None
    started: int = 0


class ReadEmbedded(Message, frozen=True):
    """Give annotations stored by format 1 their photos' own keywords, a page at a time."""

    queue = "upkeep"
    after: str | None = None


class DeleteAnnotations(Message, frozen=True):
    """Delete the annotations that match a query, a page at a time."""

    queue = "upkeep"
    query: str
    owner: str | None = None
    after: str | None = None
    deleted: int = 0


class DeleteCollection(Message, frozen=True):
    queue = "upkeep"


class ExportCollection(Message, frozen=True):
    queue = "upkeep"
    format: Literal["archive", "owl"]


class ImportCollection(Message, frozen=True):
    queue = "upkeep"
    archive: str
