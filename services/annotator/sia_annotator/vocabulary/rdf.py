"""Concepts from an OWL, RDFS or SKOS graph, as stated: no reasoner runs."""

from collections import defaultdict
from collections.abc import Iterator

from sia_annotator.vocabulary import wording
from sia_annotator.vocabulary.graph import OWL, RDF, RDFS, SKOS, Graph, Text
from sia_annotator.vocabulary.wording import OBO, OBO_IN_OWL, SKOS_XL, TERMS
from sia_shared.domain.taxonomy import Concept, local_name, reachable
from sia_shared.words.iris import DESCRIPTIONS, is_iri

IPTC = "http://cv.iptc.org/newscodes/ikos/"
KINDS = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept"}
BUILT_IN = (RDF, RDFS, OWL, SKOS, SKOS_XL, "http://www.w3.org/2001/XMLSchema#")
RETIRED = (f"{OWL}deprecated", f"{IPTC}retired")
REPLACED_BY = (f"{TERMS}isReplacedBy", f"{OBO}IAO_0100001")
NAME, WORDNET_GLOSS = f"{DESCRIPTIONS}name", f"{DESCRIPTIONS}hasWordnet"
NOT_PROPERTIES = (
    *BUILT_IN,
    *wording.DEFINITIONS,
    *REPLACED_BY,
    # These speak of the record and not of the thing, so nothing should inherit them.
    *(OBO_IN_OWL, f"{OBO}IAO_", IPTC, f"{TERMS}created", f"{TERMS}modified"),
    *(NAME, WORDNET_GLOSS),
)


def concepts(graph: Graph, language: str) -> dict[str, Concept]:
    parents = _hierarchy(graph)
    return {iri: _concept(graph, iri, parents, language) for iri in parents}


def _hierarchy(graph: Graph) -> dict[str, set[str]]:
    """Each concept's parents. Having a parent or a child makes a concept, declared or not."""
    parents: dict[str, set[str]] = defaultdict(set)
    for node in graph.statements:
        if not _is_concept(node):
            continue
        stated = [*_supertypes(graph, node), *graph.nodes(node, f"{SKOS}broader")]
        is_class = f"{RDFS}subClassOf" in graph.about(node)
        if is_class or graph.nodes(node, f"{SKOS}broader") or KINDS & _types(graph, node):
            parents[node].update(each for each in stated if _is_parent(graph, each, node))
        for child in filter(_is_concept, graph.nodes(node, f"{SKOS}narrower")):
            parents[child].add(node)
    return {iri: set() for above in parents.values() for iri in above} | parents


def _is_concept(node: str) -> bool:
    return not node.startswith(("_", DESCRIPTIONS, *BUILT_IN))


def _is_parent(graph: Graph, node: str, child: str) -> bool:
    """A class of another namespace that the file says nothing of belongs to an import."""
    namespace = child.removesuffix(local_name(child))
    return _is_concept(node) and (node in graph.statements or node.startswith(namespace))


def _types(graph: Graph, node: str) -> set[str]:
    return set(graph.nodes(node, f"{RDF}type"))


def _supertypes(graph: Graph, iri: str) -> list[str]:
    """The classes and restrictions that a class lies within, intersections taken apart."""

    def within(node: str) -> Iterator[str]:
        if node == iri:
            yield from graph.nodes(node, f"{RDFS}subClassOf")
            yield from (
                each for each in graph.nodes(node, f"{OWL}equivalentClass") if each[0] == "_"
            )
        if node == iri or node[0] == "_":
            for predicate in (f"{OWL}intersectionOf", f"{RDF}first", f"{RDF}rest"):
                yield from graph.nodes(node, predicate)

    return reachable(iri, within)[1:]


def _concept(graph: Graph, iri: str, parents: dict[str, set[str]], language: str) -> Concept:
    label = wording.label(graph, iri, language)
    marks = [text.value.lower() for each in RETIRED for text in graph.texts(iri, each)]
    successors = (node for each in REPLACED_BY for node in graph.nodes(iri, each))
    retired = bool({*marks} - {"false", "0"}) or f"{OWL}DeprecatedClass" in _types(graph, iri)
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
    for restriction in _supertypes(graph, iri):
        for predicate in graph.nodes(restriction, f"{OWL}onProperty"):
            stated[predicate] += graph.about(restriction).get(f"{OWL}hasValue", [])
    properties = {}
    for predicate, values in stated.items():
        if not predicate.startswith(("_", *NOT_PROPERTIES)):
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
