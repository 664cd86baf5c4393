"""Suggests what to write in an image's template (Vompras and Conrad, section 4)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sia_shared.domain.annotation import Annotation, ResolvedConcept, Template
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.semantics import Suggestion, Suggestions, TemplateField
from sia_shared.words import iris, wordnet
from sia_shared.words.completion import suits
from sia_shared.words.concept_space import FIELDS, Counts, entries, plain, word_weights

PER_FIELD = 8


def suggest(
    annotation: Annotation,
    taxonomy: Taxonomy,
    similar: Sequence[tuple[Annotation, float]],
    counts: Counts,
) -> Suggestions:
    """`similar` holds other images' annotations, each with its similarity in 0..1.

    Evidence from the image and from the concept space adds up as independent chances do.
    """
    iri = annotation.concept.iri if annotation.concept else None
    weights = word_weights(iri, taxonomy, counts) if iri else {}
    found: dict[tuple[str, str], Suggestion] = {}
    for new in (*_from_image(annotation), *_from_similar(similar), *_from_concept_space(weights)):
        old = found.setdefault((new.field, plain(new.text)), replace(new, score=0))
        score = 1 - (1 - old.score) * (1 - new.score)
        found[new.field, plain(new.text)] = replace(old, score=score)
    for field, text in entries(annotation.template):
        found.pop((field, plain(text)), None)
    ranked = sorted(found.values(), key=lambda each: -each.score)
    use: dict[str, float] = defaultdict(float)
    for (name, _), weight in weights.items():
        use[name] += weight
    fields = tuple(sorted(FIELDS, key=lambda field: -use[field]))
    by_field = ([each for each in ranked if each.field == field][:PER_FIELD] for field in fields)
    return Suggestions(
        concept=iri,
        fields=fields,
        written=annotation.template or Template(),
        version=annotation.version,
        suggested=tuple(each for best in by_field for each in best),
    )


def _from_image(annotation: Annotation) -> Iterator[Suggestion]:
    # The first facet says what is shown. Others, such as colour, only describe it.
    shown = [label for label in annotation.labels if label.facet == annotation.facets[0]]
    for label in shown:
        if label.concept:
            field, text = _role(label.concept), label.concept.label
            yield Suggestion(field=field, text=text, origin="concept", score=label.confidence)
    for region in annotation.regions:
        if region.concept and all(region.concept != label.concept for label in shown):
            field, text = _role(region.concept), region.concept.label
            yield Suggestion(field=field, text=text, origin="regions", score=region.confidence)
    for relation in annotation.relations:
        a, b = annotation.regions[relation.subject], annotation.regions[relation.object]
        if a.concept and b.concept:
            text = f"{a.concept.label} {relation.relation} {b.concept.label}"
            score = a.confidence * b.confidence
            yield Suggestion(field="relations", text=text, origin="regions", score=score)
    if date := annotation.metadata.date:
        yield Suggestion(field="time", text=date[:10], origin="metadata", score=1)
    if gps := annotation.metadata.gps:
        text = f"{gps[0]:.5f}, {gps[1]:.5f}"
        yield Suggestion(field="place", text=text, origin="metadata", score=1)


def _role(concept: ResolvedConcept) -> TemplateField:
    """People and animals act. Outside WordNet, the broadest label that it knows decides."""
    senses = (id for label in concept.path for id in wordnet.senses(label)[:1])
    id = iris.synset_in(concept.iri) or next(senses, None)
    return "agents" if id and suits(id, "agents") else "objects"


def _from_similar(similar: Sequence[tuple[Annotation, float]]) -> Iterator[Suggestion]:
    """Each described image has an equal vote, scaled by its similarity."""
    described = [(entries(other.template), weight) for other, weight in similar if other.template]
    for written, similarity in described:
        score = min(max(similarity, 0), 1) / len(described)
        for field, text in dict.fromkeys(written):
            yield Suggestion(field=field, text=text, origin="similar images", score=score)


def _from_concept_space(weights: dict[tuple[str, str], float]) -> Iterator[Suggestion]:
    for field in FIELDS:
        for (name, text), weight in weights.items():
            if name == field:
                yield Suggestion(field=field, text=text, origin="concept space", score=weight)
