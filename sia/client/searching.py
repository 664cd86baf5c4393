"""Finding stored annotations. Results are fetched a page at a time, as they are asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import msgspec

from sia.client.base import Base, PathLike, box_text, opened
from sia.client.transport import route
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.errors import Unavailable
from sia_shared.wire.api import Order, Page, Progress


@dataclass(frozen=True)
class Ranking:
    """Annotations with their scores, best first. `pending` images could not be compared yet."""

    hits: Iterator[tuple[Annotation, float]]
    pending: int

    def __iter__(self) -> Iterator[tuple[Annotation, float]]:
        return self.hits


class Searching(Base):
    def search(
        self,
        query: str = "",
        collection: str | None = None,
        *,
        order: Order = "oldest",
        file: str | None = None,
        page_size: int = 500,
    ) -> Iterator[Annotation]:
        """The annotations that match and, with `file`, have exactly that.

        `order="review"` is the review queue: first the images whose label would teach most.
        """
        path, cursor = self._in(collection, "annotations"), None
        while True:
            params = {"q": query, "file": file, "order": order, "limit": page_size, "after": cursor}
            page = self._http.call(Page, "GET", path, params=params)
            yield from page.annotations
            if (cursor := page.cursor) is None:
                return

    def total(self, query: str = "", collection: str | None = None) -> int:
        """How many annotations match."""
        path, params = self._in(collection, "annotations"), {"q": query, "limit": 1}
        return (
            msgspec.json.decode(self._http.read("GET", path, params=params), type=Page).total or 0
        )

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
