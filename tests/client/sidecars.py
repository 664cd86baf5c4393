"""Writes sidecars as `sia annotate` and `sia search` do, from given answers."""

from sia import outputs
from sia.files import Outcome
from tests.shared.annotations import annotation


def write(*outcomes, output=None):
    return outputs.write(outcomes, "xmp", output, mpeg7=None, lookup=None)


def annotate(photo, concept="cat", output=None, **changes):
    """Returns the path at which the photo's sidecar is expected."""
    answer = annotation(concept, photo.name, **changes)
    assert write(Outcome(photo.name, photo, answer), output=output) == 0
    return (output or photo.parent) / f"{photo.name}.xmp"


def snapshot(folder):
    return {path: (path.stat().st_ino, path.read_bytes()) for path in folder.rglob("*.xmp")}
