"""Camera raw files made for tests, each laid out as its maker does."""

import io
import struct

import imagecodecs
import numpy as np
import tifffile
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import ImageFileDirectory_v2

from tests.extractor.pictures import box, exif, saved

WHITE = 4095
SRGB_FROM_XYZ = (32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570)
CAMERA = {Base.DateTimeOriginal: "2021:04:11 15:47:53"}
GPS = {1: "S", 2: (33.0, 51.0, 36.0), 3: "W", 4: (70.0, 30.0, 0.0)}


def mosaic(image):
    """What a 12-bit sensor behind a red, green, green and blue filter records."""
    values = np.asarray(image) / 255
    light = np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
    rows, columns = np.indices(light.shape[:2])
    return np.round(light[rows, columns, rows % 2 + columns % 2] * WHITE).astype("<u2")


def dng(image, *previews, orientation=1, margin=0, xmp=b" ", previews_as="jpeg", **options):
    """A thumbnail, which points to the sensor's data and to previews."""
    matrix = [number for value in SRGB_FROM_XYZ for number in (value, 10_000)]
    main = [
        (Base.DNGVersion, "B", 4, (1, 4, 0, 0)),
        (Base.UniqueCameraModel, "s", 0, "Acme Box"),
        (Base.Orientation, "H", 1, orientation),
        (Base.XMLPacket, "B", len(xmp), xmp),
        (Base.ColorMatrix1, "2i", 9, matrix),
        (Base.AsShotNeutral, "2I", 3, [1] * 6),
    ]
    sensor = [
        (Base.CFARepeatPatternDim, "H", 2, (2, 2)),
        (33422, "B", 4, (0, 1, 1, 2)),
        (Base.WhiteLevel, "H", 1, WHITE),
        (Base.DefaultCropOrigin, "H", 2, (margin, margin)),
        (Base.DefaultCropSize, "H", 2, image.size),
    ]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        thumbnail = np.asarray(image.resize((16, 12)))
        tiff.write(thumbnail, subfiletype=1, subifds=1 + len(previews), extratags=main)
        tiff.write(np.pad(mosaic(image), margin), photometric="cfa", extratags=sensor, **options)
        for each in previews:
            tiff.write(
                np.asarray(each), subfiletype=1, compression=previews_as, rowsperstrip=each.height
            )
    return file.getvalue()


class Tiff:
    """A file that is built from its end: data first, then the directories that point to it."""

    def __init__(self, signature):
        self.data = bytearray(signature.ljust(16, b"\0"))

    def add(self, data):
        self.data += data + bytes(len(data) % 2)
        return len(self.data) - len(data) - len(data) % 2

    def directory(self, tags, following=0):
        table, stand_in = ImageFileDirectory_v2(b"II*\0\0\0\0\0"), Base.StripOffsets + 2
        for tag, value in tags.items():  # Pillow would move the strips, so they go by another tag
            tag = stand_in if tag == Base.StripOffsets else tag
            table.tagtype |= {tag: 4} if tag == stand_in else {}
            table.tagtype |= {tag: 7} if isinstance(value, bytes) else {}
            table[tag] = value
        data, end = bytearray(table.tobytes(len(self.data))), 2 + 12 * len(tags)
        data[end : end + 4] = struct.pack("<I", following)
        data = data.replace(*(struct.pack("<HHI", tag, 4, 1) for tag in (stand_in, stand_in - 2)))
        return self.add(data)

    def sensor(self, size, data, bits=16):
        return {
            Base.ImageWidth: size[0],
            Base.ImageLength: size[1],
            Base.BitsPerSample: bits,
            Base.Compression: 1,
            Base.PhotometricInterpretation: 32803,
            Base.StripOffsets: self.add(data),
            Base.StripByteCounts: len(data),
        }

    def jpeg(self, image):
        data = saved(image, "JPEG")
        return {Base.JpegIFOffset: self.add(data), Base.JpegIFByteCount: len(data)}

    def finish(self, tags, following=0):
        self.data[4:8] = struct.pack("<I", self.directory(tags, following))
        return bytes(self.data)


def main_tags(make, model):
    """Held upright, so that every picture is stored on its side."""
    return {Base.Make: make, Base.Model: model, Base.Orientation: 6, Base.Artist: "A. Painter"}


