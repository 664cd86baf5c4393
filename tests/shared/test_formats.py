import csv
import io
import json
import re
import tracemalloc
from pathlib import Path

import msgspec
import pyoxigraph
import pytest
from rdflib import RDF, Graph, Namespace, URIRef
from rdflib.namespace import DCTERMS, FOAF

from sia_shared.domain.annotation import Annotation, Metadata, Template
from sia_shared.errors import BadInput
from sia_shared.formats import FORMATS, render
from sia_shared.formats import csv as sia_csv
from tests.shared.annotations import AWKWARD, NS, annotation, labelled_as, lookup, region, written

OA = Namespace("http://www.w3.org/ns/oa#")
STREAMING = ["jsonl", "csv", "xlsx", "coco", "label-studio", "jsonld"]
MIXED = [
    annotation("cairn", "é 1#.jpg", regions=(region("cairn"), region("cat"), region(None))),
    annotation("terrier", "2.jpg", box=(1, 2, 3, 4)),
    annotation(None, "3.jpg"),
    annotation("cat", "2.jpg", box=(5, 6, 7, 8), source="person"),
    annotation("retriever", "4.jpg"),
]


def text(name, annotations):
    return written(name, annotations).decode()


def rows(annotations):
    return list(csv.DictReader(io.StringIO(text("csv", annotations), newline="")))


def graph(annotations, base=None):
    document = written("jsonld", annotations, base=base)
    return Graph().parse(data=document, format="json-ld", base="file:///p/")


def test_json_lines_read_back_as_the_same_annotations():
    lines = text("jsonl", MIXED).splitlines()
    assert [msgspec.json.decode(line, type=Annotation) for line in lines] == MIXED


def test_csv_has_a_row_for_each_image_and_region():
    columns = ("file", "region", "verdict", "concept", "source", "x")
    assert [tuple(row[column] for column in columns) for row in rows(MIXED[:4])] == [
        ("é 1#.jpg", "", "match", "cairn", "machine", ""),
        ("é 1#.jpg", "1", "match", "cairn", "machine", "10"),
        ("é 1#.jpg", "2", "match", "cat", "machine", "10"),
        ("é 1#.jpg", "3", "unknown", "", "machine", "10"),
        ("2.jpg", "", "broader", "terrier", "machine", "1"),
        ("3.jpg", "", "unknown", "", "machine", ""),
        ("2.jpg", "", "match", "cat", "person", "5"),
    ]
    assert rows(MIXED)[0]["properties"] == "hasSize: small"


def test_csv_keeps_its_first_columns_and_has_one_for_each_property():
    first, _, cat, *_ = rows(MIXED)
    assert " ".join(first).startswith(
        "file verdict concept confidence source name iri path definition properties page region "
        "x y width height date photographer collection revision id "
    )
    assert list(first)[-3:] == ["coat colour", "hasSize", "property:source"]
    assert (first["hasSize"], first["property:source"]) == ("small", "")
    assert (cat["source"], cat["property:source"]) == ("machine", "shelter")


def test_csv_rows_fit_the_header_of_an_earlier_file():
    lines = sia_csv.lines([annotation()], ["hasSize", "gone", "file"])
    assert list(lines) == [b"small,,a/1.jpg\r\n"]


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1"])
def test_csv_cells_never_start_a_formula(formula):
    [row] = rows([labelled_as(formula, file=formula)])
    assert row["concept"] == row["file"] == "'" + formula


def test_a_template_reaches_csv_and_web_annotations():
    template = Template(agents=("Ann", "Bo"), place=("=Rome",))
    described = [annotation(template=template, regions=(region("cat"),))]
    whole, part = rows(described)
    assert (whole["agents"], whole["place"], whole["time"]) == ("Ann; Bo", "'=Rome", "")
    assert part["agents"] == ""
    sia = Namespace("urn:sia:terms:")
    agents = graph(described).subject_objects(sia.template / sia.agents)
    assert {(str(item), str(name)) for item, name in agents} == {
        ("urn:sia:annotation:id-cairn", name) for name in template.agents
    }


