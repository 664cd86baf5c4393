import csv
import io
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from sia_shared.domain.annotation import Metadata, SpatialRelation, Template
from sia_shared.formats import mpeg7
from tests.annotator.samples import annotation, built, dogs, region, vectors
from tests.needs import data

NAMESPACES = {"m": "urn:mpeg:mpeg7:schema:2001", "xsi": "http://www.w3.org/2001/XMLSchema-instance"}


@cache
def schema():
    return etree.XMLSchema(etree.parse(data("mpeg7/mpeg7-v1.xsd")))


def written(described, taxonomy=None, region_vectors=()):
    """An XPath evaluator, once the document is valid and its references resolve."""
    document = etree.fromstring(
        mpeg7.write(described, taxonomy or dogs(), vectors(), region_vectors)
    )
    schema().assertValid(document)
    find = etree.XPathEvaluator(document, namespaces=NAMESPACES)
    ids = find("//@id")
    assert len(ids) == len(set(ids))
    assert {each.removeprefix("#") for each in find("//@source | //@target | //@idref")} <= set(ids)
    return find


def relations(find, term):
    def label(reference):
        return find(f"string(//*[@id='{reference[1:]}']/m:Label/m:Name)")

    found = find(f"//m:Relation[@type='urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:{term}']")
    return {(label(each.get("source")), label(each.get("target"))) for each in found}


def test_classes_individuals_and_properties_are_mapped_in_pairs():
    find = written(annotation("malamute"))
    assert relations(find, "specializes") == {
        ("malamute", "sled dog"),
        ("sled dog", "working dog"),
        ("working dog", "dog"),
    }
    assert {("dog", "Size"), ("malamute", "large")} <= relations(find, "property")
    assert {("malamute", "malamute"), ("large", "Size")} <= relations(find, "exemplifies")
    for term, inverse in [
        ("specializes", "generalizes"),
        ("property", "propertyOf"),
        ("exemplifies", "exemplifiedBy"),
    ]:
        assert {(b, a) for a, b in relations(find, term)} == relations(find, inverse)
    assert find("//m:MediaOccurrence//m:MediaUri/text()") == ["photos/dog.jpg"]


def test_a_number_is_a_datatype_property():
    taxonomy, _ = built(vocabulary="concept,legs\nant,6")
    find = written(annotation("ant", taxonomy), taxonomy)
    assert find("//m:Property/m:Term[m:Name='legs']/m:Definition/text()") == ["6"]


def test_descriptors_have_the_counts_that_they_state():
    find = written(annotation("pug"))
    values = {etree.QName(each).localname: each.text for each in find("//m:VisualDescriptor/*")}
    assert len(values.pop("Coeff").split()) == find("number(//@numOfCoeff)") == 256
    assert len(values.pop("Values").split()) == 16 << int(find("number(//@colorQuant)"))
    assert len(values.pop("BinCounts").split()) == 80
    assert list(values.values()) == ["0", "6", "1", "1 2 3 4 5", "7 0", "2 3"]


@pytest.mark.parametrize(
    ("name", "verdict", "source"),
    [("pug", "match", "person"), ("terrier", "broader", "machine"), (None, "unknown", "machine")],
)
def test_the_verdict_and_who_gave_it_are_recorded(name, verdict, source):
    [label] = annotation(name).labels
    find = written(annotation(name, labels=(replace(label, verdict=verdict, source=source),)))
    assert find("//m:Header//m:Setting/@value") == [verdict, source]
    assert bool(relations(find, "exemplifies")) == (name is not None)


def test_a_box_and_regions_are_still_regions():
    described = annotation(
        "pug",
        box=(1, 2, 300, 400),
        regions=(region("pug"), region("whippet"), region(None)),
        relations=(SpatialRelation(subject=1, relation="left of", object=0),),
    )
    find = written(described, region_vectors=[vectors(), vectors(), {}])
    assert find("//m:StillRegion//m:Box/text()") == ["1 300 2 400", *["10 30 20 40"] * 3]
    assert find("//m:StillRegion[m:VisualDescriptor]/@id") == ["box", "region1", "region2"]
    (relation,) = find("//m:StillRegion[@id='region2']/m:Relation")
    assert relation.get("target") == "#region1"
    declared = "concat(//m:ClassificationScheme/@uri, ':', //m:Term[m:Name='left of']/@termID)"
    assert relation.get("type") == find(declared) == "urn:sia:cs:SpatialRelationCS:left"


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("2009-07-14T16:20:05.25Z", ["2009-07-14T16:20:05+00:00"]),
        ("2009-07-14T16:20:05", ["2009-07-14T16:20:05"]),
        ("2009-07-14", ["2009-07-14"]),
        ("last summer", []),
    ],
)
def test_metadata_and_the_template_are_written(date, expected):
    metadata = Metadata(width=4, height=3, date=date, photographer="P", camera="C", gps=(1.5, -2))
    template = Template(place=("beach",), activity=("run",), impressions=("joy",))
    find = written(annotation("pug", metadata=metadata, template=template))
    assert find("//m:TimePoint/text()") == expected
    assert find("//m:GivenName/text() | //m:CreationTool//m:Name/text()") == ["P", "C"]
    assert find("//m:Point/@latitude") == ["1.5"]
    assert find("//m:Where/*/text() | //m:WhatAction/*/text()") == ["run", "beach"]
    assert find("//m:TextAnnotation[@type='impressions']/*/text()") == ["joy"]


def test_markup_stays_text_and_file_names_are_encoded():
    text = "<b>& 50% 犬 <?gap ?>\n"
    find = written(annotation("pug", file="a b/é#.jpg", keywords=(text,)))
    assert find("//m:Keyword/text()") == [text]
    assert find("//m:Image/m:MediaLocator/*/text()") == ["a%20b/%C3%A9%23.jpg"]


@given(st.text() | st.sampled_from(["\x00\x1b", "\ufffe", "//a:b/[", "1", "]]>"]))
def test_any_text_gives_a_valid_document(text):
    file = io.StringIO()
    csv.writer(file).writerows([("concept", f"has {text}!"), (f"{text}!", text)])
    taxonomy, _ = built(vocabulary=file.getvalue())
    (iri,) = taxonomy.children[taxonomy.root]
    described = annotation(
        iri,
        taxonomy,
        file=text + "\udcff",
        keywords=(text,),
        metadata=Metadata(width=1, height=1, date=text, photographer=text, camera=text),
        template=Template(agents=(text,), relations=(text,)),
    )
    assert len(written(described, taxonomy)("//m:Keyword")) == 1
