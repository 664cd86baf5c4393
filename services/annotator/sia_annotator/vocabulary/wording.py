"""A node's label, synonyms and definition, in the collection's language where it has them."""

import re

from sia_annotator.vocabulary.graph import RDF, RDFS, SKOS, Graph, Text
from sia_shared.domain.taxonomy import local_name

SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
TERMS = "http://purl.org/dc/terms/"
GETTY = "http://vocab.getty.edu/ontology#"

LABELS = (f"{SKOS}prefLabel", f"{SKOS_XL}prefLabel", f"{GETTY}prefLabelGVP", f"{RDFS}label")
SYNONYMS = (
    *(f"{skos}{kind}Label" for skos in (SKOS, SKOS_XL) for kind in ("alt", "hidden")),
    f"{OBO_IN_OWL}hasExactSynonym",
)
DEFINITIONS = (
    f"{SKOS}definition",
    f"{OBO}IAO_0000115",
    f"{TERMS}description",
    "http://purl.org/dc/elements/1.1/description",
    f"{SKOS}scopeNote",
    f"{RDFS}comment",
)
FORMS = (f"{SKOS_XL}literalForm", f"{RDF}value", f"{GETTY}term")
"""Where a label or a note that is a node keeps its text. Getty's term lacks the qualifier."""


def label(graph: Graph, node: str, language: str) -> str:
    """A name in words from the IRI beats a label in a third language."""
    labels, name = _texts(graph, node, LABELS), local_name(node).replace("_", " ")
    in_words = [name] if re.fullmatch(r"\D+", name) else []
    choices = [*in_language(labels, language), *in_words, *(each.value for each in labels), name]
    return choices[0] or node


def names(graph: Graph, node: str) -> set[str]:
    """Every label and synonym, in any language."""
    return {text.value for text in _texts(graph, node, LABELS + SYNONYMS)}


def definition(graph: Graph, node: str, language: str) -> str | None:
    texts = _texts(graph, node, DEFINITIONS)
    return next(iter(in_language(texts, language) or [text.value for text in texts]), None)


def in_language(texts: list[Text], language: str) -> list[str]:
    """Those in the language, else in a variant of it, else untagged, else in English."""
    wanted = language.lower().replace("_", "-")
    if exact := [text.value for text in texts if text.language == wanted]:
        return exact
    for primary in (wanted.partition("-")[0], "", "en"):
        if found := [text.value for text in texts if text.language.partition("-")[0] == primary]:
            return found
    return []


def _texts(graph: Graph, node: str, predicates: tuple[str, ...]) -> list[Text]:
    texts = []
    for predicate in predicates:
        texts += graph.texts(node, predicate)
        for form in graph.nodes(node, predicate):
            for holder in FORMS:
                texts += graph.texts(form, holder)
    return texts
