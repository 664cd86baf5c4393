"""Collections: their settings, their concepts, and moving them between installations."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from fastapi import Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ArchiveBody
from sia_gateway.call import JOB, Admin, Anyone, Call, Curator, Name, router
from sia_gateway.changing import DryRun, check_settings, start_change
from sia_gateway.routes.jobs import download
from sia_shared.domain.descriptors import DEFAULT_PROFILE, Profile
from sia_shared.errors import Conflict
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.wire import messages
from sia_shared.wire.api import Collection, CollectionSettings, ConceptDetail, Job, Node, Text
from sia_shared.wire.changes import Change
from sia_shared.words import concept_space

routes = router("collections")


@routes.get("/collections", response_model=list[Collection])
def collections(call: Anyone) -> Response:
    every = call.store.collections.all()
    return views.json([views.collection(call.store, each, call.owner) for each in every])


@routes.get("/collections/{name}", response_model=Collection)
def collection(call: Anyone, name: Name) -> Response:
    return views.json(views.collection(call.store, call.store.collections.get(name), call.owner))


@routes.put("/collections/{name}", response_model=Collection | Job, responses={202: {"model": Job}})
def configure(
    call: Curator,
    name: Name,
    settings: CollectionSettings,
    profile: Profile | None = None,
    dry_run: DryRun = False,
) -> Response:
    """Replace a collection's settings, or make one. `profile` counts only for a new one.

    A dry run answers with a job, whose result shows what the next fit would then change.
    """
    if dry_run:
        return start_change(
            call, call.learned(name).name, Change(settings=settings.by_name()), dry_run
        )
    check_settings(call.store.collections.find(name), settings, profile)
    store, opened = call.store, open_collection(call, name, profile)
    with store.writing() as transaction:
        locked = store.collections.lock(transaction, opened.id)
        store.collections.update(transaction, locked, settings=settings)
    return views.json(views.collection(store, replace(locked, settings=settings), call.owner))


@routes.delete("/collections/{name}", **JOB)
def drop(call: Admin, name: Name) -> Response:
    """Delete a collection with its examples and annotations, and the images only they refer to."""
    collections = call.store.collections
    if earlier := call.repeated():
        return call.answer(earlier, several=False)
    doomed = collections.named(name) or collections.get(name)  # which says what there is

    def hide(job: StoredJob, transaction: Transaction) -> StoredJob:
        collections.update(transaction, doomed, state="being deleted")
        return job

    return call.start(new_job("drop", messages.DeleteCollection(), doomed), first_step=hide)


@routes.get("/collections/{name}/concepts", response_model=list[Node])
def concepts(call: Anyone, name: Name) -> Response:
    """The knowledge tree, root first, without retired concepts."""
    state = call.store.collections.get(name)
    if state.taxonomy is None:
        return views.json([])
    taxonomy = call.store.collections.taxonomy(state)
    positive = (each for each in call.store.examples.all(state) if not each.negative)
    examples = Counter(each.concept_in(taxonomy) for each in positive)
    annotations: Counter[str] = Counter()
    for iri, count in call.store.tallies.by_concept(state, call.owner).items():
        annotations[taxonomy.current(iri) if iri in taxonomy.concepts else iri] += count
    every = (taxonomy.concepts[iri] for iri in taxonomy.descendants(taxonomy.root))
    return views.json(
        [
            Node(
                iri=each.iri,
                name=each.name,
                label=each.label,
                parents=each.parents,
                examples=examples[each.iri],
                annotations=annotations[each.iri],
            )
            for each in every
            if not each.retired
        ]
    )


@routes.get("/collections/{name}/concept", response_model=ConceptDetail)
def concept(call: Curator, name: Name, concept: Text) -> Response:
    """One concept, by IRI or name, with its links in the concept space and its template."""
    stored, taxonomy = call.store.collections.get(name), call.taxonomy(name)
    iri = taxonomy.find(concept)
    counts = call.store.annotations.links(stored, taxonomy, [iri])
    weights = concept_space.word_weights(iri, taxonomy, counts)
    return views.json(
        ConceptDetail(
            concept=taxonomy.resolve(iri),
            synonyms=taxonomy.concepts[iri].synonyms,
            related=tuple(concept_space.related(iri, taxonomy, counts)[:50]),
            template=concept_space.template_of(sorted(weights, key=lambda e: -weights[e])[:30]),
        )
    )


@routes.get("/collections/{name}/ontology", response_class=Response)
def ontology(call: Curator, name: Name) -> Response:
    """The ontology as OWL, with the examples and their descriptors as individuals."""
    job = new_job("export", messages.ExportCollection("owl"), call.learned(name))
    return call.ask(job, lambda _, result: download(call.store, result))


@routes.post("/collections/{name}/exports", **JOB)
def export(call: Admin, name: Name, format: Literal["archive", "owl"] = "archive") -> Response:
    """Pack the collection. Once the job is done, `GET /v1/jobs/{id}/file` has the result."""
    return call.start(new_job("export", messages.ExportCollection(format), call.learned(name)))


@routes.put("/collections/{name}/archive", **JOB, openapi_extra=FILE_BODY)
def import_archive(call: Admin, name: Name, archive: ArchiveBody) -> Response:
    """Make a new collection from an exported archive."""
    store = call.store
    if (unmade := store.collections.named(name)) and unmade.state == "being made":
        with store.writing() as transaction:
            store.examples.drop_sent(transaction, unmade)
            store.collections.remove_if_unmade(transaction, unmade.id)
    message = messages.ImportCollection(archive.key)
    return call.start(new_job("import", message, collection=name, group=fits(name)), [archive])


def open_collection(call: Call, name: str, profile: Profile | None = None) -> StoredCollection:
    """The collection, made now if there was none."""
    collections = call.store.collections
    if (found := collections.named(name)) is None or found.state == "being made":
        with call.store.writing() as transaction:
            new = StoredCollection(name=name, profile=profile or DEFAULT_PROFILE)
            if (found := collections.create(transaction, new)).state == "being made":
                collections.update(transaction, found, state="live", profile=new.profile)
                found = replace(found, state="live", profile=new.profile)
    if found.state != "live":
        raise Conflict(f"{name} is still {found.state}")
    return found
