"""Every label of every facet reaches every format, and so does what a person rejected."""

import csv
import io
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import RDF, RDFS, Graph, Namespace, URIRef

from sia.outputs import table
from sia_shared.domain.annotation import Annotation
from sia_shared.domain.taxonomy import Concept, Facet, Taxonomy
from sia_shared.formats import label_studio
from sia_shared.formats.legend import legend_of
from sia_shared.formats.rows import FIXED
from sia_shared.formats.xmp.packet import Packet
from tests.annotator import test_mpeg7
from tests.readers import in_calamine, in_datumaro, in_label_studio
from tests.shared.annotations import written
from tests.shared.labelled import COLOUR, CONCEPTS, KEYWORDS, NS, ROOT, SHOP, part, photo
from tests.shared.photos import edit, tags
from tests.shared.test_xmp import sidecar, subjects

OA, SIA = Namespace("http://www.w3.org/ns/oa#"), Namespace("urn:sia:terms:")
BOX = (10, 20, 30, 40)
PHOTO = photo(
    *("shirt", "navy", "beach", "street", "park"),
    confirmed=["orange"],
    rejected=["park"],
    regions=(part("vest", "navy", "park", box=BOX, rejected=["park"]),),
)
"""A person has corrected the colour, and taken a place from the image and from its region."""


def rows(annotations, taxonomy=SHOP):
    return list(csv.DictReader(io.StringIO(written("csv", annotations, taxonomy).decode())))


def cells(row, *headings):
    return [row[heading] for heading in headings]


def printed(*annotations, **options):
    text = b"".join(table.write(annotations, colour=False, **options)).decode()
    return [" ".join(line.split()) for line in text.splitlines()]


def test_json_lines():
    line = written("jsonl", [PHOTO], SHOP)
    assert msgspec.json.decode(line, type=Annotation) == PHOTO
    park = {"facet": "place", "iri": NS + "park", "label": "park"}
    assert json.loads(line)["rejections"] == json.loads(line)["regions"][0]["rejections"] == [park]


def test_csv_has_columns_for_each_facet_and_property():
    whole, region = rows([PHOTO])
    assert cells(whole, "concept", "article", "colour") == ["shirt", "shirt", "orange"]
    assert cells(whole, "colour_confidence", "colour_source") == ["1.0", "person"]
    # `place` is the template's column.
    places = ("place", "facet:place", "facet:place_confidence", "facet:place_verdict", "rejected")
    assert cells(whole, *places) == ["", "beach; street", "0.9; 0.8", "match; match", "park"]
    assert cells(region, *places) == ["", "", "", "unknown", "park"]
    assert cells(whole, "aisle", "season", "property:Colour") == ["4", "summer; winter", ""]
    assert cells(region, "colour", "property:Colour") == ["navy", "#000080"]


def test_the_columns_depend_on_the_collection_alone():
    headers = {written("csv", each, SHOP).splitlines()[0] for each in ([], [photo()], [PHOTO])}
    assert len(headers) == 1
    [row, _] = in_calamine(written("xlsx", [PHOTO], SHOP))["Annotations"]
    assert ",".join(row).encode() in headers
    assert cells(row, "article_confidence", "facet:place", "aisle") == [0.9, "beach; street", "4"]


def test_a_lone_facet_of_several_is_headed_labels():
    some, none = rows(
        [photo(*each, taxonomy=KEYWORDS) for each in (["vest", "park"], [])], KEYWORDS
    )
    assert cells(some, "concept", "labels", "labels_confidence") == [
        "vest",
        "vest; park",
        "0.9; 0.8",
    ]
    assert cells(none, "verdict", "labels", "labels_verdict") == ["unknown", "", "unknown"]


NAMES = st.sampled_from(["a", "A", "a_source", "File", "labels", "concept", "facet:file", "=a"])


