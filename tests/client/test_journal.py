"""A watcher's output holds each outcome once, however the last run ended."""

import csv
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia.files import Outcome
from sia.outputs.journal import JOURNALS
from sia_shared.errors import BadInput
from tests.shared.annotations import AWKWARD, annotation, lookup, taxonomy_with, written

NAMES = [*AWKWARD, "two\nlines"]
ANSWERS = [annotation("cairn", name, id=f"id-{n}") for n, name in enumerate(NAMES)]


def append(format, path, *answers, **more):
    with JOURNALS[format](path) as journal:
        for each in answers:
            journal.append(Outcome(each.file, None, each), lookup(**more))


@pytest.mark.parametrize("format", JOURNALS)
def test_a_second_run_adds_only_what_is_new(format, tmp_path):
    append(format, tmp_path / "whole", *ANSWERS)
    append(format, tmp_path / "parts", *ANSWERS[:4])
    append(format, tmp_path / "parts", *ANSWERS, *ANSWERS)
    whole = (tmp_path / "whole").read_bytes()
    assert (tmp_path / "parts").read_bytes() == whole
    assert whole.count(b"cairn") >= len(ANSWERS)
    assert format == "table" or whole == written(format, ANSWERS)


@pytest.mark.parametrize("format", ["jsonl", "csv"])
@given(share=st.floats(0, 1))
def test_a_file_that_was_cut_anywhere_is_completed(format, share, tmp_path_factory):
    path, whole = tmp_path_factory.getbasetemp() / f"cut.{format}", written(format, ANSWERS[:-1])
    header = whole.index(b"\n") + 1 if format == "csv" else 0
    path.write_bytes(whole[: header + round(share * (len(whole) - header))])
    append(format, path, *ANSWERS[:-1])
    assert path.read_bytes() == whole


def test_a_files_last_line_is_of_its_present_content(tmp_path):
    first, second = annotation("cat"), annotation("cairn")
    with JOURNALS["jsonl"](tmp_path / "out") as journal:
        for each in (None, None, first, second, first, first):
            journal.append(Outcome(first.file, None, each, None if each else "empty"), lookup())
    lines = map(json.loads, (tmp_path / "out").read_text().splitlines())
    assert [line.get("id") for line in lines] == [None, "id-cat", "id-cairn", "id-cat"]


def test_a_csv_gains_the_collections_new_columns_and_keeps_yours(tmp_path):
    header, row = written("csv", [ANSWERS[0]]).splitlines()
    (path := tmp_path / "out.csv").write_bytes(header + b",mine\r\n" + row + b",-1")
    taxonomy = taxonomy_with({"label": "manx", "properties": {"tail": ("none",)}})
    manx = replace(annotation("cat"), concept=taxonomy.resolve(taxonomy.find("manx")))
    append("csv", path, ANSWERS[0], manx, taxonomy=taxonomy)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert [(row["mine"], row["tail"]) for row in rows] == [("-1", ""), ("", "none")]


@pytest.mark.parametrize("format", JOURNALS)
@pytest.mark.parametrize("content", [b"my notes", b'{"images": []}', b"a,b\n1,2\n", b"\xff\0\n"])
def test_a_file_of_another_kind_is_left_as_it_is(format, content, tmp_path):
    (tmp_path / "out").write_bytes(content)
    with pytest.raises(BadInput, match="something other"):
        append(format, tmp_path / "out", *ANSWERS)
    assert (tmp_path / "out").read_bytes() == content


def test_a_csv_with_a_stray_quotation_mark_loses_no_row(tmp_path):
    header, *rows = written("csv", ANSWERS[:2]).splitlines(keepends=True)
    (tmp_path / "out").write_bytes(before := header + b'"' + b"".join(rows).replace(b'"', b""))
    with pytest.raises(BadInput):
        append("csv", tmp_path / "out", *ANSWERS)
    assert (tmp_path / "out").read_bytes() == before


def test_two_watchers_do_not_share_a_file(tmp_path):
    with JOURNALS["csv"](tmp_path / "out"), pytest.raises(BadInput, match="another sia"):
        append("csv", tmp_path / "out")


def test_a_file_that_is_moved_away_is_begun_again(tmp_path):
    with JOURNALS["csv"](path := tmp_path / "out") as journal:
        for number, each in enumerate(ANSWERS[:2]):
            journal.append(Outcome(each.file, None, each), lookup())
            assert path.rename(tmp_path / str(number)).read_bytes() == written("csv", [each])
