"""COCO object detection: every image, and a box for each label that names a concept."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from tempfile import SpooledTemporaryFile
from typing import IO

from sia_shared.domain.annotation import Annotation, Box, ResolvedConcept
from sia_shared.formats.findings import Placed, findings, parts
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.masks import Runs, region_masks
from sia_shared.formats.numbering import Numbering


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """Images stream out; what COCO lists apart from them waits in temporary files."""
    categories: dict[str, tuple[int, ResolvedConcept]] = {}
    box_ids, rejection_ids = count(1), count(1)
    yield b'{"info": {"description": "Annotations by SIA"}, "licenses": [],\n"images": ['
    with (
        Numbering() as images,
        SpooledTemporaryFile(1 << 20) as boxes,
        SpooledTemporaryFile(1 << 20) as rejected,
    ):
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
            for fields in _rejections(annotation):
                rejected.write(_item(next(rejection_ids), {"image_id": images[key]} | fields))
        yield from _list("annotations", boxes)
        if rejected.tell():
            yield from _list("rejected", rejected)
    yield b'],\n"categories": ['
    names = lookup.legend().names
    taken = set(names.values())
    for number, concept in categories.values():
        name = names.get(concept.iri) or _unlisted_name(concept, taken)
        parent = concept.path[-2] if len(concept.path) > 1 else ""
        yield _item(number, {"name": name, "supercategory": parent, "iri": concept.iri})
    yield b"]}\n"


def _list(name: str, items: IO[bytes]) -> Iterator[bytes]:
    """Ends the list before, and starts this one."""
    yield f'],\n"{name}": ['.encode()
    items.seek(0)
    yield from iter(lambda: items.read(1 << 16), b"")


def _objects(annotation: Annotation) -> Iterator[tuple[Placed, ResolvedConcept]]:
    """A box round the whole image is left out where a region says the same more exactly."""
    every = list(findings(annotation))
    of_regions = (placed.finding for placed in every if placed.region)
    located = {(each.concept.iri, each.source) for each in of_regions if each.concept}
    for placed in every:
        concept = placed.finding.concept
        if concept and (placed.box or (concept.iri, placed.finding.source) not in located):
            yield placed, concept


def _rejections(annotation: Annotation) -> Iterator[dict[str, object]]:
    for part in parts(annotation):
        for each in part.said.rejections:
            yield {"bbox": part.box or _whole(annotation), "name": each.label, "iri": each.iri}


def _whole(annotation: Annotation) -> Box:
    return 0, 0, annotation.metadata.width, annotation.metadata.height


def _image(annotation: Annotation) -> dict[str, object]:
    metadata = annotation.metadata
    return {
        "file_name": annotation.file,
        "width": metadata.width,
        "height": metadata.height,
        "page": metadata.page,
    }


def _box(annotation: Annotation, placed: Placed, mask: Runs | None) -> dict[str, object]:
    box = placed.box or _whole(annotation)
    size = (annotation.metadata.height, annotation.metadata.width)
    return {
        "bbox": box,
        "segmentation": {"size": size, "counts": mask.counts} if mask else [],
        "area": mask.area if mask else box[2] * box[3],
        "iscrowd": 0,
        "score": placed.finding.confidence,
        "attributes": {
            **({"facet": placed.facet} if placed.facet else {}),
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
