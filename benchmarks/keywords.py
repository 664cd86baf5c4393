"""The tables of docs/keywords.md: `python -m benchmarks.keywords [SECTION]...`."""

import csv
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from benchmarks.accuracy import table
from benchmarks.photos import Photos, text, vectors
from sia_annotator.ontology.build import build
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.names.wording import Wording
from sia_ranker.several.figures import average_precision
from sia_ranker.several.fit import fit
from sia_ranker.several.naming import wordings
from sia_ranker.space.distances import unit
from sia_shared.domain.descriptors import knows_names
from sia_shared.wire.reports import Tuning
from tests.needs import DATA
from tests.ranker import made_up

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


@cache
def taught(**more):
    return Keywords.of("voc", voc("examples"), **more)


def main_figures():
    """On VOC's queries, and as the fit's own report foretells them."""
    kinds = {
        "Examples and names": taught(),
        "Names alone": replace(taught(), shown=()),
        "Examples alone": taught(named=False),
        "`fast`": taught(profile="fast"),
        "`classic`": taught(profile="classic"),
    }
    table("voc", COLUMNS, {title: each.score(voc("queries")) for title, each in kinds.items()})
    found = taught().fitted[1].several
    rows = {"Examples and names": [found.precision, found.recall, found.mean_average_precision]}
    table("Cross-validated", COLUMNS, rows)


def incomplete_lists():
    """Each row is the mean of three draws."""
    rows = {
        f"{share:.0%} left out": np.mean(
            [taught().dropping(share, draw).score(voc("queries")) for draw in range(3)], axis=0
        )
        for share in (0.25, 0.5)
    }
    table("Of the examples' keywords", COLUMNS, rows)


def other_domains():
    """Photos of one concept each, and photos that show none of the collection's."""
    pets, grocery = Photos.of("pets").plainly(), Photos.of("grocery")
    animals = {("cat",), ("dog",)}
    scenes = [e for e in voc("queries") if not animals & (e.keywords | e.difficult)]
    rows, strangers = {}, {}
    for photos, foreign in ((pets, scenes), (grocery, singly(pets.asked))):
        shown = Keywords.of(photos.name, singly(photos.shown))
        kinds = {
            "examples and names": shown,
            "names alone": replace(shown, shown=()),
            "`fast`": replace(shown, profile="fast"),
        }
        for kind, each in kinds.items():
            rows[f"{photos.name}, {kind}"] = each.score(singly(photos.asked))
            labelled = [bool(answer.present) for answer in each.answers(foreign)]
            strangers[f"{photos.name}, {kind}"] = np.mean(labelled)
    rows = {title: [*figures, strangers[title]] for title, figures in rows.items()}
    table("One concept a photo", (*COLUMNS, "other domain labelled"), rows)


def news_topics():
    """IPTC Media Topics by name alone: every tenth of VOC's queries, to be read."""
    vocabulary = (DATA / "ontologies" / "iptc-mediatopic.skos.ttl").read_bytes()
    options = {"folders": [], "overrides": {}, "previous": None}
    taxonomy, photos = build(collection="news", vocabulary=vocabulary, **options)[0], voc("queries")
    model, _ = fit([], taxonomy, Tuning(profile="balanced"), names_of(taxonomy))
    answers = model.answer([vectors(each.path, "balanced") for each in photos], taxonomy)
    print("\nPhotos by their number of topics:", Counter(len(each.present) for each in answers))
    for photo, answer in list(zip(photos, answers, strict=True))[:500:10]:
        print(
            photo.path.name, "; ".join(taxonomy.concepts[v.concept].label for v in answer.present)
        )


def sizes():
    """Made-up archives with three keywords a photo, in `fast`, and a made-up list of names."""
    print("\n| Photos | Keywords | Fit, s | Answer, ms | After feedback, ms |\n" + "|---" * 5 + "|")
    for photos, keywords in ((1000, 50), (100_000, 3000), (0, 50_000)):
        words, profile = [f"w{n}" for n in range(keywords)], "fast" if photos else "balanced"
        known, examples = made_up.taxonomy(words), list(_archive(photos, words))
        names = NO_NAMES if photos else _names(words)
        (model, _), fitting = _timed(fit, examples, known, Tuning(profile=profile), names)
        first, *images = (made_up.image("any", n, profile=profile) for n in range(101))
        model.answer([first], known)
        _, answering = _timed(model.answer, images, known)
        amended, amending = _timed(model.amended, [Example("new", words[0], first)], [])
        amending += _timed(amended.answer, images[:1], known)[1]
        times = f"{fitting:.1f} | {1000 * answering / len(images):.1f} | {1000 * amending:.0f}"
        print(f"| {photos:,} | {keywords:,} | {times} |", flush=True)


def _archive(photos, words):
    random = np.random.default_rng(0)
    looks = random.standard_normal((len(words), 384), np.float32)
    classic = [made_up.image("any", n) for n in range(997)]
    for at, own in enumerate((len(words) * random.random((photos, 3)) ** 2).astype(int)):
        look = unit(looks[own].sum(axis=0) + 3 * random.standard_normal(384))
        image = classic[at % len(classic)] | {"vit": look[None].astype(np.float16)}
        yield from (Example(f"{at} {w}", words[w], image, photo=str(at)) for w in set(own))


def _names(words):
    texts = unit(np.random.default_rng(0).standard_normal((len(words), 768), np.float32))
    return Names.of([Wording(w, w, w, w) for w in words], dict(zip(words, texts, strict=True)))


def _timed(function, *arguments):
    """The result, and the seconds of CPU that it took."""
    start = time.process_time()
    return function(*arguments), time.process_time() - start


SECTIONS = (main_figures, incomplete_lists, other_domains, news_topics, sizes)

if __name__ == "__main__":
    for section in SECTIONS:
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
