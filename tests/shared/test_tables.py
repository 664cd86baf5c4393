import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.errors import BadInput
from sia_shared.tables.choices import share_out
from sia_shared.tables.files import read_sheets
from sia_shared.tables.layouts import LABELS
from sia_shared.tables.table import read_table
from tests.workbooks import ods, xlsx, zipped


def pairs(data, **chosen):
    return [(row["file"], row["concept"]) for row in read_table(data, LABELS, chosen).rows]


@pytest.mark.parametrize(
    "text",
    [
        'file,concept\na.jpg,"vase, Attic"\nb.jpg,épée\n',
        "file;concept\r\na.jpg;vase, Attic\r\nb.jpg;épée",
        "\ufeffFILE\tConcept\ra.jpg\tvase, Attic\rb.jpg\tépée\r",
        "Catalogue, 2024;;\n;;\nLabel; Image ;\nvase, Attic;a.jpg;\n\n;;\n épée;b.jpg\n",
        "sep=;\nfile;concept\na.jpg;vase, Attic\nfile;concept\nb.jpg;épée\n",
    ],
)
def test_tables_read_alike_however_they_were_saved(text):
    assert pairs(text.encode()) == [("a.jpg", "vase, Attic"), ("b.jpg", "épée")]


def test_rows_know_their_line_and_further_columns():
    data = b'Title\n\nfile,concept,Note\na,x,"two\nlines"\n\nb,y,\n'
    rows = read_table(data, LABELS).rows
    assert [(row.line, row["page"], row.others) for row in rows] == [
        (4, "", {"Note": "two\nlines"}),
        (7, "", {}),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the table is empty"),
        (b"file,kind\na,b\n", "no header row"),
        (
            "file,concept\na,épée".encode("cp1252"),
            'line 2 is not UTF-8.*workbook itself.*"CSV UTF-8"',
        ),
        pytest.param(xlsx(["file", "concept"])[:-40], "damaged or locked", id="cut xlsx"),
        pytest.param(zipped({"a.jpg": ""}), "neither a workbook nor", id="zip"),
        pytest.param(zipped({"content.xml": ""}), "cannot be read as a workbook", id="document"),
        (b"file,concept\na,vase, Attic\n", "line 2 has more cells"),
        (b'file,concept\na,"vase\nb,cup\n', "line 2 is not valid CSV"),
        (b"file,concept,Concept\n", "two columns called 'Concept'"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        pairs(data)


cells = st.text('ab,;|"\té=\n', min_size=1).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_saves_reads_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("file", "concept"), *rows])
    assert pairs(file.getvalue().encode()) == rows


@pytest.mark.parametrize("workbook", [xlsx, ods])
def test_a_workbook_reads_as_its_csv_would(workbook):
    data = workbook(["Catalogue"], [""], ["", "File", "Label"], ["", "a.jpg", "épée"], ["", 7, 0.3])
    assert pairs(data) == [("a.jpg", "épée"), ("7", "0.3")]


def test_a_workbook_gives_dates_and_merged_cells_but_no_errors():
    rows = [["a.jpg", "jug", date(2024, 1, 31)], ["b.jpg", None, "#N/A"]]
    table = read_table(xlsx(["file", "concept", "seen"], *rows, merged=["B2:B3"]), LABELS)
    assert [(row["concept"], row.others) for row in table.rows] == [
        ("jug", {"seen": "2024-01-31"}),
        ("jug", {}),
    ]
    assert table.notes == ["Left out spreadsheet errors such as #N/A: line 3"]


def test_among_sheets_the_table_is_found_or_asked_for():
    header, about = ["file", "concept"], [["Read me"], ["Made in May"]]
    assert pairs(xlsx(About=about, North=[header, ["a", "x"]])) == [("a", "x")]
    data = xlsx(North=[header, ["a", "x"]], South=[header, ["b", "y"]])
    with pytest.raises(BadInput, match=r"'North', 'South' could each .* --column sheet=North"):
        pairs(data)
    assert pairs(data, sheet="south") == [("b", "y")]


def test_a_small_workbook_cannot_ask_for_all_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(file := io.BytesIO())
    with pytest.raises(BadInput, match="past the limit of 10,000,000 cells"):
        pairs(file.getvalue())


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("file,class,family,species\na,Aves,Paridae,Parus major", "concept=species"),
        ("file,phylum,class,order\na,Chordata,Aves,Passeriformes", "concept=order"),
        ("file,category,Class Name\na,x,y", "concept=category"),
        ("image,path,concept\na,b/a,x", "file=image"),
    ],
)
def test_where_two_columns_could_play_a_part_it_asks(text, advice):
    with pytest.raises(BadInput, match=f"could each be .* --column {advice}$"):
        pairs(text.encode())


def test_a_column_plays_the_part_that_it_is_named_or_chosen_for():
    data = b"file,class,species,concept\na,Aves,Parus major,tit"
    assert pairs(data) == [("a", "tit")]
    assert pairs(data, concept="Species") == [("a", "Parus major")]
    table = read_table(b"Image,class,label\na,x,x", LABELS)
    assert table.parts() == "Took file from 'Image', concept from 'class'"


def test_choices_go_to_the_tables_that_they_fit():
    tables = {
        "labels": read_sheets(b"pic,species\na,b"),
        "ontology": read_sheets(b"species,term\na,b"),
    }
    assert share_out({"file": "pic", "concept": "species", "ontology.concept": "term"}, tables) == {
        "labels": {"file": "pic", "concept": "species"},
        "ontology": {"concept": "term"},
    }
    for chosen, cause in (
        ({"concept": "kind"}, "concept=kind names no column; there are 'pic', 'species'"),
        ({"colour": "pic"}, "knows no role 'colour'"),
        ({"boxes.x": "pic"}, "give it with --boxes"),
    ):
        with pytest.raises(BadInput, match=cause):
            share_out(chosen, tables)
