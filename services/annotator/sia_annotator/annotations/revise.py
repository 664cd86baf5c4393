"""How a stored annotation changes: the machine replaces only its own answers."""

from msgspec.structs import replace

from sia_shared.domain.annotation import Box
from sia_shared.domain.boxes import area, overlap
from sia_shared.domain.records import Part, Record, Review, StoredExample, annotation_id, identify
from sia_shared.errors import NotFound
from sia_shared.wire.work import Cause

SAME_SUBJECT = 0.5
"""The intersection over union from which a found region is one that a person has dealt with."""


def merged(old: Record, draft: Record, cause: Cause) -> Record:
    """The draft's answers, with everything that a person said of the old record."""
    whole = replace(draft.whole, review=old.whole.review)
    if cause == "upload":
        kept = [part for part in old.regions if part.drawn or part.reviewed]
        found = [new for new in draft.regions if not any(_same(new, part) for part in kept)]
        regions = (*kept, *found)
        return replace(
            draft, created=old.created, template=old.template, whole=whole, regions=regions
        )
    redone = {part.box: part for part in reversed(draft.regions)}
    regions = tuple(
        replace(part, vectors=new.vectors, answer=new.answer)
        if (new := redone.get(part.box))
        else part
        for part in old.regions
    )
    if cause == "drawing":
        drawn = draft.regions[0]
        review = next((part.review for part in regions if part.box == drawn.box), Review())
        regions = (replace(drawn, review=review), *(p for p in regions if p.box != drawn.box))
    whole = replace(whole, mask=old.whole.mask)
    return replace(old, revision=draft.revision, whole=whole, regions=regions)


def judged(record: Record, box: Box | None, concept: str | None, relevant: bool | None) -> Record:
    """With feedback on the region in `box`, or on the whole image. None takes feedback back."""
    part = _part(record, box)
    review = Review()
    if concept:
        review = replace(
            part.review, rejected=tuple(c for c in part.review.rejected if c != concept)
        )
        if review.concept == concept:
            review = Review(rejected=review.rejected)
        if relevant:
            agrees = part.answer.verdict == "broader" and part.answer.concept == concept
            review = Review(concept, review.rejected, broader=agrees)
        elif relevant is False:
            review = replace(review, rejected=(*review.rejected, concept))
    whole, *regions = (replace(p, review=review) if p is part else p for p in record.parts)
    return replace(record, whole=whole, regions=tuple(regions))


def erased(record: Record, box: Box | None) -> Record:
    gone = _part(record, box)
    return replace(record, regions=tuple(part for part in record.regions if part is not gone))


def lessons(record: Record) -> dict[str, tuple[StoredExample, bytes]]:
    """The examples, with their vectors, that a record's feedback amounts to.

    Agreeing that an image is some kind of terrier teaches nothing: as an example of `terrier`
    it would compete with every breed below.
    """
    found = {}
    for part in record.parts:
        image = replace(record.image, box=part.box or record.image.box)
        source = annotation_id("", record.owner, record.file, image)
        said = dict.fromkeys(part.review.rejected, True)
        if part.review.concept and not part.review.broader:
            said[part.review.concept] = False
        for concept, negative in said.items():
            id = identify(source, concept, negative)
            found[id] = (
                StoredExample(id, record.file, image, None, concept, negative),
                part.vectors,
            )
    return found


def _part(record: Record, box: Box | None) -> Part:
    for part in record.parts:
        if part.box == box:
            return part
    raise NotFound("that region is no longer in the annotation")


def _same(first: Part, second: Part) -> bool:
    assert first.box and second.box
    shared = overlap(first.box, second.box)
    return shared >= SAME_SUBJECT * (area(first.box) + area(second.box) - shared)
