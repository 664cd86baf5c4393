"""Says how two states of a collection differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from sia_annotator.changes.sources import photo_of
from sia_shared.domain.names import told_apart
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import COLLECTIONS, Taxonomy
from sia_shared.wire.history import (
    ChangeReport,
    ConceptChange,
    ExampleChange,
    ExampleFate,
    SettingChange,
)
from sia_shared.wire.plans import State

LISTED = 100
"""How many concepts or examples of each fate a report lists."""

T = TypeVar("T", ConceptChange, ExampleChange)


class Differences:
    def __init__(self, before: State, after: State) -> None:
        self._before, self._after = before, after
        self._old, self._new = before.taxonomy, after.taxonomy
        self._was, self._now = _names(self._old), _names(self._new)

    def report(
        self,
        action: str,
        *,
        new_vocabulary: bool,
        missing: Iterable[StoredExample] = (),
        left_out: Iterable[StoredExample] = (),
    ) -> ChangeReport:
        concepts = list(self._concepts())
        examples = [*self._examples(), *(self._example("missing", each) for each in missing)]
        examples += [self._example("left out", each) for each in left_out]
        return ChangeReport(
            action=action,
            concepts=_first_few(concepts),
            concept_counts=dict(Counter(each.fate for each in concepts)),
            examples=_first_few(sorted(examples, key=lambda each: each.file)),
            example_counts=dict(Counter(each.fate for each in examples)),
            new_vocabulary=new_vocabulary,
            lost=dict(Counter(self._lost()).most_common(LISTED)) if new_vocabulary else {},
            settings=tuple(self._settings()),
        )

    def _heir(self, iri: str) -> str | None:
        """The concept in use afterwards that stands for one from before."""
        heir = self._new.current(iri)
        return None if self._new.concepts[heir].retired else heir

    def _concepts(self) -> Iterator[ConceptChange]:
        old, new = _in_use(self._old), _in_use(self._new)
        heirs = {iri: self._heir(iri) for iri in old}
        taken = old.keys() & new.keys()
        for iri, heir in heirs.items():
            named = {"iri": iri, "concept": self._was[iri]}
            if heir is None:
                yield ConceptChange(fate="removed", **named)
            elif heir != iri and (heir in taken or heir not in new):
                yield ConceptChange(fate="merged", to=self._now[heir], **named)
            else:
                taken.add(heir)
                if self._old.concepts[iri].label != self._new.concepts[heir].label:
                    yield ConceptChange(fate="renamed", to=self._now[heir], **named)
                if parent := self._new_parent(iri, heir):
                    yield ConceptChange(fate="moved", to=self._now[parent], **named)
        for iri in new:
            if iri not in taken:
                yield ConceptChange(fate="added", iri=iri, concept=self._now[iri])

    def _new_parent(self, iri: str, heir: str) -> str | None:
        had = {self._heir(each) for each in self._old.concepts[iri].parents} or {self._new.root}
        has = self._new.concepts[heir].parents
        return next((each for each in has if each not in had), None)

    def _examples(self) -> Iterator[ExampleChange]:
        """A photo that shows the same concept, whatever that is called now, has not changed."""
        old, new = defaultdict(list), defaultdict(list)
        for each in self._before.examples:
            iri = each.concept_in(self._old)
            old[photo_of(each), each.negative, iri and self._new.current(iri)].append(each)
        for each in self._after.examples:
            same = old.get((photo_of(each), each.negative, each.concept_in(self._new)))
            if not (same and same.pop()):
                new[photo_of(each), each.negative].append(each)
        lost = defaultdict[tuple[str, bool], list[StoredExample]](list)
        removed, added = defaultdict(list), []
        for (photo, negative, _), left in old.items():
            lost[photo, negative] += left
        for key in {**lost, **new}:
            for was, now in zip_longest(lost[key], new[key]):
                if was and now:
                    yield self._example("moved", was, now)
                elif was:
                    removed[was.file].append(was)
                else:
                    added.append(now)
        for now in added:
            replaces = removed[now.file] and removed[now.file].pop()
            yield self._example("replaced" if replaces else "added", now)
        yield from (self._example("removed", was) for left in removed.values() for was in left)

    def _example(
        self, fate: ExampleFate, example: StoredExample, now: StoredExample | None = None
    ) -> ExampleChange:
        concept = _shown(example, self._new, self._now)
        if fate in ("moved", "removed"):
            concept = _shown(example, self._old, self._was)
        to = _shown(now, self._new, self._now) if now else None
        return ExampleChange(fate=fate, file=(now or example).file, concept=concept, to=to)

    def _lost(self) -> Iterator[str]:
        """What each concept that stays no longer has."""
        for iri in _in_use(self._old):
            if heir := self._heir(iri):
                old, new = self._old.concepts[iri], self._new.concepts[heir]
                yield from ["definition"] * bool(old.definition and not new.definition)
                yield from ["synonyms"] * bool(old.synonyms and not new.synonyms)
                for name in old.properties.keys() - new.properties.keys():
                    yield from [name] * (name not in self._new.resolve(heir).properties)

    def _settings(self) -> Iterator[SettingChange]:
        states = self._before, self._after
        old, new = ({"profile": each.profile} | each.settings.by_name() for each in states)
        for name in old:
            if old[name] != new[name]:
                yield SettingChange(name=name, before=old[name], after=new[name])


def _in_use(taxonomy: Taxonomy) -> dict[str, None]:
    concepts = taxonomy.concepts.values()
    return {e.iri: None for e in concepts if not (e.retired or e.iri.startswith(COLLECTIONS))}


def _names(taxonomy: Taxonomy) -> dict[str, str]:
    every = {iri: concept.label for iri, concept in taxonomy.concepts.items()}
    return every | told_apart({iri: e for iri, e in taxonomy.concepts.items() if not e.retired})


def _shown(example: StoredExample, taxonomy: Taxonomy, names: dict[str, str]) -> str:
    iri = example.concept_in(taxonomy)
    return "not " * example.negative + (names[iri] if iri else "/".join(example.folder or ()))


def _first_few(changes: Sequence[T]) -> tuple[T, ...]:
    by_fate = defaultdict(list)
    for each in changes:
        by_fate[each.fate].append(each)
    return tuple(each for own in by_fate.values() for each in own[:LISTED])
