"""Descriptor weights from a decision tree over similar and dissimilar pairs (thesis 3.3)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from sia_ranker.index.metric import Weights
from sia_ranker.space.distances import Array
from sia_shared.wire.reports import TreeNode

PAIRS = 1500
"""Of each kind, at most."""
PRUNINGS = (0.03, 0.01, 0.003)
"""The bits of entropy that a split must save, for each pair in the tree."""
MODERATE_PRUNING = PRUNINGS[1]
FOLDS = 5


def tree_weights(tree: Sequence[TreeNode]) -> Weights:
    """Equation 3.5: a descriptor weighs more the higher and the more often the tree tests it."""
    tests = [(node.descriptor, node.depth) for node in tree if node.descriptor]
    deepest = max((depth for _, depth in tests), default=0)
    heights = Counter[str]()
    for name, depth in tests:
        heights[name] += deepest + 1 - depth
    return in_proportion(heights)


def in_proportion(weights: Mapping[str, float]) -> Weights:
    """Scaled to add up to 1, with the zeros left out."""
    return {name: weight / sum(weights.values()) for name, weight in weights.items() if weight}


def blend(first: Weights, second: Weights, share: float) -> Weights:
    """The first weights, moved this share of the way to the second."""
    names = sorted({*first, *second})
    return in_proportion(
        {n: (1 - share) * first.get(n, 0) + share * second.get(n, 0) for n in names}
    )


def sample_pairs(similar: Array, dissimilar: Array) -> tuple[Array, ...]:
    """The coordinates of pairs from two masks, as many of one kind as of the other."""
    random = np.random.default_rng(0)
    kinds = np.flatnonzero(similar), np.flatnonzero(dissimilar)
    count = min(PAIRS, *map(len, kinds))
    chosen = np.concatenate([random.choice(kind, count, replace=False) for kind in kinds])
    return np.unravel_index(chosen, similar.shape)


@dataclass(frozen=True)
class Pairs:
    """`distances` has a row for each pair and a column for each descriptor in `names`."""

    names: tuple[str, ...]
    distances: Array
    similar: Array

    @classmethod
    def of(cls, distances: Mapping[str, Array], similar: Array) -> Self:
        return cls(tuple(distances), np.column_stack(list(distances.values())), similar)

    def tree(self, pruning: float) -> tuple[TreeNode, ...]:
        """Empty if there are no pairs."""
        if not len(self.similar):
            return ()
        tree = _classifier(pruning).fit(self.distances, self.similar).tree_
        nodes = []
        for at, depth in enumerate(tree.compute_node_depths() - 1):
            tests = tree.children_left[at] >= 0
            nodes.append(
                TreeNode(
                    depth=int(depth),
                    pairs=int(tree.n_node_samples[at]),
                    similar=round(float(tree.value[at, 0, 1]), 4),
                    descriptor=self.names[tree.feature[at]] if tests else None,
                    threshold=round(float(tree.threshold[at]), 4) if tests else None,
                    near=int(tree.children_left[at]) if tests else None,
                    far=int(tree.children_right[at]) if tests else None,
                )
            )
        return tuple(nodes)

    def score(self, pruning: float) -> float | None:
        """The share of pairs that the tree gets right in stratified cross-validation."""
        if self.similar.sum() < FOLDS:
            return None
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
        scores = cross_val_score(_classifier(pruning), self.distances, self.similar, cv=folds)
        return round(float(scores.mean()), 4)


def _classifier(pruning: float) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(
        criterion="entropy", min_samples_leaf=2, max_depth=8, ccp_alpha=pruning, random_state=0
    )
