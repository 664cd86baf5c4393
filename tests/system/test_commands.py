"""The command line: what it prints, where it writes, and how it fails."""

import csv
import io
import json
import socket

import pytest

from tests import harness, patterns


def assert_one_line(result, *words):
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert all(word in line for word in words), line


@pytest.fixture
def uploads(tmp_path):
    return patterns.folder(tmp_path / "uploads", [40, 41])


def test_the_demo_gives_each_verdict(system):
    shepherd, dog, horses, _ = system.sia("demo").stdout.strip().split("\n\n")
    assert all(words in shepherd for words in ("match: German shepherd", "working dog", "hasSize"))
    assert "broader: some kind of" in dog
    assert "unknown" in horses
    assert (system.home / "demo" / "dog.jpg.xml").read_bytes().startswith(b"<?xml")


def test_an_unknown_collection_is_one_line(system, uploads):
    assert_one_line(system.sia("annotate", uploads, "-c", "cats"), "'cats'", "dogs")


def test_among_several_collections_one_must_be_named(system, stripes, uploads):
    assert_one_line(system.sia("annotate", uploads), stripes, "dogs")
    assert system.sia("annotate", uploads, collection=stripes).returncode == 0


def test_an_unreachable_gateway_is_one_line(uploads):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert_one_line(harness.run_sia("annotate", uploads, url=url), "cannot reach", url)


def test_a_taken_port_is_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert_one_line(harness.run_sia("up", "--port", port, home=tmp_path), str(port), "in use")


def test_a_model_that_cannot_be_fetched_is_one_line(tmp_path, uploads, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
    places = {"home": tmp_path / "home", "cache": tmp_path / "cache"}
    assert_one_line(harness.run_sia("annotate", uploads, **places), "download")
    classic = harness.run_sia("learn", "a", uploads, "--profile", "classic", **places)
    assert classic.returncode == 0, classic.stderr


def test_a_bad_setting_is_one_line():
    assert_one_line(harness.run_sia("collections", max_files="many"), "SIA_MAX_FILES")


def test_a_failed_file_has_its_own_line_and_the_rest_go_on(system, stripes, uploads):
    (uploads / "blue" / "0.jpg").write_bytes(b"")
    result = system.sia("annotate", uploads, "-c", stripes, "--format", "jsonl")
    failed, *others = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1
    assert list(failed) == ["file", "error"]
    assert [each["concept"]["name"] for each in others] == [
        each["file"].split("/")[0] for each in others
    ]
    assert len(others) == 6


@pytest.mark.parametrize(("format", "suffix"), [("mpeg7", "xml"), ("xmp", "xmp")])
def test_one_file_an_image_mirrors_the_folders(system, stripes, uploads, tmp_path, format, suffix):
    system.sia("annotate", uploads, "-c", stripes, "--format", format, "-o", tmp_path / "out")
    assert b"green" in (tmp_path / "out" / "green" / f"40.jpg.{suffix}").read_bytes()


def test_search_writes_current_answers_marked_by_their_source(system, stripes, uploads):
    system.sia("annotate", uploads, "-c", stripes)
    assert "by a person" in system.sia("correct", "red/40.jpg", "blue", "-c", stripes).stdout
    result = system.sia("search", "blue", "-c", stripes, "--format", "csv")
    sources = {row["file"]: row["source"] for row in csv.DictReader(io.StringIO(result.stdout))}
    assert (sources.pop("red/40.jpg"), set(sources.values())) == ("person", {"machine"})
    assert_one_line(system.sia("search", "blue and (", "-c", stripes), "column")


def test_status_and_collections_show_the_system(system, stripes):
    assert "is ready" in system.sia("status").stdout
    assert stripes in system.sia("collections").stdout
    assert "Descriptor weights" in system.sia("collections", "show", stripes).stdout


def test_deleting_asks_first(system, stripes):
    assert system.sia("collections", "delete", stripes).returncode == 1
    assert system.client.collection(stripes)
    assert system.sia("collections", "delete", stripes, "--yes").returncode == 0
    assert stripes not in system.sia("collections").stdout


def test_a_name_that_cannot_be_one_is_explained(system, uploads):
    assert_one_line(system.sia("learn", "a:b", uploads), "letters, digits")


def test_a_refused_value_is_explained_in_plain_words(system, stripes):
    assert_one_line(
        system.sia("learn", stripes, "--precision", 95), "precision must be less than 1, not 95"
    )
    address = f"/v1/collections/{stripes}"
    answers = {
        "box must be four whole numbers": system.http.post(f"{address}/annotations?box=1,2"),
        "[0].job is missing": system.http.post(
            f"{address}/evaluations", json=[{"concept": ["red"]}]
        ),
        "the request's body is not valid JSON": system.http.put(
            address, content="{", headers={"Content-Type": "application/json"}
        ),
    }
    for words, answer in answers.items():
        assert words in answer.json()["detail"]
