"""The tables of docs/keywords.md: `python -m benchmarks.keywords [SECTION]...`."""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.photos import Photos, text, vectors
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.several.figures import average_precision
from sia_ranker.several.fit import fit
from sia_ranker.several.naming import wordings
from sia_shared.domain.descriptors import knows_names
from sia_shared.wire.reports import Tuning
from tests.needs import DATA

COLUMNS = ("labels right", "keywords found", "mean average precision")


@dataclass(frozen=True)
class Photo:
    """Its `keywords` are present, and its `difficult` ones count neither way. All are folders."""

    path: Path
    keywords: frozenset
    difficult: frozenset = frozenset()


def voc(part):
    objects = defaultdict(lambda: (set(), set()))
    with (DATA / "voc" / "objects.csv").open() as file:
        for row in csv.DictReader(file):
            objects[row["file"]][int(row["difficult"])].add((row["concept"],))
    paths = sorted((DATA / "voc" / part).glob("*.jpg"))
    return [Photo(path, *map(frozenset, objects[path.name])) for path in paths]


def singly(labelled):
    return [Photo(path, frozenset([folder])) for path, folder in labelled]


def names_of(taxonomy):
    worded = wordings(taxonomy)
    return Names.of(worded, {each.sentence: text(each.sentence) for each in worded})


@dataclass(frozen=True)
class Keywords:
    """A facet of several whose vocabulary has the `listed` folders, taught by the `shown`."""

    name: str
    listed: tuple
    shown: tuple = ()
    profile: str = "balanced"
    named: bool = True

    @classmethod
    def of(cls, name, shown, **more):
        return cls(name, tuple(sorted({k for e in shown for k in e.keywords})), (*shown,), **more)

    @cached_property
    def vocabulary(self):
        return Photos(self.name, (), (), self.listed)

    @cached_property
    def fitted(self):
        taxonomy = self.vocabulary.taxonomy
        examples = [
            Example(f"{each.path.name}/{iri}", iri, described, photo=str(each.path))
            for each in self.shown
            for described in [vectors(each.path, self.profile, example=True)]
            for iri in map(self.vocabulary.concept, each.keywords)
        ]
        names = names_of(taxonomy) if self.named and knows_names(self.profile) else NO_NAMES
        return fit(examples, taxonomy, Tuning(profile=self.profile), names)

    def dropping(self, share, draw):
        """With each keyword of the examples left out by this chance. Some photos are left none."""
        random = np.random.default_rng(draw)
        kept = (
            replace(e, keywords=frozenset(k for k in sorted(e.keywords) if random.random() > share))
            for e in self.shown
        )
        return replace(self, shown=tuple(kept))

    def answers(self, photos):
        images = [vectors(each.path, self.profile) for each in photos]
        return self.fitted[0].answer(images, self.vocabulary.taxonomy)

    def score(self, photos):
        """The figures of `COLUMNS`. A label above one of a photo's keywords is right too."""
        taxonomy, (model, _), iri = self.vocabulary.taxonomy, self.fitted, self.vocabulary.concept
        right, found, ranked = [], [], defaultdict(list)
        for photo, answer in zip(photos, self.answers(photos), strict=True):
            own = {iri(each) for each in photo.keywords if each in self.listed}
            unsure = {iri(each) for each in photo.difficult} - own
            true = {up for each in own for up in taxonomy.ancestors(each)}
            given = {vote.concept for vote in answer.present} - unsure
            right += [each in true for each in given]
            found += [each in given for each in own]
            chances = model.chances(vectors(photo.path, self.profile), taxonomy)
            for each in {*map(iri, self.listed)} - unsure:
                ranked[each].append((chances.get(each, 0), each in own))
        precisions = [average_precision(*np.array(pairs).T) for pairs in ranked.values()]
        return [np.mean(each) if each else None for each in (right, found, precisions)]
