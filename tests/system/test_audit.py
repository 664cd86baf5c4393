"""Auditing a collection through the command line, the client and HTTP."""

import csv
import io
import json

import pytest
import sqlalchemy as sa

import sia
from sia_shared.errors import BadInput, Conflict, NotFound
from sia_shared.store import schema
from tests import patterns


@pytest.fixture
def uploads(system, stripes, tmp_path):
    """Twelve each of red, green and blue, and four of gold, which is none of them."""
    folder = patterns.folder(tmp_path / "uploads", range(20, 32))
    patterns.folder(folder, range(4), ["gold"])
    return {e.file: e.annotation for e in system.client.annotate_many(folder, stripes)}


def colour(file):
    return file.partition("/")[0].replace("gold", "none")


def check_all(client, name, see=colour):
    photos = client.draw_audit(name, 100).photos
    client.check(name, [sia.Check(id=e.id, concepts={"concept": (see(e.file),)}) for e in photos])
    return client.conclude_audit(name)


def test_a_sheet_is_drawn_filled_in_by_halves_and_scored(system, stripes, uploads, tmp_path):
    client, before = system.client, system.client.collection(stripes)
    client.annotate(patterns.photo("red", 0), stripes, file="an example.jpg")
    client.annotate(patterns.photo("red", 20), stripes, file="red/a copy.jpg")
    drawn = system.sia("audit", stripes, "--draw", 50)
    header, *rows = csv.reader(io.StringIO(drawn.stdout))
    assert (header, len(rows), {row[2] for row in rows}) == (["id", "file", "concept"], 40, {""})
    assert "Only 40 uploads" in drawn.stderr
    assert [photo.id for photo in client.draw_audit(stripes, 5).photos] == [r[0] for r in rows[:5]]

    def fill_in(count):
        filled = ([id, f, colour(f) * (at < count)] for at, (id, f, _) in enumerate(rows))
        (sheet := tmp_path / "sheet.csv").write_text("\n".join(map(";".join, [header, *filled])))
        return sheet

    half = system.sia("audit", stripes, "--labels", fill_in(20))
    assert "Only 20 were checked" in half.stdout, half.stderr
    whole = json.loads(system.sia("audit", stripes, "--labels", fill_in(40), "--json").stdout)
    assert (whole["checked"], whole["right"], whole["shown"], whole["result"]) == (
        40,
        36,
        36,
        "likely",
    )
    assert whole["precision"] == {
        "estimate": 1,
        "low": pytest.approx(0.0125 ** (1 / 36), 1e-3),
        "high": 1,
    }
    assert [each["label"] for each in whole["concepts"]] == ["blue", "green", "red"]
    assert client.collection(stripes).examples == before.examples
    assert client.collection(stripes).revision == before.revision
    assert {each.source for each in client.search("", stripes)} == {"machine"}


def test_thresholds_tighten_and_outlast_teaching_and_an_archive(system, stripes, uploads, tmp_path):
    def matched(name):
        return {each.file.partition("/")[0] for each in client.search("verdict:match", name)}

    def without_blue(file):
        return "none" if file.startswith("blue") else colour(file)

    # Their shape makes these the weakest matches, as a look-alike's would be.
    client = system.client
    for file, annotation in uploads.items():
        if file.startswith("blue"):
            client.delete(annotation.id)
    for number in range(8):
        client.annotate(
            patterns.photo("blue", number + 40, (120, 120)), stripes, file=f"blue/{number}"
        )
    assert matched(stripes) == {"red", "green", "blue"}
    report = check_all(client, stripes, without_blue)
    assert (report.untightened.right, report.right == report.matches) == (24, True)
    assert (report.confused[0].taken_for_label, matched(stripes)) == ("blue", {"red", "green"})

    client.feedback(uploads["red/20.jpg"].id, "red")
    assert client.fit(stripes).audit.held_out == 1
    client.export(stripes, tmp_path / "all.zip")
    copy = client.import_archive(tmp_path / "all.zip", f"{stripes}-copy").name
    assert client.learned(copy).audit.precision == client.learned(stripes).audit.precision
    assert matched(copy) == {"red", "green"}

    client.discard_audit(stripes)
    assert (client.learned(stripes).audit, matched(stripes)) == (None, {"red", "green", "blue"})


def test_a_change_is_scored_on_the_audit_before_it_is_made(system, stripes, uploads):
    before = check_all(system.client, stripes).recall
    shown = system.client.move_examples(
        stripes, [f"red/{n}.jpg" for n in range(5)], "blue", dry_run=True
    )
    [(was, now)] = [each.recall for each in shown.change.audited]
    assert was == before and now.estimate < was.estimate


def test_a_new_concept_is_left_out_until_checked_again(system, stripes, uploads, tmp_path):
    client = system.client
    check_all(client, stripes)
    audit = client.learn(stripes, patterns.folder(tmp_path / "more", range(50, 56), ["gold"])).audit
    assert (audit.unaudited, audit.precision.estimate, audit.untightened) == (("gold",), 1, None)
    again = check_all(client, stripes, lambda _: "gold")
    assert (again.unaudited, again.shown) == ((), 40)


def test_checks_are_refused_whole_taken_back_and_deleted_with_their_photos(
    system, stripes, uploads
):
    def said(id, *concepts):
        return sia.Check(id=id, concepts={"concept": concepts})

    def rows():
        counts = (
            sa.select(sa.func.count()).select_from(t).filter_by(collection=id) for t in tables
        )
        return [system.backend.store.database.value(count) for count in counts]

    client, tables = system.client, (schema.audits, schema.audited)
    id = system.backend.store.collections.get(stripes).id
    with pytest.raises(Conflict, match="has no audit"):
        client.conclude_audit(stripes)
    first, second, third = client.draw_audit(stripes, 3).photos
    with pytest.raises(
        BadInput, match=f"{second.file}: no concept is called 'gren'; nearest: green"
    ):
        client.check(stripes, [said(first.id, "red"), said(second.id, "gren")])
    other = next(e for e in uploads.values() if e.id not in (first.id, second.id, third.id))
    with pytest.raises(NotFound, match="has not drawn"):
        client.check(stripes, [said(other.id, "red")])
    assert [photo.open for photo in client.audit(stripes).photos] == [True] * 3

    client.check(stripes, [said(first.id), said(second.id, "red")])
    client.check(stripes, [sia.Check(id=second.id, concepts={"concept": None})])
    assert [photo.concepts for photo in client.audit(stripes).photos] == [{"concept": ()}, {}, {}]
    client.delete(first.id)
    assert rows() == [1, 2]
    client.delete_collection(stripes)
    assert rows() == [0, 0]


def test_an_audit_holds_when_the_collection_gains_a_facet(system, stripes, uploads, tmp_path):
    before, table = check_all(system.client, stripes), tmp_path / "examples" / "warmth.csv"
    table.write_text("file,warmth\nred/0.jpg,warm\nblue/0.jpg,cool\n")
    photos, facets = sia.labelled(table, facets=["warmth"]), {"facets": ["warmth"]}
    after = system.client.learn(stripes, photos, settings=facets).audit
    assert (after.checked, after.shown) == (before.checked, before.shown) == (40, 36)
