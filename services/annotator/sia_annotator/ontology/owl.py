"""The image ontology (thesis 3.1) as OWL: class hierarchy, descriptions, and examples."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass

import owlready2

from sia_annotator.vocabulary.graph import OWL, RDF, RDFS, SKOS, legal_iri
from sia_annotator.vocabulary.rdf import NAME, REPLACED_BY, WORDNET_GLOSS
from sia_shared.domain.descriptors import DESCRIPTORS, Descriptor
from sia_shared.domain.taxonomy import Concept, Taxonomy, local_name
from sia_shared.domain.vectors import Vectors
from sia_shared.formats.xmltext import xml_text
from sia_shared.words import iris
from sia_shared.words.descriptions import description_class, layer
from sia_shared.words.iris import DESCRIPTIONS

TYPE, LABEL, SUBCLASS_OF = f"{RDF}type", f"{RDFS}label", f"{RDFS}subClassOf"
HAS_IMAGE, VALUES = f"{DESCRIPTIONS}hasImage", f"{DESCRIPTIONS}values"
BOOLEAN = "http://www.w3.org/2001/XMLSchema#boolean"
ANNOTATIONS = (NAME, REPLACED_BY[0], f"{SKOS}altLabel", f"{SKOS}definition")


@dataclass(frozen=True)
class Individual:
    """An example. `image` is where its photo can be fetched, if anywhere."""

    id: str
    concept: str
    image: str | None
    vectors: Vectors


def export(taxonomy: Taxonomy, examples: Iterable[Individual], collection: str) -> bytes:
    """RDF/XML that, read as a vocabulary, gives the same concepts and properties."""
    world = owlready2.World()
    try:
        ontology = _Ontology(world, f"urn:sia:ontology:{iris.slug(collection)}#")
        _add_schema(ontology)
        for concept in taxonomy.concepts.values():
            _add_class(ontology, concept)
        for example in examples:
            _add_example(ontology, example, taxonomy)
        return ontology.save()
    finally:
        world.close()


class _Ontology:
    """Statements go straight to owlready2's store. Its Python classes refuse some hierarchies."""

    def __init__(self, world: owlready2.World, iri: str) -> None:
        self._world, self._ontology = world, world.get_ontology(iri)
        self._declared: set[str] = set()

    def link(self, subject: str | int, predicate: str, target: str | int) -> None:
        self._ontology._add_obj_triple_raw_spo(*map(self._id, (subject, predicate, target)))

    def say(self, subject: str, predicate: str, text: str, datatype: str | None = None) -> None:
        kind = self._id(datatype) if datatype else 0
        add = self._ontology._add_data_triple_raw_spod
        add(self._id(subject), self._id(predicate), xml_text(text), kind)

    def declare(self, iri: str, kind: str) -> bool:
        """Makes it an entity of this OWL kind. False if it was one already."""
        if iri in self._declared:
            return False
        self._declared.add(iri)
        self.link(iri, TYPE, OWL + kind)
        return True

    def restrict(self, concept: str, property: str, value: str) -> None:
        restriction = self._world.new_blank_node()
        self.link(restriction, TYPE, f"{OWL}Restriction")
        self.link(restriction, f"{OWL}onProperty", property)
        self.link(restriction, f"{OWL}hasValue", value)
        self.link(concept, SUBCLASS_OF, restriction)

    def save(self) -> bytes:
        file = io.BytesIO()
        self._ontology.save(file, format="rdfxml")
        return file.getvalue()

    def _id(self, node: str | int) -> int:
        return node if isinstance(node, int) else int(self._world._abbreviate(legal_iri(node)))


def _add_schema(ontology: _Ontology) -> None:
    for annotation in ANNOTATIONS:
        ontology.declare(annotation, "AnnotationProperty")
    ontology.declare(HAS_IMAGE, "ObjectProperty")
    ontology.declare(VALUES, "DatatypeProperty")
    for name in ("TextDescription", "VisualTextDescription"):
        _subclass(ontology, name)
    for descriptor in DESCRIPTORS.values():
        _add_descriptor(ontology, descriptor)


