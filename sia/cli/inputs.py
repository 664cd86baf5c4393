"""The photos that a command was given, and what became of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sia import terminal
from sia.catalogue import with_boxes
from sia.catalogue.reading import Labelled
from sia.client.bulk import Sent
from sia.files import Photo, Walk
from sia.sources.places import Place
from sia_shared.errors import BadInput


class Inputs:
    """Raises at once if there is nothing to send."""

    def __init__(
        self,
        paths: Sequence[Place],
        boxes: Path | None = None,
        label: Callable[[Walk], Labelled] | None = None,
        page: int = 1,
        columns: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        """`label` gives the photos that have labels. `columns` has the choices for "boxes"."""
        self._walk, self.failed, columns = Walk(paths), 0, columns or {}
        listed = label(self._walk) if label else None
        self.unlabelled = listed.unlabelled if listed else 0
        if next(iter(self._walk if listed is None else listed), None) is None:
            self.remark()
            which = "photo with a label" if label else "photo"
            raise BadInput(f"found no {which} in {', '.join(map(str, paths))}")
        photos: Iterable[Photo] = self._walk if listed is None else listed
        self.count: Callable[[], int] = self._walk.count if listed is None else listed.__len__
        if boxes:
            photos = list(
                with_boxes(photos, boxes, columns=columns.get("boxes"), note=terminal.note)
            )
            self.count = photos.__len__
        self.photos = photos if page == 1 else (replace(each, page=page) for each in photos)

    @contextmanager
    def following(self, doing: str) -> Iterator[Callable[[Sent], None]]:
        """Yields a callback that shows progress and reports each photo that fails."""
        with terminal.progress(doing, self.count) as advance:

            def each(sent: Sent) -> None:
                advance()
                if sent.error:
                    self.failed += 1
                    terminal.note(f"{sent.photo.file}: {sent.error}")

            yield each
        self.remark()

    def remark(self) -> None:
        if skipped := self._walk.skipped:
            counts = ", ".join(f"{reason}: {count}" for reason, count in skipped.items())
            terminal.note(f"Passed over {skipped.total()} ({counts})")
