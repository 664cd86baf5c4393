import csv
import io

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rdflib import RDF, RDFS, URIRef

from sia_annotator.ontology.owl import Individual, export
from tests.annotator.samples import built, dogs, vectors
from tests.needs import data

SIA = rdflib.Namespace("urn:sia:description:")


def assert_loads_again(taxonomy, examples=()):
    again, _ = built(vocabulary=export(taxonomy, examples, "things"))
    assert again.root == taxonomy.root
    assert again.concepts == {
        iri: replace(concept, folders=()) for iri, concept in taxonomy.concepts.items()
    }


def test_examples_and_descriptions_do_not_come_back_as_concepts():
    assert_loads_again(dogs(), [Individual("e1", dogs().find("pug"), None, vectors())])


def test_folders_and_retired_concepts_load_again():
    before, _ = built("Fruit/Äpfel", "Fruit/50% <off>", "Juice/kiwi")
    assert_loads_again(built("Fruit/Äpfel", "Fruit/50% <off>", "kiwi", previous=before)[0])


@pytest.mark.parametrize("file", ["pizza.owl", "wine.rdf", "bspo.owl", "iptc-mediatopic.skos.ttl"])
def test_published_ontologies_load_again(file):
    assert_loads_again(built(vocabulary=data(f"ontologies/{file}").read_bytes())[0])


texts = st.text("ab1 <>&\"'%#/:|=é犬_", min_size=1).filter(str.strip)


@given(texts, texts, texts | st.sampled_from(["hasImage", "hasWordnet", "values"]))
def test_any_names_load_again(concept, value, column):
    file = io.StringIO()
    csv.writer(file).writerows([("concept", "parent", column), (concept, "top", value)])
    assert_loads_again(built(vocabulary=file.getvalue())[0])


def test_an_example_has_its_image_descriptions_and_descriptors():
    pug = dogs().find("pug")
    examples = [Individual("e1", pug, "http://photos.example/a b&c.jpg", vectors())]
    graph = rdflib.Graph().parse(data=export(dogs(), examples, "dogs"), format="xml")
    example = graph.value(predicate=RDF.type, object=URIRef(pug))
    assert str(graph.value(example, SIA.hasImage)) == "http://photos.example/a%20b&c.jpg"

    def kinds(property):
        types = graph.objects(graph.value(example, SIA[property]), RDF.type)
        return {each for kind in types for each in graph.transitive_objects(kind, RDFS.subClassOf)}

    assert {SIA.CEDD, SIA.Hybrid, SIA.LowLevelDescription} <= kinds("hasCEDD")
    assert SIA.Color in kinds("hasColorLayout")
    assert SIA.Texture in kinds("hasTamura")
    assert SIA.VisualTextDescription in kinds("property:hasSize")
    assert SIA.TextDescription in kinds("property:hasHabitat") & kinds("hasWordnet")
    layout = graph.value(graph.value(example, SIA.hasColorLayout), SIA["values"])
    assert str(layout) == "0 1 2 3 4 5 6 7 0 1 2 3"
