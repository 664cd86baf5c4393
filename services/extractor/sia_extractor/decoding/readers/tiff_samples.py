"""Reads a part of a TIFF's samples, decoding only the strips or tiles that it touches."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import TiffPage

from sia_extractor.decoding.orientation import Bounds
from sia_extractor.decoding.page import Wanted

# A strip or tile is decoded whole. It may take as much as the largest image in float RGBA.
MOST_BYTES_A_PIXEL = 16


class Samples:
    """Some bands of a picture. Reading from the top down decodes nothing twice."""

    def __init__(self, picture: TiffPage, bands: Sequence[int], wanted: Wanted) -> None:
        if picture.dtype is None or picture.dtype.kind not in "uif":
            raise ValueError("its samples are neither whole nor real numbers")
        self.dtype = picture.dtype
        self._picture, self._bands = picture, list(bands)
        self._planes, _, height, width, self._interleaved = picture.shaped
        self._down = picture.tilelength or min(picture.rowsperstrip, height)
        self._across = picture.tilewidth or width
        # Plain rows can be read a few at a time, however long their strips are.
        self._direct = picture.is_final and not picture.is_tiled
        if self._direct:
            self._down = max(1, 2**22 // (width * self._interleaved))
        self._grid = math.ceil(height / self._down), math.ceil(width / self._across)
        size = self._down * self._across * self._interleaved * self.dtype.itemsize
        if not self._direct and size > MOST_BYTES_A_PIXEL * wanted.max_pixels:
            raise wanted.too_large(f"A strip or tile of {size:,} bytes")
        self._row = -1
        self._decoded: dict[tuple[int, int], NDArray[Any]] = {}

    def read(self, bounds: Bounds) -> NDArray[Any]:
        """Height x width x bands."""
        left, top, right, bottom = bounds
        values = np.empty((bottom - top, right - left, len(self._bands)), self.dtype)
        for y in range(top - top % self._down, bottom, self._down):
            for x in range(left - left % self._across, right, self._across):
                tile = self._tile(y // self._down, x // self._across)
                part = tile[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                rows = slice(max(y - top, 0), y + self._down - top)
                values[rows, max(x - left, 0) : x + self._across - left] = part
        return values

    def _tile(self, row: int, column: int) -> NDArray[Any]:
        if row != self._row:
            self._row, self._decoded = row, {}
        if (row, column) not in self._decoded:
            if self._planes > 1:
                tile = np.dstack([self._segment(band, row, column) for band in self._bands])
            else:
                tile = self._segment(0, row, column)
                if self._bands != list(range(self._interleaved)):
                    tile = tile[..., self._bands]
            self._decoded[row, column] = tile
        return self._decoded[row, column]

    def _segment(self, plane: int, row: int, column: int) -> NDArray[Any]:
        picture = self._picture
        if self._direct:
            return self._rows(plane, row * self._down)
        index = (plane * picture.imagedepth * self._grid[0] + row) * self._grid[1] + column
        offset, length = picture.dataoffsets[index], picture.databytecounts[index]
        if not offset or not length:  # GDAL leaves out the tiles that hold no data
            shape = self._down, self._across, self._interleaved
            empty = np.broadcast_to(np.array(picture.nodata, self.dtype), shape)
            return empty[: picture.imagelength - row * self._down]
        tables = {"jpegtables": picture.jpegtables} if picture.jpegtables else {}
        decoded, _, _ = picture.decode(self._bytes(offset, length), index, **tables)
        assert decoded is not None
        return np.asarray(decoded[0])

    def _rows(self, plane: int, top: int) -> NDArray[Any]:
        _, depth, height, width, bands = self._picture.shaped
        row_bytes, count = width * bands * self.dtype.itemsize, min(self._down, height - top)
        start = self._picture.dataoffsets[0] + (plane * depth * height + top) * row_bytes
        stored = self.dtype.newbyteorder(self._picture.parent.byteorder)
        rows = np.frombuffer(self._bytes(start, count * row_bytes), stored)
        return rows.reshape(count, width, bands)

    def _bytes(self, offset: int, length: int) -> bytes:
        file = self._picture.parent.filehandle
        if offset + length > file.size:
            raise EOFError("a part of its picture is missing")
        file.seek(offset)
        return file.read(length)
