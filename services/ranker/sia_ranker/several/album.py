"""A facet's examples, with each photo's vectors kept once however many keywords it has."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sia_ranker.index.examples import Example
from sia_ranker.space.distances import Array, as_bytes, cosine_distances, unit
from sia_ranker.space.features import BLOCK, features, plain, views
from sia_shared.domain.vectors import Vectors

Codes = dict[str, Array]
"""By descriptor, an image's features as bytes."""


def coded(image: Vectors, names: Iterable[str]) -> Codes:
    return {name: as_bytes(features(name, plain(name, [image])))[0] for name in names}


def decoded(codes: Array) -> Array:
    """The unit vectors that the bytes stand for."""
    return unit(codes.astype(np.float32) - 128)


def photo_of(example: Example) -> str:
    return example.photo or example.id


@dataclass(frozen=True)
class Page:
    """Photos as bytes, by descriptor: their `plain` views, and the `means` of all their views."""

    plain: dict[str, Array]
    means: dict[str, Array]

    @classmethod
    def of(cls, images: Sequence[Vectors], names: Collection[str]) -> Self:
        blocks = [images[start : start + BLOCK] for start in range(0, len(images), BLOCK)]
        page = cls({}, {})
        for name in names:
            pairs = [_first_and_mean(name, block) for block in blocks]
            page.plain[name], page.means[name] = map(np.concatenate, zip(*pairs, strict=True))
        return page


@dataclass(frozen=True)
class Album:
    """`keys` has a row for each photo, whose vectors are in `pages`. Feedback adds a page.

    The other arrays have a row for each example. `photos` and `labels` are positions among the
    keys and the concepts. A photo keeps its place when its examples go.
    """

    descriptors: tuple[str, ...]
    concepts: tuple[str, ...]
    keys: Array
    pages: tuple[Page, ...]
    ids: Array
    photos: Array
    labels: Array
    negative: Array

    @classmethod
    def empty(cls, descriptors: Iterable[str]) -> Self:
        texts, places = _encoded([]), np.empty(0, np.int32)
        return cls(tuple(descriptors), (), texts, (), texts, places, places, np.empty(0, bool))

    def plus(self, added: Sequence[Example]) -> Self:
        """With more examples. New photos and concepts follow the others, in the order given."""
        if not added:
            return self
        concepts = tuple(dict.fromkeys([*self.concepts, *(each.concept for each in added)]))
        label = {iri: at for at, iri in enumerate(concepts)}
        keys = _encoded(map(photo_of, added))
        place = {self.keys[at]: at for at in np.flatnonzero(np.isin(self.keys, keys)).tolist()}
        new: dict[bytes, Vectors] = {}
        for key, example in zip(keys.tolist(), added, strict=True):
            if key not in place:
                place[key], new[key] = len(self.keys) + len(new), example.vectors
        page = [Page.of([*new.values()], self.descriptors)] if new else []
        return replace(
            self,
            concepts=concepts,
            keys=np.append(self.keys, np.array([*new], np.bytes_)),
            pages=(*self.pages, *page),
            ids=np.append(self.ids, _encoded(each.id for each in added)),
            photos=np.append(self.photos, np.array([place[key] for key in keys], np.int32)),
            labels=np.append(self.labels, np.array([label[e.concept] for e in added], np.int32)),
            negative=np.append(self.negative, [each.negative for each in added]),
        )

    def without(self, ids: Collection[str]) -> Self:
        """Less the examples that have these ids. If it has none of them, the album itself."""
        gone = np.isin(self.ids, _encoded(ids))
        return self.keeping(~gone) if gone.any() else self

    def keeping(self, examples: Array) -> Self:
        return replace(
            self,
            ids=self.ids[examples],
            photos=self.photos[examples],
            labels=self.labels[examples],
            negative=self.negative[examples],
        )

    def only(self, names: Collection[str]) -> Self:
        """Without the other descriptors, which then cost neither time nor memory."""
        pages = tuple(
            Page(*({name: rows[name] for name in names} for rows in (page.plain, page.means)))
            for page in self.pages
        )
        return replace(self, descriptors=tuple(names), pages=pages)

    def distances(self, name: str, code: Array) -> Array:
        """From an image to each photo: one minus their cosine by this descriptor."""
        found = [cosine_distances(code, page.plain[name]) for page in self.pages]
        return np.concatenate([np.empty(0, np.float32), *found])

    def means(self, name: str, photos: Array) -> Array:
        """The features of some photos, which are at least one and in rising order."""
        start, found = 0, []
        for page in self.pages:
            stop = start + len(rows := page.means[name])
            found.append(rows[photos[(start <= photos) & (photos < stop)] - start])
            start = stop
        return decoded(np.concatenate(found))


def _encoded(texts: Iterable[str]) -> Array:
    return np.array([each.encode() for each in texts], np.bytes_)


def _first_and_mean(name: str, images: Sequence[Vectors]) -> tuple[Array, Array]:
    rows, counts = views(name, images)
    starts = counts.cumsum() - counts
    sums = np.add.reduceat(rows, starts) if len(rows) > len(counts) else rows
    return as_bytes(rows[starts]), as_bytes(unit(sums))
