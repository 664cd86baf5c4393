"""Passes what a person said of a photo on to its other copies.

Labels and regions go to every copy: like examples, they are the collection's knowledge. A template
is free text about someone's upload, so it goes only to the copies that have the same owner.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from sia_shared.domain.records import Part, Record, Review
from sia_shared.domain.revise import is_same_subject


def following(copy: Record, before: Record, after: Record) -> Record:
    """A copy with the edit that turned another from `before` into `after`."""
    if before.whole.review != after.whole.review:
        copy = _with_review(copy, after)
    if before.regions != after.regions:
        copy = _with_regions(copy, after)
    if before.template != after.template and copy.owner == after.owner:
        copy = replace(copy, template=after.template)
    return copy


def inheriting(copy: Record, others: Sequence[Record]) -> Record:
    """A copy with what was said of the others, which come newest first.

    What was said of the copy itself stays, since copies that were judged apart may disagree.
    """
    if not is_marked(copy) and (source := next(filter(is_marked, others), None)):
        copy = _with_regions(_with_review(copy, source), source)
    written = (each.template for each in (copy, *others) if each.owner == copy.owner)
    return replace(copy, template=next(filter(None, written), None))


def is_marked(record: Record) -> bool:
    """Whether a person has judged any of its parts, or drawn one."""
    return any(part.drawn or part.review.given for part in record.parts)


def _with_review(copy: Record, source: Record) -> Record:
    whole = replace(copy.whole, review=source.whole.review)
    return replace(copy, whole=whole, teaches_as=source.teacher)


def _with_regions(copy: Record, source: Record) -> Record:
    """With the regions that a person has dealt with, unless one copy is turned on its side."""
    if copy.metadata.width != source.metadata.width:
        return copy
    if copy.split and source.split:
        taken, own = source.regions, tuple[Part, ...]()
    else:
        taken = tuple(part for part in source.regions if part.drawn or part.review.given)
        found = (part for part in copy.regions if copy.split and not part.drawn)
        own = tuple(
            replace(part, review=Review())
            for part in found
            if not any(is_same_subject(part, each) for each in taken)
        )
    # Regions come with their answers, which may be older than the copy's.
    revision = min(copy.revision, source.revision) if taken else copy.revision
    moved = [part.box for part in (*taken, *own)] != [part.box for part in copy.regions]
    changed = {"revision": revision, "version": copy.version + moved, "teaches_as": source.teacher}
    return replace(copy, regions=(*taken, *own), **changed)
