"""COCO object detection: every image, and a box for each answer that names a concept."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from tempfile import SpooledTemporaryFile

from sia_shared.domain.annotation import Annotation, ResolvedConcept
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.masks import Runs, region_masks
from sia_shared.formats.numbering import Numbering


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """Images stream out; their boxes, which COCO lists apart, wait in a temporary file."""
    categories: dict[str, tuple[int, ResolvedConcept]] = {}
    box_ids = count(1)
    yield b'{"info": {"description": "Annotations by SIA"}, "licenses": [],\n"images": ['
    with Numbering() as images, SpooledTemporaryFile(1 << 20) as boxes:
        for annotation in annotations:
            image = _image(annotation)
            key = repr((image, annotation.metadata.fingerprint))
            if images.add(key):
                yield _item(images[key], image)
            masks = region_masks(annotation, lookup.mask)
            for placed, concept in _objects(annotation):
                category, _ = categories.setdefault(concept.iri, (len(categories) + 1, concept))
                links = {"image_id": images[key], "category_id": category}
                box = _box(annotation, placed, masks.get(placed.region))
                boxes.write(_item(next(box_ids), links | box))
        yield b'],\n"annotations": ['
        boxes.seek(0)
        yield from iter(lambda: boxes.read(1 << 16), b"")
    yield b'],\n"categories": ['
    names = lookup.legend().names
    taken = set(names.values())
    for number, concept in categories.values():
        name = names.get(concept.iri) or _unlisted_name(concept, taken)
        parent = concept.path[-2] if len(concept.path) > 1 else ""
        yield _item(number, {"name": name, "supercategory": parent, "iri": concept.iri})
    yield b"]}\n"


def _objects(annotation: Annotation) -> Iterator[tuple[Placed, ResolvedConcept]]:
    """A box round the whole image is left out where a region says the same more exactly."""
    located = {(each.concept.iri, each.source) for each in annotation.regions if each.concept}
    for placed in findings(annotation):
        concept = placed.finding.concept
        if concept and (placed.box or (concept.iri, placed.finding.source) not in located):
            yield placed, concept


def _image(annotation: Annotation) -> dict[str, object]:
    metadata = annotation.metadata
    return {
        "file_name": annotation.file,
        "width": metadata.width,
        "height": metadata.height,
        "page": metadata.page,
    }


def _box(annotation: Annotation, placed: Placed, mask: Runs | None) -> dict[str, object]:
    width, height = annotation.metadata.width, annotation.metadata.height
    box = placed.box or (0, 0, width, height)
    return {
        "bbox": box,
        "segmentation": {"size": (height, width), "counts": mask.counts} if mask else [],
        "area": mask.area if mask else box[2] * box[3],
        "iscrowd": 0,
        "score": placed.finding.confidence,
        "attributes": {
            "verdict": placed.finding.verdict,
            **placed.finding.grounds,
            "source": placed.finding.source,
            "annotation": annotation.id,
        },
    }


def _unlisted_name(concept: ResolvedConcept, taken: set[str]) -> str:
    """A name for a retired concept. CVAT refuses a file in which two categories have one name."""
    name = f"{concept.label} ({concept.iri})" if concept.label in taken else concept.label
    taken.add(name)
    return name


def _item(number: int, fields: dict[str, object]) -> bytes:
    """In ASCII, because pycocotools reads in the locale's encoding."""
    return (("\n" if number == 1 else ",\n") + json.dumps({"id": number} | fields)).encode()
