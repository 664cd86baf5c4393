"""The OWL to MPEG-7 mapping (thesis 3.4): classes and property values as semantic entities.

These parts are the same for every image of a concept, so each is serialised once.
"""

import re
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from sia_shared.domain.annotation import ResolvedConcept
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.formats.mpeg7.elements import Element, add, root, serialise
from sia_shared.words import iris
from sia_shared.words.descriptions import description_class

RELATIONS = "urn:mpeg:mpeg7:cs:SemanticRelationCS:2001:"
INVERSES = {"specializes": "generalizes", "exemplifies": "exemplifiedBy", "property": "propertyOf"}
DEPTH = 3
CACHED = 20_000


class Value(NamedTuple):
    """An individual of a description class, such as `large` of `hasSize`."""

    property: str
    text: str
    definition: str | None = None


def relate(entity: Element, kind: str, source: str, target: str, name: str = "") -> None:
    """A relation and its inverse. `name` says which property it stands for."""
    for term, start, end in ((kind, source, target), (INVERSES[kind], target, source)):
        relation = add(
            entity, "Relation", type=RELATIONS + term, source=f"#{start}", target=f"#{end}"
        )
        if name:
            header = add(relation, "Header", xsi_type="DescriptionMetadataType")
            add(header, "Comment/FreeTextAnnotation", name)


@lru_cache(CACHED)
def entity_id(label: str, *identity: str) -> str:
    """An NCName that is readable where the label allows, and unique whatever the label."""
    digest = blake2b(ascii((label, *identity)).encode(), digest_size=5).hexdigest()
    words = re.sub(r"[^A-Za-z0-9]+", "_", label)[:40]
    return f"{words if words[:1].isalpha() else '_' + words}-{digest}"


def class_id(iri: str, taxonomy: Taxonomy) -> str:
    return entity_id(taxonomy.concepts[iri].label, iri)


def values_of(concept: ResolvedConcept) -> tuple[Value, ...]:
    values = [Value(name, text) for name, texts in concept.properties.items() for text in texts]
    if concept.iri.startswith(iris.WORDNET):
        values.append(Value("hasWordnet", concept.label, concept.definition))
    return tuple(values)


def abstract_entities(concepts: list[ResolvedConcept], taxonomy: Taxonomy) -> bytes:
    """The concepts, all their ancestors, and the values that they inherit, each once."""
    values = dict.fromkeys(value for concept in concepts for value in values_of(concept))
    objects = tuple(value for value in values if not is_number(value))
    properties = tuple(dict.fromkeys(value.property for value in objects))
    above = (iri for concept in concepts for iri in reversed(taxonomy.ancestors(concept.iri)))
    parts = []
    for iri in dict.fromkeys([taxonomy.root, *above]):
        concept = taxonomy.concepts[iri]
        parents = tuple(class_id(parent, taxonomy) for parent in concept.parents)
        own = properties if iri == taxonomy.root else ()
        parts.append(_class(iri, concept.label, concept.definition, parents, own))
    return b"".join([*parts, _descriptions(properties, objects)])


def is_number(value: Value) -> bool:
    """A number is a datatype property's value; anything else names an individual."""
    return re.fullmatch(r"[-+]?\d+([.,]\d+)?", value.text) is not None


@lru_cache(CACHED)
def instance_part(instance: str, class_id: str, values: tuple[Value, ...]) -> bytes:
    """The relations of an image or region to its class and to the values that it inherits."""
    holder = root()
    relate(holder, "exemplifies", instance, class_id)
    for value in values:
        if not is_number(value):
            relate(holder, "property", instance, _value_id(value), value.property)
    return serialise(holder, DEPTH + 1)


def add_property(entity: Element, name: str, value: str) -> None:
    term = add(entity, "Property/Term")
    add(term, "Name", name)
    add(term, "Definition", value)


@lru_cache(CACHED)
def _class(
    iri: str,
    label: str,
    definition: str | None,
    parents: tuple[str, ...],
    properties: tuple[str, ...],
) -> bytes:
    holder, id = root(), entity_id(label, iri)
    entity = _entity(holder, "AgentObjectType", id, label, definition, abstract=True)
    add_property(entity, "href", iri)
    for parent in parents:
        relate(entity, "specializes", id, parent)
    for name in properties:
        relate(entity, "property", id, _property_id(name), name)
    return serialise(holder, DEPTH)


@lru_cache(CACHED)
def _descriptions(properties: tuple[str, ...], values: tuple[Value, ...]) -> bytes:
    holder = root()
    for name in properties:
        _entity(holder, "ConceptType", _property_id(name), description_class(name), abstract=True)
    for value in values:
        id = _value_id(value)
        entity = _entity(holder, "ConceptType", id, value.text, value.definition, abstract=False)
        relate(entity, "exemplifies", id, _property_id(value.property))
    return serialise(holder, DEPTH)


def _entity(
    holder: Element, kind: str, id: str, label: str, gloss: str | None = None, *, abstract: bool
) -> Element:
    entity = add(holder, "SemanticBase", xsi_type=kind, id=id)
    add(entity, "AbstractionLevel", dimension="1" if abstract else "0")
    add(entity, "Label/Name", label)
    if gloss:
        add(entity, "Definition/FreeTextAnnotation", gloss)
    return entity


def _property_id(name: str) -> str:
    return entity_id(description_class(name), "property", name)


def _value_id(value: Value) -> str:
    return entity_id(value.text, "value", value.property, value.definition or "")
