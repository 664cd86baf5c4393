"""Which nodes of an RDF graph are concepts, and which are their parents."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from sia_annotator.vocabulary.graph import OWL, RDF, RDFS, SKOS, Graph
from sia_annotator.vocabulary.wording import GETTY, SKOS_XL
from sia_shared.domain.taxonomy import local_name, reachable
from sia_shared.words.iris import DESCRIPTIONS

ISO_THESAURUS = "http://purl.org/iso25964/skos-thes#"
BUILT_IN = (RDF, RDFS, OWL, SKOS, SKOS_XL, "http://www.w3.org/2001/XMLSchema#")
KINDS = {f"{OWL}Class", f"{RDFS}Class", f"{SKOS}Concept"} | {
    GETTY + kind for kind in ("Concept", "GuideTerm", "Hierarchy", "Facet")
}

_SORTS = ("Generic", "Partitive", "Instantial")
GETTY_BROADER = [f"{GETTY}broader{sort}" for sort in ("", "Preferred", "NonPreferred", *_SORTS)]
BROADER = [f"{SKOS}broader", *(f"{ISO_THESAURUS}broader{sort}" for sort in _SORTS)]
NARROWER = [each.replace("#broader", "#narrower") for each in (*BROADER, f"{GETTY}broader")]
ANCESTORS = [f"{SKOS}broaderTransitive", *(f"{each}Extended" for each in GETTY_BROADER)]
DESCENDANTS = [f"{SKOS}narrowerTransitive"]
UNIONS = [f"{OWL}unionOf", f"{OWL}disjointUnionOf"]


def hierarchy(graph: Graph) -> dict[str, set[str]]:
    """Each concept's parents. Having a parent or a child makes a concept, declared or not."""
    parents: dict[str, set[str]] = defaultdict(set)
    ancestors: dict[str, set[str]] = defaultdict(set)
    for node in filter(_is_concept, graph.statements):
        broader, further = _linked(graph, node, BROADER), _linked(graph, node, ANCESTORS)
        # Getty's skos:broader steps over guide terms, so beside gvp:broader it names an ancestor.
        if getty := _linked(graph, node, GETTY_BROADER):
            broader, further = getty, broader + further
        if broader:
            further = [each for each in further if graph.about(each)]
        is_class = f"{RDFS}subClassOf" in graph.about(node)
        if is_class or broader or further or KINDS & types(graph, node):
            stated = [*supertypes(graph, node), *broader]
            parents[node].update(each for each in stated if _is_parent(graph, each, node))
            ancestors[node].update(each for each in further if _is_parent(graph, each, node))
        for child in filter(_is_concept, _linked(graph, node, NARROWER)):
            parents[child].add(node)
        below = [*_linked(graph, node, DESCENDANTS), *_members(graph, node)]
        for descendant in filter(_is_concept, below):
            ancestors[descendant].add(node)
    parents = _with_nearest(parents, ancestors)
    return {iri: set() for above in parents.values() for iri in above} | parents


def types(graph: Graph, node: str) -> set[str]:
    return set(graph.nodes(node, f"{RDF}type"))


def supertypes(graph: Graph, iri: str) -> list[str]:
    """The classes and restrictions that a class lies within, intersections taken apart."""

    def within(node: str) -> Iterator[str]:
        if node == iri:
            yield from graph.nodes(node, f"{RDFS}subClassOf")
            yield from _definitions(graph, node)
        if node == iri or node[0] == "_":
            yield from _linked(graph, node, [f"{OWL}intersectionOf", f"{RDF}first", f"{RDF}rest"])

    return reachable(iri, within)[1:]


def _members(graph: Graph, iri: str) -> list[str]:
    """The classes of which this one is the union."""

    def among(node: str) -> Iterator[str]:
        if node == iri:
            yield from _definitions(graph, node)
        if node == iri or node[0] == "_":
            yield from _linked(graph, node, [*UNIONS, f"{RDF}first", f"{RDF}rest"])

    return reachable(iri, among)[1:]


def _definitions(graph: Graph, iri: str) -> list[str]:
    return [each for each in graph.nodes(iri, f"{OWL}equivalentClass") if each[0] == "_"]


def _with_nearest(
    parents: dict[str, set[str]], ancestors: dict[str, set[str]]
) -> dict[str, set[str]]:
    """The parents, and each stated ancestor that cannot be reached through another."""
    links = {
        n: parents.get(n, set()) | (ancestors.get(n, set()) - {n}) for n in parents | ancestors
    }

    @cache
    def above(node: str) -> set[str]:
        return set(reachable(node, lambda each: links.get(each, ())))

    def is_further(node: str, others: set[str]) -> bool:
        return any(node in above(other) and other not in above(node) for other in others - {node})

    return {
        node: {each for each in up if each in parents.get(node, ()) or not is_further(each, up)}
        for node, up in links.items()
    }


def _linked(graph: Graph, node: str, predicates: list[str]) -> list[str]:
    stated = graph.about(node)
    return [each for name in predicates if name in stated for each in graph.nodes(node, name)]


def _is_concept(node: str) -> bool:
    return not node.startswith(("_", DESCRIPTIONS, *BUILT_IN))


def _is_parent(graph: Graph, node: str, child: str) -> bool:
    """A class of another namespace that the file says nothing of belongs to an import."""
    if not _is_concept(node):
        return False
    return node in graph.statements or node.startswith(child.removesuffix(local_name(child)))
