"""The labels that a CVAT task must have before it takes SIA's COCO file."""

from msgspec import json

from sia_shared.formats.legend import Legend

VERDICT = {
    "name": "verdict",
    "input_type": "select",
    "mutable": False,
    "values": ["match", "broader"],
    "default_value": "match",
}


def config(legend: Legend) -> bytes:
    """For the Raw tab of CVAT's label editor. CVAT keeps only the attributes declared here."""
    labels = ({"name": name, "attributes": [VERDICT]} for name in legend.names.values())
    return b"[\n" + b",\n".join(map(json.encode, labels)) + b"\n]\n"
