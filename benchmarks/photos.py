"""The test photos as examples and queries, described once and kept in the user's cache."""

import csv
import hashlib
import re
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby
from operator import itemgetter

import numpy as np

from sia_annotator.ontology.build import build
from sia_extractor import learned
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.names.wording import wordings
from sia_shared import settings
from sia_shared.domain.descriptors import CLASSIC, DESCRIPTORS, NAMING, PROFILES, TEXT_RECIPE
from sia_shared.domain.vectors import pack, unpack
from sia_shared.wire.reports import Tuning
from sia_shared.words import iris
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


@cache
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
    return tuple((p, p.parent.relative_to(folder).parts) for p in sorted(folder.rglob("*.jpg")))


@cache
def text(sentence):
    encoded = cached(("text", TEXT_RECIPE, sentence), lambda: learned.encode(sentence).tobytes())
    return np.frombuffer(encoded, np.float16)


@dataclass(frozen=True)
class Photos:
    """A collection's examples (`shown`) and queries (`asked`), each a photo with its folders.

    `listed` folders are named in a vocabulary, one a line, so they need no examples.
    """

    name: str
    shown: tuple
    asked: tuple
    listed: tuple = ()
    heads: bool = False

    @classmethod
    def of(cls, name, **more):
        return cls(
            name, *(labelled(DATA / name / part) for part in ("examples", "queries")), **more
        )

    @property
    def folders(self):
        return sorted({folder for _, folder in self.shown})

    @cached_property
    def taxonomy(self):
        """The one that `sia learn` builds."""
        lines = "\n".join(" > ".join(folder) for folder in self.listed).encode()
        options = {"overrides": {}, "previous": None}
        return build(
            collection=self.name, vocabulary=lines or None, folders=self.folders, **options
        )[0]

    @cached_property
    def names(self):
        worded = wordings(self.taxonomy)
        return Names.of(worded, {each.sentence: text(each.sentence) for each in worded})

    def fit(self, profile, *, more=(), **tuning):
        """The model and its report, from the collection's examples and any `more`."""
        examples, tuned = [*self.examples(profile), *more], Tuning(profile=profile, **tuning)
        names = self.names if NAMING in tuned.descriptors else NO_NAMES
        return fit(examples, self.taxonomy, tuned, names)

    def examples(self, profile):
        return [
            Example("/".join([*folder, photo.name]), self.concept(folder), described)
            for photo, folder in self.shown
            for described in [vectors(photo, profile, example=True, box=self._box(photo))]
        ]

    def queries(self, profile):
        """Each with its concept, or None if the collection lacks that."""
        return [(vectors(p, profile, box=self._box(p)), self.concept(f)) for p, f in self.asked]

    def concept(self, folder):
        if folder in self.listed:
            return iris.mint(*folder)
        return self.taxonomy.concept_of(folder)

    def keeping(self, *sizes, skip=0):
        """With so many examples of each concept, in turn."""
        groups = enumerate(list(group) for _, group in groupby(self.shown, key=itemgetter(1)))
        kept = (each for at, group in groups for each in group[skip:][: sizes[at % len(sizes)]])
        return replace(self, shown=tuple(kept))

    def teaching(self, folders):
        """With the examples of these folders alone."""
        return replace(self, shown=tuple(each for each in self.shown if each[1] in folders))

    def renamed(self, rename):
        """`rename` gives each folder's new path."""
        shown, asked = (tuple((p, rename(f)) for p, f in part) for part in (self.shown, self.asked))
        return replace(self, shown=shown, asked=asked)

    def plainly(self):
        """Without WordNet ids in the folders' names."""
        return self.renamed(lambda folder: tuple(re.sub(r"^n\d{8}-", "", each) for each in folder))

    def by_name(self):
        """With a list of plain names, and no examples."""
        plain = self.plainly()
        return replace(plain, shown=(), listed=tuple(plain.folders))

    def _box(self, photo):
        return _heads(DATA / self.name)[photo] if self.heads else None


@cache
def _heads(folder):
    with (folder / "heads.csv").open() as file:
        return {
            folder / row["file"]: tuple(int(row[side]) for side in ("x", "y", "width", "height"))
            for row in csv.DictReader(file)
        }
