"""From the answers about an image's candidate boxes to its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sia_shared.domain import boxes
from sia_shared.domain.annotation import Box
from sia_shared.domain.answer import Answer

MOSTLY = 0.7
"""A box with this share of itself in another shows the same thing, or a part of it."""
SURE = 0.9
"""The confidence that a guess needs to name a concept that nothing firmer has named."""


@dataclass(frozen=True)
class Subject:
    """`index` says which candidate's vectors stand for it. `area` is a share of the image.

    A `guess` may be only part of a subject, or background: it counts if it is a `match`.
    """

    box: Box
    area: float
    answer: Answer
    index: int
    guess: bool = False


def merge(subjects: Sequence[Subject], whole: Answer) -> list[Subject]:
    """One subject for each thing shown, the most relevant first. `whole` is the image's answer."""
    firm = [whole, *(each.answer for each in subjects if not each.guess)]
    named = {each.concept for each in firm} | {v.concept for each in firm for v in each.present}
    matches = [
        each
        for each in subjects
        if each.answer.verdict == "match"
        and (each.answer.concept in named or each.answer.confidence >= SURE)
    ]
    single = [each for each in matches if not _holds_two(each, matches)]
    others = [each for each in subjects if each.answer.verdict != "match" and not each.guess]

    kept: list[Subject] = []
    for subject in sorted(single, key=lambda each: (each.guess, -each.area)):
        _add(subject, kept)
    kept += [each for each in others if not any(_same_place(each, other) for other in kept)]
    return sorted(kept, key=lambda each: _relevance(each, whole), reverse=True)


def _holds_two(subject: Subject, matches: Sequence[Subject]) -> bool:
    """Whether it is two things that touch, answered as one of them."""
    parts = [each for each in matches if _share(each.box, subject.box) >= MOSTLY]
    return any(
        one.answer.concept != other.answer.concept and not _same_place(one, other)
        for one, other in combinations(parts, 2)
    )


def _add(subject: Subject, kept: list[Subject]) -> None:
    """Keeps the subject, unless it is a fragment of a kept one, or the other half of it."""
    for place, other in enumerate(kept):
        overlap = _share(subject.box, other.box)
        alike = subject.answer.concept == other.answer.concept
        if alike and overlap and other.guess:
            box, area = _union(other.box, subject.box), other.area + subject.area
            kept[place] = replace(other, box=box, area=area)
            return
        if (alike or subject.guess) and overlap >= MOSTLY:
            return
        if alike and subject.guess and _same_place(subject, other):
            return  # the background around it
    kept.append(subject)


def _relevance(subject: Subject, whole: Answer) -> tuple[int, bool, float]:
    """The more exact verdict, then what the image as a whole is taken for, then the larger."""
    exactness = ("unknown", "broader", "match").index(subject.answer.verdict)
    return exactness, subject.answer.concept == whole.concept, subject.area


def _same_place(one: Subject, other: Subject) -> bool:
    return max(_share(one.box, other.box), _share(other.box, one.box)) >= MOSTLY


def _share(box: Box, other: Box) -> float:
    """How much of `box` lies in `other`."""
    return boxes.overlap(box, other) / boxes.area(box)


def _union(box: Box, other: Box) -> Box:
    left, top = (min(box[i], other[i]) for i in (0, 1))
    right, bottom = (max(box[i] + box[i + 2], other[i] + other[i + 2]) for i in (0, 1))
    return left, top, right - left, bottom - top
