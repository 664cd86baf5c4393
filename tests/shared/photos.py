"""Small photos, and the tools with which people read and change their metadata."""

import atexit
import json
import random
import re
import subprocess
from itertools import takewhile

import exiv2
import pillow_heif
from PIL import Image

from tests.needs import program

pillow_heif.register_heif_opener(decode_threads=1, thumbnails=False)  # as the extractor does


def photo(path, *edits, seed=0, **options):
    """Noise in the format that the suffix names. A raw file is a TIFF outside."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.frombytes("RGB", (32, 24), random.Random(seed).randbytes(32 * 24 * 3))
    image.save(path, Image.registered_extensions().get(path.suffix.lower(), "TIFF"), **options)
    if edits:
        edit(path, *edits)
    return path


class Exiftool:
    """One process for many commands, since starting it takes most of their time."""

    process = None

    @classmethod
    def run(cls, *arguments):
        if not cls.process:
            command = [program("exiftool"), "-stay_open", "True", "-@", "-"]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            cls.process = subprocess.Popen(command, **pipes, stderr=subprocess.STDOUT)
            atexit.register(cls.process.communicate, b"-stay_open\nFalse\n")
        cls.process.stdin.write("\n".join([*map(str, arguments), "-execute\n"]).encode())
        cls.process.stdin.flush()
        return b"".join(takewhile(b"{ready}\n".__ne__, cls.process.stdout)).decode()


def edit(path, *edits):
    """Changes a photo or a sidecar with exiftool, or makes the sidecar."""
    said = Exiftool.run("-overwrite_original", *edits, path)
    assert re.search("1 image files (updated|created)", said), said


def tags(path):
    """What exiftool reads in a sidecar, with every list of keywords as a list."""
    [found] = json.loads(Exiftool.run("-json", "-struct", "-n", "-validate", "-all", path))
    assert found["Validate"].startswith("0 0"), Exiftool.run("-validate", "-warning", "-a", path)
    return found


def lists(path):
    found = tags(path)
    return [found.get(name, []) for name in ("Subject", "HierarchicalSubject", "TagsList")]


def subjects(path):
    return lists(path)[0]


def through_exiv2(path):
    """Rates a sidecar as digiKam and darktable would, which spells all of it anew."""
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    image.xmpData()["Xmp.xmp.Rating"] = "2"
    image.writeMetadata()
