import socket
import sys

import pytest
import rdflib

from sia_shared.errors import BadInput
from tests.annotator.samples import built, named, notes, of_folder, paths
from tests.needs import data

PREFIXES = """# A comment may come first.
@prefix : <http://zoo.example/#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix dct: <http://purl.org/dc/terms/> .
"""
ZOO = f"""{PREFIXES}
:Animal a owl:Class ; :diet "anything" ; :legs 4 .
:Cat a owl:Class ; rdfs:label "Katze"@de, "cat"@en-GB ;
    owl:equivalentClass [
        owl:intersectionOf (:Animal [ owl:onProperty :diet ; owl:hasValue :Meat ]) ] .
:Lion a owl:Class ; rdfs:subClassOf :Cat .
"""
OWL_XML = """<Ontology ontologyIRI="http://zoo.example/" xmlns="http://www.w3.org/2002/07/owl#">
  <Prefix name="rdfs" IRI="http://www.w3.org/2000/01/rdf-schema#"/>{}
  <Declaration><Class IRI="#Cat"/></Declaration>
  <SubClassOf><Class IRI="#Cat"/><Class IRI="#Animal"/></SubClassOf>
  <SubClassOf><Class IRI="#Animal"/>
    <DataHasValue><DataProperty IRI="#legs"/><Literal>4</Literal></DataHasValue></SubClassOf>
  <AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#Cat</IRI>
    <Literal xml:lang="en">house cat</Literal></AnnotationAssertion>
</Ontology>"""
RDF_XML = """<?xml version="1.0"?>{doctype}
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
    xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
  <owl:Class rdf:about="http://zoo.example/#Cat"><rdfs:label>{label}</rdfs:label></owl:Class>
</rdf:RDF>"""


def written_as(turtle, syntax):
    return rdflib.Graph().parse(data=turtle).serialize(format=syntax)


