"""A collection that is taught from made-up listings, with no photos and no fit."""

from collections import Counter

from sia_annotator.changes.differences import Differences
from sia_annotator.changes.following import Listing
from sia_annotator.changes.teaching import Teaching
from sia_shared.domain.records import Image
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.changes import Edit, Listed
from sia_shared.wire.plans import State
from sia_shared.words import iris


def files(*folders, each=4, tag=""):
    """By file, the content of some photos in each folder."""
    return {f"{f}/{tag}{n}.jpg": f"{tag}{f} {n}" for f in folders for n in range(each)}


def renamed(listing, old, new):
    """The listing with `new` in place of `old` at the start of its files."""
    return {new + f[len(old) :] if f.startswith(old) else f: c for f, c in listing.items()}


def without(listing, start):
    return {file: content for file, content in listing.items() if not file.startswith(start)}


class Shop:
    def __init__(self, listing=None, source="/w/ex", **options):
        root = iris.named_concept(iris.COLLECTIONS + "shop", "shop")
        empty = Taxonomy(root.iri, {root.iri: root})
        self.state = State("classic", CollectionSettings(), empty, [], None)
        self.vocabulary, self._changes = None, 0
        if listing:
            self.learn(listing, source, **options)

    def learn(self, listing, source="/w/ex", *, labels=None, prune=False, **settings):
        """`labels` has the paths of a file's concepts, in place of its folder."""
        images = {file: Image(content) for file, content in listing.items() if content}
        photos = []
        for file in listing:
            first, *others = [tuple(e.split("/")) for e in labels[file]] if labels else [None]
            key = images[file].key if file in images else None
            photos.append(Listed(file=file, photo=key, concept=first, others=tuple(others)))
        teaching = self._teaching(settings)
        by_key = {image.key: image for image in images.values()}
        teaching.follow(Listing(photos, by_key, source, self._changes), prune=prune)
        return self._built(teaching)

    def edit(self, action, concept=None, to=None, *examples):
        teaching = self._teaching({})
        teaching.edit([Edit(action=action, concept=concept, to=to, examples=examples)])
        return self._built(teaching)

    def load(self, vocabulary):
        self.vocabulary = vocabulary.encode()
        return self._built(self._teaching({}), new_vocabulary=True)

    @property
    def taxonomy(self):
        return self.state.taxonomy

    def path(self, iri):
        return "/".join(self.taxonomy.resolve(self.taxonomy.current(iri)).lineage)

    @property
    def counts(self):
        """How many examples each concept has, by its path."""
        return Counter(self.path(each.concept_in(self.taxonomy)) for each in self.state.examples)

    @property
    def paths(self):
        live = (iri for iri, each in self.taxonomy.concepts.items() if not each.retired)
        return sorted(filter(None, map(self.path, live)))

    def _teaching(self, settings):
        teaching = Teaching("shop", self.state, self.vocabulary, is_new=not self._changes)
        teaching.configure(None, settings)
        return teaching

    def _built(self, teaching, new_vocabulary=False):
        before, self.state = self.state, teaching.built()
        self._changes += 1
        return Differences(before, self.state).report(
            "", new_vocabulary=new_vocabulary, missing=teaching.missing, left_out=teaching.left_out
        )
