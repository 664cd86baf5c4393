"""Photos and outputs in a bucket, on a real S3 server."""

import io
import json

import pytest

from sia import keyworded, outputs
from sia.files import Outcome, Walk
from sia.sources.places import place_of
from sia_shared.errors import BadInput, Forbidden, Unavailable
from tests import patterns
from tests.client.sidecars import write
from tests.durability import seaweed
from tests.harness import eventually
from tests.shared.annotations import annotation, lookup
from tests.shared.photos import edit, photo, subjects, tags
from tests.system.test_watching import watching

RED, BLUE = patterns.photo("red", 60), patterns.photo("blue", 60)


@pytest.fixture
def prefix(relay, name):
    """An empty prefix. The relay's port is new too, so nothing is remembered of it."""
    return place_of(f"s3://sia/{name}")


def put(prefix, objects):
    for key, data in objects.items():
        prefix.bucket.upload((prefix / key).key, io.BytesIO(data))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def fetched(path, folder):
    (folder / "fetched.xmp").write_bytes(path.read_bytes())
    return folder / "fetched.xmp"


def test_a_prefix_gives_what_a_folder_does_and_is_downloaded_once(system, stripes, prefix, relay):
    odd = {"a b/é+%20#?.jpg": RED, "no suffix": BLUE, "z.jpg": RED}
    put(prefix, odd | {"notes.txt": b"text", "empty": b"", ".cache/1.jpg": RED, "z.jpg.xmp": b"x"})
    put(prefix.parent, {f"{prefix.name}-2/other.jpg": RED})
    first = list(system.client.annotate_many(f"{prefix}/", stripes))
    local = list(system.client.annotate_many(odd.items(), stripes))
    assert [each.annotation for each in first] == [each.annotation for each in local]
    assert len(relay.paths("GET")) == 5  # and the first bytes of the two without a photo's suffix

    relay.requests.clear()
    again = system.sia("annotate", prefix, "-c", stripes, "-f", "jsonl", "-o", prefix / ".o.jsonl")
    assert "Passed over 4" in again.stderr and relay.paths("GET") == []
    lines = map(json.loads, (prefix / ".o.jsonl").read_bytes().splitlines())
    assert [line["id"] for line in lines] == [each.annotation.id for each in first]

    put(prefix, {"z.jpg": BLUE})
    relay.requests.clear()
    *_, changed = system.client.annotate_many(str(prefix), stripes)
    assert changed.annotation.concept.name == "blue" and len(relay.paths("GET")) == 1
    system.client.delete_matching(None, stripes)
    assert all(each.annotation for each in system.client.annotate_many(str(prefix), stripes))


def test_keywords_are_read_from_objects_and_their_sidecars(prefix, tmp_path):
    photo(tmp_path / "1.jpg", "-Subject=sky")
    edit(photo(tmp_path / "2.NEF").with_suffix(".xmp"), "-Subject=Sky")
    put(prefix, contents(tmp_path))
    found = [(each.file, each.labels) for each in keyworded(str(prefix))]
    assert found == [("1.jpg", (("Sky",),)), ("2.NEF", (("Sky",),))]


def test_a_collection_is_learned_and_measured_from_a_bucket(system, name, prefix, relay, tmp_path):
    put(prefix / "learn", contents(patterns.folder(tmp_path / "learn")))
    put(prefix / "test", {"1.jpg": RED, "sub/2.jpg": BLUE})
    (tmp_path / "labels.csv").write_text("file,concept\n1.jpg,red\nD:\\x\\sub\\2.jpg,blue\n")
    assert system.sia("learn", name, prefix / "learn", "--profile", "classic").returncode == 0
    assert system.client.collection(name).examples == 18
    labels = "--labels", tmp_path / "labels.csv"
    result = system.sia("evaluate", name, prefix / "test", *labels, "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["top1"] == 1

    relay.requests.clear()
    system.client.learn(name, str(prefix / "learn"))
    assert system.sia("evaluate", name, prefix / "test", *labels, "--json").stdout == result.stdout
    assert relay.paths("GET") == []


def test_an_object_that_cannot_be_read_fails_alone(system, stripes, prefix, relay):
    put(prefix, {"1.jpg": RED, "2.jpg": RED, "3.pdf": b"%PDF-1.7"})
    relay.rule = lambda _, path, *more: path.endswith("1.jpg") and (403, "InvalidObjectState")
    given = [str(prefix), f"{prefix}/gone.jpg"]
    archived, good, pdf, gone = system.client.annotate_many(given, stripes)
    assert "InvalidObjectState" in archived.error and "PDF" in pdf.error and good.annotation
    assert "no such object" in gone.error


def test_a_profile_gives_the_credentials_and_the_endpoint(prefix, relay, tmp_path, monkeypatch):
    put(prefix, {"1.jpg": RED})
    keys = f"aws_access_key_id = {seaweed.ACCESS}\naws_secret_access_key = {seaweed.SECRET}"
    (tmp_path / "config").write_text(f"[profile lab]\n{keys}\nendpoint_url = {relay.url}\n")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_PROFILE", "typo")
    with pytest.raises(BadInput, match="typo"):
        place_of(str(prefix))
    monkeypatch.setenv("AWS_PROFILE", "lab")
    for variable in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "ENDPOINT_URL"):
        monkeypatch.delenv(f"AWS_{variable}")
    by_profile = place_of(str(prefix))
    assert by_profile.bucket.endpoint == relay.url  # before anything is sent
    assert [each.open().read() for each in Walk([by_profile])] == [RED]


