"""The workbook, as calamine and openpyxl read it."""

import io
import tempfile

import openpyxl
import pytest

from sia_shared.formats import render, xlsx
from tests.readers import in_calamine
from tests.shared.annotations import AWKWARD, annotation, labelled_as, lookup, written
from tests.shared.test_formats import MIXED, rows


def test_it_has_the_cells_of_the_csv_and_explains_each_column():
    sheets = in_calamine(written("xlsx", MIXED))
    cells = [
        {name: f"{cell:g}" if isinstance(cell, float) else cell for name, cell in row.items()}
        for row in sheets["Annotations"]
    ]
    assert cells == rows(MIXED)
    assert (sheets["Annotations"][1]["confidence"], sheets["Annotations"][1]["x"]) == (0.93, 10)
    assert [row["column"] for row in sheets["Columns"] if row["meaning"]] == list(cells[0])


def test_text_stays_text():
    texts = [*AWKWARD, "007", "1e5", "2026-03-04", "TRUE", "{=A1}", "https://example.org", " a\nb "]
    texts += ["<r>x</r>", "_x0041_", "bell\x07"]
    document = written("xlsx", [labelled_as(text, file=text) for text in texts])
    read = in_calamine(document)["Annotations"]
    assert [row["file"] for row in read] == [row["concept"] for row in read] == texts
    column = openpyxl.load_workbook(io.BytesIO(document))["Annotations"]["A"]
    assert {(each.data_type, each.number_format, each.hyperlink) for each in column} == {
        ("s", "@", None)
    }


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (3, [3]), (4, [3, 1]), (7, [3, 3, 1])])
def test_rows_past_a_sheets_end_go_on_in_the_next(count, sizes, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 3)
    files = [f"{n}.jpg" for n in range(count)]
    *sheets, _ = in_calamine(written("xlsx", [annotation(file=f) for f in files])).values()
    assert list(map(len, sheets)) == sizes
    assert [row["file"] for sheet in sheets for row in sheet] == files


def test_an_interrupted_run_leaves_no_temporary_file(tmp_path, monkeypatch):
    def interrupted():
        yield from MIXED
        assert list(tmp_path.iterdir())
        raise KeyboardInterrupt

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        list(render("xlsx", interrupted(), lookup()))
    assert list(tmp_path.iterdir()) == []