@given(st.lists(NAMES, min_size=1, max_size=3, unique_by=str.casefold), st.sets(NAMES, max_size=3))
def test_no_name_takes_another_column(facets, properties):
    branches = dict(zip(facets, ("article", "colour", "place"), strict=False))
    values = {name: (f"value {name}",) for name in properties}
    shirt = Concept(
        iri=NS + "shirt", name="", label="shirt", parents=(NS + "tops",), properties=values
    )
    declared = tuple(Facet(name, NS + root, several=True) for name, root in branches.items())
    taxonomy = Taxonomy(ROOT, CONCEPTS | {shirt.iri: shirt}, declared)
    [row] = rows([photo("shirt", "orange", "park", taxonomy=taxonomy)], taxonomy)
    assert len(row) == len(FIXED) + 4 * len(facets) + len(properties) + 3
    further = list(row.values())[len(FIXED) :]
    assert further[: 4 * len(facets) : 4] == ["shirt", "orange", "park"][: len(facets)]
    assert {text for [text] in values.values()} <= set(further)
    assert row["file"] == "1.jpg"


def test_coco(tmp_path):
    document = written("coco", [PHOTO], SHOP)
    read = in_datumaro(document, tmp_path)["1"]
    assert {(label, box.attributes["facet"], box.w) for label, box in read} == {
        ("shirt", "article", 100),
        ("orange", "colour", 100),
        ("beach", "place", 100),
        ("street", "place", 100),
        ("vest", "article", 30),
        ("navy", "colour", 30),
    }
    rejected = json.loads(document)["rejected"]
    assert [(each["image_id"], each["name"], each["bbox"]) for each in rejected] == [
        (1, "park", [0, 0, 100, 100]),
        (1, "park", list(BOX)),
    ]
    assert "rejected" not in json.loads(written("coco", [photo("shirt")], SHOP))


def test_web_annotations():
    graph = Graph().parse(data=written("jsonld", [PHOTO], SHOP), format="json-ld")
    said = {
        item.removeprefix("urn:sia:annotation:p"): tuple(
            str(graph.value(item, path) or "")
            for path in (SIA.facet, OA.hasBody / RDF.value, SIA.rejected / RDFS.label)
        )
        for item in graph.subjects(RDF.type, OA.Annotation)
    }
    assert said == {
        "": ("article", "shirt", ""),
        "#label-2": ("colour", "orange", ""),
        "#label-3": ("place", "beach", "park"),
        "#label-4": ("place", "street", ""),
        "#region-1": ("article", "vest", ""),
        "#region-1-label-2": ("colour", "navy", ""),
        "#region-1-label-3": ("place", "", "park"),
    }
    assert set(graph.objects(None, SIA.rejected)) == {URIRef(NS + "park")}


def test_label_studio():
    config = label_studio.config(legend_of(SHOP))
    [task] = in_label_studio(written("label-studio", [PHOTO], SHOP), config)
    results = task["predictions"][0]["result"]
    assert [(each["from_name"], each["value"][each["type"]]) for each in results] == [
        ("article", ["shirt"]),
        ("colour", ["orange"]),
        ("place", ["beach", "street"]),
        ("article-boxes", ["vest"]),
        ("colour-boxes", ["navy"]),
    ]
    assert results[3]["id"] == results[4]["id"]
    assert len({each["id"] for each in results}) == 4
    assert task["data"]["rejected"] == "park"
    assert b'<Choices name="place" toName="image" choice="multiple"' in config


def test_a_facets_root_is_no_label_of_the_legend():
    assert {facet.name: list(facet.concepts.values()) for facet in legend_of(SHOP).facets} == {
        "article": ["shirt", "tops", "vest"],
        "colour": ["navy", "orange"],
        "place": ["beach", "park", "street"],
    }


