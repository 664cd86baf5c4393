"""A photo's size and orientation, from its header."""

from sia.sources.places import Place

ORIENTATION = 0x0112


def stored_size(photo: Place) -> tuple[tuple[int, int], int] | None:
    """The width and height as stored, and EXIF's orientation, which is over 4 if they swap."""
    from PIL import Image

    # Other formats need the extractor's decoders, and a raw file would give its thumbnail's size.
    try:
        with (
            photo.open("rb") as file,
            Image.open(file, formats=("JPEG", "PNG", "WEBP", "GIF", "BMP")) as image,
        ):
            orientation = image.getexif().get(ORIENTATION, 1)
            return image.size, orientation if orientation in range(1, 9) else 1
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def turned_upright(x: float, y: float, orientation: int) -> tuple[float, float]:
    """Where a point of a photo that is stored on its side comes to lie, in shares of its sides."""
    return {5: (y, x), 6: (1 - y, x), 7: (1 - y, 1 - x), 8: (y, 1 - x)}.get(orientation, (x, y))
