"""An audit as it is stored: which photos were drawn, and what a person saw in each.

All photos have one random order, and a draw is a stretch from its start. So it is a simple random
sample of the photos of its day, and takes in earlier draws as far as that allows.
"""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sia_shared.domain.taxonomy import COLLECTIONS, Facet, Taxonomy

Shown = dict[str, frozenset[str]]
"""A photo's true concepts in each facet that was checked, by name. None of ours is an empty set."""


class Draw(Struct, frozen=True):
    """When it was made, in seconds since 1970, and how many photos the collection had."""

    time: float
    photos: int


class Drawn(Struct, frozen=True, omit_defaults=True):
    """A photo, its `place` on the sheet, and the positions of the draws that it is part of."""

    photo: str
    place: int
    draws: tuple[int, ...] = ()
    shows: dict[str, tuple[str, ...]] = {}
    """By the IRI of a facet's root, or "" for the facet that a plain collection has or becomes."""
    again: bool = False
    """It may show a concept that was added after it was checked."""

    @property
    def open(self) -> bool:
        return self.again or not self.shows

    def shown(self, taxonomy: Taxonomy) -> Shown:
        """What it shows, in today's facets and concepts."""
        said = {_current(root, taxonomy): iris for root, iris in self.shows.items()}
        return {
            facet.name: frozenset(_live(said[key], taxonomy.within(facet), taxonomy))
            for facet in taxonomy.facets
            if (key := _key(facet, taxonomy)) in said
        }

    def checked(self, seen: Mapping[Facet, Sequence[str] | None], taxonomy: Taxonomy) -> "Drawn":
        """With what a person sees in some facets. None takes a facet's check back."""
        said = {_current(root, taxonomy): iris for root, iris in self.shows.items()}
        now = {**said, **{_key(facet, taxonomy): iris for facet, iris in seen.items()}}
        shows = {key: tuple(iris) for key, iris in now.items() if iris is not None}
        return replace(self, shows=shows, again=self.again and not seen)


class StoredAudit(Struct, frozen=True, omit_defaults=True):
    """`seed` gives the photos' order. `concepts` are those that there were at the last draw."""

    seed: int
    draws: tuple[Draw, ...] = ()
    concepts: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    """The concepts for which some photos are being checked `again`."""
    photos: tuple[Drawn, ...] = ()

    def sample(self) -> tuple[Draw, list[Drawn]]:
        """The draw that counts, with its photos: the last one with half the checks of any other."""
        members = [[e for e in self.photos if at in e.draws] for at in range(len(self.draws))]
        checks = [sum(bool(each.shows) for each in photos) for photos in members]
        last = max(at for at, count in enumerate(checks) if 2 * count >= max(checks))
        return self.draws[last], members[last]

    def unaudited(self, taxonomy: Taxonomy) -> set[str]:
        """The concepts that some checked photo's checker could not have named."""
        pending = self.added if any(each.again for each in self.photos) else ()
        return self._new(taxonomy).union(_live(pending, taxonomy, taxonomy))

    def knowing(self, taxonomy: Taxonomy) -> "StoredAudit":
        """With today's concepts. Photos that may show a new one are opened again."""
        new = self._new(taxonomy)
        above = {up for iri in new for up in taxonomy.ancestors(iri)}
        facets = {facet for iri in new if (facet := taxonomy.facet_of(iri))}

        def in_doubt(shown: Shown) -> bool:
            checked = (facet for facet in facets if facet.name in shown)
            return any(f.several or shown[f.name] <= above for f in checked)

        photos = [replace(e, again=e.again or in_doubt(e.shown(taxonomy))) for e in self.photos]
        added = sorted(self.unaudited(taxonomy)) if any(each.again for each in photos) else ()
        concepts = tuple(_live(taxonomy.concepts, taxonomy, taxonomy))
        return replace(self, concepts=concepts, added=tuple(added), photos=tuple(photos))

    def stretch(self, order: Iterable[str], count: int) -> list[str]:
        """The first photos of `order`, among which `count` are open, or else all of them.

        It goes on past them for as long as the photos have been drawn before.
        """
        known, photos = {each.photo: each for each in self.photos}, list[str]()
        for photo in order:
            if count <= 0 and photo not in known:
                break
            photos.append(photo)
            count -= photo not in known or known[photo].open
        return photos

    def drawing(self, photos: Sequence[str], draw: Draw) -> "StoredAudit":
        """With a further draw, of these photos, unless the last one had the very same."""
        at, known = len(self.draws), {each.photo: each for each in self.photos}
        if set(photos) == {each.photo for each in self.photos if at - 1 in each.draws}:
            return self
        first = max((each.place for each in self.photos), default=0) + 1
        for place, photo in enumerate(photos, first):
            earlier = known.get(photo, Drawn(photo, place))
            known[photo] = replace(earlier, draws=(*earlier.draws, at))
        return replace(self, draws=(*self.draws, draw), photos=tuple(known.values()))

    def _new(self, taxonomy: Taxonomy) -> set[str]:
        """The concepts added since the last draw, apart from parents for those that it had."""
        known = _live(self.concepts, taxonomy, taxonomy)
        old = {up for iri in known for up in taxonomy.ancestors(iri)}
        return set(_live(taxonomy.concepts, taxonomy, taxonomy)) - old


def _key(facet: Facet, taxonomy: Taxonomy) -> str:
    return "" if facet.root == taxonomy.root or facet.root.startswith(COLLECTIONS) else facet.root


def _current(iri: str, taxonomy: Taxonomy) -> str:
    return taxonomy.current(iri) if iri in taxonomy.concepts else iri


def _live(iris: Iterable[str], branch: Taxonomy, taxonomy: Taxonomy) -> list[str]:
    """The concepts below the branch's root that stand for these today, each once."""
    current = dict.fromkeys(_current(iri, taxonomy) for iri in iris)
    found = (branch.concepts.get(iri) for iri in current if iri != branch.root)
    return [concept.iri for concept in found if concept and not concept.retired]
