"""Results go to standard output; progress and remarks to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from sia.printable import printable


def say(line: str = "") -> None:
    print(printable(line), flush=True)


def note(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def json(value: object) -> None:
    import msgspec

    print(msgspec.json.encode(value).decode(), flush=True)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Never cuts or wraps a cell, since it may be an id that someone needs."""
    from rich.cells import cell_len

    lines = [[printable(str(cell)) for cell in row] for row in (headings, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def percent(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1%}"


def is_watched() -> bool:
    """Whether progress goes to a terminal."""
    return sys.stderr.isatty()


@contextmanager
def progress(
    doing: str, total: Callable[[], int] | None = None, *, shown: bool = True
) -> Iterator[Callable[..., None]]:
    """A bar on a terminal, and nothing elsewhere. Yields the function that advances it."""
    if not (shown and is_watched()):
        yield lambda *_: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = [bars.SpinnerColumn(), bars.TextColumn(printable(doing), markup=False)]
    counted = [bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()]
    columns += counted if total else [bars.TimeElapsedColumn()]
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total() if total else None)
        yield lambda *_: bar.advance(task)
