import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.errors import BadInput
from sia_shared.tables.layouts import LABELS
from sia_shared.tables.table import read_table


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
        ("file,concept\na,épée".encode("cp1252"), "line 2 is not UTF-8"),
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
