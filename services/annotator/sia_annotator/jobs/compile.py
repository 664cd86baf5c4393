"""The `compile` queue: changes to the ontology, and work on a whole collection."""

import msgspec

from sia_annotator.annotations import revise
from sia_annotator.jobs import exporting, importing, sweeping
from sia_annotator.jobs.saving import save_taught
from sia_annotator.ontology.build import build, with_concept
from sia_shared import starter
from sia_shared.errors import BadInput
from sia_shared.queue.job import Done, Handlers, Job, Later, Outcome
from sia_shared.wire import work


def load() -> Handlers:
    return {
        work.Compile: compile_taxonomy,
        work.Forget: forget,
        work.Name: name_concept,
        work.Refresh: sweeping.refresh,
        work.Purge: sweeping.purge,
        work.Drop: sweeping.drop,
        work.Export: exporting.export,
        work.Import: importing.import_archive,
    }


def compile_taxonomy(message: work.Compile, job: Job) -> Outcome:
    collection, store, settings = job.collection, job.store, job.collection.settings
    if store.ledger.open_in(collection.uploads, until=job.created):
        return Later(message)
    vocabulary = starter.vocabulary() if collection.starter else None
    if blob := message.vocabulary or collection.vocabulary:
        vocabulary = store.read(blob)
    examples = sorted(store.examples.all(collection), key=lambda example: example.added)
    if not (examples or collection.taxonomy or vocabulary is not None):
        raise BadInput(f"{job.name} has neither examples nor a vocabulary to learn from")
    taxonomy, report = build(
        collection=job.name,
        vocabulary=vocabulary,
        folders=[example.folder for example in examples if example.folder is not None],
        language=settings.language,
        wordnet=settings.wordnet,
        overrides=settings.overrides,
        columns=settings.columns,
        stored=not message.vocabulary,
        previous=job.taxonomy if collection.taxonomy else None,
    )
    built = job.keep(msgspec.json.encode(taxonomy))
    compiled = work.Compiled(built, collection.taxonomy, message.vocabulary, report)
    return work.Fit(message.profile, compiled)


def forget(message: work.Forget, job: Job) -> Outcome:
    examples = job.store.examples
    gone = [each for each in [examples.get(job.collection, message.example or "")] if each]
    if message.concept:
        below = set(job.taxonomy.descendants(message.concept))
        gone = [e for e in examples.all(job.collection) if e.concept_in(job.taxonomy) in below]
    job.require_collection()
    for example in gone:
        examples.remove(job.transaction, job.name, example)
    examples.announce(job.transaction, job.name, [example.id for example in gone])
    return work.Compile()


def name_concept(message: work.Name, job: Job) -> Outcome:
    taxonomy, iri = with_concept(job.taxonomy, message.concept.name, message.concept.parent)
    blob = job.transaction.put(msgspec.json.encode(taxonomy))
    job.store.collections.publish(job.transaction, job.collection, taxonomy=blob)
    for id in dict.fromkeys(message.concept.annotations):
        old = job.store.annotations.get(id, job.name)
        save_taught(job, revise.judged(old.record, None, iri, True), old, taxonomy)
    job.refit_soon()
    return Done({"iri": iri})
