"""The `compile` queue: changes to a collection's ontology."""

import msgspec

from sia_annotator.jobs.planning import plan_change, plan_rollback
from sia_annotator.ontology.build import with_concept
from sia_annotator.vocabulary import read_vocabulary
from sia_shared.domain import revise
from sia_shared.domain.descriptors import knows_names
from sia_shared.queue.step import Done, Handlers, Outcome, Step
from sia_shared.store import editing
from sia_shared.wire import messages


def load() -> Handlers:
    return {
        messages.CheckVocabulary: check_vocabulary,
        messages.CompileTaxonomy: plan_change,
        messages.PlanRollback: plan_rollback,
        messages.NameConcept: name_concept,
    }


def check_vocabulary(message: messages.CheckVocabulary, step: Step) -> Outcome:
    read_vocabulary(step.store.read(message.vocabulary), message.language, message.columns)
    return Done()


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
