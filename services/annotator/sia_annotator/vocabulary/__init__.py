"""Reads a user's vocabulary, whatever its syntax, and nothing but the bytes given."""

import re

from sia_annotator.vocabulary import graph, rdf, tabular
from sia_shared.domain.taxonomy import Concept
from sia_shared.errors import BadInput
from sia_shared.tables.layouts import Choices

ACCEPTED = (
    "SIA reads OWL and SKOS (RDF/XML, OWL/XML, Turtle, N-Triples, JSON-LD), tables (CSV, .xlsx,"
    " .ods), Darwin Core, and text with a name, an indented name or a path `A > B` on each line"
)

_START = rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+"
_XML = re.compile(rb"\xff\xfe<|\xfe\xff\0<|(?:\xef\xbb\xbf)?\s*<(?:[?!]|[\w:.-]+\s|\w+>)")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+)?html", re.I)
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{")
_TURTLE = re.compile(_START + rb"(?:@?(?:prefix\s+\S*:|base)\s*<|<\S*>\s*(?:<|a\s)|_:)", re.I)
_OTHER = re.compile(
    _START + rb"(?:format-version:|\[Term\]|(?:Prefix|Ontology)\s*[:(]|%PDF|\{\\rtf|\x1f\x8b"
    rb"|\[\s*[\"\]\[]|---\s*\n|\xff\xd8\xff|\x89PNG)"
)
"""OBO, OWL's functional and Manchester syntaxes, and other files that are no list of names."""


def read_vocabulary(
    data: bytes, language: str, columns: Choices | None = None, *, stored: bool = False
) -> tuple[dict[str, Concept], list[str]]:
    """Concepts by IRI, labelled in `language`, and notes for the user on how the file was read.

    Every parent and replacement is among the concepts. `columns` gives a table's headings by role.
    A `stored` vocabulary is one that the collection accepted before.
    """
    notes: list[str] = []
    if _HTML.match(data):
        raise BadInput("the vocabulary is a web page; download the raw file instead")
    if _OTHER.match(data):
        raise BadInput(f"the vocabulary is in another format. {ACCEPTED}")
    if _TURTLE.match(data):
        concepts = rdf.concepts(graph.from_turtle(data), language, notes)
    elif _XML.match(data):
        concepts = rdf.concepts(graph.from_xml(data), language, notes)
    elif _JSON.match(data):
        concepts = rdf.concepts(graph.from_json_ld(data), language, notes)
    else:
        concepts = tabular.concepts(data, language, columns or {}, notes, stored=stored)
    if not concepts:
        raise BadInput(f"the vocabulary has no concepts. {ACCEPTED}")
    return concepts, notes
