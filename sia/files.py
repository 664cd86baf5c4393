"""Finds the photos in the files, folders and buckets that a user names."""

import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Self

from sia.sources.places import IN_MEMORY, Place, S3Path, is_folder
from sia.sources.remembered import recall, remember
from sia_shared.domain import signatures
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.domain.taxonomy import Folder
from sia_shared.formats.numbering import Numbering
from sia_shared.wire.api import Item

LITTER = re.compile(
    r"""\..* | __MACOSX | Icon\r | Network\ Trash\ Folder | Temporary\ Items | lost\+found
      | (eh)?Thumbs\.db | desktop\.ini | \$RECYCLE\.BIN | RECYCLER | System\ Volume\ Information
      | @eaDir | @Recycle | @Recently-Snapshot | @__thumb | \#recycle | \#snapshot
      | .*\.(thm | lrdata | part | crdownload | ovr | msk)""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
IMAGE_SUFFIX = re.compile(
    r"\.(jpe?g|jfif|mpo|png|hei[cf]|hif|avif|webp|gif|tiff?|jp2|j2k|bmp|jxl|ps[db])", re.IGNORECASE
)
RAW_SUFFIX = re.compile(
    r"""\.(3fr | ar[wq] | cr[23w] | dcr | dng | erf | fff | iiq | k25 | kdc | mef | mos | mrw | nef
          | nrw | or[fi] | pef | raf | rw[2l] | sr[2fw])""",
    re.VERBOSE | re.IGNORECASE,
)
"""The suffixes of camera raw files, for `RAW_SUFFIX.fullmatch(path.suffix)`."""
# Pictures that SIA cannot read. They are kept all the same, so that each is refused by name.
OTHER_PICTURE_SUFFIX = re.compile(
    r"""\.(pdf | ai | e?ps | svgz? | [ew]mf | cdr | djvu? | xcf | kra | ora | afphoto | psp(image)?
          | exr | jxr | wdp | tga | dds | pcx | qoi | p[bfgnp]m | ico | icns | bpg | pict | pcd
          | sgi | dpx | cin | raw | gpr | x3f | dcm | fits | ecw | sid | czi | nd2)""",
    re.VERBOSE | re.IGNORECASE,
)
SUFFIXES = IMAGE_SUFFIX, RAW_SUFFIX, OTHER_PICTURE_SUFFIX
HIDDEN, DOCUMENTS = "hidden and system files", "sidecars and documents"
LOOKS_AT_ONCE = 16
"""How many objects have their first bytes read side by side."""


@dataclass(frozen=True)
class Photo:
    """An image to send. `file` is its name in every output."""

    path: Place
    file: str
    box: Box | None = None
    page: int = 1
    concept: Folder | None = None
    others: tuple[Folder, ...] = ()
    """The further concepts that an example shows."""
    copies: tuple["Photo", ...] = ()
    """If it stands for copies that have different labels, each of them as it was filed."""

    @property
    def labels(self) -> tuple[Folder, ...]:
        """All that an example shows: `concept`, or else the folders in `file`, and `others`."""
        first = Item(file=self.file, concept=self.concept).folder
        return (first, *self.others) if first else self.others

    def showing(self, labels: Iterable[Folder]) -> Self:
        """The photo with these labels in place of its own."""
        first, *others = dict.fromkeys(labels) or [()]
        return replace(self, concept=first or None, others=tuple(others))

    def size(self) -> int:
        """In bytes, or 0 if it cannot be read."""
        path = self.path
        try:
            return path.version().size if isinstance(path, S3Path) else path.stat().st_size
        except OSError:
            return 0

    def open(self) -> IO[bytes]:
        """The photo's bytes: a copy in memory, unless there are very many."""
        path = self.path
        if not isinstance(path, S3Path):
            return path.open("rb") if self.size() > IN_MEMORY else io.BytesIO(path.read_bytes())
        file, version = path.download()
        remember(path, version, "sha256", bytes.fromhex(digest_of(file)))
        return file

    def known_digest(self) -> str | None:
        """The SHA-256 of an object that was downloaded before, and has not changed since."""
        known = recall(self.path, "sha256") if isinstance(self.path, S3Path) else None
        return known.hex() if known else None

    def digest(self) -> str:
        """The SHA-256 of the photo's bytes."""
        if known := self.known_digest():
            return known
        with self.open() as file:
            return digest_of(file)


@dataclass(frozen=True)
class Outcome:
    """An annotation, or why there is none. A search result, or a photo in memory, has no `path`."""

    file: str
    path: Place | None
    annotation: Annotation | None = None
    error: str | None = None


class Walk:
    """The photos under `paths`, each folder in order of name.

    What should be a photo but cannot be read (a missing path, a locked folder, an empty `x.jpg`,
    a PDF) is yielded too, so that it fails alone and with its cause. After a pass, `skipped` counts
    the rest by reason.
    """

    def __init__(self, paths: Iterable[Place]) -> None:
        self.paths = list(paths)
        self.skipped: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Photo]:
        self.skipped = Counter()
        for path, name in self._found(self.skipped):
            shown = _absolute(path).relative_to(self._base) if self._base else name
            yield Photo(path, spelt(str(shown)))

    def count(self) -> int:
        return sum(1 for _ in self._found(Counter()))

    @cached_property
    def _base(self) -> Path | None:
        """The folder above all `paths`, if names must start there to tell two photos apart."""
        with Numbering() as names:
            if len(self.paths) < 2 or all(names.add(name) for _, name in self._found(Counter())):
                return None
        folders = (path if is_folder(path) else path.parent for path in self.paths)
        return Path(os.path.commonpath([_absolute(folder) for folder in folders]))

    def _found(self, skipped: Counter[str]) -> Iterator[tuple[Place, str]]:
        with Numbering() as seen:
            for given in self.paths:
                for path, name in _within(given, skipped):
                    if len(self.paths) == 1 or seen.add(str(_absolute(path))):
                        yield path, name or path.name or str(path)
                    else:
                        skipped["repeats"] += 1


