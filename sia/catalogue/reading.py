"""Opens the tables that a user names, and puts the file's name on all that is said of it."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from sia.catalogue.marked import has_objects
from sia.files import Photo
from sia_shared.errors import BadInput
from sia_shared.tables.choices import share_out
from sia_shared.tables.columns import assign
from sia_shared.tables.files import read_sheets
from sia_shared.tables.header import find_header
from sia_shared.tables.layouts import BY_OPTION, Choices, Layout
from sia_shared.tables.table import Table, table_under

PathLike = str | os.PathLike[str]
Note = Callable[[str], object]
"""Is told, a sentence at a time, how a table was read and what was left out."""


class Labelled(list[Photo]):
    """Photos with their labels. `unlabelled` counts the rows or photos that had none."""

    def __init__(self, photos: Iterable[Photo], unlabelled: int) -> None:
        super().__init__(photos)
        self.unlabelled = unlabelled


def warn(sentence: str) -> None:
    warnings.warn(sentence, stacklevel=3)


def open_table(path: Path, option: str, columns: Choices | None) -> tuple[Table, Choices]:
    """The table that an option names, and the choices in their usual spelling."""
    sheets, layout = read_sheets(path.read_bytes()), BY_OPTION[option]
    chosen = share_out(columns or {}, {option: sheets})[option]
    header = find_header(sheets, layout, chosen)
    return table_under(header, assign(header, layout, chosen)), chosen


def columns_by_table(
    columns: Choices, tables: Mapping[str, Path | None], layouts: Mapping[str, Layout] | None = None
) -> dict[str, dict[str, str]]:
    """The choices for each option's table; none for an option that was given no table."""
    sheets = {}
    for option, path in tables.items():
        if path and columns:
            with naming(path):
                if option == "ontology" or not has_objects(path):
                    sheets[option] = read_sheets(path.read_bytes())
    shares = share_out(columns, sheets, layouts)
    return {option: shares.get(option, {}) for option in tables}


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Puts the file's name before any complaint about it."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot read {os.fspath(path)}: {error.strerror}") from error
    except BadInput as error:
        raise BadInput(f"{os.fspath(path)}: {error}") from None
