from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.domain.annotation import Metadata, Template
from sia_shared.errors import BadInput
from sia_shared.formats.xmp import answers
from sia_shared.formats.xmp.packet import Packet
from sia_shared.formats.xmp.sidecar import Sidecar
from tests.shared.annotations import AWKWARD, annotation, labelled_as, region, written
from tests.shared.photos import edit, tags

EDITED = b"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:darktable="http://darktable.sf.net/" xmlns:dc="http://purl.org/dc/elements/1.1/"
    xmp:Rating="4" darktable:history_end="7">
   <dc:subject><rdf:Seq><rdf:li>holiday</rdf:li><rdf:li>cairn</rdf:li></rdf:Seq></dc:subject>
   <dc:description><rdf:Alt><rdf:li xml:lang="x-default">Toto</rdf:li></rdf:Alt></dc:description>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>"""


@pytest.fixture
def exiftool(tmp_path):
    """Reads a sidecar's tags or, given edits, returns the sidecar as exiftool rewrites it."""

    def run(document, *edits):
        path = tmp_path / "1.jpg.xmp"
        path.write_bytes(document)
        if not edits:
            return tags(path)
        edit(path, *edits)
        return path.read_bytes()

    return run


def sidecar(answer, existing):
    opened = Sidecar(Packet(existing))
    answers.put(opened, [answer])
    return opened.save() or existing


def subjects(document):
    return Packet(document).texts("dc:subject")


def test_a_new_sidecar_is_valid_and_says_everything(exiftool):
    regions = (region("cat", source="person"), region(None))
    tags = exiftool(sidecar(annotation(regions=regions, keywords=("cat", "cairn")), None))
    assert tags["Subject"] == ["cat", "cairn"]
    assert tags["HierarchicalSubject"] == ["animal|cat", "animal|dog|terrier|cairn"]
    assert tags["TagsList"] == ["animal/cat", "animal/dog/terrier/cairn"]
    assert "Description" not in tags
    assert [(each["Verdict"], each["Source"], each.get("Box")) for each in tags["Findings"]] == [
        ("match", "machine", None),
        ("match", "person", "10,20,30,40"),
        ("unknown", "machine", "10,20,30,40"),
    ]


def test_what_people_and_other_tools_wrote_is_kept(exiftool):
    tags = exiftool(sidecar(annotation("cat"), sidecar(annotation("cairn"), EDITED)))
    assert tags["Subject"] == ["holiday", "cairn", "cat"]
    assert tags["HierarchicalSubject"] == ["holiday", "cairn", "animal|cat"]
    assert (tags["Rating"], tags["History_end"], tags["Description"]) == (4, 7, "Toto")


def test_our_labels_are_still_known_after_another_tool_rewrites_the_file(exiftool):
    edited = exiftool(sidecar(annotation("cairn"), None), "-Subject+=beach", "-Rating=5")
    tags = exiftool(sidecar(annotation("cat"), edited))
    assert (tags["Subject"], tags["Rating"]) == (["beach", "cat"], 5)
    assert len(tags["Findings"]) == 1


def test_unknown_adds_no_keyword_and_takes_ours_away(exiftool):
    tags = exiftool(sidecar(annotation(None), sidecar(annotation("cairn"), None)))
    assert not tags.keys() & {"Subject", "HierarchicalSubject", "TagsList", "Description"}


@pytest.mark.parametrize(("name", "paths"), [("cairn", ["dog|terrier|cairn"]), ("animal", None)])
def test_a_made_up_root_is_never_written(name, paths, exiftool):
    concept = replace(annotation(name).concept, made_up_root=True)
    document = sidecar(annotation(name, concept=concept, collection="c"), None)
    assert exiftool(document).get("HierarchicalSubject") == paths
    assert b"animal" not in document.replace(b"/animals#cairn", b"").replace(b"id-animal", b"")


def test_a_download_starts_from_the_keywords_and_caption_stored_with_the_annotation(exiftool):
    said = Metadata(width=1, height=1, keywords=(("Italy", "Rome"),), captions={"x-default": "Us"})
    tags = exiftool(written("xmp", [annotation("cat", metadata=said)]))
    assert (tags["TagsList"], tags["Description"]) == (["Italy/Rome", "animal/cat"], "Us")


def test_a_template_goes_to_iptcs_fields_and_leaves_what_people_put_there(exiftool):
    words = {field: (f"some {field}",) for field in vars(Template())}
    once = sidecar(annotation(template=Template(**words)), exiftool(EDITED, "-PersonInImage=Bo"))
    tags = exiftool(once)
    assert tags["PersonInImage"] == ["Bo", "some agents"]
    assert tags["LocationShown"] == [{"Sublocation": "some place"}]
    assert tags["ArtworkOrObject"] == [{"AOTitle": "some objects"}]
    assert (tags["Event"], tags["Description"]) == ("some activity", "Toto")
    assert all(Packet(once).texts(f"sia:{key.title()}") == [f"some {key}"] for key in words)
    tags = exiftool(sidecar(annotation(), once))
    assert tags["PersonInImage"] == ["Bo"]
    assert not tags.keys() & {"LocationShown", "ArtworkOrObject", "Event"}


def test_a_templates_word_that_a_person_removed_stays_out_of_iptcs_field(exiftool):
    described = annotation(template=Template(agents=("Ann", "Bo")))
    edited = exiftool(sidecar(described, None), "-PersonInImage-=Ann")
    assert exiftool(sidecar(described, sidecar(described, edited)))["PersonInImage"] == ["Bo"]


def test_labels_stay_text_and_one_level_deep(exiftool):
    labels = [*(label.replace("a/b", "c/d") for label in AWKWARD), "bell\x07"]
    tags = exiftool(written("xmp", map(labelled_as, labels)))
    assert tags["Subject"] == [*labels[:-1], "bell\ufffd"]
    assert [path.count("|") for path in tags["HierarchicalSubject"]] == [1] * len(labels)
    assert [path.count("/") for path in tags["TagsList"]] == [1] * len(labels)


@given(st.text(), st.sampled_from([None, EDITED]))
def test_any_label_can_be_written_again_and_taken_back(label, existing):
    once = sidecar(labelled_as(label), existing)
    assert subjects(sidecar(labelled_as(label), once)) == subjects(once)
    assert subjects(sidecar(annotation(None), once)) == subjects(existing)


@pytest.mark.parametrize("existing", [None, EDITED])
def test_writing_the_same_answer_again_changes_no_byte(existing):
    once = sidecar(annotation(), existing)
    assert sidecar(annotation(), once) == once


@pytest.mark.parametrize("existing", [EDITED[:200], b"<html/>", b"\xff\xd8\xff"])
def test_a_sidecar_that_is_not_xmp_is_refused(existing):
    with pytest.raises(BadInput, match="the sidecar is not"):
        sidecar(annotation(), existing)


def test_a_sidecar_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "private").write_text("secret")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>\n<x:xmpmeta'
    existing = EDITED.replace(b"<x:xmpmeta", doctype.encode()).replace(b"Toto", b"&e;")
    assert b"secret" not in sidecar(annotation(), existing)


def test_one_sidecar_cannot_describe_two_images():
    with pytest.raises(BadInput, match="one image"):
        written("xmp", [annotation(file="1.jpg"), annotation(file="2.jpg")])
