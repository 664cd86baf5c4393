"""W3C Web Annotation: one page, with an item for each label of an image or a region."""

from collections.abc import Iterable, Iterator
from datetime import UTC

from msgspec.json import encode

from sia_shared.domain.annotation import Annotation, ResolvedConcept
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.lookup import Lookup

# The standard's terms, spelt out so that a reader has no context to fetch.
CONTEXT = {
    "oa": "http://www.w3.org/ns/oa#",
    "as": "http://www.w3.org/ns/activitystreams#",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "sia": {"@id": "urn:sia:terms:", "@prefix": True},
    "id": "@id",
    "type": "@type",
    "Annotation": "oa:Annotation",
    "AnnotationPage": "as:OrderedCollectionPage",
    "FragmentSelector": "oa:FragmentSelector",
    "Person": "foaf:Person",
    "Software": "as:Application",
    "SpecificResource": "oa:SpecificResource",
    "TextualBody": "oa:TextualBody",
    "classifying": "oa:classifying",
    "describing": "oa:describing",
    "tagging": "oa:tagging",
    "body": {"@id": "oa:hasBody", "@type": "@id"},
    "conformsTo": {"@id": "dcterms:conformsTo", "@type": "@id"},
    "created": {"@id": "dcterms:created", "@type": "http://www.w3.org/2001/XMLSchema#dateTime"},
    "creator": {"@id": "dcterms:creator", "@type": "@id"},
    "items": {"@id": "as:items", "@type": "@id", "@container": "@list"},
    "motivation": {"@id": "oa:motivatedBy", "@type": "@vocab"},
    "name": "foaf:name",
    "purpose": {"@id": "oa:hasPurpose", "@type": "@vocab"},
    "selector": {"@id": "oa:hasSelector", "@type": "@id"},
    "source": {"@id": "oa:hasSource", "@type": "@id"},
    "target": {"@id": "oa:hasTarget", "@type": "@id"},
    "value": "http://www.w3.org/1999/02/22-rdf-syntax-ns#value",
}
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
CREATORS = {"machine": {"type": "Software", "name": "SIA"}, "person": {"type": "Person"}}


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    yield b'{"@context":' + encode(CONTEXT) + b',\n"type":"AnnotationPage","items":['
    separator = b"\n"
    for annotation in annotations:
        # Two photos may share a name, and would then be one resource.
        picture = annotation.metadata.fingerprint or annotation.id
        source = lookup.address(annotation.file, f"urn:sia:image:{picture}")
        for placed in findings(annotation):
            yield separator + encode(_item(annotation, placed, source))
            separator = b",\n"
    yield b"]}\n"


def _item(annotation: Annotation, placed: Placed, source: str) -> dict[str, object]:
    finding = placed.finding
    steps = [f"region-{placed.region}"] if placed.region else []
    steps += [f"label-{placed.number}"] if placed.number > 1 else []
    fragment = "#" + "-".join(steps) if steps else ""
    item: dict[str, object] = {
        "id": f"urn:sia:annotation:{annotation.id}{fragment}",
        "type": "Annotation",
        "motivation": "classifying",
        "creator": CREATORS[finding.source],
        "created": f"{annotation.created.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "target": _target(source, placed),
        "sia:file": annotation.file,
        "sia:page": annotation.metadata.page,
        "sia:verdict": finding.verdict,
        **{f"sia:{name}": value for name, value in finding.grounds.items()},
    }
    if placed.facet:
        item["sia:facet"] = placed.facet
    if placed.rejected:
        item["sia:rejected"] = [{"id": each.iri, LABEL: each.label} for each in placed.rejected]
    if finding.concept:
        item |= {"body": list(_bodies(finding.concept)), "sia:confidence": finding.confidence}
    if annotation.template and not fragment:
        fields = vars(annotation.template).items()
        item["sia:template"] = {f"sia:{field}": words for field, words in fields if words}
    return item


def _target(source: str, placed: Placed) -> object:
    if not placed.box:
        return source
    selector = {
        "type": "FragmentSelector",
        "conformsTo": "http://www.w3.org/TR/media-frags/",
        "value": "xywh={},{},{},{}".format(*placed.box),
    }
    return {"type": "SpecificResource", "source": source, "selector": selector}


def _bodies(concept: ResolvedConcept) -> Iterator[dict[str, str]]:
    yield {"type": "SpecificResource", "purpose": "classifying", "source": concept.iri}
    if concept.lineage:
        yield {"type": "TextualBody", "purpose": "tagging", "value": concept.label}
    if concept.definition:
        yield {"type": "TextualBody", "purpose": "describing", "value": concept.definition}
