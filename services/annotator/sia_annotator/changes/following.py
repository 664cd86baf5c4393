"""Makes a collection's examples follow a folder or a table that is learned again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from sia_annotator.changes.filing import Filing
from sia_annotator.changes.sources import Place, composed, photo_of, places, steps
from sia_annotator.changes.takeover import taken_over
from sia_annotator.ontology.folders import renamed_to
from sia_shared.domain.asking import asked
from sia_shared.domain.records import Image, StoredExample, example_id, identify
from sia_shared.domain.taxonomy import COLLECTIONS, ONLY_FACET, Facet, Folder, Taxonomy, fold
from sia_shared.wire.api import CollectionSettings
from sia_shared.wire.changes import Listed

MOST = 0.75
"""A folder that is gone was renamed, or merged, if this share of its photos went the same way."""


@dataclass
class Followed:
    """`examples` are all that the collection has afterwards, the `missing` among them."""

    examples: list[StoredExample]
    missing: list[StoredExample] = field(default_factory=list)
    renamed: dict[Folder, Folder] = field(default_factory=dict)
    joined: dict[Folder, Folder] = field(default_factory=dict)
    adopted: dict[Folder, str] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    """The overrides that only said which folder a new one joins, and have done their work."""


@dataclass(frozen=True)
class Listing:
    """All that a source holds. `images` has those of its photos that could be read, by key."""

    photos: Sequence[Listed]
    images: Mapping[str, Image]
    source: str | None
    """None for photos that were added one by one, and so say nothing of what is gone."""
    time: float

    def examples(self) -> Iterator[StoredExample]:
        """One for each label of each photo, under the folder that it is listed in."""
        for each in self.photos:
            for folder in dict.fromkeys(map(composed, (each.folder, *each.others))):
                if image := self.images.get(each.photo or ""):
                    yield StoredExample(
                        "", each.file, image, folder, added=self.time, source=self.source
                    )


def follow(
    examples: Sequence[StoredExample],
    listing: Listing,
    taxonomy: Taxonomy,
    settings: CollectionSettings,
    *,
    prune: bool = False,
    has_vocabulary: bool = False,
) -> Followed:
    """The examples once they agree with the listing. A photo is known by its content.

    Examples from other sources stay as they are, unless the listing gives their photo another
    concept in place of theirs.
    """
    listed, files = list(listing.examples()), defaultdict(list)
    for each in listed:
        files[photo_of(each)].append(steps(each.file))
    folders = dict.fromkeys(_folder(each) for each in listed)
    inherited = taken_over(folders, taxonomy, asked(settings.facets))
    own = _concerned(examples, listed, taxonomy, asked(settings.facets), bool(inherited))
    by_folders = any(_folder(each) == steps(each.file)[:-1] for each in listed)
    source = listing.source or ""
    covered = places(own, files, source, by_folders=by_folders) if source else {}

    filing = Filing(taxonomy, asked(settings.facets), has_vocabulary)
    filing.take(inherited)
    ours = [each for each in own if each.id in covered]
    filing.remember([(covered[e.id], _folder(e)) for e in ours], ("", *steps(source))[-1])
    wrappers = {place.wrapper for place in covered.values()}
    if len(wrappers) == 1 and (wrapper := wrappers.pop()):
        filing.forget_wrapper(wrapper, folders)
    answered = filing.take_answers(settings.overrides, folders)
    filing.join(folders, {_folder(e) for e in ours if photo_of(e) in files}, settings.overrides)
    listed = [_filed(each, filing.of(_folder(each)), _folder(each)) for each in listed]

    heirs = {fold(f.name) for f in taxonomy.declared if f.root.startswith(COLLECTIONS)}
    heirs |= {fold(label[0]) for label in inherited}
    pairs, new, left = _paired(own, listed, covered, taxonomy, heirs)
    unread = {steps(each.file) for each in listing.photos if each.photo not in listing.images}
    absent = [e for e in left if e.id in covered and photo_of(e) not in files]
    absent = [each for each in absent if unread.isdisjoint(_holders(covered[each.id].file))]
    renamed = _renamed(pairs, listed, examples, covered)
    gone = {each.id for each in absent if prune}
    gone |= {e.id for e in left if photo_of(e) in files and _is_overruled(e, covered, taxonomy)}

    after = {each.id: _carried(each, renamed) for each in examples if each.id not in gone}
    for each in absent if not prune else ():
        place = covered[each.id]
        there = replace(after[each.id], file="/".join(place.file), source=listing.source)
        is_renamed = there.folder != each.folder
        after[each.id] = _filed(there, _folder(there), None if is_renamed else place.folder)
    for old, now in pairs:
        # A person's move holds for as long as the file stays in its folder.
        moved_to = old.concept if _folder(after[old.id]) == now.folder else None
        if photo_of(old) != photo_of(now):
            new.append(replace(now, concept=moved_to))
            del after[old.id]
        elif old.id in covered or old.source is None or _folder(old) != now.folder:
            after[old.id] = replace(now, id=old.id, added=old.added, concept=moved_to)
    taken = {each.id for each in examples}
    for each in new:
        assert each.image
        id = example_id(_folder(each), each.file, each.image)
        while id in taken:  # by an example that has moved on
            id = identify(id)
        taken.add(id)
        after[id] = replace(each, id=id)
    missing = [after[each.id] for each in absent if not prune]
    return Followed([*after.values()], missing, renamed, filing.joined, filing.adopted, answered)


def _folder(example: StoredExample) -> Folder:
    return composed(example.folder or ())


def _filed(example: StoredExample, folder: Folder, listed: Folder | None) -> StoredExample:
    return replace(example, folder=folder, listed=None if listed == folder else listed)


def _carried(example: StoredExample, renamed: Mapping[Folder, Folder]) -> StoredExample:
    """The example under its folder's new name, which its own source does not know yet."""
    if not (example.folder and renamed):
        return example
    return _filed(
        example, renamed_to(_folder(example), renamed), example.listed or _folder(example)
    )


