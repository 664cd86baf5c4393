"""Makes the starter collection's vectors: python -m scripts.build_starter FOLDER

FOLDER has a folder of Stanford Dogs photos for each breed of `dogs.csv`, named as it is there.
"""

import sys
from pathlib import Path

import msgspec

from sia.files import Walk
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_shared import starter
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.vectors import pack


def main(folder: Path) -> None:
    packed = {}
    for photo in Walk([folder]):
        pixels = decode(photo.path.read_bytes()).pixels
        packed[photo.file] = pack(describe(pixels, PROFILES["balanced"], example=True))
    Path(str(starter.VECTORS)).write_bytes(msgspec.msgpack.encode(packed))
    print(f"{len(packed)} examples in {starter.VECTORS}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