@pytest.mark.parametrize("name", ["csv", "jsonl", "jsonld", "coco"])
def test_an_answer_by_name_alone_says_so(name):
    by_name, by_examples = (
        written(name, [annotation(basis=basis)]) for basis in ("name", "examples")
    )
    assert b"examples" in by_examples
    assert by_examples.replace(b"examples", b"name", 1) == by_name


def test_csv_has_the_position_as_numbers_where_it_is_kept():
    placed = annotation(metadata=Metadata(width=1, height=1, gps=(-33.5, -70.25)))
    found = [(row["latitude"], row["longitude"]) for row in rows([placed, annotation()])]
    assert found == [("-33.5", "-70.25"), ("", "")]


def test_web_annotations_give_target_concept_and_creator():
    read = graph(MIXED)
    assert len(set(read.subjects(RDF.type, OA.Annotation))) == 8
    whole = URIRef("urn:sia:annotation:id-cairn")
    assert read.value(whole, OA.hasTarget) == URIRef("urn:sia:image:id-cairn/%C3%A9%201%23.jpg")
    assert list(read.objects(whole, OA.hasBody / OA.hasSource)) == [URIRef(NS + "cairn")]
    boxed = URIRef("urn:sia:annotation:id-cat")
    assert str(read.value(boxed, OA.hasTarget / OA.hasSelector / RDF.value)) == "xywh=5,6,7,8"
    assert read.value(boxed, DCTERMS.creator / RDF.type) == FOAF.Person
    unknown = URIRef("urn:sia:annotation:id-None")
    assert str(read.value(unknown, URIRef("urn:sia:terms:verdict"))) == "unknown"
    assert read.value(unknown, OA.hasBody) is None


def test_targets_survive_a_parser_with_no_base_and_tell_namesakes_apart():
    photos = [
        annotation(id=id, file=file, box=box, metadata=Metadata(width=9, height=9, fingerprint=id))
        for id, file, box in [("a", "é 1.jpg", None), ("b", "é 1.jpg", (1, 2, 3, 4))]
    ]
    photos.append(annotation(file="https://example.org/a b.jpg?size=2"))
    triples = pyoxigraph.parse(written("jsonld", photos), pyoxigraph.RdfFormat.JSON_LD)
    links = (str(OA.hasTarget), str(OA.hasSource))
    assert {each.object.value for each in triples if each.predicate.value in links} >= {
        "urn:sia:image:a/%C3%A9%201.jpg",
        "urn:sia:image:b/%C3%A9%201.jpg",
        "https://example.org/a%20b.jpg?size=2",
    }


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("https://example.org/my photos", "https://example.org/my%20photos/a/1.jpg"),
        ("https://example.org/my%20photos/", "https://example.org/my%20photos/a/1.jpg"),
        (".", "file:///p/a/1.jpg"),
    ],
)
def test_a_base_says_where_the_targets_are(base, target):
    assert list(graph([annotation()], base).objects(None, OA.hasTarget)) == [URIRef(target)]


@pytest.mark.parametrize("label", [*AWKWARD, "bell\x07 nul\0 line\nbreak"])
def test_labels_stay_text(label):
    one = [labelled_as(label)]
    assert json.loads(text("jsonl", one))["concept"]["label"] == label
    assert rows(one)[0]["concept"].removeprefix("'") == label
    assert [str(value) for value in graph(one).objects(None, RDF.value)] == [label]


def test_no_annotations_make_valid_documents():
    assert rows([]) == []
    assert list(graph([]).subjects(RDF.type, OA.Annotation)) == []


@pytest.mark.parametrize("name", STREAMING)
def test_memory_does_not_grow_with_the_number_of_annotations(name):
    def peak(count):
        many = (annotation(file=f"{'x' * 500}{n}", id="y" * 5000) for n in range(count))
        tracemalloc.start()
        assert sum(map(len, render(name, many, lookup()))) > 10 * count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    written(name, [])  # so that its imports do not count
    assert peak(1000) < peak(250) + 200_000


def test_the_manual_lists_every_format():
    manual = (Path(__file__).parents[2] / "docs/outputs.md").read_text().split("\n## ")[0]
    assert set(re.findall(r"^\| \[?`([\w-]+)`", manual, re.MULTILINE)) == {"table", *FORMATS}


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(BadInput, match="choose from mpeg7, xmp, jsonl, csv"):
        written("packet", [])
