"""The document: what the image shows, as semantic entities, and then the image."""

from collections.abc import Sequence

from sia_shared.domain.annotation import Annotation
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.domain.vectors import Vectors
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.mpeg7 import entities
from sia_shared.formats.mpeg7.elements import (
    Element,
    add,
    add_settings,
    fill,
    leave_gap,
    root,
    share,
)
from sia_shared.formats.mpeg7.image import (
    add_image,
    add_locator,
    instance_id,
    time_point,
)
from sia_shared.formats.mpeg7.relations import declare_scheme


def write(
    annotation: Annotation,
    taxonomy: Taxonomy,
    vectors: Vectors,
    region_vectors: Sequence[Vectors] = (),
) -> bytes:
    """`region_vectors` follows `annotation.regions`, or is empty."""
    labels = list(findings(annotation))
    concepts = [placed.finding.concept for placed in labels if placed.finding.concept]

    document = root()
    _add_provenance(add(document, "DescriptionMetadata"), annotation)
    meaning = add(document, "Description", xsi_type="SemanticDescriptionType")
    semantics = add(meaning, "Semantics", id="ontology")
    add(semantics, "AbstractionLevel", dimension="1")
    add(semantics, "Label/Name", annotation.collection)
    leave_gap(semantics)
    parts = [entities.abstract_entities(concepts, taxonomy)]
    parts += [_add_instance(semantics, placed, annotation.file, taxonomy) for placed in labels]
    content = add(document, "Description", xsi_type="ContentEntityType")
    content = add(content, "MultimediaContent", xsi_type="ImageType")
    add_image(content, annotation, labels, vectors, region_vectors)
    if annotation.relations:
        declare_scheme(document)
    return fill(document, parts)


def _add_provenance(header: Element, annotation: Annotation) -> None:
    add(header, "PrivateIdentifier", annotation.id)
    add(header, "CreationTime", time_point(annotation.created.isoformat()))
    settings = [("collection", annotation.collection), ("revision", str(annotation.revision))]
    if annotation.metadata.pages > 1:
        settings.append(("page", f"{annotation.metadata.page}/{annotation.metadata.pages}"))
    if annotation.metadata.fingerprint:
        settings.append(("fingerprint", annotation.metadata.fingerprint))
    add_settings(header, settings)


def _add_instance(semantics: Element, placed: Placed, file: str, taxonomy: Taxonomy) -> bytes:
    """A label, as an individual of its class. Returns the part that fills its gap."""
    id, finding, concept = instance_id(placed), placed.finding, placed.finding.concept
    entity = add(semantics, "SemanticBase", xsi_type="AgentObjectType", id=id)
    header = add(entity, "Header", xsi_type="DescriptionMetadataType")
    add(header, "Confidence", share(finding.confidence))
    said = [("facet", placed.facet)] if placed.facet else []
    said += {"verdict": finding.verdict, "source": finding.source, **finding.grounds}.items()
    for each in placed.rejected:
        said += [("rejected", each.iri), ("rejectedLabel", each.label)]
    add_settings(header, said)
    add(entity, "AbstractionLevel", dimension="0")
    add(entity, "Label/Name", concept.label if concept else "unknown")
    values = entities.values_of(concept) if concept else ()
    for value in filter(entities.is_number, values):
        entities.add_property(entity, value.property, value.text)
    add_locator(add(entity, "MediaOccurrence"), file)
    leave_gap(entity)
    if not concept:
        return b""
    return entities.instance_part(id, entities.class_id(concept.iri, taxonomy), values)
