"""What learning found, for people to read."""

from collections.abc import Iterable, Mapping, Sequence

from sia.cli.audit_report import brief
from sia.terminal import percent, say
from sia_shared.domain.descriptors import how_to_get_names, knows_names, plain_name
from sia_shared.domain.names import told_apart
from sia_shared.wire.api import Collection, Learned, Node
from sia_shared.wire.reports import FitReport, SeveralReport
from sia_shared.wire.semantics import FolderProblem, VocabularyReport

FEW = 8
COMPLETE = 0.95


def learned(
    collection: Collection, found: Learned, nodes: Sequence[Node], *, workings: bool = False
) -> None:
    """With `workings`, also the weights and scores behind the fit, which few need."""
    name = collection.name
    if found.vocabulary:
        vocabulary(found.vocabulary)
    labels = told_apart({node.iri: node for node in nodes})
    reports = found.facets if len(found.facets) > 1 else {name: found.fit}
    if answering := any(reports.values()):
        for place, (title, fit) in enumerate(reports.items()):
            if len(reports) > 1:
                if place:
                    say()
                say(f"Facet {title}")
            if fit is None:
                say(f"{title} has neither examples nor usable names yet, so it answers unknown.")
                continue
            _fit(title, fit, labels)
            if workings and fit.examples:
                _workings(fit)
            if found.audit and (audit := [*found.audit.facets.values()][place]).checked:
                say(brief(audit))
    else:
        count = found.vocabulary.concepts if found.vocabulary else len(nodes)
        say(f"{name} has {count} concepts and no examples yet.")
        if not knows_names(collection.profile):
            say(f"To answer from names alone: {how_to_get_names(name, collection.profile)}")
    if found.encoding:
        meanwhile = "it answers from what it has" if answering else "uploads wait"
        say(f"Its names are still being encoded, and {meanwhile}. `sia status` shows how far.")


def vocabulary(report: VocabularyReport) -> None:
    _section("The vocabulary:", report.notes)
    _section("Facets:", report.facets)
    # A folder that carries its own id has left nothing to check.
    matches = [each for each in report.wordnet if each.id not in each.folder]
    _section(
        f"WordNet, under {report.root} (change one with --override FOLDER=ID):",
        (
            f"{m.folder} -> {m.label}{' (a guess)' * m.guess}, {m.id}: {m.definition}"
            for m in matches
        ),
    )
    _section("Not in the vocabulary, so added as new concepts:", map(_folder, report.unmatched))
    _section(
        "Left out, since each could be several concepts (settle it with --override FOLDER=ID):",
        map(_folder, report.ambiguous),
    )


def _fit(name: str, fit: FitReport, labels: Mapping[str, str]) -> None:
    def label(iri: str) -> str:
        return labels.get(iri, iri)

    _section(
        "Most confused, by the number of examples:",
        (
            f"{label(c.concept)} taken for {label(c.taken_for)}: {c.count}"
            for c in fit.confused[:FEW]
        ),
    )
    _section(
        "Perhaps mislabelled:",
        (
            f"{each.example.file} looks like {label(each.looks_like)} ({each.probability:.0%})"
            for each in fit.mislabelled[:FEW]
        ),
    )
    if several := fit.several:
        _section(
            "Hard to recognise, so worth more examples:",
            (
                f"{label(each.concept)}: average precision {each.average_precision:.0%}, "
                f"from {each.examples} photos"
                for each in several.weak[:FEW]
            ),
        )
        _section(
            "Perhaps lacking a keyword:",
            (
                f"{e.example.file} seems to show {label(e.looks_like)} ({e.probability:.0%})"
                for e in several.overlooked[:FEW]
            ),
        )
    for title, pairs in (
        ("The same photo under two concepts:", fit.conflicts),
        ("Duplicates:", fit.duplicates),
    ):
        _section(title, (f"{pair.first.file} and {pair.second.file}" for pair in pairs))
    named = f" ({fit.named} known by name alone)" if fit.named else ""
    counts = f"{fit.concepts + fit.named} concepts{named}, {fit.examples} examples"
    if several and fit.examples:
        counts += f" in {several.photos} photos"
    say(f"{name}: {counts}, {fit.profile} profile")
    if fit.rivals:
        say(f"{fit.rivals} relatives from WordNet are its rivals")
    if not fit.examples:
        return
    if fit.several:
        _several(fit.several, fit.held_out)
    elif fit.accuracy is None:
        say("Cross-validated accuracy needs a concept with two examples or more")
    else:
        say(
            f"Cross-validated accuracy {percent(fit.accuracy)}, on {fit.held_out} held-out examples"
        )


def _several(found: SeveralReport, held_out: int) -> None:
    if found.recall is None:
        say("Cross-validation needs a concept with two photos or more")
        return
    say(f"Cross-validated on {held_out} held-out photos:")
    if found.precision is not None:
        say(f"  {percent(found.precision)} of the labels given are among their photos' keywords")
    if found.likely_precision and found.completeness and found.completeness < COMPLETE:
        listed = f"the lists seem to hold only {found.completeness:.0%} of what is present"
        say(f"  about {found.likely_precision:.0%} are right, since {listed}")
    say(f"  {percent(found.recall)} of the keywords are found")
    say(f"  mean average precision {percent(found.mean_average_precision)}")


def _workings(fit: FitReport) -> None:
    weights = sorted(fit.weights.items(), key=lambda each: -each[1])
    say("Descriptor weights: " + ", ".join(f"{plain_name(n)} {w:.2f}" for n, w in weights))
    if fit.name_accuracy is not None:
        alone = f"alone, they get {percent(fit.name_accuracy)} of the examples right"
        say(f"Weight of names: {fit.name_weight:.2f}; {alone}")
    if fit.rarity_weight:
        say(f"Concepts with fewer examples count as less likely, by {fit.rarity_weight:.2f}")
    if fit.several:
        ignored = f"{fit.several.distrusted} names do not describe their examples"
        say(f"Weight of names: {fit.name_weight:.2f}; {ignored}")
        say(f"A label is given from a probability of {fit.several.threshold:.2f}")
    if fit.second_looks is not None:
        say(f"It will ask for a second look at about {fit.second_looks:.0%} of uploads")
    if fit.tree_score is not None:
        say(f"The decision tree tells similar pairs from others in {percent(fit.tree_score)}")


def _folder(problem: FolderProblem) -> str:
    near = "; ".join(f"{' > '.join(each.path[-2:])} ({each.id})" for each in problem.candidates)
    return problem.folder + (f", nearest: {near}" if near else "")


def _section(title: str, lines: Iterable[str]) -> None:
    if listed := list(lines):
        say(title)
        for line in listed:
            say(f"  {line}")
        say()
