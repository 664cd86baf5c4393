"""Workbooks as spreadsheet programs save them."""

import io
from xml.sax.saxutils import escape
from zipfile import ZipFile

import openpyxl

OASIS = "urn:oasis:names:tc:opendocument:xmlns"


def xlsx(*rows, merged=(), **sheets):
    """`rows` make the first sheet, and each further argument one of its name."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, its_rows in (({"Sheet1": rows} if rows else {}) | sheets).items():
        sheet = book.create_sheet(name)
        for row in its_rows:
            sheet.append(row)
    for cells in merged:
        book.worksheets[0].merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(*rows):
    def cell(value):
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{escape(value or '')}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    spaces = " ".join(f'xmlns:{name}="{OASIS}:{name}:1.0"' for name in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{OASIS}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )


def zipped(files):
    with ZipFile(file := io.BytesIO(), "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    return file.getvalue()
