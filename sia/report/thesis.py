"""The second part of the report: the thesis's experiments, repeated on this collection."""

from collections.abc import Iterator, Sequence

from sia.report import plots
from sia.report.markup import Element, bar, percent, section, table, tag
from sia_shared.wire.evaluation import Experiments
from sia_shared.wire.reports import TreeNode

UNFOLDED_LEVELS = 3


def sections(experiments: Experiments) -> Iterator[Element]:
    yield tag("h2", "The thesis's experiments")
    yield tag(
        "p",
        "Its method as written, with none of SIA's changes, is right first time for "
        f"{percent(experiments.top1)} of these photos.",
        kind="note",
    )
    descriptors = section(
        "Descriptors (figure 4.2)",
        "Precision and recall among the nearest examples; each dot to the right takes one more.",
        plots.precision_recall(experiments.descriptors),
    )
    normalizations = section(
        "Normalisations (figure 4.4)",
        "The same for each way of scaling and weighing distances before they are added.",
        plots.precision_recall(experiments.normalizations),
    )
    cards = (descriptors, normalizations, _votes(experiments), _weights(experiments))
    yield tag("div", *cards, kind="cards")
    if experiments.tree:
        note = (
            "It tells pairs of one concept from pairs of two by their distances. "
            f"Cross-validated score: {percent(experiments.tree_score)}."
        )
        tree = tag("div", _branch(experiments.tree, 0, ""), kind="tree scroll", tabindex=0)
        yield section("Decision tree (figure 4.3)", note, tree)


def _votes(experiments: Experiments) -> Element:
    rows = ((method, *map(percent, shares)) for method, shares in experiments.votes.items())
    note = "Where each way of voting ranked the right concept."
    return section("Votes (figure 4.9)", note, table(("Vote", "First", "Second", "Third"), rows))


def _weights(experiments: Experiments) -> Element:
    total = sum(experiments.weights.values()) or 1
    heaviest = sorted(experiments.weights.items(), key=lambda each: -each[1])
    rows = ((name, bar(weight / total)) for name, weight in heaviest)
    note = "Each descriptor's share of the combined distance, from its place in the tree."
    return section("Weights", note, table(("Descriptor", "Weight"), rows))


def _branch(tree: Sequence[TreeNode], place: int, answer: str) -> Element:
    node = tree[place]
    pairs = tag("span", f"{node.pairs:,} pairs, {node.similar:.0%} of one concept", kind="note")
    if node.near is None or node.far is None:
        return tag("div", answer, pairs, kind="leaf")
    test = tag("b", f"{node.descriptor} \N{LESS-THAN OR EQUAL TO} {node.threshold:.3g}? ")
    branches = (_branch(tree, node.near, "Yes: "), _branch(tree, node.far, "No: "))
    details = tag("details", tag("summary", answer, test, pairs), *branches)
    if node.depth < UNFOLDED_LEVELS:
        details.set("open", "")
    return details
