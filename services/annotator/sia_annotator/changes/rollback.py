"""Works out the way back to an earlier state, which keeps every correction made since."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set

from msgspec.structs import replace

from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import COLLECTIONS, Concept, Taxonomy
from sia_shared.wire.plans import Corrections, Lesson, Relabelling, State, keeping


def corrections_between(before: State, after: State) -> Corrections:
    """What a change that is no rollback does to the examples that corrections gave."""
    old, new = _lessons(before.examples), _lessons(after.examples)
    return _corrections(old, old | new, old.keys(), new.keys())


def rolled_back(
    target: State, now: State, since: Sequence[Corrections], removed: Sequence[StoredExample]
) -> tuple[State, Corrections]:
    """The target state with today's corrections, and what it takes to get those there.

    `since` is what the later changes did to corrections, oldest first. `removed` has the examples
    that changes have removed, less those whose corrections were taken back since.
    """
    examples = {each.id: each for each in (*removed, *now.examples)}
    old, were_live = _lessons(examples.values()), _lessons(now.examples).keys()
    new, live = dict(old), set(were_live)
    for done in reversed(since):
        forgotten, restored = set(done.forgotten), set(done.restored)
        back = {each.after: each.before for each in done.relabelled}
        live |= {id for id, lesson in new.items() if lesson in forgotten}
        new = {id: back.get(lesson, lesson) for id, lesson in new.items()}
        live -= {id for id, lesson in new.items() if lesson in restored}
    taught = [replace(examples[id], concept=new[id].concept) for id in sorted(live)]
    had = set(_lessons(target.examples).values())
    later = (each for each in taught if new[each.id] not in had and not each.negative)
    corrected = {iri for each in later if (iri := each.concept_in(now.taxonomy))}
    state = replace(
        target,
        settings=keeping(target.settings, now.settings),
        taxonomy=_restored(target.taxonomy, now.taxonomy, corrected),
        examples=[*(each for each in target.examples if each.folder is not None), *taught],
    )
    return state, _corrections(old, new, were_live, live)


def _lessons(examples: Iterable[StoredExample]) -> dict[str, Lesson]:
    return {each.id: Lesson.of(each) for each in examples if each.folder is None}


def _corrections(
    old: Mapping[str, Lesson], new: Mapping[str, Lesson], were_live: Set[str], live: Set[str]
) -> Corrections:
    moved = [Relabelling(id, old[id], new[id]) for id in old if old[id] != new[id]]
    # A lesson is live while it is relabelled, since that is done through its annotation.
    touched = {*were_live, *live, *(each.id for each in moved)}
    return Corrections(
        [old[id] for id in sorted(touched - were_live)],
        moved,
        [new[id] for id in sorted(touched - live)],
    )


def _restored(target: Taxonomy, now: Taxonomy, corrected: Collection[str]) -> Taxonomy:
    """The target, which also knows every later concept, so that stored IRIs still resolve.

    A later concept gives way to the one whose place it took. Failing that, it stays if it has been
    `corrected` to, or was named in review. Else it is retired.
    """
    live = {iri for iri, concept in target.concepts.items() if not concept.retired}
    forebears = defaultdict(list)
    for iri in sorted(live & now.concepts.keys()):
        forebears[now.current(iri)].append(iri)

    def later(concept: Concept) -> Concept:
        old, bare = target.concepts.get(concept.iri), replace(concept, folders=(), edited=())
        retired = old or replace(
            bare, retired=True, by_hand=False, parents=concept.parents or (target.root,)
        )
        if concept.retired or retired.replaced_by:
            return retired
        if concept.iri.startswith(COLLECTIONS):
            return replace(retired, replaced_by=target.root)
        if len(forebears[concept.iri]) == 1:
            return replace(retired, replaced_by=forebears[concept.iri][0], edited=())
        if concept.iri in corrected or (concept.by_hand and not concept.edited and not old):
            return replace(bare, by_hand=True, parents=(home(concept.iri),))
        return retired

    def home(iri: str) -> str:
        """The nearest ancestor that the target has, or had under another name."""
        for above in now.ancestors(iri)[1:]:
            if found := [above] if above in live else forebears[above]:
                return found[0]
        return target.root

    others = {iri: later(concept) for iri, concept in now.concepts.items() if iri not in live}
    return replace(target, concepts=target.concepts | others)