def _facet(example: StoredExample, taxonomy: Taxonomy) -> Facet | None:
    iri = example.concept_in(taxonomy)
    return taxonomy.facet_of(iri) if iri else None


def _concerned(
    examples: Iterable[StoredExample],
    listed: Sequence[StoredExample],
    taxonomy: Taxonomy,
    facets: Collection[str],
    is_takeover: bool,
) -> list[StoredExample]:
    """The uploaded examples of the facets that the listing gives labels of.

    `facets` has the folded names of those now asked for. A label can also pass to a new one: from a
    facet that is no longer asked for, or that its own source no longer lists, or in a takeover from
    the facet `concept`.
    """
    by_name = {fold(facet.name): facet for facet in taxonomy.facets}
    spoken: set[Facet | None] = {None, by_name[ONLY_FACET]} if is_takeover else {None}
    for folder in {_folder(each) for each in listed}:
        if fold(folder[0]) in facets:
            spoken.add(by_name.get(fold(folder[0])))
        elif len(taxonomy.facets) == 1:
            spoken.add(taxonomy.facets[0])
        elif len(named := set(map(taxonomy.facet_of, taxonomy.named(folder[-1])))) == 1:
            spoken |= named
        else:  # a plain Orange may be the fruit, and must never displace a colour
            spoken |= {each for each in named if each and each.root.startswith(COLLECTIONS)}
    labels = {(photo_of(each), _folder(each)[-1]) for each in listed}
    tops = {fold(_folder(each)[0]) for each in listed}.intersection(facets)
    sources = {each.source for each in listed if each.source and fold(_folder(each)[0]) in tops}

    def is_concerned(example: StoredExample) -> bool:
        facet, label = _facet(example, taxonomy), (photo_of(example), _folder(example)[-1])
        is_dropped = facet and fold(facet.name) not in (ONLY_FACET, *facets)
        is_spoken = facet in spoken or fold(_folder(example)[0]) in tops
        is_unlisted = example.source in sources and fold(_folder(example)[0]) in facets
        return is_spoken or bool((is_dropped or is_unlisted) and label in labels)

    return [each for each in examples if each.folder and each.image and is_concerned(each)]


