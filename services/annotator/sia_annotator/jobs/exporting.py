"""Writes a collection as an archive, or its ontology as OWL."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

import msgspec

from sia_annotator.ontology import owl
from sia_shared.blobs.content import Content
from sia_shared.domain.records import Record, StoredExample
from sia_shared.domain.vectors import unpack
from sia_shared.errors import Conflict, NotFound
from sia_shared.queue.step import Done, Outcome, Step
from sia_shared.settings import DAY
from sia_shared.versions import ARCHIVE_FORMAT
from sia_shared.wire import archive, messages

Lines = Iterator[tuple[object, Record | StoredExample]]
"""Each line of a file of the archive, with the annotation or the example that it is of."""


def export(message: messages.ExportCollection, step: Step) -> Outcome:
    with TemporaryFile() as file:
        if message.format == "owl":
            file.write(owl.export(step.taxonomy, _individuals(step), step.collection.name))
        else:
            _pack(step, file)
        content = Content.in_file(file)
        step.store.holds.write([(f"file of {step.job.id}", content)], DAY)
    media_type = "application/rdf+xml" if message.format == "owl" else "application/zip"
    return Done(messages.Download(content.key, media_type))


def _individuals(step: Step) -> Iterator[owl.Individual]:
    examples = step.store.examples
    for example, packed in examples.with_vectors(step.collection, examples.all(step.collection)):
        if not example.negative and (concept := example.concept_in(step.taxonomy)):
            yield owl.Individual(example.id, concept, quote(example.file), unpack(packed))


def _pack(step: Step, file: IO[bytes]) -> None:
    store = step.store
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        _write_lines(step, packed, archive.EXAMPLES, _examples(step))
        _write_lines(step, packed, archive.ANNOTATIONS, _annotations(step))
        if audit := store.audits.read(step.collection):
            packed.writestr(archive.AUDIT, msgspec.json.encode(audit))
        # Read last, so that it knows every concept of what was written before.
        collection = store.collections.by_id(step.collection.id)
        for name, kind in archive.DOCUMENTS.items():
            if (data := store.collections.document(collection, kind)) is not None:
                packed.writestr(name, data)
        manifest = archive.Manifest(
            format=ARCHIVE_FORMAT,
            name=collection.name,
            revision=collection.revision,
            profile=collection.profile,
            settings=collection.settings,
            starter=collection.starter,
            withdrawn=tuple(sorted(store.examples.withdrawn(collection))),
        )
        packed.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


def _examples(step: Step) -> Lines:
    own = [example for example in step.store.examples.all(step.collection) if example.image]
    for example, vectors in step.store.examples.with_vectors(step.collection, own):
        yield archive.ExampleLine(example, vectors), example


def _annotations(step: Step) -> Lines:
    for ids in step.store.search.pages(step.collection):
        for record in step.store.annotations.read(ids, vectors=True).values():
            yield record, record


def _write_lines(step: Step, packed: zipfile.ZipFile, name: str, lines: Lines) -> None:
    """A zip takes one file at a time, so the lines wait in a temporary one."""
    with TemporaryFile() as waiting:
        for line, subject in lines:
            try:
                _write_blobs(step, packed, subject.blobs)
                waiting.write(msgspec.json.encode(line) + b"\n")
            except NotFound:
                _check_deleted(step, subject)
        waiting.seek(0)
        with packed.open(name, "w", force_zip64=True) as target:
            shutil.copyfileobj(waiting, target)


def _write_blobs(step: Step, packed: zipfile.ZipFile, blobs: Iterable[str]) -> None:
    for blob in blobs:
        if (name := archive.BLOBS + blob) not in packed.NameToInfo:
            with step.store.blobs.local(blob) as path:
                packed.write(path, name, zipfile.ZIP_STORED)


def _check_deleted(step: Step, subject: Record | StoredExample) -> None:
    """Raise an error that names the file, unless its image is gone because it was deleted."""
    if isinstance(subject, Record):
        stored, what = bool(step.store.annotations.read([subject.id])), "annotation"
    else:
        stored, what = bool(step.store.examples.get(step.collection, subject.id)), "example"
    if stored:
        raise Conflict(
            f"the blob store has lost the image or a mask of {subject.file!r}: restore it, or "
            f"delete {what} {subject.id}, and export again"
        )
