"""Collections: their settings, their concepts, and moving them between installations."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from fastapi import Response

from sia_gateway import views
from sia_gateway.bodies import FILE_BODY, ArchiveBody
from sia_gateway.call import JOB, Admin, Anyone, Call, Curator, Name, router
from sia_gateway.routes.jobs import download
from sia_shared import starter
from sia_shared.domain.descriptors import Profile
from sia_shared.errors import Conflict
from sia_shared.store.collections import DELETING, CollectionState, key
from sia_shared.store.ledger import Order, Ticket
from sia_shared.store.transaction import Transaction
from sia_shared.wire.api import Collection, CollectionSettings, ConceptDetail, Node, Text
from sia_shared.wire.reports import Tuning
from sia_shared.wire.work import Drop, Explain, Export, Import

routes = router("collections")


@routes.get("/collections", response_model=list[Collection])
def collections(call: Anyone) -> Response:
    states = map(call.store.collections.find, call.store.collections.names())
    return views.json([views.collection(call.store, state) for state in states if state])


@routes.get("/collections/{name}", response_model=Collection)
def collection(call: Anyone, name: Name) -> Response:
    return views.json(views.collection(call.store, call.store.collections.get(name)))


@routes.put("/collections/{name}", response_model=Collection)
def configure(
    call: Curator, name: Name, settings: CollectionSettings, profile: Profile | None = None
) -> Response:
    """Replace a collection's settings, or make one. `profile` counts only for a new one."""
    existing = call.store.collections.find(name)
    if existing and existing.starter and profile:
        starter.check_profile(profile)
    # Every descriptor's factor is allowed, so that settings outlast a change of profile.
    Tuning(profile="accurate", precision=settings.precision, factors=settings.factors)
    state, transaction = open_collection(call, name, profile), Transaction()
    call.store.collections.require(transaction, name)
    call.store.collections.configure(transaction, name, settings)
    call.store.ledger.transact(transaction)
    return views.json(views.collection(call.store, replace(state, settings=settings)))


@routes.delete("/collections/{name}", **JOB)
def drop(call: Admin, name: Name) -> Response:
    """Delete a collection with its examples and annotations, and the images only they refer to."""
    transaction, collections = Transaction(), call.store.collections
    if (standing := collections.standing(name)) is None:
        collections.get(name)  # says which there are
    collections.move(transaction, name, standing, DELETING)
    # Cancelling would leave the collection hidden but not deleted.
    order = Order(Ticket("drop", name), Drop(), cancellable=False)
    return call.start(order, also=transaction)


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
    for iri, count in call.store.annotations.counts(name).items():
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
    return call.ask(Ticket("explain", name), Explain(call.taxonomy(name).find(concept)))


@routes.get("/collections/{name}/ontology", response_class=Response)
def ontology(call: Curator, name: Name) -> Response:
    """The ontology as OWL, with the examples and their descriptors as individuals."""
    call.taxonomy(name)
    ticket = Ticket("export", name)
    return call.ask(ticket, Export("owl"), lambda _, result: download(call.store, result))


@routes.post("/collections/{name}/exports", **JOB)
def export(call: Admin, name: Name, format: Literal["archive", "owl"] = "archive") -> Response:
    """Pack the collection. Once the job is done, `GET /v1/jobs/{id}/file` has the result."""
    call.taxonomy(name)
    return call.start(Order(Ticket("export", name), Export(format)))


@routes.put("/collections/{name}/archive", **JOB, openapi_extra=FILE_BODY)
def import_archive(call: Admin, name: Name, archive: ArchiveBody) -> Response:
    """Make a new collection from an exported archive."""
    order = Order(
        Ticket("import", name), Import(archive.key), blobs=[archive.key], group=key(name, "fits")
    )
    return call.start(order, [archive])


def open_collection(call: Call, name: str, profile: Profile | None = None) -> CollectionState:
    """The collection, made now if there was none."""
    collections = call.store.collections
    if found := collections.find(name):
        return found
    transaction = Transaction()
    new = CollectionState(name=name, profile=profile or "fast", settings=CollectionSettings())
    collections.create(transaction, new)
    call.store.ledger.transact(transaction)
    if (standing := collections.standing(name)) != "live":
        raise Conflict(f"{name} is still {standing or DELETING}")
    return collections.get(name)
