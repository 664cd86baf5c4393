"""The four descriptors that MPEG-7 has a spelling for."""

from typing import Any

import msgspec
from numpy.typing import NDArray

from sia_shared.domain.vectors import Vectors
from sia_shared.formats.mpeg7.elements import Element, add

WHOLE = slice(None)
SPELLINGS: dict[str, tuple[dict[str, str], dict[str, slice]]] = {
    "scd": (
        {"xsi_type": "ScalableColorType", "numOfCoeff": "256", "numOfBitplanesDiscarded": "0"},
        {"Coeff": WHOLE},
    ),
    "csd": ({"xsi_type": "ColorStructureType", "colorQuant": "4"}, {"Values": WHOLE}),
    "cld": (
        {"xsi_type": "ColorLayoutType"},
        {
            "YDCCoeff": slice(0, 1),
            "CbDCCoeff": slice(6, 7),
            "CrDCCoeff": slice(9, 10),
            "YACCoeff5": slice(1, 6),
            "CbACCoeff2": slice(7, 9),
            "CrACCoeff2": slice(10, 12),
        },
    ),
    "ehd": ({"xsi_type": "EdgeHistogramType"}, {"BinCounts": WHOLE}),
}


def add_descriptors(segment: Element, vectors: Vectors) -> None:
    for name, (attributes, children) in SPELLINGS.items():
        if name in vectors:
            descriptor = add(segment, "VisualDescriptor", **attributes)
            for tag, part in children.items():
                add(descriptor, tag).text = _numbers(vectors[name][part])


def _numbers(vector: NDArray[Any]) -> str:
    """By way of JSON, which is several times faster than joining strings."""
    return msgspec.json.encode(vector.tolist())[1:-1].replace(b",", b" ").decode()