@pytest.mark.parametrize(
    ("variables", "error", "words"),
    [
        ({"ACCESS_KEY_ID": "", "SECRET_ACCESS_KEY": ""}, Forbidden, "no AWS credentials"),
        ({"SECRET_ACCESS_KEY": "wrong"}, Forbidden, "refuses your AWS credentials"),
        ({"MAX_ATTEMPTS": "1"}, Unavailable, "answers 503"),
        ({}, BadInput, "no bucket called missing"),
    ],
)
def test_a_fault_of_the_whole_bucket_ends_the_run(relay, monkeypatch, variables, error, words):
    for name, value in variables.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    if error is Unavailable:
        relay.rule = lambda *_: (503, "SlowDown")
    with pytest.raises(error, match=words):
        list(Walk([place_of("s3://sia/a" if variables else "s3://missing")]))


def test_sidecars_beside_objects_are_as_those_beside_files(prefix, relay, tmp_path):
    folder = tmp_path / "photos"
    photo(folder / "x.jpg", "-Subject=in the photo", "-Rating=4", seed=1)
    edit(photo(folder / "x.NEF").with_suffix(".XMP"), "-XMP-crs:Exposure2012=1.5", "-Subject=trip")
    put(prefix, contents(folder))

    def annotate(place, concept):
        found = [Outcome(p.file, p.path, annotation(concept, p.file)) for p in Walk([place])]
        assert write(*found) == 0

    for concept in ("cat", "cairn"):
        annotate(folder, concept)
        annotate(prefix, concept)
    assert {each.name for each in prefix.iterdir()} == contents(folder).keys()
    for name in ("x.jpg.xmp", "x.NEF.xmp", "x.XMP"):
        there, here = tags(fetched(prefix / name, tmp_path)), tags(folder / name)
        ours = {"Subject", "HierarchicalSubject", "Rating", "Exposure2012"}
        assert {tag: there.get(tag) for tag in ours} == {tag: here.get(tag) for tag in ours}
    assert subjects(fetched(prefix / "x.jpg.xmp", tmp_path)) == ["trip", "in the photo", "cairn"]

    relay.requests.clear()
    annotate(prefix, "cairn")
    assert relay.paths("PUT") == []
    assert all(path.lower().endswith(".xmp") for path in relay.paths("GET"))


@pytest.mark.parametrize("exists", [False, True])
def test_an_edit_made_while_sia_writes_the_sidecar_is_kept(prefix, relay, tmp_path, exists):
    put(prefix, {"1.jpg": RED})
    outcome = Outcome("1.jpg", prefix / "1.jpg", annotation("cat", "1.jpg"))
    if exists:
        write(Outcome("1.jpg", outcome.path, annotation("cairn", "1.jpg")))
    edit(theirs := tmp_path / "theirs.xmp", "-Subject=mine")

    def get_in_first(method, *_):
        if method == "PUT":
            relay.rule = lambda *_: None
            put(prefix, {"1.jpg.xmp": theirs.read_bytes()})

    relay.rule = get_in_first
    assert write(outcome) == 0
    assert subjects(fetched(prefix / "1.jpg.xmp", tmp_path)) == ["mine", "cat"]


def test_a_provider_without_conditional_writes_gets_sidecars_too(prefix, relay, tmp_path):
    relay.rule = lambda _, path, headers, status: "If-None-Match" in headers and (501, "No")
    assert write(Outcome("../1.jpg", None, annotation("cat", "../1.jpg")), output=prefix) == 0
    assert subjects(fetched(prefix / "__/1.jpg.xmp", tmp_path)) == ["cat"]


def test_a_run_that_breaks_off_leaves_the_earlier_object(prefix):
    def outcomes():
        yield Outcome("1.jpg", None, annotation())
        raise Unavailable("gone")

    put(prefix, {"out.csv": b"earlier"})
    with pytest.raises(Unavailable):
        outputs.write(outcomes(), "csv", prefix / "out.csv", mpeg7=None, lookup=lookup())
    assert (prefix / "out.csv").read_bytes() == b"earlier"
    with pytest.raises(BadInput, match="is a folder"):
        outputs.write([], "csv", prefix, mpeg7=None, lookup=lookup())


def test_a_prefix_is_watched(system, stripes, prefix, relay):
    with watching(system, prefix, "-c", stripes, "-f", "mpeg7", "-o", prefix / "mpeg7"):
        eventually(lambda: len(relay.requests) > 2)
        put(prefix, {"new/1.jpg": RED})
        eventually((prefix / "mpeg7/new/1.jpg.xml").is_file)
    assert b"red" in (prefix / "mpeg7/new/1.jpg.xml").read_bytes()
