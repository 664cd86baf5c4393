"""Finding stored annotations. Results are fetched a page at a time, as they are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import msgspec

from sia.client.base import PathLike, box_text, opened
from sia.client.keeping_up import KeepingUp
from sia.client.transport import WAIT, route
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.errors import Unavailable
from sia_shared.wire.api import Order, Page, Progress
from sia_shared.wire.counts import Counts


@dataclass(frozen=True)
class Ranking:
    """Annotations with their scores, best first. `pending` images could not be compared yet."""

    hits: Iterator[tuple[Annotation, float]]
    pending: int

    def __iter__(self) -> Iterator[tuple[Annotation, float]]:
        return self.hits


class Searching(KeepingUp):
    """With `wait`, a call first waits until the stored answers are all of the live revision."""

    def search(
        self,
        query: str = "",
        collection: str | None = None,
        *,
        order: Order = "oldest",
        file: str | None = None,
        since: datetime | None = None,
        wait: bool = True,
        page_size: int = 500,
    ) -> Iterator[Annotation]:
        """The annotations that match, have exactly that `file`, and changed after `since`.

        `order="review"` is the review queue: first the photos whose label would teach most. It
        waits only for the answers of each page, and a search for a `file` does not wait.
        """
        path, cursor, reviewing = self._in(collection, "annotations"), None, order == "review"
        params = _asking(query, since) | {"file": file, "order": order, "limit": page_size}
        if wait and file is None and not reviewing:
            self.catch_up(collection)
        headers, offered = WAIT if wait else {}, set[str]()
        while True:
            asked = params | {"after": cursor}
            page = self._http.call(Page, "GET", path, params=asked, headers=headers)
            yield from (each for each in page.annotations if each.id not in offered)
            if reviewing:  # a new answer can move a photo to a later page
                offered.update(each.id for each in page.annotations)
            if (cursor := page.cursor) is None:
                return

    def answers(
        self,
        query: str = "",
        collection: str | None = None,
        *,
        since: datetime | None = None,
        wait: bool = True,
    ) -> Iterator[Annotation]:
        """Like `search`, but all as they were at one moment, and so of one revision."""
        if wait:
            self.catch_up(collection)
        params = _asking(query, since) | {"format": "jsonl", "wait": wait}
        decode, rest = msgspec.json.Decoder(Annotation).decode, b""
        with self._http.stream(self._in(collection, "annotations"), params=params) as chunks:
            for chunk in chunks:
                *lines, rest = (rest + chunk).split(b"\n")
                for annotation in map(decode, lines):
                    self._http.versions.notice(annotation)
                    yield annotation

    def total(
        self,
        query: str = "",
        collection: str | None = None,
        *,
        order: Order = "oldest",
        since: datetime | None = None,
        wait: bool = True,
    ) -> int:
        """How many annotations `search` gives. `count` takes a photo's copies as one."""
        if wait and order != "review":
            self.catch_up(collection)
        params = _asking(query, since) | {"order": order, "limit": 1}
        page = self._http.read("GET", self._in(collection, "annotations"), params=params)
        return msgspec.json.decode(page, type=Page).total or 0

    def count(
        self,
        query: str = "",
        collection: str | None = None,
        *,
        by: str | Sequence[str] = (),
        since: datetime | None = None,
        wait: bool = True,
    ) -> Counts:
        """How many photos match, in groups such as `by=["concept", "month"]`."""
        if wait:
            self.catch_up(collection)
        columns = by if isinstance(by, str) else ",".join(by)
        params = _asking(query, since) | {"by": columns, "wait": wait}
        return self._http.call(Counts, "GET", self._in(collection, "counts"), params=params)

    def similar(
        self,
        image: PathLike | bytes = b"",
        collection: str | None = None,
        *,
        box: Box | None = None,
        like: Sequence[str] = (),
        unlike: Sequence[str] = (),
        by: Literal["image", "description"] = "image",
        query: str = "",
        page_size: int = 50,
    ) -> Iterator[tuple[Annotation, float]]:
        """The annotations most like an image and the ids in `like`, each with its score."""
        path, paging = self._in(collection, "similar"), {"q": query, "limit": page_size}
        params = {"like": list(like), "unlike": list(unlike), "by": by, "box": box_text(box)}
        with opened(image) as content:
            page = self._http.call(Page, "POST", path, params=paging | params, content=content)
        yield from self._scored(page, path, paging)

    def search_text(
        self,
        text: str,
        collection: str | None = None,
        *,
        query: str = "",
        wait: bool = False,
        page_size: int = 50,
    ) -> Ranking:
        """Of the annotations that match `query`, those whose images best fit the words.

        Images that have had no second look get one as bulk work. With `wait` they are included.
        """
        path, paging = self._in(collection, "similar"), {"q": query, "limit": page_size}
        page = self._first_page(path, paging | {"text": text})
        if wait and page.looking:
            self._http.finish(page.looking)
            page = self._first_page(path, paging | {"text": text})
        return Ranking(self._scored(page, path, paging), page.pending or 0)

    def _first_page(self, path: str, params: dict[str, Any]) -> Page:
        """Ask until the gateway answers, for as long as a download explains why it does not."""
        while True:
            try:
                return self._http.call(Page, "POST", path, params=params)
            except Unavailable:
                under_way = self._http.call(list[Progress], "GET", route("progress"))
                if all(each.collection for each in under_way):
                    raise

    def _scored(
        self, page: Page, path: str, paging: dict[str, Any]
    ) -> Iterator[tuple[Annotation, float]]:
        while True:
            yield from zip(page.annotations, page.scores or (), strict=True)
            if page.cursor is None:
                return
            page = self._http.call(Page, "GET", path, params=paging | {"after": page.cursor})


def _asking(query: str, since: datetime | None) -> dict[str, Any]:
    return {"q": query, "since": since and since.isoformat()}
