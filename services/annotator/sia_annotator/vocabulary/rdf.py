"""Concepts from an OWL, RDFS or SKOS graph, as stated: no reasoner runs."""

from collections import defaultdict

from sia_annotator.vocabulary import links, wording
from sia_annotator.vocabulary.graph import OWL, Graph, Text
from sia_annotator.vocabulary.links import BUILT_IN, ISO_THESAURUS
from sia_annotator.vocabulary.wording import GETTY, OBO, OBO_IN_OWL, TERMS
from sia_shared.domain.taxonomy import Concept, local_name
from sia_shared.words.iris import DESCRIPTIONS, is_iri

IPTC = "http://cv.iptc.org/newscodes/ikos/"
RETIRED = (f"{OWL}deprecated", f"{IPTC}retired")
REPLACED_BY = (f"{TERMS}isReplacedBy", f"{OBO}IAO_0100001")
NAME, WORDNET_GLOSS = f"{DESCRIPTIONS}name", f"{DESCRIPTIONS}hasWordnet"
NOT_PROPERTIES = (
    *BUILT_IN,
    *wording.DEFINITIONS,
    *REPLACED_BY,
    # These speak of the record and not of the thing, so nothing should inherit them.
    *(OBO_IN_OWL, f"{OBO}IAO_", IPTC, f"{TERMS}created", f"{TERMS}modified"),
    *(NAME, WORDNET_GLOSS, GETTY, ISO_THESAURUS),
)
GETTY_RECORD = (TERMS, "http://www.w3.org/ns/prov#", "http://creativecommons.org/ns#")
"""Getty uses these only for a record's sources, contributors and licence."""
OBSOLETE = {f"{OWL}DeprecatedClass", f"{GETTY}ObsoleteSubject"}


def concepts(graph: Graph, language: str, notes: list[str]) -> dict[str, Concept]:
    parents = links.hierarchy(graph)
    for iri in sorted({each for above in parents.values() for each in above}):
        if not graph.about(iri):
            notes.append(f"The file says nothing of the parent {iri}, so it has no label")
    return {iri: _concept(graph, iri, parents, language) for iri in parents}


def _concept(graph: Graph, iri: str, parents: dict[str, set[str]], language: str) -> Concept:
    label = wording.label(graph, iri, language)
    marks = [text.value.lower() for each in RETIRED for text in graph.texts(iri, each)]
    successors = (node for each in REPLACED_BY for node in graph.nodes(iri, each))
    retired = bool({*marks} - {"false", "0"} or OBSOLETE & links.types(graph, iri))
    return Concept(
        iri=iri,
        name=next((text.value for text in graph.texts(iri, NAME)), local_name(iri)),
        label=label,
        definition=wording.definition(graph, iri, language),
        synonyms=tuple(sorted(wording.names(graph, iri) - {label})),
        parents=tuple(sorted(parents[iri])),
        properties=_properties(graph, iri, language),
        retired=retired,
        replaced_by=next((node for node in successors if retired and node in parents), None),
    )


def _properties(graph: Graph, iri: str, language: str) -> dict[str, tuple[str, ...]]:
    """Annotation values and `hasValue` restrictions."""
    stated = defaultdict(list, {name: list(values) for name, values in graph.about(iri).items()})
    for restriction in links.supertypes(graph, iri):
        for predicate in graph.nodes(restriction, f"{OWL}onProperty"):
            stated[predicate] += graph.about(restriction).get(f"{OWL}hasValue", [])
    is_getty = any(kind.startswith(GETTY) for kind in links.types(graph, iri))
    left_out = ("_", *NOT_PROPERTIES, *(GETTY_RECORD if is_getty else ()))
    properties = {}
    for predicate, values in stated.items():
        if not predicate.startswith(left_out):
            properties[_property_name(graph, predicate, language)] = _values(
                graph, values, language
            )
    return {name: values for name, values in sorted(properties.items()) if values}


def _property_name(graph: Graph, predicate: str, language: str) -> str:
    """The local name, as in `hasSize`, unless that is a code."""
    name = local_name(predicate)
    return name if name.isalpha() else wording.label(graph, predicate, language)


def _values(graph: Graph, values: list[str | Text], language: str) -> tuple[str, ...]:
    texts = [each for each in values if isinstance(each, Text) and each.value]
    found = wording.in_language(texts, language) or [text.value for text in texts]
    for node in values:
        if isinstance(node, str) and node[0] != "_":
            is_link = is_iri(node) and "#" not in node and not graph.about(node)
            found.append(node if is_link else wording.label(graph, node, language))
    return tuple(sorted(set(found)))
