"""Adds the descriptors that an image lacks, such as those of the second look."""

from collections.abc import Collection

from msgspec.structs import replace

from sia_extractor.jobs import images
from sia_extractor.jobs.detour import detour
from sia_shared.domain.records import Image
from sia_shared.domain.vectors import pack, unpack
from sia_shared.queue.step import Done, Outcome, Step
from sia_shared.wire import messages


def complete_draft(message: messages.CompleteDraft, step: Step) -> Outcome:
    if first := detour(message, {name for names in message.wanted for name in names}):
        return first
    draft, parts = message.draft, []
    for part, names in zip(draft.parts, message.wanted, strict=True):
        image = replace(draft.image, box=part.box or draft.image.box)
        parts.append(replace(part, vectors=_completed(step, image, part.vectors, names)))
    whole, *regions = parts
    return messages.RankDraft(replace(draft, whole=whole, regions=tuple(regions)), message.cause)


def complete_examples(message: messages.CompleteExamples, step: Step) -> Outcome:
    """Complete the first example, and pass the others on to the next step."""
    examples, names, (id, *others) = step.store.examples, step.collection.descriptors, message.ids
    if first := detour(message, names):
        return first
    for example, packed in list(
        examples.with_vectors(step.collection, examples.read(step.collection, [id]))
    ):
        assert example.image
        packed = _completed(step, example.image, packed, names, example=True)
        if examples.get(step.locked, id):
            examples.save(step.transaction, step.locked, [(example, packed)])
            examples.announce(step.transaction, step.locked, [id])
    if others:
        return replace(message, ids=tuple(others))
    return messages.RankAgain(message.echoing) if message.echoing else Done()


def take_second_look(message: messages.TakeSecondLook, step: Step) -> Outcome:
    if first := detour(message, message.wanted):
        return first
    annotations, id = step.store.annotations, message.annotation
    seen = annotations.get(id, vectors=True)
    packed = _completed(step, seen.image, seen.whole.vectors, message.wanted)
    locked, old = step.locked, annotations.read([id], vectors=True)
    if id in old and old[id].whole.vectors == seen.whole.vectors:
        new = replace(old[id], whole=replace(old[id].whole, vectors=packed))
        annotations.save(step.transaction, locked, [new], old)
    return Done()


def _completed(
    step: Step, image: Image, packed: bytes, names: Collection[str], *, example: bool = False
) -> bytes:
    """The packed vectors, with those of these descriptors that they lack."""
    vectors = unpack(packed)
    if not (missing := [name for name in names if name not in vectors]):
        return packed
    return pack(vectors | images.described(step, image, missing, example=example)[1])