@pytest.mark.parametrize("syntax", ["turtle", "nt", "xml", "json-ld"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_every_syntax_gives_the_same_inherited_properties(syntax, start):
    lion = named(built(vocabulary=start + written_as(ZOO, syntax))[0], "lion")
    assert (lion.iri, lion.path) == ("http://zoo.example/#Lion", ("Animal", "cat", "Lion"))
    assert lion.properties == {"diet": ("Meat",), "legs": ("4",)}


def test_owl_xml_is_read():
    cat = named(built(vocabulary=OWL_XML.format(""))[0], "Cat")
    assert (cat.path, cat.properties) == (("Animal", "house cat"), {"legs": ("4",)})


def test_labels_follow_the_language_and_folders_match_any():
    assert of_folder(built("CAT", vocabulary=ZOO, language="de")[0], "CAT").label == "Katze"
    assert of_folder(built("katze", vocabulary=ZOO)[0], "katze").label == "cat"


def test_skos_takes_xl_untagged_and_missing_labels():
    scheme = f"""{PREFIXES}
    :c1 a skos:Concept ; xl:prefLabel [ xl:literalForm "vessel"@en ] ; skos:narrower :c2 .
    :c2 a skos:Concept ; skos:prefLabel "vase" ; xl:altLabel [ xl:literalForm "urne"@fr ] .
    :c3 a skos:Concept ; skos:broader :c2 ."""
    taxonomy, _ = built(vocabulary=scheme)
    assert named(taxonomy, "c3").path == ("vessel", "vase", "c3")
    assert named(taxonomy, "urne").label == "vase"


@pytest.mark.parametrize(
    "links",
    [
        ":Lion skos:broaderTransitive :Cat, :Animal . :Cat skos:broaderTransitive :Animal .",
        ":Animal skos:narrowerTransitive :Cat, :Lion . :Cat skos:narrowerTransitive :Lion .",
        ":Lion skos:broader :Cat ; skos:broaderTransitive :Animal . :Cat skos:broader :Animal .",
        ":Animal owl:unionOf (:Cat) . :Cat owl:equivalentClass [ owl:unionOf (:Lion) ] .",
        ":Animal owl:disjointUnionOf (:Cat :Lion) . :Lion rdfs:subClassOf :Cat .",
    ],
)
def test_ancestors_and_unions_give_the_nearest_parent(links):
    assert paths(PREFIXES + links) == ["Animal", "Animal/Cat", "Animal/Cat/Lion"]


def test_a_class_within_a_union_is_below_none_of_its_members():
    text = ":Pet rdfs:subClassOf [ owl:unionOf (:Cat :Dog) ] . :Cat a owl:Class ."
    assert paths(PREFIXES + text) == ["Cat", "Pet"]


def test_getty_gives_its_parents_and_scope_notes_and_no_record_keeping():
    text = f"""{PREFIXES}
    @prefix gvp: <http://vocab.getty.edu/ontology#> .
    @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
    :1 a gvp:Concept ; skos:prefLabel "vessels"@en .
    :2 a gvp:GuideTerm ; skos:prefLabel "by form"@en ; gvp:broader :1 .
    :3 a gvp:Concept ; skos:prefLabel "jugs"@en ; skos:broader :1 ; gvp:broaderPreferred :2 ;
        gvp:broaderExtended :1, :2 ; gvp:displayOrder 1 ; dct:source :s ; skos:scopeNote :de, :en .
    :de a gvp:ScopeNote ; rdf:value "Mit Henkel."@de .
    :en a gvp:ScopeNote ; rdf:value "With a handle."@en ."""
    assert paths(text) == ["vessels", "vessels/by form", "vessels/by form/jugs"]
    jugs = named(built(vocabulary=text)[0], "jugs")
    assert (jugs.definition, jugs.properties) == ("With a handle.", {})


def test_a_parent_that_the_graph_only_names_is_reported():
    assert "nothing of the parent http://zoo.example/#Kat" in notes(
        ZOO + ":Lynx skos:broader :Kat ."
    )


def test_a_deprecated_concept_gets_no_folders_and_no_children():
    more = """:Cat owl:deprecated true ; dct:isReplacedBy :Lion .
    :Dodo a owl:Class ; owl:deprecated true ."""
    taxonomy, _ = built("cat", "dodo", vocabulary=ZOO + more)
    assert of_folder(taxonomy, "cat").path == ("things", "Animal", "Lion")
    assert not taxonomy.concepts[of_folder(taxonomy, "dodo").iri].retired


def test_an_id_does_not_revive_a_deprecated_concept():
    pug = "<http://wordnet-rdf.princeton.edu/wn30/02110958-n> a owl:Class ; owl:deprecated true ."
    taxonomy, _ = built("n02110958", vocabulary=ZOO + pug)
    assert not taxonomy.concepts[of_folder(taxonomy, "n02110958").iri].retired


def test_a_subclass_cycle_is_broken():
    taxonomy, report = built(vocabulary=ZOO + ":Animal rdfs:subClassOf :Lion .")
    assert report.concepts == len(taxonomy.descendants(taxonomy.root)) == 3


@pytest.mark.parametrize(
    ("file", "count", "name", "parent"),
    [
        ("pizza.owl", 99, "Margherita", "NamedPizza"),
        ("wine.rdf", 74, "Sauterne", "Bordeaux"),
        ("bspo.owl", 169, "BSPO_0000003", "anatomical side"),
        ("iptc-mediatopic.skos.ttl", 1361, "20000002", "arts, culture, entertainment and media"),
        ("iptc-sport-ontology.ttl", 25, "OfficialParticipation", "Participation"),
    ],
)
def test_published_ontologies_load_with_their_hierarchy(file, count, name, parent):
    taxonomy, _ = built(vocabulary=data(f"ontologies/{file}").read_bytes())
    assert sum(iri.startswith("http") for iri in taxonomy.concepts) == count
    assert parent in [
        taxonomy.concepts[iri].label for iri in taxonomy.ancestors(taxonomy.find(name))
    ]


def test_a_table_gives_hierarchy_and_inherited_properties():
    table = "Pots;;\r\nCONCEPT;Parent;clay;use\r\njug;vessel;;wine\r\njug;Vessel;;oil\r\n"
    table += "vessel;ware;red;any\r\n"
    jug = named(built(vocabulary=table)[0], "jug")
    assert jug.path == ("ware", "vessel", "jug")
    assert jug.properties == {"use": ("oil", "wine"), "clay": ("red",)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no concepts"),
        ("concept,parent\n", "has no concepts"),
        ("concept,parent\n,jug\n", "line 2 names no concept"),
        ("concept,parent\na,b\nb,a\n", "its own ancestor"),
        ("concept,parent\na,x\na,y\nb,a\n", "line 4: several concepts are called 'a'"),
        ("<!DOCTYPE html><html><body><p>Sign in<br></body></html>", "is a web page"),
        (ZOO[:-20], "not valid Turtle"),
        (RDF_XML[:-20], "not valid XML"),
        (OWL_XML.format("<SubClassOf/>"), "not valid OWL/XML"),
        ('{"@id": ', "not valid JSON-LD"),
    ],
)
def test_a_bad_vocabulary_is_refused_in_one_line(text, cause):
    with pytest.raises(BadInput, match=cause) as refusal:
        built(vocabulary=text)
    assert "\n" not in str(refusal.value)


@pytest.fixture
def listener():
    """The address of a local socket. The test fails if anything connects to it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/x"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_imports_are_not_followed(listener, tmp_path, monkeypatch):
    (tmp_path / "more.owl").write_text(RDF_XML.format(doctype="", label="imported"))
    (tmp_path / "named_by_ontology.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    module = (
        "<http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module>"
    )
    header = f""":zoo a owl:Ontology ; {module} "named_by_ontology" ;
        owl:imports <{listener}>, <{(tmp_path / "more.owl").as_uri()}> ."""
    for text in (
        ZOO + header,
        written_as(ZOO + header, "xml"),
        OWL_XML.format(f"<Import>{listener}</Import>"),
    ):
        assert not built(vocabulary=text)[0].named("imported")
    assert "named_by_ontology" not in sys.modules


def test_a_remote_context_or_dtd_is_not_fetched(listener):
    with pytest.raises(BadInput, match="remote @context is never fetched"):
        built(vocabulary=f'{{"@context": "{listener}", "@id": "x"}}')
    text = RDF_XML.format(doctype=f'<!DOCTYPE r SYSTEM "{listener}">', label="cat")
    assert built(vocabulary=text)[1].concepts == 1


def test_external_entities_are_refused(listener, tmp_path):
    (tmp_path / "private").write_text("private")
    for address in (listener, (tmp_path / "private").as_uri()):
        doctype = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{address}">]>'
        with pytest.raises(BadInput, match="not valid XML"):
            built(vocabulary=RDF_XML.format(doctype=doctype, label="&e;"))


def test_an_entity_bomb_is_refused():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    doctype = f'<!DOCTYPE r [<!ENTITY e0 "boom">{levels}]>'
    with pytest.raises(BadInput, match="amplification"):
        built(vocabulary=RDF_XML.format(doctype=doctype, label="&e7;"))
