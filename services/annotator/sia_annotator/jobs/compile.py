"""The `compile` queue: changes to a collection's ontology."""

from dataclasses import replace

import msgspec

from sia_annotator.ontology.branches import crowded
from sia_annotator.ontology.build import build, with_concept
from sia_shared import starter
from sia_shared.domain import revise
from sia_shared.domain.descriptors import knows_names
from sia_shared.errors import BadInput
from sia_shared.queue.step import Done, Handlers, Later, Outcome, Step
from sia_shared.store import editing
from sia_shared.store.collections import uploads
from sia_shared.wire import messages


def load() -> Handlers:
    return {
        messages.CompileTaxonomy: compile_taxonomy,
        messages.ForgetExamples: forget,
        messages.NameConcept: name_concept,
    }


def compile_taxonomy(message: messages.CompileTaxonomy, step: Step) -> Outcome:
    collection, store, settings = step.collection, step.store, step.collection.settings
    if store.jobs.open_in(uploads(collection.id), until=step.job.created):
        return Later(message)
    vocabulary = store.collections.document(collection, "vocabulary")
    if message.vocabulary:
        vocabulary = store.read(message.vocabulary)
    elif vocabulary is None and collection.starter:
        vocabulary = starter.vocabulary()
    examples = sorted(store.examples.all(collection), key=lambda example: example.added)
    if not (examples or collection.taxonomy or vocabulary is not None):
        raise BadInput(
            f"{step.collection.name} has neither examples nor a vocabulary to learn from"
        )
    taxonomy, report = build(
        collection=step.collection.name,
        vocabulary=vocabulary,
        folders=[example.folder for example in examples if example.folder is not None],
        language=settings.language,
        wordnet=settings.wordnet,
        overrides=settings.overrides,
        columns=settings.columns,
        stored=not message.vocabulary,
        previous=step.taxonomy if collection.taxonomy else None,
        facets=settings.facets,
        several=settings.several,
        corrected={example.concept for example in examples if example.concept},
        # A vocabulary may come before the examples that bring the other facets.
        strict=step.job.kind == "fit" and not message.vocabulary,
    )
    if complaint := crowded(examples, taxonomy):
        if step.job.kind == "fit":
            raise BadInput(complaint)
        report = replace(report, facets=(*report.facets, complaint))  # forgetting is a way out
    built = step.keep(msgspec.json.encode(taxonomy))
    compiled = messages.Compiled(built, collection.taxonomy, message.vocabulary, report)
    return messages.FitCollection(message.profile, compiled)


def forget(message: messages.ForgetExamples, step: Step) -> Outcome:
    examples = step.store.examples
    gone = [each for each in [examples.get(step.collection, message.example or "")] if each]
    if message.concept:
        below = set(step.taxonomy.descendants(message.concept))
        gone = [e for e in examples.all(step.collection) if e.concept_in(step.taxonomy) in below]
    ids = [example.id for example in gone]
    examples.remove(step.transaction, step.locked, ids)
    examples.announce(step.transaction, step.locked, ids)
    return messages.CompileTaxonomy()


def name_concept(message: messages.NameConcept, step: Step) -> Outcome:
    store, new = step.store, message.concept
    taxonomy, iri = with_concept(step.taxonomy, new.name, new.parent)
    encoded = msgspec.json.encode(taxonomy)
    transaction, locked = step.transaction, step.locked
    if locked.taxonomy != step.collection.taxonomy:
        return message  # someone else has changed it meanwhile
    store.collections.put_document(transaction, locked, "taxonomy", encoded)
    revision = store.collections.revise(transaction, locked)
    seen = {id: new.versions.get(id) for id in new.annotations}
    locked = store.collections.lock(transaction, locked.id)
    editing.edit(
        store,
        transaction,
        locked,
        seen,
        lambda r: revise.judged(r, None, iri, True, revision, taxonomy),
        teaching=True,
    )
    if knows_names(locked.profile):
        editing.refit_soon(store, transaction, locked, always=True)
    return Done({"iri": iri})
