"""How a stored annotation changes: the machine replaces only its own answers."""

from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace

from sia_shared.domain.annotation import Box, Template
from sia_shared.domain.boxes import area, overlap
from sia_shared.domain.labels import standing_for, standings
from sia_shared.domain.records import Part, Record, Review, StoredExample, identify
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import NotFound

Cause = Literal["upload", "redo", "drawing"]
"""Why a draft annotation is on its way. A drawing is the first of the draft's regions."""
SAME_SUBJECT = 0.5
"""The intersection over union from which a found region is one that a person has dealt with."""


def merged(old: Record, draft: Record, cause: Cause) -> Record:
    """The stored record with a draft's answers, keeping everything that a person said of it.

    Regions that the draft did not answer keep their answers, and the record its revision.
    """
    whole = replace(draft.whole, review=old.whole.review, mask=draft.whole.mask or old.whole.mask)
    if cause == "upload":
        kept = [part for part in old.regions if part.drawn or part.review.given or not draft.split]
        found = [
            new for new in draft.regions if not any(is_same_subject(new, part) for part in kept)
        ]
        regions = (*kept, *found)
        new = replace(draft, created=old.created, template=old.template, teaches_as=old.teaches_as)
    else:
        redone = {part.box: part for part in reversed(draft.regions)}
        regions = tuple(
            replace(part, vectors=fresh.vectors, answers=fresh.answers)
            if (fresh := redone.get(part.box))
            else part
            for part in old.regions
        )
        new, whole = old, replace(whole, mask=old.whole.mask)
    if cause == "drawing":
        drawn = draft.regions[0]
        review = next((part.review for part in regions if part.box == drawn.box), Review())
        regions = (replace(drawn, review=review), *(p for p in regions if p.box != drawn.box))
    moved = [part.box for part in regions] != [part.box for part in old.regions]
    new = replace(new, split=old.split or draft.split, whole=whole, regions=regions)
    revision = old.revision if unanswered(new, draft) else draft.revision
    return replace(new, revision=revision, version=old.version + moved)


def judged(
    record: Record, box: Box | None, concept: str, relevant: bool, revision: int, taxonomy: Taxonomy
) -> Record:
    """The record once a person has confirmed or rejected a concept, at this revision.

    `box` picks a region, or with None the whole image. In a facet of one answer, a confirmed
    concept takes the place of the one that was confirmed before.
    """
    part = _part(record, box)
    standing = standing_for(concept, part, taxonomy)
    said = part.review if part.review.given else Review(revision=revision)
    displaced = standing.review.accepted if relevant and not standing.facet.several else ()
    review = _without(said, {concept, *displaced}, taxonomy)
    answer = standing.answer
    if not relevant:
        review = replace(review, rejected=(*review.rejected, concept))
    elif (answer.verdict, answer.concept) == ("broader", concept):
        review = replace(review, agreed=(*review.agreed, concept))
    else:
        review = replace(review, confirmed=(*review.confirmed, concept))
    return reviewed(record, part, said if _alike(review, said) else review)


def approved(record: Record, box: Box | None, revision: int, taxonomy: Taxonomy) -> Record:
    """The record once a person has confirmed every label that it has.

    For a facet of several that has none, they agree to its root: nothing in it is present.
    """
    for standing in standings(_part(record, box), taxonomy):
        for label in standing.labels:
            if label.concept and label.source == "machine":
                record = judged(record, box, label.concept, True, revision, taxonomy)
        if standing.facet.several and not (standing.concepts or standing.settled):
            part = _part(record, box)
            said = part.review if part.review.given else Review(revision=revision)
            agreed = (*said.agreed, standing.facet.root)
            record = reviewed(record, part, replace(said, agreed=agreed))
    return record


def undone(
    record: Record, box: Box | None, concepts: Collection[str] | None, taxonomy: Taxonomy
) -> Record:
    """The record without what a person said of some concepts, or with None of any."""
    part = _part(record, box)
    review = Review() if concepts is None else _without(part.review, concepts, taxonomy)
    return reviewed(record, part, review if review.given else Review())


def filled(record: Record, template: Template) -> Record:
    return replace(record, template=template if template != Template() else None)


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
        source = identify("", *record.teacher, image.page, image.box)
        said = dict.fromkeys(part.review.rejected, True)
        said |= dict.fromkeys(part.review.confirmed, False)
        for concept, negative in said.items():
            id = identify(source, concept, negative)
            found[id] = (
                StoredExample(id, record.file, image, None, concept, negative),
                part.vectors,
            )
    return found


def unanswered(record: Record, draft: Record) -> bool:
    """Whether a record that a draft was merged into has regions that the draft did not answer."""
    answered = {(part.box, part.vectors) for part in draft.regions}
    return any((part.box, part.vectors) not in answered for part in record.regions)


def echoes(old: Record, new: Record) -> bool:
    """Whether the machine's answers may rest on feedback that `new` has taken back."""
    answered_since = any(
        part.review.given and part.review.revision < old.revision for part in old.parts
    )
    return answered_since and bool(lessons(old).keys() - lessons(new).keys())


def _without(review: Review, concepts: Collection[str], taxonomy: Taxonomy) -> Review:
    confirmed, agreed, rejected = (
        tuple(iri for iri in said if taxonomy.current(iri) not in concepts)
        for said in (review.confirmed, review.agreed, review.rejected)
    )
    return Review(confirmed, agreed, rejected, review.revision)


def _alike(one: Review, other: Review) -> bool:
    """Whether they say the same, in whatever order."""
    fields = ("confirmed", "agreed", "rejected")
    return all(set(getattr(one, name)) == set(getattr(other, name)) for name in fields)


def reviewed(record: Record, part: Part, review: Review) -> Record:
    whole, *regions = (replace(p, review=review) if p is part else p for p in record.parts)
    return replace(record, whole=whole, regions=tuple(regions))


def _part(record: Record, box: Box | None) -> Part:
    for part in record.parts:
        if part.box == box:
            return part
    raise NotFound("that region is no longer in the annotation")


def is_same_subject(first: Part, second: Part) -> bool:
    assert first.box and second.box
    shared = overlap(first.box, second.box)
    return shared >= SAME_SUBJECT * (area(first.box) + area(second.box) - shared)