def spelt(name: str) -> str:
    r"""Valid Unicode: a byte of a file name that is not UTF-8 is written `\xe9`."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def digest_of(file: Any) -> str:
    """The SHA-256 of a whole file, which is left at its start."""
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return digest


def _within(given: Place, skipped: Counter[str]) -> Iterable[tuple[Place, str]]:
    if not is_folder(given):
        return [(given, "")]
    return _listed(given, skipped) if isinstance(given, S3Path) else _under(given, "", (), skipped)


def _listed(folder: S3Path, skipped: Counter[str]) -> Iterator[tuple[S3Path, str]]:
    with ThreadPoolExecutor(LOOKS_AT_ONCE) as pool:
        for page in folder.pages():
            named = [(path, path.key.removeprefix(folder.prefix)) for path in page]
            shown = [each for each in named if not any(map(LITTER.fullmatch, each[1].split("/")))]
            skipped.update([HIDDEN] * (len(named) - len(shown)))
            doubtful = [path for path, _ in shown if not _has_picture_suffix(path)]
            is_picture = dict(zip(doubtful, pool.map(_starts_as_picture, doubtful), strict=True))
            for path, name in shown:
                if is_picture.get(path, True):
                    yield path, name
                else:
                    skipped[DOCUMENTS] += 1


def _starts_as_picture(path: S3Path) -> bool:
    if path.suffix.lower() == ".xmp" or not path.version().size:
        return False
    if (kind := recall(path, "kind")) is None:
        try:
            head = path.bucket.start(path.key, signatures.HEAD)
        except OSError:
            return True
        kind = (signatures.kind_of(head) or "").encode()
        remember(path, path.version(), "kind", kind)
    return bool(kind)


def _under(
    folder: Path, prefix: str, above: tuple[tuple[int, int], ...], skipped: Counter[str]
) -> Iterator[tuple[Path, str]]:
    try:
        status, names = folder.stat(), sorted(os.listdir(folder))  # noqa: PTH208
    except OSError:
        yield folder, prefix.rstrip("/")
        return
    identity = (status.st_dev, status.st_ino)
    if identity in above:
        skipped["links that loop"] += 1
        return
    if not names:
        skipped["empty folders"] += 1
    for name in names:
        path = folder / name
        if LITTER.fullmatch(name):
            skipped[HIDDEN] += 1
        elif is_folder(path):
            yield from _under(path, f"{prefix}{name}/", (*above, identity), skipped)
        elif reason := _why_not_a_photo(path):
            skipped[reason] += 1
        else:
            yield path, prefix + name


def _why_not_a_photo(path: Path) -> str | None:
    try:
        if path.exists() and not path.is_file():
            return "pipes and devices"
        if _has_picture_suffix(path):
            return None
        with path.open("rb") as file:
            head = file.read(signatures.HEAD)
    except OSError:
        return None
    return None if signatures.kind_of(head) else DOCUMENTS


def _has_picture_suffix(path: Place) -> bool:
    ending = path.suffix
    return any(suffix.fullmatch(ending) for suffix in SUFFIXES)


def _absolute(path: Place) -> Path:
    """Links keep their names, unless a `..` has to step back out of one."""
    if isinstance(path, S3Path):
        return Path("/", path.url)
    return Path(os.path.realpath(path)) if ".." in path.parts else path.absolute()