def _add_descriptor(ontology: _Ontology, descriptor: Descriptor) -> None:
    """Declares its class and its property, unless that has been done."""
    if ontology.declare(has := f"{DESCRIPTIONS}has{descriptor.title}", "ObjectProperty"):
        family = descriptor.family.title()
        kind = _subclass(ontology, "LowLevelDescription", family, descriptor.title)
        ontology.link(has, f"{RDFS}range", kind)


def _subclass(ontology: _Ontology, *names: str) -> str:
    """Declares a chain of classes below Description, and returns the last."""
    parent = f"{DESCRIPTIONS}Description"
    ontology.declare(parent, "Class")
    for name in names:
        if ontology.declare(DESCRIPTIONS + name, "Class"):
            ontology.link(DESCRIPTIONS + name, SUBCLASS_OF, parent)
        parent = DESCRIPTIONS + name
    return parent


def _add_class(ontology: _Ontology, concept: Concept) -> None:
    iri = concept.iri
    ontology.declare(iri, "Class")
    ontology.say(iri, LABEL, concept.label)
    if concept.name != local_name(iri):
        ontology.say(iri, NAME, concept.name)
    if concept.definition:
        ontology.say(iri, f"{SKOS}definition", concept.definition)
    for synonym in concept.synonyms:
        ontology.say(iri, f"{SKOS}altLabel", synonym)
    for parent in concept.parents:
        ontology.link(iri, SUBCLASS_OF, parent)
    if concept.retired:
        ontology.say(iri, f"{OWL}deprecated", "true", BOOLEAN)
    if concept.replaced_by:
        ontology.link(iri, REPLACED_BY[0], concept.replaced_by)
    for property, value in _descriptions(ontology, concept, concept.properties):
        ontology.restrict(iri, property, value)


def _descriptions(
    ontology: _Ontology, concept: Concept, properties: dict[str, tuple[str, ...]]
) -> list[tuple[str, str]]:
    """The text and visual descriptions, as pairs of a property and an individual."""
    stated = [(_property(name), name, text) for name in properties for text in properties[name]]
    if concept.iri.startswith(iris.WORDNET) and concept.definition:
        stated.append((WORDNET_GLOSS, "hasWordnet", concept.definition))
    pairs = []
    for property, name, text in stated:
        kind = f"{DESCRIPTIONS}kind:{_xml_name(description_class(name))}"
        if ontology.declare(kind, "Class"):
            ontology.say(kind, LABEL, description_class(name))
            ontology.link(kind, SUBCLASS_OF, DESCRIPTIONS + layer(name))
        if ontology.declare(property, "ObjectProperty"):
            ontology.say(property, LABEL, name)
            ontology.link(property, f"{RDFS}range", kind)
        if ontology.declare(value := f"{kind}:{iris.escape(text)}", "NamedIndividual"):
            ontology.link(value, TYPE, kind)
            ontology.say(value, LABEL, text)
        pairs.append((property, value))
    return pairs


def _property(name: str) -> str:
    """Users' properties have a namespace of their own, so none can be taken for ours."""
    return f"{DESCRIPTIONS}property:{_xml_name(name)}"


def _xml_name(text: str) -> str:
    """RDF/XML writes a property as an element, whose name allows few characters."""
    return re.sub(r"^\d|[^A-Za-z0-9]", lambda found: f"_{ord(found[0]):x}_", text)


def _add_example(ontology: _Ontology, example: Individual, taxonomy: Taxonomy) -> None:
    iri = f"urn:sia:example:{iris.escape(example.id)}"
    ontology.declare(iri, "NamedIndividual")
    ontology.link(iri, TYPE, example.concept)
    if example.image:
        ontology.link(iri, HAS_IMAGE, example.image)
    inherited = taxonomy.resolve(example.concept).properties
    for property, value in _descriptions(ontology, taxonomy.concepts[example.concept], inherited):
        ontology.link(iri, property, value)
    for name, vector in example.vectors.items():
        descriptor, node = DESCRIPTORS[name], f"{iri}:{name}"
        _add_descriptor(ontology, descriptor)
        plain_view = vector.reshape(-1)[: descriptor.length]
        ontology.declare(node, "NamedIndividual")
        ontology.link(node, TYPE, DESCRIPTIONS + descriptor.title)
        ontology.say(node, VALUES, " ".join(f"{number:.6g}" for number in plain_view.tolist()))
        ontology.link(iri, f"{DESCRIPTIONS}has{descriptor.title}", node)
