"""An audit's sample, and what a person writes on its sheet."""

import csv
import io

import pytest
from msgspec.structs import replace

from sia.catalogue.audit_sheet import filled_in, to_fill_in
from sia_shared.domain.audit import Draw, StoredAudit
from sia_shared.domain.checking import concepts_meant
from sia_shared.domain.taxonomy import Facet
from sia_shared.errors import BadInput
from sia_shared.wire.audit import Audit, AuditedPhoto, Question
from tests.annotator.samples import built
from tests.ranker.made_up import taxonomy
from tests.workbooks import xlsx

KNOWN = taxonomy("ab")
[FACET] = KNOWN.facets


def draw(audit, order, count, known=KNOWN):
    audit = audit.knowing(known)
    return audit.drawing(audit.stretch(order, count), Draw(len(audit.draws), len(order)))


def check(audit, photos, shown=("a",), known=KNOWN):
    done = (e.checked({FACET: shown}, known) if e.photo in photos else e for e in audit.photos)
    return replace(audit, photos=tuple(done))


def sample(audit):
    return "".join(each.photo for each in audit.sample()[1])


def test_drawing_again_gives_the_open_photos_before_new_ones():
    first = draw(StoredAudit(0), "pqrstuvw", 4)
    assert draw(first, "pqrstuvw", 4) == draw(first, "pqrstuvw", 2) == first
    second = draw(check(first, "pqs"), "pqrstuvw", 3)
    assert (sample(second), [e.photo for e in second.photos if e.open]) == ("pqrstu", [*"rtu"])


def test_a_draw_among_more_photos_counts_once_it_is_half_checked_and_is_fair_to_the_new():
    grown = draw(check(draw(StoredAudit(0), "pqrstuvw", 6), "pqrstu"), "ApBCDEqFrstuvw", 4)
    assert sample(grown) == sample(check(grown, "A")) == "pqrstu"
    assert sample(check(grown, "AB")) == "pABCD"


def test_a_new_concept_is_unaudited_until_the_photos_that_may_show_it_are_checked_again():
    audit, more = check(check(draw(StoredAudit(0), "pqr", 2), "p"), "q", ()), taxonomy("abc")
    assert (audit.unaudited(KNOWN), audit.unaudited(more)) == (set(), {"c"})
    assert audit.unaudited(taxonomy("", {"a": ("parent",), "b": ("parent",)})) == set()
    audit = draw(audit, "pqr", 1, more)
    assert ([e.photo for e in audit.photos if e.open], audit.unaudited(more)) == (["q"], {"c"})
    assert check(audit, "q", ("c",), more).unaudited(more) == set()


def test_checks_follow_a_merge_and_a_removal():
    [photo] = check(draw(StoredAudit(0), "p", 1), "p").photos
    removed = taxonomy("ab", retired="a")
    merged = {**removed.concepts, "a": replace(removed.concepts["a"], replaced_by="b")}
    assert photo.shown(removed) == {"concept": set()}
    assert photo.shown(replace(removed, concepts=merged)) == {"concept": {"b"}}


SHOP = built("Dairy/Milk", "Oat/Milk", "Fruit/Pink-Lady")[0]


@pytest.mark.parametrize(
    ("written", "path"),
    [
        ("PINK_LADY", "Fruit/Pink-Lady"),
        ("Oat > Milk", "Oat/Milk"),
        ("dairy/milk", "Dairy/Milk"),
        ("None.", None),
        ("none of these", None),
    ],
)
def test_a_concept_is_known_by_its_name_or_its_path(written, path):
    meant = [SHOP.concept_of(tuple(path.split("/")))] if path else []
    assert concepts_meant([written], SHOP.facets[0], SHOP) == meant


@pytest.mark.parametrize(
    ("written", "several", "complaint"),
    [
        (["Milk"], False, "could be several concepts"),
        (["Pink Lday"], False, "nearest: Pink.Lady. For none of ours, write `none`"),
        (["-"], False, "no concept is called '-'"),
        (["Fruit", "Oat"], False, "takes one answer"),
        (["Fruit", "none"], True, "`none` stands alone"),
    ],
)
def test_what_cannot_be_understood_is_refused(written, several, complaint):
    with pytest.raises(BadInput, match=complaint):
        concepts_meant(written, Facet("concept", SHOP.root, several), SHOP)


IDS = ["1234567890123456789012e3", "a" * 24, "b" * 24]
FILES = ["=1.jpg", "é/2, b.jpg", "3.jpg"]


def audit_of(*facets):
    photos = (
        AuditedPhoto(id=id, file=file, page=1, box=None, concepts={}, open=True)
        for id, file in zip(IDS, FILES, strict=True)
    )
    questions = (Question(facet=name, root="", several=name == "tags") for name in facets)
    return Audit(questions=tuple(questions), photos=tuple(photos))


def read(tmp_path, content, audit, notes=None):
    (path := tmp_path / "sheet").write_bytes(content)
    checks = filled_in(path, audit, note=(notes if notes is not None else []).append)
    return {each.id: each.concepts for each in checks}


def as_csv(*rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


HEADER, *BLANK = csv.reader(line.decode() for line in to_fill_in(audit_of("breed")))
ROWS = [[*row[:2], said] for row, said in zip(BLANK, ["pug", "none", ""], strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        as_csv(HEADER, *ROWS),
        as_csv(["Audit, May"], [], ["ID", "File", "Breed"], *ROWS[::-1], ROWS[0], separator=";"),
        as_csv(HEADER, ["1.23457E+24", *ROWS[0][1:]], ROWS[1], [*ROWS[2][:2], "NA"]),
        as_csv(*([file, said] for _, file, said in [HEADER, *ROWS])),
        as_csv(*([said, id] for id, _, said in [HEADER, *ROWS]), separator="\t"),
        xlsx([*HEADER, "notes"], *([*row, "blurred"] for row in ROWS)),
    ],
    ids=["clean", "untidy", "spoilt id", "no ids", "no files", "workbook"],
)
def test_a_sheet_is_read_as_people_save_it(tmp_path, content):
    assert (HEADER, BLANK[0]) == (["id", "file", "concept"], [IDS[0], "'=1.jpg", ""])
    found = {
        id: set(said["breed"]) for id, said in read(tmp_path, content, audit_of("breed")).items()
    }
    assert found == {IDS[0]: {"pug"}, IDS[1]: {"none"}}


def test_each_facet_has_a_column_and_several_labels_share_a_cell(tmp_path):
    audit, notes = audit_of("file", "tags"), []
    [header, *_] = csv.reader(line.decode() for line in to_fill_in(audit))
    rows = [[IDS[0], "", "rasp", "dog; cat"], [IDS[1], "", "", "none"], ["", "9.jpg", "x", ""]]
    assert read(tmp_path, as_csv(header, *rows), audit, notes) == {
        IDS[0]: {"file": ("rasp",), "tags": ("dog", "cat")},
        IDS[1]: {"tags": ("none",)},
    }
    assert notes[0].endswith("Left out photos that the audit has not drawn: line 4")


@pytest.mark.parametrize(
    ("rows", "complaint"),
    [
        ([HEADER, [IDS[1], FILES[2], "pug"]], "line 2 has one photo's id and another's file"),
        ([HEADER, ["c" * 24, "9.jpg", "pug"]], "none of its photos is in the audit"),
        ([["id", "file", "remark"], ROWS[0]], "--column concept=HEADING"),
    ],
)
def test_a_sheet_that_cannot_be_trusted_is_refused(tmp_path, rows, complaint):
    with pytest.raises(BadInput, match=complaint):
        read(tmp_path, as_csv(*rows), audit_of("concept"))
