"""The `extract` queue: whatever needs an image's pixels."""

from collections.abc import Collection, Iterable
from dataclasses import replace as amend

import cv2
import numpy as np
from filelock import FileLock
from msgspec.structs import replace

from sia_extractor import learned, preview
from sia_extractor.describe import describe, models
from sia_extractor.jobs import heap, images, subjects
from sia_shared import settings
from sia_shared.domain.descriptors import CLASSIC, PROFILES
from sia_shared.domain.records import Image, Part
from sia_shared.domain.vectors import pack, unpack
from sia_shared.queue.job import Done, Handlers, Job, Outcome
from sia_shared.wire import work

_present: set[str] = set()
"""Models known to be in the cache. Looking again would cost each image half a millisecond."""


def load() -> Handlers:
    cv2.setNumThreads(1)
    cache = settings.load().cache
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "kernels.lock"):  # one process compiles, and the others load its work
        describe(np.zeros((8, 8, 3), np.uint8), CLASSIC)
    if learned.ready("vit"):
        describe(np.zeros((8, 8, 3), np.uint8), ["vit"])
    heap.keep_warm()
    return {
        work.Describe: describe_draft,
        work.Draw: draw,
        work.DescribeExample: describe_example,
        work.Measure: measure,
        work.DescribeQuery: describe_query,
        work.Preview: make_preview,
    }


def describe_draft(message: work.Describe, job: Job) -> Outcome:
    draft, names = message.draft, PROFILES[message.profile]
    splitting = draft.split and message.cause == "upload"
    if first := _prepare(message, [*models(names), *["regions"] * splitting]):
        return first
    picture, vectors = images.described(job, draft.image, names)
    whole = replace(draft.whole, vectors=pack(vectors))
    if splitting:
        parts, foreground = subjects.propose(subjects.Frame.of(picture, draft.image.box), names)
        whole = replace(whole, mask=job.keep(foreground))
    else:
        parts = tuple(_again(job, draft.image, part, names) for part in draft.regions)
    draft = replace(draft, whole=whole, regions=parts)
    if not draft.metadata.format:
        keep_gps = picture.metadata.gps and job.collection.settings.keep_gps
        metadata = picture.metadata if keep_gps else amend(picture.metadata, gps=None)
        draft = replace(draft, metadata=metadata, image=images.kept(job, draft.image, picture))
    return work.Rank(draft, message.cause)


def draw(message: work.Draw, job: Job) -> Outcome:
    names = PROFILES[job.collection.profile]
    if first := _prepare(message, [*models(names), "regions"]):
        return first
    record = job.store.annotations.get(message.annotation).record
    frame = subjects.Frame.of(images.load(job, replace(record.image, box=None)))
    part, mask = subjects.refine(frame, message.drawing, names)
    drawn = replace(part, drawn=True, mask=job.keep(mask))
    return work.Rank(replace(record, regions=(drawn, *record.regions)), "drawing")


def describe_example(message: work.DescribeExample, job: Job) -> Outcome:
    """Computes only what is missing, so that learning a folder again costs little."""
    examples = job.store.examples
    stored = examples.get(job.collection, message.example.id)
    example = stored or replace(message.example, added=job.created)
    vectors = {}
    for _, packed in examples.with_vectors(job.name, [example] if stored else []):
        vectors = unpack(packed)
    missing = [name for name in PROFILES[message.profile] if name not in vectors]
    if missing and example.image and (stored or not message.again):
        if first := _prepare(message, models(missing)):
            return first
        picture, added = images.described(job, example.image, missing, example=True)
        example = replace(example, image=images.kept(job, example.image, picture))
        job.require_collection()
        if not message.again or examples.get(job.collection, example.id):
            examples.save(job.transaction, job.name, example, pack(vectors | added))
    return Done({"id": example.id, "new": stored is None})


def measure(message: work.Measure, job: Job) -> Outcome:
    names = PROFILES[message.profile]
    if first := _prepare(message, models(names)):
        return first
    _, vectors = images.described(job, message.image, names)
    return Done({name: vectors[name].ravel().tolist() for name in names})


def describe_query(message: work.DescribeQuery, job: Job) -> Outcome:
    names = PROFILES[job.collection.profile]
    if first := _prepare(message, models(names)):
        return first
    _, vectors = images.described(job, message.image, names)
    return replace(message.search, query=pack(vectors))


def make_preview(message: work.Preview, job: Job) -> Outcome:
    picture = images.load(job, message.image, message.side)
    blob = job.transaction.put(preview.jpeg(picture.pixels, message.side))
    job.transaction.do("attach", message.image.blob, message.name, blob)
    return Done(work.Download(blob, "image/jpeg"))


def _again(job: Job, image: Image, region: Part, names: Collection[str]) -> Part:
    _, vectors = images.described(job, replace(image, box=region.box), names)
    return replace(region, vectors=pack(vectors))


def _prepare(message: work.Work, needed: Iterable[str]) -> work.Prepare | None:
    """A download may take longer than this queue allows, so it is a detour to the slow one."""
    for model in needed:
        if model not in _present and not learned.ready(model):
            return work.Prepare(model, work.encode(message))
        _present.add(model)
    return None
