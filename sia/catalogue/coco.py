"""Reads a COCO file: its images, their objects' categories, and their boxes."""

from codecs import BOM_UTF8

import msgspec
from msgspec import Struct

from sia.catalogue.objects import Marked
from sia_shared.domain.taxonomy import Folder, fold, reachable
from sia_shared.errors import BadInput
from sia_shared.tables.text import as_paths, clean

Id = int | str
NO_PARENT = ("", "none", "null")


class _Image(Struct):
    id: Id
    file_name: str = ""
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None
    page: int = 1


class _Object(Struct):
    image_id: Id
    category_id: Id
    bbox: list[float] | None = None
    iscrowd: int | bool | None = None


class _Category(Struct):
    id: Id
    name: str
    supercategory: str | None = None


class _File(Struct):
    """Only what SIA uses, so that the outlines, which are most of a file, are never held."""

    images: list[_Image]
    annotations: list[_Object]
    categories: list[_Category]


def read(data: bytes) -> list[Marked]:
    """A crowd gives its photo a label, but no box."""
    try:
        file = msgspec.json.decode(data.removeprefix(BOM_UTF8), type=_File, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(
            f"this is not a COCO file in UTF-8, with images, annotations and categories: {error}"
        ) from None
    labels, images = _labels(file.categories), {}
    for image in file.images:
        if not (name := image.file_name or image.coco_url):
            raise BadInput(f"image {image.id} has no file_name")
        if str(image.id) in images:
            raise BadInput(f"two images have the id {image.id}")
        images[str(image.id)] = Marked((name,), (image.width or 0, image.height or 0), image.page)
    for number, each in enumerate(file.annotations, 1):
        marked, label = images.get(str(each.image_id)), labels.get(str(each.category_id))
        if not (marked and label):
            what = f"category {each.category_id}" if marked else f"image {each.image_id}"
            raise BadInput(f"annotation {number} is of {what}, which the file does not name")
        corners = None
        if each.bbox and not each.iscrowd:
            if len(each.bbox) != 4:
                raise BadInput(f"annotation {number}: a bbox is x, y, width and height")
            x, y, width, height = each.bbox
            corners = x, y, x + width, y + height
        marked.objects.append((label, corners))
    return list(images.values())


def _labels(categories: list[_Category]) -> dict[str, Folder]:
    """Each category's name, below those of its supercategories."""

    def above(category: _Category | None) -> list[str]:
        parent = clean(category.supercategory or "") if category else ""
        is_own = not category or fold(parent) in (*NO_PARENT, fold(category.name))
        return [] if is_own else [parent]

    named = {clean(each.name): each for each in categories}
    labels = {}
    for each, path in zip(categories, as_paths([clean(c.name) for c in categories]), strict=True):
        line = [n for top in above(each) for n in reachable(top, lambda n: above(named.get(n)))]
        labels[str(each.id)] = (*line[::-1], *path) if len(path) == 1 else path
    return labels
