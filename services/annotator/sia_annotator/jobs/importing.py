"""Makes a collection from an archive: checked whole first, and hidden until it is complete."""

import hashlib
import secrets
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from sia_shared import starter
from sia_shared.blobs.content import CHUNK, Content
from sia_shared.domain.audit import StoredAudit
from sia_shared.domain.present import present
from sia_shared.domain.records import Record, StoredExample, annotation_id
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import unpack
from sia_shared.errors import BadInput, Conflict, TooLarge
from sia_shared.paging import pages
from sia_shared.queue.step import Outcome, Step
from sia_shared.settings import DAY
from sia_shared.store.collections import StoredCollection
from sia_shared.store.database import Transaction
from sia_shared.store.jobs import new_job
from sia_shared.store.store import Store
from sia_shared.wire import archive, format_1, messages

PAGE = 500


def import_archive(message: messages.ImportCollection, step: Step) -> Outcome:
    """Import page by page. Repeating that after a crash does no harm."""
    store, name = step.store, step.job.collection or ""
    _check_ours(store.collections.named(name), step)
    with (
        store.blobs.local(message.archive) as path,
        path.open("rb") as file,
        archive.reading(file) as (packed, manifest),
    ):
        _check_whole(packed, manifest, name, store.settings.max_archive_bytes)
        audit = _audit(packed)
        new = StoredCollection(
            name=name,
            state="being imported",
            importer=step.job.id,
            revision=manifest.revision,
            profile=manifest.profile,
            settings=manifest.settings,
            starter=manifest.starter,
        )
        with store.writing() as transaction:
            _check_ours(hidden := store.collections.create(transaction, new), step)
            for entry in archive.DOCUMENTS.keys() & packed.NameToInfo.keys():
                kind, data = archive.DOCUMENTS[entry], archive.entry(packed, entry)
                store.collections.put_document(transaction, hidden, kind, data)
            hidden = store.collections.lock(transaction, hidden.id, "being imported")
        for lines in pages(_examples(packed), PAGE):
            with _writing(store, hidden, packed, [line.example for line in lines]) as transaction:
                store.examples.save(transaction, hidden, [(e.example, e.vectors) for e in lines])
        for records in pages(_records(packed, manifest, name), PAGE):
            with _writing(store, hidden, packed, records) as transaction:
                latest = {record.id: record for record in records}
                old = store.annotations.read(latest, vectors=True)
                store.annotations.save(transaction, hidden, latest.values(), old)
    locked = store.collections.lock(step.transaction, hidden.id, "being imported")
    store.examples.remove(step.transaction, locked, manifest.withdrawn)
    if audit:
        store.audits.save(step.transaction, locked, audit)
    store.collections.update(step.transaction, locked, state="live")
    store.jobs.open(
        step.transaction, [new_job("upgrade", messages.ReadEmbedded(), locked, keep=DAY)]
    )
    step.job = replace(step.job, collection_id=locked.id)
    return messages.CompileTaxonomy()


def _check_ours(found: StoredCollection | None, step: Step) -> None:
    if found and found.importer != step.job.id:
        state = "exists already" if found.state == "live" else f"is still {found.state}"
        raise Conflict(f"a collection called {found.name} {state}; import under another name")


@contextmanager
def _writing(
    store: Store,
    hidden: StoredCollection,
    packed: zipfile.ZipFile,
    page: Sequence[Record | StoredExample],
) -> Iterator[Transaction]:
    """A transaction in which to store a page, whose blobs have been written."""
    holder, blobs = secrets.token_hex(8), {blob for each in page for blob in each.blobs}
    store.holds.write([(holder, _content(packed, blob)) for blob in blobs])
    with store.writing() as transaction:
        store.collections.lock(transaction, hidden.id, "being imported")
        yield transaction
        store.holds.release(transaction, [holder])


def _check_whole(
    packed: zipfile.ZipFile, manifest: archive.Manifest, name: str, limit: int
) -> None:
    """Read everything once, so that a damaged archive leaves nothing behind."""
    if sum(each.file_size for each in packed.infolist()) > limit:
        raise TooLarge(f"unpacked, over the limit of {limit:,} bytes (SIA_MAX_ARCHIVE_BYTES)")
    taxonomy = msgspec.json.decode(archive.entry(packed, archive.TAXONOMY), type=Taxonomy)
    if taxonomy.concepts[taxonomy.root].parents or set(taxonomy.descendants(taxonomy.root)) != set(
        taxonomy.concepts
    ):
        raise BadInput("the archive's concepts do not all descend from its root")
    blobs = set()
    for line in _examples(packed):
        unpack(line.vectors)
        if line.example.image is None or line.example.id.startswith(starter.PREFIX):
            raise BadInput(f"the archive's example {line.example.file} has no image")
        blobs.add(line.example.image.blob)
    for record in _records(packed, manifest, name):
        present(record, taxonomy)
        for part in record.parts:
            unpack(part.vectors)
        blobs.update(record.blobs)
    for blob in blobs:
        digest = hashlib.sha256()
        for chunk in _content(packed, blob).chunks():
            digest.update(chunk)
        if digest.hexdigest() != blob:
            raise BadInput(f"the archive's image {blob} is damaged")


def _audit(packed: zipfile.ZipFile) -> StoredAudit | None:
    if archive.AUDIT not in packed.NameToInfo:
        return None
    audit = msgspec.json.decode(archive.entry(packed, archive.AUDIT), type=StoredAudit)
    return audit if audit.draws else None


def _examples(packed: zipfile.ZipFile) -> Iterator[archive.ExampleLine]:
    for line in archive.lines(packed, archive.EXAMPLES):
        yield msgspec.json.decode(line, type=archive.ExampleLine)


def _records(packed: zipfile.ZipFile, manifest: archive.Manifest, name: str) -> Iterator[Record]:
    for line in archive.lines(packed, archive.ANNOTATIONS):
        if manifest.format == 1:
            record = format_1.record(msgspec.json.decode(line))
        else:
            record = msgspec.json.decode(line, type=Record)
        id = annotation_id(name, record.owner, record.file, record.image)
        yield replace(record, id=id, collection=name)


def _content(packed: zipfile.ZipFile, blob: str) -> Content:
    def chunks() -> Iterator[bytes]:
        with packed.open(archive.BLOBS + blob) as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    return Content(blob, packed.getinfo(archive.BLOBS + blob).file_size, chunks)
