"""What a collection needs of each facet's model, whether it gives one answer or several."""

from collections.abc import Collection, Sequence
from typing import Protocol, Self

from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_shared.domain.annotation import Rival
from sia_shared.domain.answer import Answer
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors


class FacetModel(Protocol):
    """Each `taxonomy` is the facet's own branch, and the examples and names are its own too."""

    def answer(self, queries: Sequence[Vectors], taxonomy: Taxonomy) -> list[Answer]: ...

    def doubts(self, query: Vectors, taxonomy: Taxonomy) -> bool:
        """Whether `answer` will need more of this image than the first look's descriptors."""

    def amended(self, added: Sequence[Example], removed: Collection[str]) -> Self:
        """With feedback applied, short of a new fit. It ignores ids that it does not have."""

    def name_for(self, images: Sequence[Vectors], taxonomy: Taxonomy) -> Rival | None:
        """The name without examples that fits a group of images, if one stands out."""

    def with_names(self, names: Names) -> Self: ...
