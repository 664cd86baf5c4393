"""Makes a collection from an archive: checked whole first, and hidden until it is complete."""

import hashlib
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from sia_annotator.jobs.saving import finished
from sia_shared import starter
from sia_shared.domain.records import Record, StoredExample, annotation_id
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import unpack
from sia_shared.errors import BadInput, Conflict, TooLarge
from sia_shared.queue.job import Job, Outcome
from sia_shared.store.blobs import CHUNK, Content
from sia_shared.store.collections import CollectionState
from sia_shared.store.transaction import Transaction
from sia_shared.wire import archive, work

T = TypeVar("T")
PAGE = 200


def import_archive(message: work.Import, job: Job) -> Outcome:
    store, mine = job.store, f"being imported by job {job.id}"
    if (standing := store.collections.standing(job.name)) not in (None, mine):
        state = "exists already" if standing == "live" else f"is still {standing}"
        raise Conflict(f"a collection called {job.name} {state}; import under another name")
    with (
        store.blobs.local(message.archive) as path,
        path.open("rb") as file,
        archive.reading(file) as (packed, manifest),
    ):
        taxonomy = _checked(packed, job)

        def begin(old: str | None = mine) -> Transaction:
            store.collections.move(transaction := Transaction(), job.name, old, mine)
            return transaction

        def write(items: Iterable[T], add: Callable[[Transaction, T], None]) -> None:
            """Repeating this after a crash does no harm."""
            rest = iter(items)
            while page := list(islice(rest, PAGE)):
                transaction = begin()
                for item in page:
                    add(transaction, item)
                if not store.references.apply(transaction):
                    raise Conflict(f"{job.name} was deleted, or the archive repeats itself")

        if not store.references.apply(begin(standing)):
            return message
        write(_examples(packed), partial(_add_example, job, packed))
        write(_records(packed, job.name), partial(_add_record, job, packed, taxonomy))
        blobs = {
            field: job.transaction.put(archive.entry(packed, name))
            for field, name in (("taxonomy", archive.TAXONOMY), ("vocabulary", archive.VOCABULARY))
            if name in packed.NameToInfo
        }
    collection = CollectionState(
        name=job.name,
        revision=manifest.revision,
        profile=manifest.profile,
        settings=manifest.settings,
        starter=manifest.starter,
        taxonomy=blobs["taxonomy"],
        vocabulary=blobs.get("vocabulary"),
    )
    store.collections.create(job.transaction, collection, mine)
    for id in manifest.withdrawn:
        store.examples.remove(job.transaction, job.name, StoredExample(id, "", None))
    return work.Compile()


def _checked(packed: zipfile.ZipFile, job: Job) -> Taxonomy:
    """Reads everything once, so that a damaged archive leaves nothing behind."""
    limit = job.store.settings.max_archive_bytes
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
    for record in _records(packed, job.name):
        finished(record, taxonomy, Transaction())
        blobs.update(record.blobs)
    for blob in blobs:
        digest = hashlib.sha256()
        for chunk in _content(packed, blob).chunks():
            digest.update(chunk)
        if digest.hexdigest() != blob:
            raise BadInput(f"the archive's image {blob} is damaged")
    return taxonomy


def _examples(packed: zipfile.ZipFile) -> Iterator[archive.ExampleLine]:
    for line in archive.lines(packed, archive.EXAMPLES):
        yield msgspec.json.decode(line, type=archive.ExampleLine)


def _records(packed: zipfile.ZipFile, name: str) -> Iterator[Record]:
    for line in archive.lines(packed, archive.ANNOTATIONS):
        record = msgspec.json.decode(line, type=Record)
        id = annotation_id(name, record.owner, record.file, record.image)
        yield replace(record, id=id, collection=name)


def _add_example(
    job: Job, packed: zipfile.ZipFile, transaction: Transaction, line: archive.ExampleLine
) -> None:
    if line.example.image:
        transaction.put(_content(packed, line.example.image.blob))
    job.store.examples.save(transaction, job.name, line.example, line.vectors)


def _add_record(
    job: Job, packed: zipfile.ZipFile, taxonomy: Taxonomy, transaction: Transaction, record: Record
) -> None:
    for blob in record.blobs:
        transaction.put(_content(packed, blob))
    [old] = job.store.annotations.read([record.id])
    job.store.annotations.save(transaction, finished(record, taxonomy, transaction), old)


def _content(packed: zipfile.ZipFile, blob: str) -> Content:
    def chunks() -> Iterator[bytes]:
        with packed.open(archive.BLOBS + blob) as file:
            yield from iter(lambda: file.read(CHUNK), b"")

    return Content(blob, packed.getinfo(archive.BLOBS + blob).file_size, chunks)
