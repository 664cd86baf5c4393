"""Makes the starter collection's vectors: python -m scripts.build_starter [FOLDER]

FOLDER has a folder of Stanford Dogs photos for each breed of `dogs.csv`, named as it is there.
Without it, only the names are encoded again, as is needed whenever their wording changes.
"""

import sys
from pathlib import Path

import msgspec

from sia.files import Walk
from sia_annotator.ontology.build import build
from sia_extractor import learned
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_ranker.names.wording import wordings
from sia_shared import starter
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.vectors import TEXT_DTYPE, pack


def describe_photos(folder: Path) -> None:
    packed = {}
    for photo in Walk([folder]):
        pixels = decode(photo.path.read_bytes()).pixels
        packed[photo.file] = pack(describe(pixels, PROFILES["balanced"], example=True))
    Path(str(starter.VECTORS)).write_bytes(msgspec.msgpack.encode(packed))
    print(f"{len(packed)} examples in {starter.VECTORS}")


def sentences() -> set[str]:
    """What a fit of the starter needs encoded."""
    taxonomy, _ = build(
        collection=starter.NAME,
        vocabulary=starter.vocabulary(),
        folders=[example.folder for example in starter.examples() if example.folder],
        overrides={},
        previous=None,
    )
    return {each.sentence for each in wordings(taxonomy)}


def encode_names() -> None:
    vectors = {t: learned.encode(t).astype(TEXT_DTYPE).tobytes() for t in sorted(sentences())}
    Path(str(starter.TEXTS)).write_bytes(msgspec.msgpack.encode(vectors))
    print(f"{len(vectors)} texts in {starter.TEXTS}")


if __name__ == "__main__":
    if sys.argv[1:]:
        describe_photos(Path(sys.argv[1]))
    encode_names()
