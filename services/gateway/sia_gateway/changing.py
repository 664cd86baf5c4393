"""Checks a change to a collection, and opens its job."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import Annotated

import msgspec
from fastapi import Query, Response
from msgspec import structs
from pydantic import TypeAdapter, ValidationError

from sia_gateway.call import Call, FirstStep
from sia_shared import starter
from sia_shared.blobs.content import Content
from sia_shared.domain.asking import asked
from sia_shared.domain.descriptors import DEFAULT_PROFILE, Profile, check_own
from sia_shared.errors import BadInput, Conflict
from sia_shared.settings import DAY
from sia_shared.store.collections import StoredCollection, fits
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import StoredJob, new_job
from sia_shared.validation import explain, place
from sia_shared.wire import messages
from sia_shared.wire.api import CollectionSettings, Item
from sia_shared.wire.changes import Change
from sia_shared.wire.reports import Tuning

DryRun = Annotated[bool, Query(description="Only show what would change")]

_read_settings = TypeAdapter(CollectionSettings).validate_python


def start_change(
    call: Call,
    name: str,
    change: Change,
    dry_run: bool,
    *,
    keep: bool = False,
    contents: Sequence[Content] = (),
    also: Callable[[StoredJob, Transaction], None] = lambda *_: None,
) -> Response:
    """Open a change's job. Its `vocabulary` is a blob: among `contents`, or held by `also`."""
    collection = unmade_or_live(call, name, change.profile)
    if change.edits or not (change.photos or change.vocabulary):
        # With nothing to learn from, a mistyped name must make nothing.
        call.store.collections.get(name)
    for photo in change.photos:
        if photo.photo:
            check_folders(photo)
    change = replace(change, settings=_checked(collection, change))
    content = Content.of(msgspec.json.encode(change))
    message = messages.CompileTaxonomy(
        change.profile, change.vocabulary, content.key, dry_run, keep
    )
    kinds = {"forget" if edit.action == "forget" else "edit" for edit in change.edits}
    kind = max(kinds) if kinds and not change.photos else "fit"
    job = new_job(kind, message, collection, **{"keep": DAY} if dry_run else {"group": fits(name)})
    call.store.holds.write([(job.id, each) for each in contents])

    def first_step(job: StoredJob, transaction: Transaction) -> StoredJob:
        also(job, transaction)
        return opening(call, collection)(job, transaction)

    return call.start(job, [content], first_step)


def unmade_or_live(call: Call, name: str, profile: Profile | None) -> StoredCollection:
    """The collection, or else one that is being made, which `opening` stores if need be."""
    found = call.store.collections.named(name)
    if found and found.state not in ("live", "being made"):
        raise Conflict(f"{name} is still {found.state}")
    if found and found.starter and profile:
        starter.check_descriptors(profile)
    if found and found.state == "live":
        return found
    new = found or StoredCollection(name=name, state="being made")
    return replace(new, profile=profile or DEFAULT_PROFILE)


def opening(call: Call, collection: StoredCollection) -> FirstStep:
    """Stores a collection that is being made together with its jobs, without which it would go."""

    ids = [collection.id] if collection.state == "live" else []

    def first_step(job: StoredJob, transaction: Transaction) -> StoredJob:
        if not ids:
            collections, new = call.store.collections, replace(collection, profile=DEFAULT_PROFILE)
            ids.append(collections.lock(transaction, collections.create(transaction, new).id).id)
        return structs.replace(job, state="queued", collection_id=ids[0])

    return first_step


def check_folders(item: Item) -> None:
    if not 0 < len(item.folder) <= 64:
        raise BadInput(f"{item.file!r} must be in a folder that names its concept, as in cat/1.jpg")


def check_settings(
    collection: StoredCollection | None, settings: CollectionSettings, profile: Profile | None
) -> None:
    if collection and collection.starter:
        starter.check_descriptors(profile, settings.models)
    if len(set(map(check_own, settings.models))) < len(settings.models):
        raise BadInput("`models` names a model twice")
    asked(settings.facets)
    # Every descriptor's factor is allowed, so that settings outlast a change of profile.
    Tuning(
        profile="accurate",
        precision=settings.precision,
        factors=settings.factors,
        models=settings.models,
    )


def _checked(collection: StoredCollection, change: Change) -> dict[str, object]:
    """The settings that a change gives, each as its own type."""
    names = [each.name for each in fields(CollectionSettings)]
    if unknown := next((name for name in change.settings if name not in names), None):
        raise BadInput(f"there is no setting called {unknown!r}; there are: {', '.join(names)}")
    try:
        settings = _read_settings(collection.settings.by_name() | change.settings)
    except ValidationError as error:
        raise BadInput("; ".join(explain(place(e["loc"]), e) for e in error.errors()[:5])) from None
    check_settings(collection, settings, change.profile)
    return {name: getattr(settings, name) for name in change.settings}
