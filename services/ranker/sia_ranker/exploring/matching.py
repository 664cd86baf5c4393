"""Description matching (Vompras and Conrad, section 3): how alike two annotations read."""

import re
from functools import lru_cache

from sia_shared.domain.annotation import Annotation, Template
from sia_shared.domain.taxonomy import Taxonomy, fold
from sia_shared.words import wordnet
from sia_shared.words.completion import part_of_speech
from sia_shared.words.concept_space import concepts_in, entries, overlap

HIERARCHY, KEYWORDS, TEMPLATE = 0.4, 0.2, 0.4
COMMON_SENSES = 2
STOP_WORDS = {
    "a",
    "an",
    "and",
    "at",
    "by",
    "for",
    "from",
    "in",
    "is",
    "of",
    "on",
    "the",
    "to",
    "with",
}

Term = frozenset[str]
"""A word's spelling and its common senses. Two terms that share any of these match."""


def likeness(a: Annotation, b: Annotation, taxonomy: Taxonomy) -> float:
    """From 0 to 1: a weighted mean of the parts that at least one of the two has."""
    parts = []
    lineage_a, lineage_b = _lineage(a, taxonomy), _lineage(b, taxonomy)
    if lineage_a or lineage_b:
        parts.append((HIERARCHY, overlap(lineage_a, lineage_b)))
    for weight, terms_a, terms_b in (
        (KEYWORDS, _keyword_terms(a.keywords), _keyword_terms(b.keywords)),
        (TEMPLATE, _template_terms(a.template), _template_terms(b.template)),
    ):
        if terms_a or terms_b:
            matched = _matched(terms_a, terms_b) + _matched(terms_b, terms_a)
            parts.append((weight, matched / (len(terms_a) + len(terms_b))))
    total = sum(weight for weight, _ in parts)
    return sum(weight * score for weight, score in parts) / total if parts else 0.0


def _lineage(annotation: Annotation, taxonomy: Taxonomy) -> set[str]:
    """Its concepts and their ancestors, less the roots, which every annotation shares."""
    concepts = {taxonomy.current(iri) for iri in concepts_in(annotation)}
    roots = {taxonomy.root, *(facet.root for facet in taxonomy.facets)}
    return {above for iri in concepts for above in taxonomy.ancestors(iri)} - roots | concepts


def _matched(terms: tuple[Term, ...], others: tuple[Term, ...]) -> int:
    meanings = frozenset[str]().union(*others)
    return sum(not term.isdisjoint(meanings) for term in terms)


@lru_cache(20_000)
def _keyword_terms(keywords: tuple[str, ...]) -> tuple[Term, ...]:
    return tuple(_term(keyword, "keywords") for keyword in keywords)


@lru_cache(20_000)
def _template_terms(template: Template | None) -> tuple[Term, ...]:
    """A phrase that WordNet has is one term. Any other is taken word by word."""
    terms = []
    for field, text in entries(template):
        whole = wordnet.senses(text, part_of_speech(field))
        words = [] if whole else re.findall(r"\w+", text.casefold())
        terms += [
            _term(word, field) for word in [w for w in words if w not in STOP_WORDS] or [text]
        ]
    return tuple(terms)


def _term(word: str, field: str) -> Term:
    senses = wordnet.senses(word, part_of_speech(field))[:COMMON_SENSES]
    return frozenset(f"{field} {meaning}" for meaning in (fold(word), *senses))
