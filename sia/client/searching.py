"""Finding stored annotations. Results are fetched a page at a time, as they are asked for."""

from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec

from sia.client.base import Base, PathLike, box_text, opened
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.wire.api import Order, Page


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
        while True:
            yield from zip(page.annotations, page.scores or (), strict=True)
            if page.cursor is None:
                return
            page = self._http.call(Page, "GET", path, params=paging | {"after": page.cursor})
