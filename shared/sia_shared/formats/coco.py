"""COCO object detection: every image, and a box for each answer that names a concept."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from tempfile import SpooledTemporaryFile

from sia_shared.domain.annotation import Annotation, ResolvedConcept
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.numbering import Numbering


def write(annotations: Iterable[Annotation]) -> Iterator[bytes]:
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
            for placed, concept in _objects(annotation):
                category, _ = categories.setdefault(concept.iri, (len(categories) + 1, concept))
                links = {"image_id": images[key], "category_id": category}
                boxes.write(_item(next(box_ids), links | _box(annotation, placed)))
        yield b'],\n"annotations": ['
        boxes.seek(0)
        yield from iter(lambda: boxes.read(1 << 16), b"")
    yield b'],\n"categories": ['
    for number, concept in categories.values():
        yield _item(number, _category(concept))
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


def _box(annotation: Annotation, placed: Placed) -> dict[str, object]:
    box = placed.box or (0, 0, annotation.metadata.width, annotation.metadata.height)
    return {
        "bbox": box,
        "area": box[2] * box[3],
        "iscrowd": 0,
        "score": placed.finding.confidence,
        "attributes": {
            "verdict": placed.finding.verdict,
            **placed.finding.grounds,
            "source": placed.finding.source,
            "annotation": annotation.id,
        },
    }


def _category(concept: ResolvedConcept) -> dict[str, object]:
    parent = concept.path[-2] if len(concept.path) > 1 else ""
    return {"name": concept.label, "supercategory": parent, "iri": concept.iri}


def _item(number: int, fields: dict[str, object]) -> bytes:
    """In ASCII, because pycocotools reads in the locale's encoding."""
    return (("\n" if number == 1 else ",\n") + json.dumps({"id": number} | fields)).encode()
