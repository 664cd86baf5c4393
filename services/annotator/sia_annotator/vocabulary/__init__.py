"""Reads a user's vocabulary, whatever its syntax, and nothing but the bytes given."""

import re

from sia_annotator.vocabulary import graph, rdf, spreadsheet
from sia_shared.domain.taxonomy import Concept
from sia_shared.errors import BadInput

_START = rb"(?:\xef\xbb\xbf)?(?:\s|#[^\r\n]*+)*+"
_XML = re.compile(rb"\xff\xfe<|\xfe\xff\0<|(?:\xef\xbb\xbf)?\s*<(?:[?!]|[\w:.-]+\s|\w+>)")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype\s+)?html", re.I)
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{")
_TURTLE = re.compile(_START + rb"(?:@?(?:prefix\s+\S*:|base)\s*<|<\S*>\s*(?:<|a\s)|_:)", re.I)


def read_vocabulary(data: bytes, language: str) -> dict[str, Concept]:
    """Concepts by IRI, labelled in `language`. Every parent and replacement is among them."""
    if _HTML.match(data):
        raise BadInput("the vocabulary is a web page; download the raw file instead")
    if _TURTLE.match(data):
        concepts = rdf.concepts(graph.from_turtle(data), language)
    elif _XML.match(data):
        concepts = rdf.concepts(graph.from_xml(data), language)
    elif _JSON.match(data):
        concepts = rdf.concepts(graph.from_json_ld(data), language)
    else:
        concepts = spreadsheet.concepts(data)
    if not concepts:
        raise BadInput("the vocabulary has no concepts: no OWL class, SKOS concept or table row")
    return concepts
