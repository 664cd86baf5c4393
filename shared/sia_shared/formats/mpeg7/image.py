"""The image itself in MPEG-7: metadata, a person's description, regions and descriptors."""

import re
from collections.abc import Sequence

from sia_shared.domain.annotation import Annotation, Box, Metadata, Template
from sia_shared.domain.vectors import Vectors
from sia_shared.formats.findings import Placed
from sia_shared.formats.mpeg7.elements import MPEG7, Element, add
from sia_shared.formats.mpeg7.relations import relation_type
from sia_shared.formats.mpeg7.visual import add_descriptors
from sia_shared.words.iris import escape

STRUCTURED = {
    "agents": "Who",
    "objects": "WhatObject",
    "activity": "WhatAction",
    "place": "Where",
    "time": "When",
}
_TIME = re.compile(r"(\d{4}(?:-\d\d){0,2}(?:T\d\d(?::\d\d){0,2})?)[.\d]*([+-]\d\d:\d\d)?", re.ASCII)


def add_image(
    content: Element,
    annotation: Annotation,
    labels: Sequence[Placed],
    vectors: Vectors,
    region_vectors: Sequence[Vectors],
) -> None:
    image = add(content, "Image", id="image")
    add_locator(image, annotation.file)
    _add_creation(add(image, "CreationInformation/Creation"), annotation.file, annotation.metadata)
    if annotation.keywords:
        keywords = add(image, "TextAnnotation/KeywordAnnotation")
        for keyword in annotation.keywords:
            add(keywords, "Keyword", keyword)
    if annotation.template:
        _add_template(image, annotation.template)
    _refer_to_labels(image, labels)
    _add_box(image, (0, 0, annotation.metadata.width, annotation.metadata.height))
    if not annotation.box:
        add_descriptors(image, vectors)
    if annotation.box or annotation.regions:
        parts = add(image, "SpatialDecomposition", gap="true", overlap="true")
        _add_regions(parts, annotation, labels, vectors, region_vectors)


def instance_id(placed: Placed) -> str:
    """The id of the semantic entity that stands for a label of a segment."""
    return f"{_segment_id(placed)}.subject{placed.number if placed.number > 1 else ''}"


def add_locator(parent: Element, file: str) -> None:
    add(parent, "MediaLocator/MediaUri", escape(file, safe="/"))


def time_point(iso: str) -> str | None:
    """MPEG-7 knows neither `Z` nor decimals."""
    found = _TIME.match(iso.replace("Z", "+00:00"))
    return found[1] + (found[2] or "") if found else None


def _add_regions(
    parts: Element,
    annotation: Annotation,
    labels: Sequence[Placed],
    vectors: Vectors,
    region_vectors: Sequence[Vectors],
) -> None:
    if annotation.box:
        _add_region(add(parts, "StillRegion", id="box"), labels, annotation.box, vectors, [])
    for position, region in enumerate(annotation.regions):
        relations = [
            (relation_type(each.relation), _region_id(each.object + 1))
            for each in annotation.relations
            if each.subject == position
        ]
        described = region_vectors[position] if region_vectors else {}
        segment = add(parts, "StillRegion", id=_region_id(position + 1))
        _add_region(segment, labels, region.box, described, relations)


def _add_region(
    region: Element,
    labels: Sequence[Placed],
    box: Box,
    vectors: Vectors,
    relations: list[tuple[str, str]],
) -> None:
    _refer_to_labels(region, labels)
    for kind, target in relations:
        add(region, "Relation", type=kind, source=f"#{region.get('id')}", target=f"#{target}")
    _add_box(region, box)
    add_descriptors(region, vectors)


def _refer_to_labels(segment: Element, labels: Sequence[Placed]) -> None:
    for placed in labels:
        if _segment_id(placed) == segment.get("id"):
            add(segment, "SemanticRef", idref=instance_id(placed))


def _segment_id(placed: Placed) -> str:
    if placed.region:
        return _region_id(placed.region)
    return "box" if placed.box else "image"


def _region_id(number: int) -> str:
    return f"region{number}"


def _add_box(segment: Element, box: Box) -> None:
    """The schema leaves the order open; this is the reference software's."""
    x, y, width, height = box
    add(segment, "SpatialLocator/Box", f"{x} {width} {y} {height}").set(f"{{{MPEG7}}}dim", "2 2")


def _add_creation(creation: Element, file: str, metadata: Metadata) -> None:
    add(creation, "Title", file)
    if metadata.photographer:
        creator = add(creation, "Creator")
        add(
            add(creator, "Role", href="urn:mpeg:mpeg7:cs:RoleCS:2001:AUTHOR"),
            "Name",
            "Photographer",
        )
        add(add(creator, "Agent", xsi_type="PersonType"), "Name/GivenName", metadata.photographer)
    date = time_point(metadata.date or "")
    if metadata.gps or date:
        coordinates = add(creation, "CreationCoordinates")
        if metadata.gps:
            latitude, longitude = map(str, metadata.gps)
            add(
                coordinates,
                "Location/GeographicPosition/Point",
                latitude=latitude,
                longitude=longitude,
            )
        if date:
            add(coordinates, "Date/TimePoint", date)
    if metadata.camera:
        add(creation, "CreationTool/Tool/Name", metadata.camera)


def _add_template(image: Element, template: Template) -> None:
    words = [(tag, text) for field, tag in STRUCTURED.items() for text in getattr(template, field)]
    if words:
        structured = add(add(image, "TextAnnotation", type="template"), "StructuredAnnotation")
        for tag, text in words:
            add(structured, f"{tag}/Name", text)
    for field, texts in (("relations", template.relations), ("impressions", template.impressions)):
        for text in texts:
            add(add(image, "TextAnnotation", type=field), "FreeTextAnnotation", text)