def test_mpeg7_has_an_individual_for_each_label():
    find = test_mpeg7.written(PHOTO, SHOP)

    def labels(segment):
        ids = find(f"//*[@id='{segment}']/m:SemanticRef/@idref")
        texts = "m:Header//m:Setting[@name='facet' or @name='rejectedLabel']/@value"
        return [
            (find(f"string(//*[@id='{id}']/m:Label/m:Name)"), *find(f"//*[@id='{id}']/{texts}"))
            for id in ids
        ]

    assert labels("image") == [
        ("shirt", "article"),
        ("orange", "colour"),
        ("beach", "place", "park"),
        ("street", "place"),
    ]
    assert labels("region1") == [
        ("vest", "article"),
        ("navy", "colour"),
        ("unknown", "place", "park"),
    ]
    assert {("street", "street"), ("navy", "navy")} <= test_mpeg7.relations(find, "exemplifies")
    assert set(find("//m:Setting[@name='rejected']/@value")) == {NS + "park"}


def test_xmp_has_every_keyword_under_its_facet(tmp_path):
    (path := tmp_path / "1.jpg.xmp").write_bytes(sidecar(PHOTO, None))
    read = tags(path)
    assert read["Subject"] == ["orange", "vest", "navy", "shirt", "beach", "street"]
    assert read["HierarchicalSubject"][:3] == ["colour|orange", "article|tops|vest", "colour|navy"]
    beach = read["Findings"][2]
    assert (beach["Facet"], beach["Label"], beach["Rejected"]) == ("place", "beach", "park")


@pytest.mark.parametrize(
    ("facets", "path"),
    [
        ((Facet("where", NS + "place"),), "park"),
        ((Facet("concept", NS + "place"), COLOUR), "park"),
        (KEYWORDS.declared, "place|park"),
    ],
)
def test_a_facets_root_is_left_out_of_paths_where_it_says_nothing(facets, path):
    document = sidecar(photo("park", taxonomy=Taxonomy(ROOT, CONCEPTS, facets)), None)
    assert Packet(document).texts("lr:hierarchicalSubject") == [path]


def test_a_sidecar_changes_one_keyword_at_a_time(tmp_path):
    (path := tmp_path / "1.jpg.xmp").write_bytes(sidecar(photo("shirt", "beach", "park"), None))
    edit(path, "-Subject-=beach", "-Subject+=sale")
    later = photo("shirt", "navy", "beach", "park", "street", rejected=["park"])
    document = sidecar(later, path.read_bytes())
    assert subjects(document) == ["sale", "shirt", "navy", "street"]
    assert sidecar(later, document) == document
    # The file's metadata changes, so it gets a new annotation that no person has seen.
    assert "park" not in subjects(sidecar(photo("shirt", "park", id="new"), document))


def test_the_table_has_a_row_for_each_label():
    assert printed(PHOTO) == [
        "File Facet Verdict Concept Confidence Ancestry",
        "1.jpg article match shirt 90% tops",
        "colour match orange by a person",
        "place match beach (not park) 90%",
        "place match street 80%",
        "region 1 at 10,20 30x40 article match vest 90% tops",
        "colour match navy 90%",
        "place unknown (not park) by a person",
    ]


def test_a_rejected_answer_shows_in_a_collection_without_facets():
    plain = Taxonomy(ROOT, CONCEPTS)
    rejected = photo("vest", rejected=["vest"], taxonomy=plain)
    assert printed(rejected)[1] == "1.jpg unknown (not vest) by a person"
    [row] = rows([rejected], plain)
    assert cells(row, "verdict", "source", "rejected") == ["unknown", "person", "vest"]
    assert "labels" not in row


def test_the_key_explains_only_what_the_table_shows():
    def explained(*annotations):
        return [
            line.partition(":")[0] for line in printed(*annotations, explain=True) if ":" in line
        ]

    assert explained(PHOTO) == ["Facet", "Confidence", "Ancestry", "unknown", "not"]
    assert explained(photo("vest", taxonomy=KEYWORDS)) == ["Confidence", "Ancestry"]
    assert explained() == []
