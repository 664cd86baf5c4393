"""Makes one hierarchy of the keywords that people and their tools have given an archive."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

from sia_shared.domain.taxonomy import ONLY_FACET, Folder, fold
from sia_shared.tables.text import listed
from sia_shared.words.iris import slug

FEWEST = 2
"""A keyword on fewer photos than this cannot be tested, and is most often a slip or a caption."""
HOUSEKEEPING = re.compile(r"_Digikam_Internal_Tags_|[a-z]\w*:\w+=.*")
"""How digiKam's notes to itself begin, and machine tags such as `geo:lat=51.5`."""

Steps = tuple[str, ...]
"""A keyword's path, in the form in which names are compared."""

_slug = lru_cache(1 << 16)(slug)


def labels_of(
    photos: Sequence[Iterable[Folder]],
    facets: Collection[str],
    is_known: Callable[[str], bool],
    notes: list[str],
) -> list[list[Folder]]:
    """Each photo's labels, given its keywords. `facets` are folded names.

    A keyword that `is_known` to the collection counts however rare it is, and wherever it stands.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    written = [[path for keyword in keywords for path in _paths(keyword)] for keywords in photos]
    for name in (name for paths in written for path in paths for name in path):
        spellings[_slug(name)][name] += 1
    spelt = {step: max(sorted(names), key=names.__getitem__) for step, names in spellings.items()}

    def tell(sentence: str, left_out: Collection[Steps]) -> None:
        if left_out:
            names = sorted(" > ".join(spelt[step] for step in path) for path in left_out)
            notes.append(f"{sentence}: {listed(names, 5)}")

    found = [[tuple(map(_slug, path)) for path in paths] for paths in written]
    found, doubtful = _joined(found)
    tell("Left out plain keywords that stand in several places of the hierarchy", doubtful)
    known = {step for step in spelt if is_known(spelt[step])}
    roots = {step for step in spelt if fold(spelt[step]) in facets}
    if ONLY_FACET in facets:
        found, _ = _in_facets(found, roots, kept=spelt)
    else:
        found, outside = _in_facets(found, roots, kept=known)
        tell("Left out the keywords that are in no facet", outside)
    found, rare = _without_rare(found, known)
    tell("Keywords on a single photo count only as their broader ones, if any", rare)
    exact = (
        most_exact(path for path in paths if path[1:] or path[0] not in roots) for paths in found
    )
    return [[tuple(spelt[step] for step in path) for path in paths] for paths in exact]


def most_exact(paths: Iterable[Steps]) -> list[Steps]:
    """Each path once, less those that a longer one implies."""
    distinct = dict.fromkeys(paths)
    implied = {above for path in distinct for above in _lineage(path[:-1])}
    return [path for path in distinct if path not in implied]


def _paths(keyword: Folder) -> list[Folder]:
    """Some tools put a whole list, or a whole path, in one plain keyword."""
    paths = [keyword] if keyword[1:] else [re.split(r"\|| > ", k) for k in keyword[0].split(";")]
    tidy = (tuple(" ".join(step.split()) for step in path if step.strip()) for path in paths)
    tidy = (path[1:] if path[:1] == ("_Digikam_root_tag_",) else path for path in tidy)
    return [path for path in tidy if path and not HOUSEKEEPING.fullmatch(path[0])]


def _lineage(path: Steps) -> list[Steps]:
    return [path[:depth] for depth in range(1, len(path) + 1)]


def _joined(photos: list[list[Steps]]) -> tuple[list[list[Steps]], set[Steps]]:
    """Puts a plain `Dog` where other photos have `Animals > Dog`. Also gives those in doubt."""
    every = {path for paths in photos for path in paths}
    nodes = {node for path in every for node in _lineage(path)}
    endings = {node[start:] for node in nodes for start in range(1, len(node))}
    places = defaultdict(list)
    for node in sorted(nodes - endings):
        for start in range(1, len(node)):
            places[node[start:]].append(node)
    joined, doubtful = [], set()
    for paths in photos:
        words, own = {step for path in paths for step in path}, []
        for path in paths:
            found = places.get(path, [path])
            if len(found) > 1:  # the photo's other keywords may name the parent
                found = [node for node in found if node[-len(path) - 1] in words]
            if len(found) == 1:
                own += found
            else:
                doubtful.add(path)
        joined.append(own)
    return joined, doubtful


def _in_facets(
    photos: list[list[Steps]], roots: Collection[str], kept: Collection[str]
) -> tuple[list[list[Steps]], set[Steps]]:
    """Each keyword from its facet's root down. Also gives the tops of the others, if not `kept`."""
    inside, outside = [], set()
    for paths in photos:
        own = []
        for path in paths:
            start = next((at for at, step in enumerate(path) if step in roots), None)
            if start is not None or path[-1] in kept or not roots:
                own.append(path[start:])
            else:
                outside.add(path[:1])
        inside.append(own)
    return inside, outside


def _without_rare(
    photos: list[list[Steps]], known: Collection[str]
) -> tuple[list[list[Steps]], set[Steps]]:
    """Replaces each rare keyword by its nearest ancestor that is not. Also gives the rare ones."""
    counts = Counter(n for paths in photos for n in {n for path in paths for n in _lineage(path)})
    common = {node for node, count in counts.items() if count >= FEWEST or node[-1] in known}

    def lifted(path: Steps) -> Steps:
        return next(filter(common.__contains__, _lineage(path)[::-1]), ())

    rare = {path for paths in photos for path in paths} - common
    return [list(filter(None, map(lifted, paths))) for paths in photos], rare
