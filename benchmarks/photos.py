"""The test photos as examples and queries, described once and kept in the user's cache."""

import csv
import hashlib
from functools import cache

from sia_annotator.ontology.build import build
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_ranker.index.examples import Example
from sia_shared import settings
from sia_shared.domain.descriptors import CLASSIC, DESCRIPTORS, PROFILES
from sia_shared.domain.vectors import pack, unpack
from tests.needs import DATA


def cached(key, compute):
    """The bytes that `compute` gave for this key, now or in an earlier run."""
    path = settings.load().cache / "benchmarks" / hashlib.sha256(repr(key).encode()).hexdigest()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_bytes(compute())
        path.with_suffix(".partial").replace(path)
    return path.read_bytes()


def parts(profile):
    """A profile's descriptors, in the groups that are computed together."""
    return [CLASSIC, *((name,) for name in PROFILES[profile] if name not in CLASSIC)]


def vectors(photo, profile, *, example=False, box=None):
    data, found = photo.read_bytes(), {}
    for names in parts(profile):
        fingerprints = [DESCRIPTORS[name].fingerprint for name in names]
        key = hashlib.sha256(data).hexdigest(), fingerprints, example, box
        packed = cached(
            key,
            lambda n=names: pack(
                describe(decode(data, box=box).pixels, n, example=example, boxed=bool(box))
            ),
        )
        found |= unpack(packed)
    return found


def labelled(folder):
    """Each photo with the folder names above it."""
    return [(path, path.parent.relative_to(folder).parts) for path in sorted(folder.rglob("*.jpg"))]


@cache
def collection(name, profile="fast", heads=False):
    """Its examples, its queries with their concepts, and the taxonomy that `sia learn` builds."""
    boxes = _heads(DATA / name) if heads else {}
    shown, asked = labelled(DATA / name / "examples"), labelled(DATA / name / "queries")
    taxonomy, _ = build(
        collection=name,
        vocabulary=None,
        folders=dict.fromkeys(folder for _, folder in shown),
        overrides={},
        previous=None,
    )
    examples = [
        Example(
            "/".join([*folder, path.name]),
            taxonomy.concept_of(folder),
            vectors(path, profile, example=True, box=boxes.get(path)),
        )
        for path, folder in shown
    ]
    queries = [
        (vectors(path, profile, box=boxes.get(path)), taxonomy.concept_of(folder))
        for path, folder in asked
    ]
    return examples, queries, taxonomy


def _heads(folder):
    with (folder / "heads.csv").open() as file:
        return {
            folder / row["file"]: tuple(int(row[side]) for side in ("x", "y", "width", "height"))
            for row in csv.DictReader(file)
        }
