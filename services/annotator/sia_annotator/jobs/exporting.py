"""Writes a collection as an archive, or its ontology as OWL."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from sia_annotator.ontology import owl
from sia_shared.domain.vectors import unpack
from sia_shared.errors import Conflict, NotFound
from sia_shared.queue.job import Done, Job, Outcome
from sia_shared.settings import DAY
from sia_shared.store.blobs import Content
from sia_shared.versions import ARCHIVE_FORMAT
from sia_shared.wire import archive, work

Lines = Iterator[tuple[object, list[str]]]
"""Each line of a file of the archive, with the blobs that it refers to."""


def export(message: work.Export, job: Job) -> Outcome:
    with TemporaryFile() as file:
        if message.format == "owl":
            file.write(owl.export(job.taxonomy, _individuals(job), job.name))
        else:
            _pack(job, file)
        content = Content.in_file(file)
        job.store.references.stage([content], DAY)
    media_type = "application/rdf+xml" if message.format == "owl" else "application/zip"
    return Done(work.Download(content.key, media_type))


def _individuals(job: Job) -> Iterator[owl.Individual]:
    examples = job.store.examples
    for example, packed in examples.with_vectors(job.name, examples.all(job.collection)):
        if not example.negative and (concept := example.concept_in(job.taxonomy)):
            yield owl.Individual(example.id, concept, quote(example.file), unpack(packed))


def _pack(job: Job, file: IO[bytes]) -> None:
    store = job.store
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        _write_lines(job, packed, archive.EXAMPLES, _examples(job))
        _write_lines(job, packed, archive.ANNOTATIONS, _annotations(job))
        # Read last, so that it knows every concept of what was written before.
        collection = store.collections.get(job.name)
        packed.writestr(archive.TAXONOMY, store.read(collection.taxonomy or ""))
        if collection.vocabulary:
            packed.writestr(archive.VOCABULARY, store.read(collection.vocabulary))
        manifest = archive.Manifest(
            format=ARCHIVE_FORMAT,
            name=collection.name,
            revision=collection.revision,
            profile=collection.profile,
            settings=collection.settings,
            starter=collection.starter,
            withdrawn=tuple(sorted(store.examples.withdrawn(job.name))),
        )
        packed.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))


def _examples(job: Job) -> Lines:
    own = [example for example in job.store.examples.all(job.collection) if example.image]
    for example, vectors in job.store.examples.with_vectors(job.name, own):
        yield archive.ExampleLine(example, vectors), example.blobs


def _annotations(job: Job) -> Lines:
    for record in job.store.search.records(job.name):
        # Both follow from the rest, and are made again on import.
        bare = replace(record, mpeg7=None, links=())
        yield bare, bare.blobs


def _write_lines(job: Job, packed: zipfile.ZipFile, name: str, lines: Lines) -> None:
    """A zip takes one file at a time, so the lines wait in a temporary one."""
    with TemporaryFile() as waiting:
        for line, blobs in lines:
            _write_blobs(job, packed, blobs)
            waiting.write(msgspec.json.encode(line) + b"\n")
        waiting.seek(0)
        with packed.open(name, "w", force_zip64=True) as target:
            shutil.copyfileobj(waiting, target)


def _write_blobs(job: Job, packed: zipfile.ZipFile, blobs: Iterable[str]) -> None:
    for blob in blobs:
        if (name := archive.BLOBS + blob) not in packed.NameToInfo:
            try:
                with job.store.blobs.local(blob) as path:
                    packed.write(path, name, zipfile.ZIP_STORED)
            except NotFound:
                raise Conflict("something was deleted during the export; export again") from None
