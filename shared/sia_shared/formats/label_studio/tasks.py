"""The tasks: one for each image, whose prediction holds all its labels and boxes."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from msgspec import json

from sia_shared.domain.annotation import Annotation, Box, Metadata
from sia_shared.formats.findings import by_facet, findings, parts
from sia_shared.formats.label_studio.config import IMAGE, Controls, controls, value_of
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.numbering import Grouping

Json = dict[str, object]

LOCAL_FILES = "/data/local-files/?d="
"""Where Label Studio serves the folders under its document root."""
BUCKETS = ("s3://", "gs://")
"""In such an address, Label Studio takes the key as it is written."""


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """Annotations wait in a temporary file, since a photo's boxes may arrive far apart."""
    with Grouping() as images:
        for each in annotations:
            image = repr((each.file, each.metadata.page, each.metadata.fingerprint))
            images.put(image, json.encode(each))
        named = controls(lookup.legend())
        yield b"["
        for number, group in enumerate(images.groups()):
            of_one = [json.decode(piece, type=Annotation) for piece in group]
            yield (b",\n" if number else b"\n") + json.encode(_task(of_one, named, lookup))
        yield b"]\n"


def _task(annotations: list[Annotation], named: list[Controls], lookup: Lookup) -> Json:
    first = annotations[0]
    every = [placed for each in annotations for placed in findings(each)]
    said = [placed.finding for placed in every]
    prediction = {
        "model_version": f"SIA {first.collection}",
        "score": min(finding.confidence for finding in said),
        "result": [result for each in annotations for result in _results(each, named)],
    }
    data = {
        "image": _address(first, lookup),
        "file": first.file,
        "page": first.metadata.page,
        "labels": _joined(finding.concept.label for finding in said if finding.concept),
        "verdict": _joined(finding.verdict for finding in said),
        "source": _joined(finding.source for finding in said),
        "rejected": _joined(each.label for placed in every for each in placed.rejected),
        "annotation": _joined(each.id for each in annotations),
    }
    return {"data": data, "predictions": [prediction]}


def _address(annotation: Annotation, lookup: Lookup) -> str:
    folder = LOCAL_FILES + quote(annotation.collection)
    plain = lookup.address(annotation.file, folder, encoded=False)
    return plain if plain.startswith(BUCKETS) else lookup.address(annotation.file, folder)


def _results(annotation: Annotation, named: list[Controls]) -> Iterator[Json]:
    """Results with one id are one box. Its first makes it, even if it has no label."""
    for part in parts(annotation):
        labels = by_facet(annotation, part.said)
        for position, (facet, of_image, of_box) in enumerate(named):
            said = labels.get(facet.name, [])
            # Label Studio refuses the whole file for one label that its configuration lacks.
            names = (facet.concepts.get(each.concept.iri) for each in said if each.concept)
            values = [value_of(name) for name in names if name]
            kind = "rectanglelabels" if part.box and not position else "choices"
            if kind == "choices" and not values:
                continue
            result: Json = {
                "id": f"{annotation.id}-{part.region if part.box else of_image}",
                "from_name": of_box if part.box else of_image,
                "to_name": IMAGE,
                "type": kind,
                "value": {kind: values},
                "score": min((each.confidence for each in said), default=0),
            }
            if part.box:
                result |= {
                    "original_width": annotation.metadata.width,
                    "original_height": annotation.metadata.height,
                    "value": _rectangle(part.box, annotation.metadata) | {kind: values},
                }
            yield result


def _rectangle(box: Box, image: Metadata) -> Json:
    """The part of the box that is on the image, in percent of the image."""
    x, y, width, height = box
    return {
        "x": 100 * x / image.width,
        "y": 100 * y / image.height,
        "width": 100 * min(width, image.width - x) / image.width,
        "height": 100 * min(height, image.height - y) / image.height,
        "rotation": 0,
    }


def _joined(texts: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(texts))
