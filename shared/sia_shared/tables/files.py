"""Tells a CSV file, a workbook and a Darwin Core Archive apart by content, and reads its sheets."""

import io
import zipfile
import zlib

from sia_shared.errors import BadInput
from sia_shared.tables.sheet import Sheet, separated
from sia_shared.tables.text import decode

UNPACKED_BYTES = 250_000_000
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}


def is_text(data: bytes) -> bool:
    return not data.startswith((ZIP, OLD_EXCEL))


def read_sheets(data: bytes) -> list[Sheet]:
    """The file's sheets. Text gives one for each separator that it might have."""
    if is_text(data):
        return separated(decode(data))
    from sia_shared.tables import archive, workbook

    if data.startswith(OLD_EXCEL):
        return workbook.sheets(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            if (size := sum(each.file_size for each in packed.infolist())) > UNPACKED_BYTES:
                raise BadInput(
                    f"the file unpacks to {size:,} bytes, and the limit is {UNPACKED_BYTES:,}"
                )
            if WORKBOOK_PARTS.isdisjoint(packed.namelist()):
                return archive.sheets(packed)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BadInput(f"the workbook or archive is damaged or locked ({error})") from None
    return workbook.sheets(data)
