"""Counts as CSV, for a spreadsheet or a statistics program."""

from sia_shared.formats.csv import line
from sia_shared.wire.counts import Counts


def write_counts(counts: Counts) -> bytes:
    """Each row ends with the revision, so that the figures can be cited."""
    headings, *rows = counts.table()
    return b"".join([line((*headings, "revision")), *(line((*r, counts.revision)) for r in rows)])
