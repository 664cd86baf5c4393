"""Draws an audit's photos, and stores what a person sees in them."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from sia_shared.domain.audit import Draw, Drawn, StoredAudit
from sia_shared.domain.checking import concepts_meant
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import ONLY_FACET, Facet, Taxonomy
from sia_shared.errors import BadInput, Conflict, NotFound, TooLarge
from sia_shared.paging import pages
from sia_shared.store.collections import StoredCollection
from sia_shared.store.store import Store
from sia_shared.tables.text import listed
from sia_shared.wire.audit import MOST_AUDITED, Audit, AuditedPhoto, Check, Question

PAGE = 500
TOLD = 5
"""So many faults of a sheet are named at a time."""


def draw(store: Store, collection: StoredCollection, count: int) -> Audit:
    """Up to `count` photos to check: any that are open already, then new ones."""
    taxonomy = store.collections.taxonomy(collection)
    while True:
        old = store.audits.read(collection)
        audit = (old or StoredAudit(secrets.randbits(62))).knowing(taxonomy)
        stretch = audit.stretch(_in_random_order(store, collection, audit, count), count)
        audit = audit.drawing(stretch, Draw(store.database.now(), store.photos.count(collection)))
        if not stretch:
            raise Conflict(
                f"{collection.name} has no upload to audit: annotate photos first. Those that are"
                " examples, or that a person has reviewed, are left out"
            )
        if len(audit.photos) > MOST_AUDITED:
            raise TooLarge(f"over the limit of {MOST_AUDITED:,} photos an audit")
        with store.writing() as transaction:
            locked = store.collections.lock(transaction, collection.id)
            if store.audits.read(locked) == old:
                store.audits.save(transaction, locked, audit)
                break
    drawn = {each.photo: each for each in audit.photos}
    return shown(store, collection, [drawn[p] for p in stretch if drawn[p].open][:count])


def check(store: Store, collection: StoredCollection, checks: Sequence[Check]) -> Audit:
    """Store all the checks, or none if one cannot be understood. Returns their photos."""
    taxonomy, faults = store.collections.taxonomy(collection), defaultdict(list)
    records = store.annotations.read({each.id for each in checks})
    with store.writing() as transaction:
        locked = store.collections.lock(transaction, collection.id)
        audit = existing(store, locked)
        drawn, changed = {each.photo: each for each in audit.photos}, {}
        for each in checks:
            record = records.get(each.id)
            if not (record and record.collection == collection.name and record.photo in drawn):
                raise NotFound(f"the audit has not drawn the photo {each.id}, or it was deleted")
            try:
                checked = drawn[record.photo].checked(_seen(each, taxonomy), taxonomy)
                drawn[record.photo] = changed[record.photo] = checked
            except BadInput as error:
                faults[str(error)].append(record.file)
        if faults:
            told = [f"{listed(files, 1)}: {fault}." for fault, files in faults.items()]
            more = [f"There are {len(told) - TOLD:,} more such faults."] * (len(told) > TOLD)
            raise BadInput(" ".join([*told[:TOLD], *more, "Nothing was stored."]))
        store.audits.save(transaction, locked, replace(audit, photos=tuple(drawn.values())))
    return shown(store, collection, list(changed.values()))


def existing(store: Store, collection: StoredCollection) -> StoredAudit:
    if audit := store.audits.read(collection):
        return audit
    raise Conflict(f"{collection.name} has no audit: draw one first")


def shown(store: Store, collection: StoredCollection, photos: Sequence[Drawn]) -> Audit:
    """The photos as the API shows them, each by its newest copy."""
    taxonomy = store.collections.taxonomy(collection)
    ids = store.photos.newest(collection, [each.photo for each in photos])
    records = {record.photo: record for record in store.annotations.read(ids).values()}
    return Audit(
        questions=tuple(
            Question(facet=f.name, root=f.root, several=f.several) for f in taxonomy.facets
        ),
        photos=tuple(_photo(e, records[e.photo], taxonomy) for e in photos if e.photo in records),
    )


def _photo(drawn: Drawn, record: Record, taxonomy: Taxonomy) -> AuditedPhoto:
    return AuditedPhoto(
        id=record.id,
        file=record.file,
        page=record.image.page,
        box=record.image.box,
        concepts={facet: tuple(sorted(iris)) for facet, iris in drawn.shown(taxonomy).items()},
        open=drawn.open,
    )


def _seen(check: Check, taxonomy: Taxonomy) -> dict[Facet, list[str] | None]:
    """`concept` will do for the name of a collection's only facet."""
    seen = {}
    for name, written in check.concepts.items():
        only = name == ONLY_FACET and len(taxonomy.facets) == 1
        facet = taxonomy.facets[0] if only else taxonomy.facet_named(name)
        seen[facet] = None if written is None else concepts_meant(written, facet, taxonomy)
    return seen


def _in_random_order(
    store: Store, collection: StoredCollection, audit: StoredAudit, count: int
) -> Iterator[str]:
    """The photos that the audit has, and those that are neither examples nor reviewed."""
    examples = {each.image.key for each in store.examples.all(collection) if each.image}
    drawn, seen, size = {each.photo for each in audit.photos}, set(), len(audit.photos) + count
    while True:
        ids = store.photos.sample(collection, size := 2 * size, audit.seed)
        for page in pages([id for id in ids if id not in seen], PAGE):
            for record in store.annotations.read(page).values():
                taught = record.image.key in examples or any(p.review.given for p in record.parts)
                if record.photo in drawn or not taught:
                    yield record.photo
        if len(ids) < size:
            return
        seen.update(ids)
