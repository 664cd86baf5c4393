"""Describes photos as examples. Only what is missing is computed."""

from msgspec.structs import replace

from sia_extractor.jobs import images
from sia_extractor.jobs.detour import detour
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.records import Image, StoredExample
from sia_shared.domain.vectors import pack, unpack
from sia_shared.queue.step import Done, Outcome, Step
from sia_shared.wire import messages
from sia_shared.wire.changes import Received

Describing = messages.DescribeExample | messages.DescribePhoto | messages.DescribeAgain


def describe_example(message: messages.DescribeExample, step: Step) -> Outcome:
    examples, given = step.store.examples, (message.example, *message.others)
    there = {each.id for each in examples.read(step.collection, [each.id for each in given])}
    if new := [each for each in given if each.id not in there]:
        described = _described(message, step, _known(step, message.example) or message.example)
        if isinstance(described, messages.Message):
            return described
        image, packed = described
        rows = [(replace(each, image=image, added=step.job.created), packed) for each in new]
        examples.save(step.transaction, step.locked, rows)
    return Done(Received(id=message.example.id, new=bool(new)))


def describe_photo(message: messages.DescribePhoto, step: Step) -> Outcome:
    photo = StoredExample(message.image.key, message.file, message.image, folder=())
    if is_new := not _known(step, photo):
        if isinstance(described := _described(message, step, photo), messages.Message):
            return described
        image, packed = described
        rows = [(replace(photo, image=image), packed)]
        step.store.examples.save(step.transaction, step.locked, rows, spare=True)
    return Done(Received(id=photo.id, new=is_new))


def describe_again(message: messages.DescribeAgain, step: Step) -> Outcome:
    for example in step.store.examples.held(step.collection, message.ids)[:1]:
        if isinstance(described := _described(message, step, example), messages.Message):
            return described
        for id in message.ids:
            step.store.examples.save_vectors(step.transaction, step.locked, id, described[1])
    return Done()


def _known(step: Step, example: StoredExample) -> StoredExample | None:
    """An example of the same photo that has been described."""
    assert example.image
    return step.store.examples.of_photos(step.collection, [example.image.key]).get(
        example.image.key
    )


def _described(
    message: Describing, step: Step, example: StoredExample
) -> tuple[Image, bytes] | messages.Message:
    """The image to keep and its vectors, or else the message that fetches a model first."""
    image = example.image
    assert image
    stored = [
        unpack(packed) for _, packed in step.store.examples.with_vectors(step.collection, [example])
    ]
    vectors = stored[0] if stored else {}
    names = dict.fromkeys((*PROFILES[message.profile], *message.models, *step.collection.subject))
    if missing := [name for name in names if name not in vectors]:
        if first := detour(message, missing):
            return first
        picture, added = images.described(step, image, missing, example=True)
        image, vectors = images.kept(step, image, picture), vectors | added
    return image, pack(vectors)