def all_tags(make, model):
    return main_tags(make, model) | {IFD.Exif: CAMERA, IFD.GPSInfo: GPS}


def camera_jpeg(image, make, model):
    """Cameras put EXIF first, where Pillow writes a JFIF segment of 18 bytes."""
    data = saved(image, "JPEG", exif=exif(all_tags(make, model)))
    return data[:2] + data[20:]


def nef(image, preview):
    tiff = Tiff(b"II*\0")
    sensor = tiff.sensor(image.size, mosaic(image).tobytes())
    parts = tiff.directory({Base.NewSubfileType: 1} | tiff.jpeg(preview)), tiff.directory(sensor)
    return tiff.finish(all_tags("NIKON CORPORATION", "NIKON D850") | {Base.SubIFDs: parts})


def arw(image, preview):
    tiff = Tiff(b"II*\0")
    sensor = tiff.directory(tiff.sensor(image.size, mosaic(image).tobytes(), bits=14))
    return tiff.finish(all_tags("SONY", "ILCE-7") | tiff.jpeg(preview) | {Base.SubIFDs: sensor})


def cr2(image, preview):
    tiff, jpeg = Tiff(b"II*\0\0\0\0\0CR\2\0"), saved(preview, "JPEG")
    pairs = mosaic(image).reshape(image.height, -1, 2)
    lossless = imagecodecs.jpeg8_encode(pairs, lossless=True, bitspersample=14)
    sensor = {Base.StripOffsets: tiff.add(lossless), Base.StripByteCounts: len(lossless)}
    last = tiff.directory(sensor | {Base.Compression: 6})
    first = tiff.sensor(preview.size, jpeg, bits=(8, 8, 8)) | {Base.Compression: 6}
    del first[Base.PhotometricInterpretation]
    return tiff.finish(all_tags("Canon", "Canon EOS 6D") | first, following=last)


def orf(image, preview):
    tiff = Tiff(b"IIRO")
    sensor = tiff.sensor(image.size, mosaic(image).tobytes()) | {Base.PhotometricInterpretation: 1}
    return tiff.finish(all_tags("OLYMPUS", "E-M1") | sensor, tiff.directory(tiff.jpeg(preview)))


def rw2(image, preview):
    tiff, camera = Tiff(b"IIU\0"), ("Panasonic", "DC-X")
    jpeg = camera_jpeg(preview, *camera)
    own = {1: b"0310", 2: image.width, 3: image.height, 0x2E: jpeg}
    return tiff.finish(main_tags(*camera) | own | {0x118: tiff.add(mosaic(image).tobytes())})


def raf(image, preview):
    jpeg = camera_jpeg(preview, "FUJIFILM", "X-A5")
    sizes = struct.pack(">I8H", 2, 0x100, 4, *image.size[::-1], 0x121, 4, *image.size[::-1])
    parts, table, start = (jpeg, sizes, mosaic(image).tobytes()), b"", 160
    for part in parts:
        table, start = table + struct.pack(">II", start, len(part)), start + len(part)
    header = b"FUJIFILMCCD-RAW 0201FF000000X-A5".ljust(84, b"\0") + table
    return header.ljust(160, b"\0") + b"".join(parts)


def cr3(image, preview):
    """It has no sensor data, which only Canon's cameras can compress."""

    def block(tags):
        return Tiff(b"II*\0").finish(tags)

    def uuid(id, *content):
        return box(b"uuid", bytes.fromhex(id), *content)

    size = {Base.ExifImageWidth: image.width, Base.ExifImageHeight: image.height}
    tags = uuid(
        "85c0b687820f11e08111f4ce462b6a48",
        box(b"CMT1", block(main_tags("Canon", "Canon EOS R"))),
        box(b"CMT2", block(CAMERA | size)),
        box(b"CMT4", block(GPS)),
    )
    jpeg = saved(preview, "JPEG")
    shown = box(b"PRVW", struct.pack(">I4HI", 0, 1, *preview.size, 1, len(jpeg)), jpeg)
    return (
        box(b"ftyp", b"crx \0\0\0\1crx isom")
        + box(b"moov", tags)
        + uuid("eaf42b5e1c984b88b9fbb7dc406e4d16", struct.pack(">II", 0, 1), shown)
        + box(b"mdat", bytes(200))
    )
