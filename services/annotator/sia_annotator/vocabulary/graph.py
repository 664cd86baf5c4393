"""RDF statements from each syntax. No parser here follows an import, a context or an entity."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pyoxigraph
from lxml import etree
from owlready2 import owlxml_2_ntriples
from pyoxigraph import RdfFormat

from sia_shared.errors import BadInput
from sia_shared.tables.text import decode
from sia_shared.words.iris import escape

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
BASE = "urn:sia:vocabulary"


@dataclass(frozen=True, slots=True)
class Text:
    """A literal. `language` is in lower case, and empty if it has none."""

    value: str
    language: str = ""


class Graph:
    """Statements by subject, then predicate. A node is an IRI, or a blank one's `_:name`."""

    def __init__(self) -> None:
        self.statements: dict[str, dict[str, list[str | Text]]] = defaultdict(dict)

    def add(self, subject: str, predicate: str, value: str | Text) -> None:
        value = legal_iri(value) if isinstance(value, str) else value
        self.statements[legal_iri(subject)].setdefault(predicate, []).append(value)

    def about(self, subject: str) -> dict[str, list[str | Text]]:
        return self.statements.get(subject, {})

    def nodes(self, subject: str, predicate: str) -> list[str]:
        return [each for each in self.about(subject).get(predicate, ()) if isinstance(each, str)]

    def texts(self, subject: str, predicate: str) -> list[Text]:
        values = self.about(subject).get(predicate, ())
        return [each for each in values if isinstance(each, Text) and each.value]


def from_turtle(data: bytes) -> Graph:
    """Reads N-Triples too, which is a subset."""
    return _parse(decode(data), RdfFormat.TURTLE)


def from_json_ld(data: bytes) -> Graph:
    return _parse(decode(data), RdfFormat.JSON_LD)


def from_xml(data: bytes) -> Graph:
    """libxml2 expands the entities, within its limits, so the RDF parsers never meet a DTD."""
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, remove_comments=True)  # type: ignore[arg-type]
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _unreadable("XML", error) from None
    plain = etree.tostring(root, encoding="utf-8")
    if root.tag == f"{{{OWL}}}Ontology" and root.get(f"{{{RDF}}}about") is None:
        return _from_owl_xml(plain)
    return _parse(plain, RdfFormat.RDF_XML)


def _parse(source: str | bytes, syntax: RdfFormat) -> Graph:
    graph = Graph()
    try:
        for each in pyoxigraph.parse(source, syntax, base_iri=BASE, lenient=True):
            if isinstance(term := each.object, pyoxigraph.Literal):
                value: str | Text = Text(term.value.strip(), (term.language or "").lower())
            else:
                value = _node(term)
            graph.add(_node(each.subject), each.predicate.value, value)
    except SyntaxError as error:
        if "LoadDocumentCallback" in str(error):
            raise BadInput("a remote @context is never fetched; put it in the file") from None
        raise _unreadable(syntax.name, error) from None
    return graph


def _from_owl_xml(data: bytes) -> Graph:
    graph = Graph()

    def add_literal(subject: str, predicate: str, value: Any, kind: str) -> None:
        language = kind[1:].lower() if kind.startswith("@") else ""
        graph.add(subject, predicate, Text(str(value).strip(), language))

    try:
        owlxml_2_ntriples.parse(io.BytesIO(data), graph.add, add_literal, default_base=BASE)
    except Exception as error:  # It reports a malformed axiom by whatever Python raises.
        raise _unreadable("OWL/XML", error) from None
    return graph


def _node(term: object) -> str:
    return term.value if isinstance(term, pyoxigraph.NamedNode) else f"_:{term}"


def legal_iri(iri: str) -> str:
    return re.sub(r'[\x00-\x20<>"{}|\\^`]', lambda found: escape(found[0]), iri)


def _unreadable(syntax: str, error: Exception) -> BadInput:
    return BadInput(f"the vocabulary is not valid {syntax}: {' '.join(str(error).split())}")
