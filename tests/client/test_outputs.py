import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sia import outputs
from sia.files import Outcome
from sia_shared.domain.annotation import Candidate, Explanation, Metadata, Rival
from sia_shared.errors import BadInput, NotFound
from sia_shared.formats import mpeg7
from tests.shared.annotations import TAXONOMY, annotation, as_text, labelled_as, lookup, region

FAILED = Outcome("bad.jpg", None, error="not an image")


def done(each, path=None):
    return Outcome(each.file, path, each)


def fetch(each):
    if each.id == "gone":
        raise NotFound("no such annotation")
    return each.id.encode()


def write(outcomes, format, output=None):
    return outputs.write(outcomes, format, output, mpeg7=fetch, lookup=lookup())


def tree(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_a_failure_is_a_line_of_its_own_in_jsonl(capsys):
    assert write([FAILED, done(annotation())], "jsonl") == 1
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first, second["file"]) == ({"file": "bad.jpg", "error": "not an image"}, "a/1.jpg")


@pytest.mark.parametrize("format", [name for name in outputs.FORMATS if name != "jsonl"])
def test_elsewhere_a_failure_goes_to_standard_error_and_the_rest_go_on(format, tmp_path, capsys):
    assert write([FAILED, done(annotation())], format, tmp_path / "out") == 1
    assert capsys.readouterr() == ("", "bad.jpg: not an image\n")
    [written] = tree(tmp_path).values()
    assert "cairn" in as_text(written)


def test_the_table_reads_plainly(capsys):
    regions = (region("cat", source="person"),)
    answers = [annotation(regions=regions), annotation("terrier", "2"), annotation(None, "3")]
    write(map(done, answers), "table")
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()] == [
        "File Verdict Concept Confidence Ancestry",
        "a/1.jpg match cairn 93% animal > dog > terrier",
        "region 1 at 10,20 30x40 match cat by a person animal",
        "2 some kind of terrier 93% animal > dog",
        "3 unknown",
    ]


def test_the_table_says_what_an_answer_rests_on_and_what_else_it_may_be(capsys):
    torn = tuple(Candidate(iri=n, name=n, label=n, probability=0.4, avr=None) for n in ("a", "b"))
    rival = Explanation(rival=Rival(iri="x", label="Leonberg", probability=0.6, lacking=True))
    answers = [
        annotation("cat", "1", basis="name"),
        annotation(None, "2", reason="undecided", candidates=torn),
        annotation("dog", "3", candidates=torn, explanation=rival),
    ]
    write(map(done, answers), "table")
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[1:]] == [
        "1 match cat (by name) 93% animal",
        "2 unknown (a or b?)",
        "3 some kind of dog (perhaps Leonberg, which this collection lacks) 93% animal",
    ]


def test_text_never_commands_the_terminal(capsys):
    failed = Outcome("\x1b[2J", None, error="two\nlines")
    write([done(labelled_as("[red]\x1b[31m\u202e")), failed], "table")
    out, err = capsys.readouterr()
    assert r"[red]\x1b[31m\u202e" in out
    assert err == "\\x1b[2J: two\\nlines\n"


def test_rows_appear_before_later_photos_are_done(capsys):
    def outcomes():
        yield done(annotation())
        assert "cairn" in capsys.readouterr().out

    assert write(outcomes(), "table") == 0


def test_an_interrupted_run_leaves_the_earlier_file(tmp_path):
    def interrupted():
        yield done(annotation())
        raise KeyboardInterrupt

    (tmp_path / "out.csv").write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        write(interrupted(), "csv", tmp_path / "out.csv")
    assert tree(tmp_path) == {"out.csv": b"earlier"}


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    write([done(annotation())], "csv", tmp_path / "link")
    assert b"cairn" in (tmp_path / "real").read_bytes()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_a_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write([done(annotation())], "csv", tmp_path / "pipe")
        assert b"cairn" in pipe.read()


def test_mpeg7_mirrors_folders_and_keeps_annotations_of_one_file_apart(tmp_path):
    many = [annotation(file=f"b/{n}.png", id=str(n)) for n in range(20)]
    answers = [annotation(id="x"), annotation(file="c", id="gone"), *many, annotation(id="y")]
    assert write(map(done, answers), "mpeg7", tmp_path) == 1
    assert tree(tmp_path) == {"a/1.jpg.xml": b"x", "a/1.jpg.y.xml": b"y"} | {
        f"{each.file}.xml": each.id.encode() for each in many
    }


def test_mpeg7_prints_one_document_and_asks_for_a_folder_for_two(capsys):
    with pytest.raises(BadInput, match="-o"):
        write([done(annotation())] * 2, "mpeg7")
    write([done(annotation())], "mpeg7")
    assert capsys.readouterr().out == "id-cairn"


def test_mpeg7_of_another_photo_of_the_same_name_replaces_nothing(tmp_path):
    def run(id, fingerprint):
        each = annotation(id=id, metadata=Metadata(width=1, height=1, fingerprint=fingerprint))
        document = mpeg7.write(each, TAXONOMY, {})
        outputs.write([done(each)], "mpeg7", tmp_path, mpeg7=lambda _: document, lookup=None)

    run("first", "aa")
    run("other", "bb")
    run("edited", "aa")
    assert set(tree(tmp_path)) == {"a/1.jpg.xml", "a/1.jpg.other.xml"}
    assert b"edited" in tree(tmp_path)["a/1.jpg.xml"]


@pytest.mark.parametrize(
    "file",
    ["../x", "a/../../x", "{outside}/x", "..", "", "a\0b", "犬" * 300 + "/x" * 2, "a/" * 3000],
    ids=lambda file: ascii(file[:12]),
)
def test_no_name_leads_outside_the_output_folder(file, tmp_path):
    written = outputs.write_under(tmp_path / "out", file.format(outside=tmp_path), ".xml", b"x")
    assert list(tree(tmp_path)) == [str(written.relative_to(tmp_path))]
    assert written.resolve().is_relative_to(tmp_path / "out")


@pytest.mark.parametrize("file", ["folder/1", "file"])
def test_no_link_leads_outside_the_output_folder(file, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/folder").symlink_to("..")
    (tmp_path / "out/file.xml").symlink_to("../1.xml")
    with pytest.raises(BadInput, match="outside"):
        outputs.write_under(tmp_path / "out", file, ".xml", b"x")
    assert not (tmp_path / "1.xml").exists()


@pytest.mark.parametrize(
    ("format", "output", "message"),
    [("csv", ".", "is a folder"), ("xmp", "file", "cannot make"), ("xmp", None, "with -o")],
)
def test_an_unusable_output_is_refused(format, output, message, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BadInput, match=message):
        write([done(annotation())], format, output and Path(tmp_path, output))


def test_importing_loads_nothing_heavy():
    code = "import sys, sia.outputs, sia.catalogue; print({'numpy', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
