"""Finds the photos in the files and folders that a user names."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sia_shared.domain import signatures
from sia_shared.domain.annotation import Annotation, Box
from sia_shared.domain.taxonomy import Folder
from sia_shared.formats.numbering import Numbering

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


@dataclass(frozen=True)
class Photo:
    """An image to send. `file` is its name in every output."""

    path: Path
    file: str
    box: Box | None = None
    page: int = 1
    concept: Folder | None = None


@dataclass(frozen=True)
class Outcome:
    """An annotation, or why there is none. A search result has no `path`."""

    file: str
    path: Path | None
    annotation: Annotation | None = None
    error: str | None = None


class Walk:
    """The photos under `paths`, each folder in order of name.

    What should be a photo but cannot be read (a missing path, a locked folder, an empty `x.jpg`,
    a PDF) is yielded too, so that it fails alone and with its cause. After a pass, `skipped` counts
    the rest by reason.
    """

    def __init__(self, paths: Iterable[Path]) -> None:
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
        folders = (path if _is_folder(path) else path.parent for path in self.paths)
        return Path(os.path.commonpath([_absolute(folder) for folder in folders]))

    def _found(self, skipped: Counter[str]) -> Iterator[tuple[Path, str]]:
        with Numbering() as seen:
            for given in self.paths:
                is_folder = _is_folder(given)
                for path, name in _under(given, "", (), skipped) if is_folder else [(given, "")]:
                    if len(self.paths) == 1 or seen.add(str(_absolute(path))):
                        yield path, name or path.name or str(path)
                    else:
                        skipped["repeats"] += 1


def spelt(name: str) -> str:
    r"""Valid Unicode: a byte of a file name that is not UTF-8 is written `\xe9`."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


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
            skipped["hidden and system files"] += 1
        elif _is_folder(path):
            yield from _under(path, f"{prefix}{name}/", (*above, identity), skipped)
        elif reason := _why_not_a_photo(path):
            skipped[reason] += 1
        else:
            yield path, prefix + name


def _why_not_a_photo(path: Path) -> str | None:
    try:
        if path.exists() and not path.is_file():
            return "pipes and devices"
        if any(suffix.fullmatch(path.suffix) for suffix in SUFFIXES):
            return None
        with path.open("rb") as file:
            head = file.read(signatures.HEAD)
    except OSError:
        return None
    return None if signatures.kind_of(head) else "sidecars and documents"


def _absolute(path: Path) -> Path:
    """Links keep their names, unless a `..` has to step back out of one."""
    return Path(os.path.realpath(path)) if ".." in path.parts else path.absolute()


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where access is denied)
