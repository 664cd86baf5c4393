"""Works out which label a person's feedback is about."""

from collections.abc import Collection, Mapping

from msgspec.structs import replace

from sia_shared.domain import revise
from sia_shared.domain.annotation import Verdict
from sia_shared.domain.answer import Answer, Vote
from sia_shared.domain.labels import standings
from sia_shared.domain.records import UNANSWERED, Part, Record
from sia_shared.domain.taxonomy import Taxonomy, fold
from sia_shared.errors import BadInput
from sia_shared.wire.api import Feedback, NewConcept

NOTHING_TO_JUDGE = "the answer is unknown, so there is nothing to judge: name a concept"


def applied(
    feedback: Feedback, record: Record, part: Part, revision: int, taxonomy: Taxonomy
) -> Record:
    """The record with feedback on one of its parts, taken as being on the labels it was shown."""
    if feedback.shown is None:
        return _applied(feedback, record, part, revision, taxonomy)
    seen = replace(part, answers=_answers(feedback.shown, taxonomy))
    alone = replace(record, whole=seen, regions=())
    judged = _applied(feedback, alone, seen, revision, taxonomy)
    return revise.reviewed(record, part, judged.whole.review)


def _answers(shown: Mapping[str, Verdict], taxonomy: Taxonomy) -> tuple[Answer, ...]:
    """Answers that give these labels."""
    answers = []
    known = [iri for iri in shown if iri in taxonomy.concepts and shown[iri] != "unknown"]
    for facet in taxonomy.facets:
        if own := [iri for iri in known if taxonomy.facet_of(iri) == facet]:
            present = tuple(Vote(iri, 1, None) for iri in own if facet.several)
            answers.append(
                replace(UNANSWERED, verdict=shown[own[0]], concept=own[0], present=present)
            )
    return tuple(answers)


def _applied(
    feedback: Feedback, record: Record, part: Part, revision: int, taxonomy: Taxonomy
) -> Record:
    if not feedback.all:
        concept = _judged_concept(feedback, part, taxonomy)
        return revise.judged(record, part.box, concept, feedback.relevant, revision, taxonomy)
    if feedback.concept or feedback.facet or not feedback.relevant:
        raise BadInput("`all` confirms every label, so it takes no concept, facet or rejection")
    if not any(each.concepts or each.facet.several for each in standings(part, taxonomy)):
        raise BadInput(NOTHING_TO_JUDGE)
    return revise.approved(record, part.box, revision, taxonomy)


def meant(concept: str | None, facet: str | None, taxonomy: Taxonomy) -> Collection[str] | None:
    """The IRI of a concept, else all those of a facet, else None."""
    scope = _scope(facet, taxonomy)
    if concept:
        return [taxonomy.current(scope.find(concept))]
    return scope.concepts if facet else None


def adopted(
    feedback: Feedback, record: Record, seen: int | None, taxonomy: Taxonomy
) -> NewConcept | None:
    """The concept to add, if feedback says that the image shows a rival that is not one yet."""
    said, scope = feedback.concept or "", _scope(feedback.facet, taxonomy)
    if not (said and feedback.relevant and feedback.region is None) or scope.named(said):
        return None
    for facet, answer, *_ in standings(record.whole, taxonomy):
        rival = answer.rival if facet in scope.facets else None
        if rival and (said == rival.iri or fold(said) == fold(rival.label)):
            top = None if facet.root == taxonomy.root else facet.root
            return NewConcept(
                name=rival.label,
                parent=answer.concept if answer.verdict == "broader" else top,
                annotations=(record.id,),
                versions={} if seen is None else {record.id: seen},
            )
    return None


def _scope(facet: str | None, taxonomy: Taxonomy) -> Taxonomy:
    return taxonomy.within(taxonomy.facet_named(facet)) if facet else taxonomy


def _judged_concept(feedback: Feedback, part: Part, taxonomy: Taxonomy) -> str:
    """The concept that feedback is about: the one it names, or else the present answer."""
    scope = _scope(feedback.facet, taxonomy)
    standing = standings(part, taxonomy)[taxonomy.facets.index(scope.facets[0])]
    concept = scope.find(feedback.concept) if feedback.concept else standing.labels[0].concept
    if concept is None and not feedback.relevant and standing.review.rejected:
        concept = standing.review.rejected[-1]
    if concept is None:
        raise BadInput(NOTHING_TO_JUDGE)
    concept = taxonomy.current(concept)
    label = taxonomy.concepts[concept].label
    if feedback.relevant and taxonomy.concepts[concept].retired:
        raise BadInput(f"{label} is retired from the vocabulary")
    if any(facet.root == concept for facet in taxonomy.declared):
        raise BadInput(f"{label} is the name of a facet: give one of the concepts below it")
    return concept
