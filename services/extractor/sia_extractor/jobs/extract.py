"""The `extract` queue: whatever needs an image's pixels."""

from collections.abc import Collection
from dataclasses import replace as amend

import cv2
import numpy as np
from filelock import FileLock
from msgspec.structs import replace

from sia_extractor import learned, preview
from sia_extractor.describe import describe
from sia_extractor.jobs import completing, examples, heap, images, looks, subjects
from sia_extractor.jobs.detour import detour
from sia_shared import settings
from sia_shared.domain.descriptors import CLASSIC, PROFILES
from sia_shared.domain.records import Image, Part
from sia_shared.domain.vectors import pack
from sia_shared.queue.step import Done, Handlers, Outcome, Step
from sia_shared.wire import messages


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
        messages.DescribeDraft: describe_draft,
        messages.CompleteDraft: completing.complete_draft,
        messages.CompleteExamples: completing.complete_examples,
        messages.TakeSecondLook: completing.take_second_look,
        messages.DrawRegion: draw,
        messages.DescribeExample: examples.describe_example,
        messages.DescribePhoto: examples.describe_photo,
        messages.DescribeAgain: examples.describe_again,
        messages.DescribeImage: describe_image,
        messages.DescribeQuery: describe_query,
        messages.MakePreview: make_preview,
    }


def describe_draft(message: messages.DescribeDraft, step: Step) -> Outcome:
    draft, names = message.draft, looks.at_first(step, message.profile)
    splitting = draft.split and message.cause == "upload"
    if first := detour(message, [*names, *["regions"] * splitting]):
        return first
    picture, vectors = images.described(step, draft.image, names)
    whole = replace(draft.whole, vectors=pack(vectors))
    if splitting:
        parts, foreground = subjects.propose(subjects.Frame.of(picture, draft.image.box), names)
        whole = replace(whole, mask=step.keep(foreground))
    else:
        parts = tuple(_again(step, draft.image, part, names) for part in draft.regions)
    draft = replace(draft, whole=whole, regions=parts)
    if not draft.metadata.format:
        keep_gps = picture.metadata.gps and step.collection.settings.keep_gps
        metadata = picture.metadata if keep_gps else amend(picture.metadata, gps=None)
        draft = replace(draft, metadata=metadata, image=images.kept(step, draft.image, picture))
    return messages.RankDraft(draft, message.cause)


def draw(message: messages.DrawRegion, step: Step) -> Outcome:
    names = looks.at_first(step, step.collection.profile)
    if first := detour(message, [*names, "regions"]):
        return first
    record = step.store.annotations.get(message.annotation, vectors=True)
    frame = subjects.Frame.of(images.load(step, replace(record.image, box=None)))
    part, mask = subjects.refine(frame, message.drawing, names)
    drawn = replace(part, drawn=True, mask=step.keep(mask))
    return messages.RankDraft(replace(record, regions=(drawn, *record.regions)), "drawing")


def describe_image(message: messages.DescribeImage, step: Step) -> Outcome:
    names = (*PROFILES[message.profile], *message.models)
    if first := detour(message, names):
        return first
    _, vectors = images.described(step, message.image, names)
    return Done({name: vectors[name].ravel().tolist() for name in names})


def describe_query(message: messages.DescribeQuery, step: Step) -> Outcome:
    names = step.collection.compared
    if first := detour(message, names):
        return first
    _, vectors = images.described(step, message.image, names)
    return replace(message.search, query=pack(vectors))


def make_preview(message: messages.MakePreview, step: Step) -> Outcome:
    picture = images.load(step, message.image, message.side)
    blob = step.keep(preview.jpeg(picture.pixels, message.side))
    step.store.holds.attach(step.transaction, message.image.blob, message.name, blob)
    return Done(messages.Download(blob, "image/jpeg"))


def _again(step: Step, image: Image, region: Part, names: Collection[str]) -> Part:
    _, vectors = images.described(step, replace(image, box=region.box), names)
    return replace(region, vectors=pack(vectors))