def _is_overruled(example: StoredExample, covered: Mapping[str, Place], taxonomy: Taxonomy) -> bool:
    """Whether a label goes when the listing gives its photo others."""
    facet = _facet(example, taxonomy)
    return example.id in covered or not (facet and facet.several)


def _paired(
    examples: Sequence[StoredExample],
    listed: Sequence[StoredExample],
    covered: Mapping[str, Place],
    taxonomy: Taxonomy,
    heirs: Collection[str],
) -> tuple[list[tuple[StoredExample, StoredExample]], list[StoredExample], list[StoredExample]]:
    """The examples with what they are listed as, then what is left of the listing and of them.

    `heirs` has the folded name of any facet whose labels mean what plain folders would.
    """
    photos = {photo_of(each) for each in listed}

    def file(each: StoredExample) -> object:
        return covered[each.id].file if each.id in covered else steps(each.file)

    def plainly(each: StoredExample) -> Folder:
        return _folder(each)[fold(_folder(each)[0]) in heirs :]

    def is_replaceable(each: StoredExample) -> bool:
        return each.id in covered and photo_of(each) not in photos

    def may_move(each: StoredExample) -> bool:
        return _is_overruled(each, covered, taxonomy)

    rounds: list[tuple[Callable[[StoredExample], object], Callable[[StoredExample], bool]]] = [
        (lambda e: (photo_of(e), _folder(e), file(e)), bool),
        (lambda e: (photo_of(e), _folder(e)), bool),
        (lambda e: (photo_of(e), plainly(e)), bool),
        (lambda e: (photo_of(e), _folder(e)[-1]), may_move),
        (lambda e: (photo_of(e), _folder(e)[0]), may_move),
        (photo_of, may_move),
        (lambda e: (file(e), _folder(e)), is_replaceable),
        (file, is_replaceable),
    ]
    pairs, left = [], sorted(examples, key=lambda each: each.id in covered)
    for key, takes_part in rounds:
        waiting, unpaired = defaultdict(list), []
        for each in filter(takes_part, left):
            waiting[key(each)].append(each)
        for each in listed:
            if found := waiting.get(key(each)):
                pairs.append((found.pop(), each))
            else:
                unpaired.append(each)
        paired = {old.id for old, _ in pairs}
        listed, left = unpaired, [each for each in left if each.id not in paired]
    return pairs, list(listed), left


def _renamed(
    pairs: Sequence[tuple[StoredExample, StoredExample]],
    listed: Iterable[StoredExample],
    examples: Sequence[StoredExample],
    covered: Mapping[str, Place],
) -> dict[Folder, Folder]:
    """The folders that are gone, each with the one that most of its photos are in now."""
    paired = {was.id for was, _ in pairs}
    partly = {_folder(each) for each in examples if each.id not in paired}
    # The listing also speaks for another source's folder, if it has every one of its photos.
    spoken = {*covered, *(each.id for each in examples if _folder(each) not in partly)}
    moved, votes = Counter[Folder](), defaultdict[Folder, Counter[Folder]](Counter)
    for was, now in ((_folder(was), _folder(now)) for was, now in pairs if was.id in spoken):
        moved.update(_holders(was))
        votes[was][now] += 1
        while len(was) > 1 and len(now) > 1 and was[-1] == now[-1]:
            was, now = was[:-1], now[:-1]
            votes[was][now] += 1
    there = {holder for each in listed for holder in _holders(_folder(each))}
    there |= {holder for each in examples if not each.image for holder in _holders(_folder(each))}
    known = {holder for each in examples for holder in _holders(_folder(each))}
    others = Counter(h for e in examples if e.id not in spoken for h in _holders(_folder(e)))
    found = {}
    for was in votes.keys() - there:
        [(now, count)] = votes[was].most_common(1)
        # Other sources' examples go along with a new name, but never into another concept.
        if count >= MOST * moved[was] and others[was] < (1 if now in known else count):
            found[was] = now
    return found


def _holders(folder: Folder) -> list[Folder]:
    return [folder[:depth] for depth in range(1, len(folder) + 1)]
