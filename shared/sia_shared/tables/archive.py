"""The tables of taxa and of vernacular names in a Darwin Core Archive, as its meta.xml has them."""

import io
import posixpath
from typing import TYPE_CHECKING
from zipfile import ZipFile

from sia_shared.domain.taxonomy import local_name
from sia_shared.errors import BadInput
from sia_shared.tables.sheet import SEPARATORS, Record, Sheet, records, separated
from sia_shared.tables.text import decode
from sia_shared.tables.workbook import CELLS

if TYPE_CHECKING:
    from lxml.etree import _Element

KINDS = ("Taxon", "VernacularName")
ROWS = 1_000_000
META_BYTES = 1_000_000


def sheets(packed: ZipFile) -> list[Sheet]:
    """An archive with no meta.xml is taken for tables that have their own headers."""
    names = [name for name in packed.namelist() if not name.startswith("__MACOSX/")]
    members = _Members(packed)
    if meta := next((name for name in names if posixpath.basename(name) == "meta.xml"), None):
        return _described(members, meta)
    tables = [name for name in names if name.lower().endswith((".csv", ".tsv", ".txt"))]
    if not tables:
        raise BadInput("the zip file is neither a workbook nor a Darwin Core Archive")
    return [sheet for name in tables for sheet in separated(decode(members.read(name)), name)]


class _Members:
    """Reads files from the archive, while their rows and cells together stay within the limits."""

    def __init__(self, packed: ZipFile) -> None:
        self._packed, self._rows, self._cells = packed, 0, 0

    def read(self, name: str, separators: str = SEPARATORS) -> bytes:
        try:
            with self._packed.open(name) as file:
                # Without a size, zipfile unpacks all that there is before it checks the claim.
                data = file.read(self._packed.getinfo(name).file_size + 1)
        except KeyError:
            raise BadInput(f"meta.xml names {name!r}, which is not in the archive") from None
        self._rows += max(data.count(b"\n"), data.count(b"\r"))
        self.spend(max((data.count(each.encode()) for each in separators), default=0))
        return data

    def spend(self, cells: int) -> None:
        self._cells += cells
        if self._rows > ROWS or self._cells > CELLS:
            raise BadInput(f"the archive is past the limit of {ROWS:,} rows or {CELLS:,} cells")


def _described(members: _Members, meta: str) -> list[Sheet]:
    from lxml import etree

    if len(data := members.read(meta)) > META_BYTES:
        raise BadInput(f"meta.xml is past the limit of {META_BYTES:,} bytes")
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
        found = [
            Sheet.of(kind, _records(table, members, posixpath.dirname(meta)))
            for table in root.iterfind("*")
            if (kind := local_name(table.get("rowType", ""))) in KINDS
        ]
    except (etree.XMLSyntaxError, ValueError, TypeError, LookupError) as error:
        raise BadInput(f"the archive does not agree with its meta.xml: {error}") from None
    if not any(sheet.name == "Taxon" for sheet in found):
        raise BadInput("the Darwin Core Archive is not a checklist: it has no table of taxa")
    return found


def _records(table: "_Element", members: _Members, folder: str) -> list[Record]:
    """The rows under a header of their terms. Each default here is the standard's."""
    ids = [*table.iterfind("{*}id"), *table.iterfind("{*}coreid")]
    fields = {"id": ids[0]} if ids else {}
    fields |= {local_name(each.get("term", "")): each for each in table.iterfind("{*}field")}
    columns = [(int(each.get("index", -1)), each.get("default", "")) for each in fields.values()]
    separator = table.get("fieldsTerminatedBy", ",").replace("\\t", "\t")
    quote, skipped = table.get("fieldsEnclosedBy", '"'), int(table.get("ignoreHeaderLines", 0))
    found: list[Record] = [(0, list(fields))]
    for location in table.iterfind("{*}files/{*}location"):
        data = members.read(posixpath.join(folder, (location.text or "").strip()), separator)
        lines = io.StringIO(data.decode(table.get("encoding") or "UTF-8"), newline="")
        for line, cells in records(lines, separator, quote):
            members.spend(max(0, len(columns) - len(cells)))
            if line > skipped:
                given = ((cells[at] if 0 <= at < len(cells) else "") or d for at, d in columns)
                found.append((line, list(given)))
    return found
