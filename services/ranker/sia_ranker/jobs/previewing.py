"""What a change does to a collection's accuracy, and what a dry run shows of its annotations."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace as amend

from msgspec.structs import replace

from sia_ranker.facets.model import CollectionModel
from sia_shared.domain.labels import StoredLabel, standings
from sia_shared.domain.names import told_apart
from sia_shared.domain.records import Part, Record
from sia_shared.domain.revise import lessons
from sia_shared.domain.taxonomy import ONLY_FACET, Taxonomy
from sia_shared.domain.vectors import unpack
from sia_shared.query.terms import Added
from sia_shared.queue.step import Step
from sia_shared.settings import DAY
from sia_shared.wire.api import CollectionSettings, Learned
from sia_shared.wire.audit import Figures
from sia_shared.wire.history import Accuracy, AnswerChange, AnswerChanges, Audited, ChangeReport
from sia_shared.wire.plans import Plan
from sia_shared.wire.reports import FitReport

SAMPLE = 1000
LISTED = 100
Pair = tuple[CollectionModel | None, CollectionModel]
"""The live model, if there is one, and the one that a change would give."""


def compared(change: ChangeReport, before: Learned, after: Learned) -> ChangeReport:
    """With each facet's accuracy, and what the audit finds, before and after."""
    old = before.facets or ({ONLY_FACET: before.fit} if before.fit else {})
    new = after.facets or {ONLY_FACET: after.fit}
    figures = []
    for name in new | old:
        was, now = old.get(name), new.get(name)
        several = bool((latest := now or was) and latest.several)
        was, now = (fit if fit and bool(fit.several) == several else None for fit in (was, now))
        figures.append(Accuracy(facet=name, before=_score(was), after=_score(now), several=several))
    return amend(change, accuracy=tuple(figures), audited=tuple(_audited(before, after)))


def _audited(before: Learned, after: Learned) -> Iterator[Audited]:
    for name, now in after.audit.facets.items() if after.audit else ():
        was = (before.audit and before.audit.facets.get(name)) or Figures()
        yield Audited(
            facet=name,
            checked=now.checked,
            precision=(was.precision, now.precision),
            recall=(was.recall, now.recall),
        )


def _score(fit: FitReport | None) -> float | None:
    if fit and fit.several:
        return fit.several.mean_average_precision
    return fit.accuracy if fit else None


def preview(step: Step, plan: Plan, models: Pair, change: ChangeReport) -> ChangeReport:
    """The report of a dry run."""
    answers = _answer_changes(step, models, plan.state.taxonomy)
    expiring = _expiring(step, plan.state.settings)
    return amend(change, dry_run=True, undo=None, answers=answers, expiring=expiring)


def _answer_changes(step: Step, models: Pair, taxonomy: Taxonomy) -> AnswerChanges | None:
    """How the labels of whole images would change, going by a sample. None if none is stored."""
    store, (live, model) = step.store, models
    stored = store.tallies.total(step.collection)
    if not stored:
        return None
    records = store.annotations.read(
        store.annotations.sample(step.collection, SAMPLE), vectors=True
    )
    before, after = _Labels(step.taxonomy), _Labels(taxonomy)
    found, changed, untold = Counter[tuple[str, str, str]](), 0, 0
    for record in records.values():
        # An answer that has yet to follow an earlier change would show that change as well.
        is_behind = record.revision != step.collection.revision
        was = (live and is_behind and _answered(record, live, step.taxonomy)) or record.whole
        if (part := _answered(record, model, taxonomy)) is None:
            untold += 1
        elif differences := list(_differences(before.of(was), after.of(part))):
            changed += 1
            found.update(differences)
    changes = tuple(
        AnswerChange(facet=facet, before=old, after=new, photos=count)
        for (facet, old, new), count in found.most_common(LISTED)
    )
    return AnswerChanges(
        stored=stored, sampled=len(records), changed=changed, untold=untold, changes=changes
    )


def _expiring(step: Step, settings: CollectionSettings) -> int:
    """How many annotations are too old for a new period of retention."""
    days = settings.retention_days
    if not days or days == step.collection.settings.retention_days:
        return 0
    old = Added(0, round((step.store.database.now() - days * DAY) * 1e6))
    return step.store.search.page(step.collection, old, limit=1, total=True).total or 0


def _answered(record: Record, model: CollectionModel, taxonomy: Taxonomy) -> Part | None:
    """The whole image with the model's answers, unless it must be described again for them."""
    vectors = unpack(record.whole.vectors)
    if own := [example.id for example, _ in lessons(record).values() if not example.negative]:
        model = model.amended([], own, taxonomy)
    (answers,) = model.attempts([vectors], taxonomy)
    return None if answers is None else replace(record.whole, answers=answers)


class _Labels:
    """Words the labels of images under one taxonomy."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._names = told_apart({i: e for i, e in taxonomy.concepts.items() if not e.retired})

    def of(self, part: Part) -> dict[str, list[str]]:
        """By facet."""
        found = standings(part, self._taxonomy)
        return {each.facet.name: [*map(self._worded, each.labels)] for each in found}

    def _worded(self, label: StoredLabel) -> str:
        if label.concept is None:
            return "unknown"
        name = self._names.get(label.concept) or self._taxonomy.concepts[label.concept].label
        return name if label.verdict == "match" else f"{name} (broader)"


def _differences(
    before: dict[str, list[str]], after: dict[str, list[str]]
) -> Iterator[tuple[str, str, str]]:
    """For each facet that changes, the labels that it loses and those that it gains."""
    for facet in before | after:
        old, new = before.get(facet, []), after.get(facet, [])
        lost, gained = (
            [e for e in one if e not in other] for one, other in ((old, new), (new, old))
        )
        if lost or gained:
            yield facet, ", ".join(lost) or "nothing", ", ".join(gained) or "nothing"
