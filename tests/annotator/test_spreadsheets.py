"""Vocabulary tables: parents by name or id, rows that are no concepts, and properties."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.errors import BadInput
from tests.annotator.samples import built, named, notes, paths
from tests.workbooks import ods, xlsx

FLOWERS = "concept,parent,height\nflower,,\ndaisy,flower,0.2\nlily,flower,1.5\n"
TREE = ["flower", "flower/daisy", "flower/lily"]
BY_ID = [["id", "name", "parent"], [1, "flower", ""], [2, "daisy", 1], [3, "lily", 1]]


@pytest.mark.parametrize(
    "table",
    [
        "id,name,parent\n1,flower,\n2,daisy,1\n3,lily,1\n",
        "id,name,parent_id\n3,lily,1.0\n2,daisy,1.0\n1,flower,NULL\n",
        "ID;Name;Parent\n1;flower;0\n2;daisy;1\n3;lily;flower\n",
        "code,term,broader\nF,flower,\nF1,daisy,F\nF2,lily,f\n",
        "category_id,name,parent_id\n7,flower,7\n8,daisy,7\n9,lily,7\n",
        pytest.param(xlsx(*BY_ID), id="xlsx"),
        pytest.param(ods(*BY_ID), id="ods"),
    ],
)
def test_parents_are_followed_by_id(table):
    assert paths(table) == TREE


@given(st.lists(st.tuples(st.integers(0), st.sampled_from("abc")), max_size=12), st.randoms())
def test_any_tree_reads_the_same_by_id_as_by_path(nodes, random):
    made, rows = ["top"], ["1,top,"]
    for parent, name in nodes:
        if (path := f"{made[parent % len(made)]}/{name}") not in made:
            rows.append(f"{len(made) + 1},{name},{parent % len(made) + 1}")
            made.append(path)
    random.shuffle(rows)
    by_path = "\n".join(made).replace("/", " > ")
    assert paths("\n".join(["id,name,parent", *rows])) == paths(by_path) == sorted(made)


def test_an_id_that_no_row_has_is_reported_and_is_no_concept():
    table = "id,name,parent\n1,flower,\n2,daisy,1\n3,lily,9\n"
    assert paths(table) == ["flower", "flower/daisy", "lily"]
    assert "No row has the id '9', which is given as a parent (line 4)" in notes(table)


@pytest.mark.parametrize(
    ("parent", "path", "outcome"),
    [
        ("flower.", "flower/lily", "took it for 'flower'"),
        ("flowr", "flowr/lily", "made it a concept. Did you mean 'flower'?"),
        ("bulb", "bulb/lily", "made it a concept"),
        ("N/A", "lily", "took it to mean none"),
    ],
)
def test_every_parent_that_has_no_row_is_reported(parent, path, outcome):
    table = FLOWERS.replace("lily,flower", f"lily,{parent}")
    assert path in paths(table)
    assert notes(table).endswith(f"The parent {parent!r} has no row (line 4); {outcome}")


@pytest.mark.parametrize(
    ("table", "note"),
    [
        (FLOWERS + "Total,,1.7\n", "Left out a row of totals: line 5"),
        (FLOWERS + "Total,,\n", "Left out a row of totals: line 5"),
        (FLOWERS + "Total: 3 flowers,,\n", "Left out a row of totals: line 5"),
        (FLOWERS.replace("height\n", "height\n,,(m)\n"), "Left out a row of units: line 2"),
        ("Name,My flowers\n" + FLOWERS, "Left out what stands above the header: line 1"),
        (f"```csv\n{FLOWERS}```\n", "properties from 'height'"),
        ("|concept|parent|\n|---|---|\n|daisy|flower|\n|lily|flower|", "'flower' has no row"),
    ],
)
def test_a_row_that_is_no_concept_makes_none(table, note):
    assert paths(table) == TREE
    assert note in notes(table)


def test_a_comparison_is_no_path():
    assert paths("concept,size\noak,height > 20 m\nash,height > 15 m\n") == ["ash", "oak"]


def test_a_concept_may_be_called_total():
    assert "flower/Total" in paths(FLOWERS + "Total,flower,0.4\n")
    assert "Total/oil" in paths("concept,parent\noil,Total\nTotal,\n")
    assert "Total" in paths("concept,parent\nTotal,\nShell,\n")


@pytest.mark.parametrize(
    ("separator", "cells", "value"),
    [
        (";", ("2,5", "0,3"), "2.5"),
        (",", ('"1,2"', "3"), "1,2"),
        (";", ("1,234", "5,678"), "1,234"),
        (",", ("007", "12"), "007"),
        (",", ("01/02/2024", "31/01/2024"), "2024-02-01"),
        (",", ("01/02/2024", "03/04/2024"), "01/02/2024"),
    ],
)
def test_a_property_is_respelt_only_where_its_column_leaves_no_doubt(separator, cells, value):
    table = "concept{0}x\na{0}{1}\nb{0}{2}\n".format(separator, *cells)
    assert named(built(vocabulary=table)[0], "a").properties == {"x": (value,)}


def test_the_report_says_which_column_plays_which_part():
    assert notes("concept,parent\nflower,\ndaisy,flower") == ""
    assert notes("Kind,Group,use\nflower,,\ndaisy,flower,tea", concept="kind", parent="group") == (
        "Took concept from 'Kind', parent from 'Group'; properties from 'use'"
    )


def test_a_doubt_stops_a_new_vocabulary_but_not_one_that_was_accepted_before():
    table = "name,term\njug,J1\n"
    with pytest.raises(BadInput, match="'name', 'term' could each be the concept"):
        built(vocabulary=table)
    assert paths(table, concept="term") == ["J1"]
    taxonomy, report = built(vocabulary=table, stored=True)
    assert named(taxonomy, "jug").properties == {"term": ("J1",)}
    assert "--column concept=name" in report.notes[0]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,name,parent\n1,a,\n1,b,1\n", "lines 2 and 3 give two concepts the id '1'"),
        ("id,name,parent\n1,a,2\n2,b,1\n", "its own ancestor"),
        ("name,parent_id\na,\nb,1\n", "no column has the ids .* --column id=HEADING"),
    ],
)
def test_ids_that_cannot_be_followed_are_refused(table, cause):
    with pytest.raises(BadInput, match=cause):
        built(vocabulary=table)
