"""Templates, completion, the concept space, and search by likeness of descriptions."""

from collections.abc import Iterable
from itertools import islice
from statistics import fmean

from msgspec.structs import replace

from sia_annotator.annotations import templates
from sia_annotator.annotations.matching import likeness
from sia_annotator.jobs.saving import save
from sia_shared.domain.annotation import Annotation, Template
from sia_shared.domain.present import present
from sia_shared.queue.job import Done, Job, Outcome
from sia_shared.wire import work
from sia_shared.wire.api import ConceptDetail
from sia_shared.words import concept_space

COMPLETIONS = 12
COMPARED = 2000
"""A search compares so many of the latest descriptions, and as many of related concepts."""
UNLIKE_WEIGHT = 0.5


def fill(message: work.Fill, job: Job) -> Outcome:
    old = job.store.annotations.get(message.annotation)
    template = _template(concept_space.entries(message.template))
    record = replace(old.record, template=template if template != Template() else None)
    save(job, record, old, job.taxonomy)
    return Done()


def suggest(message: work.Suggest, job: Job) -> Outcome:
    annotation, scores = _annotation(job, message.annotation), dict(message.similar)
    similar = [
        (present(record, job.taxonomy), min(max(scores[record.id], 0), 1))
        for record in job.store.annotations.records(list(scores))
    ]
    counts = _counts(job, concept_space.concepts_in(annotation))
    return Done(templates.suggest(annotation, job.taxonomy, similar, counts))


def complete(message: work.Complete, _: Job) -> Outcome:
    return Done(templates.complete(message.field, message.prefix, COMPLETIONS))


def explain(message: work.Explain, job: Job) -> Outcome:
    iri, taxonomy = message.concept, job.taxonomy
    counts = _counts(job, [iri])
    weights = concept_space.word_weights(iri, taxonomy, counts)
    detail = ConceptDetail(
        concept=taxonomy.resolve(iri),
        synonyms=taxonomy.concepts[iri].synonyms,
        related=tuple(concept_space.related(iri, taxonomy, counts)[:50]),
        template=_template(sorted(weights, key=lambda entry: -weights[entry])[:30]),
    )
    return Done(detail)


def match(message: work.MatchDescriptions, job: Job) -> Outcome:
    taxonomy, search = job.taxonomy, job.store.search
    like, unlike = ([_annotation(job, id) for id in ids] for ids in (message.like, message.unlike))
    own = [iri for each in like for iri in concept_space.concepts_in(each)]
    kin = (
        iri for c in own for above in taxonomy.ancestors(c) for iri in taxonomy.descendants(above)
    )
    carried = job.store.annotations.counts(job.name)
    related = (
        id
        for iri in dict.fromkeys([*own, *kin])
        if iri in carried
        for id in search.ids(job.name, f"concept:{iri}", -COMPARED)
    )
    ids = {*search.ids(job.name, "described", -COMPARED), *islice(related, COMPARED)}
    hits = []
    for record in job.store.annotations.records(list(ids.difference(message.unlike))):
        other = present(record, taxonomy)
        score = fmean(likeness(each, other, taxonomy) for each in like)
        score -= UNLIKE_WEIGHT * max(
            (likeness(each, other, taxonomy) for each in unlike), default=0
        )
        hits.append((record.id, round(score, 4)))
    return Done(work.Hits(sorted(hits, key=lambda hit: (-hit[1], hit[0]))[: work.MOST_HITS]))


def _annotation(job: Job, id: str) -> Annotation:
    return present(job.store.annotations.get(id, job.name).record, job.taxonomy)


def _counts(job: Job, concepts: Iterable[str]) -> concept_space.Counts:
    lineage = {above for iri in concepts for above in job.taxonomy.ancestors(iri)}
    return job.store.annotations.links(job.name, lineage)


def _template(entries: Iterable[tuple[str, str]]) -> Template:
    fields: dict[str, tuple[str, ...]] = {}
    for field, text in dict.fromkeys((field, text.strip()) for field, text in entries):
        fields[field] = (*fields.get(field, ()), text)
    return Template(**fields)
