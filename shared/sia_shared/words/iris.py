"""The IRIs that SIA gives to concepts. Each depends on a name alone, so it never changes."""

import re
import unicodedata
from urllib.parse import quote

from sia_shared.domain import taxonomy
from sia_shared.domain.taxonomy import Concept, local_name
from sia_shared.words import wordnet

CONCEPTS = "urn:sia:concept:"
COLLECTIONS = taxonomy.COLLECTIONS
DESCRIPTIONS = "urn:sia:description:"
"""Our terms in exported OWL: the classes and properties that describe concepts."""
WORDNET = "http://wordnet-rdf.princeton.edu/wn30/"


def slug(name: str) -> str:
    """One spelling for names that differ in case, Unicode form or choice of separator."""
    plain = unicodedata.normalize("NFKC", name.strip()).casefold()
    return escape(re.sub(r"[\s_\-]+", "-", plain))


def escape(text: str, safe: str = "") -> str:
    return quote(text, safe, errors="surrogatepass")


def mint(*names: str) -> str:
    return CONCEPTS + "/".join(map(slug, names))


def is_iri(text: str) -> bool:
    return re.fullmatch(r'(https?://|urn:)[^\x00-\x20<>"{}|\\^`]+', text) is not None


def named_concept(iri: str, name: str) -> Concept:
    label = unicodedata.normalize("NFC", name).replace("_", " ").strip()
    return Concept(iri=iri, name=name, label=label or name)


def of_synset(id: str) -> str:
    return f"{WORDNET}{id[1:]}-n"


def synset_in(text: str) -> str | None:
    """The noun meant by `n02110063`, `n02110063-malamute` or a WordNet IRI."""
    found = re.match(rf"[nN](\d{{8}})(?![^\W_])|{re.escape(WORDNET)}(\d{{8}})-n$", text)
    id = found and f"n{found[1] or found[2]}"
    return id if id and wordnet.exists(id) else None


def wordnet_concept(id: str) -> Concept:
    sense, iri = wordnet.synset(id), of_synset(id)
    return Concept(
        iri=iri,
        name=local_name(iri),
        label=sense.label,
        definition=sense.gloss,
        synonyms=tuple(sorted(sense.words[1:])),
    )
