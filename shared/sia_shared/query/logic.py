"""What a query is once parsed, and how queries combine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sia_shared.domain.annotation import Annotation


@dataclass(frozen=True)
class Query:
    matches: Callable[[Annotation], bool]
    concepts: frozenset[str] | None = None
    """A match, or a region of it, has one of these IRIs. None: the query does not say."""


def showing(iris: frozenset[str]) -> Query:
    def matches(annotation: Annotation) -> bool:
        findings = (annotation, *annotation.regions)
        return any(each.concept and each.concept.iri in iris for each in findings)

    return Query(matches, iris)


def all_of(parts: Sequence[Query]) -> Query:
    # The smallest set and not the intersection: each part may be met by another region.
    narrowing = [part.concepts for part in parts if part.concepts is not None]
    return Query(
        lambda annotation: all(part.matches(annotation) for part in parts),
        min(narrowing, key=len) if narrowing else None,
    )


def any_of(parts: Sequence[Query]) -> Query:
    narrowing = [part.concepts for part in parts if part.concepts is not None]
    return Query(
        lambda annotation: any(part.matches(annotation) for part in parts),
        frozenset[str]().union(*narrowing) if len(narrowing) == len(parts) else None,
    )


def negation(part: Query) -> Query:
    return Query(lambda annotation: not part.matches(annotation))
