import io
import struct

from hypothesis import given
from hypothesis import strategies as st

from sia_shared.domain.chunks import Chunk
from tests.extractor.pictures import saved, scene


def whole(data):
    return Chunk.whole(io.BytesIO(data))


def test_a_box_gives_its_length_in_any_of_three_ways():
    data = b"\0\0\0\x09shrt1" + struct.pack(">I4sQ", 1, b"long", 18) + b"22" + b"\0\0\0\0last333"
    found = [(box.kind, box.read()) for box in whole(data).children()]
    assert found == [(b"shrt", b"1"), (b"long", b"22"), (b"last", b"333")]


def test_the_chunks_of_a_png_are_listed():
    chunks = list(whole(saved(scene(), "PNG")).png_chunks())
    assert [chunk.kind for chunk in chunks] == [b"IHDR", b"IDAT", b"IEND"]
    assert chunks[0].read(8) == struct.pack(">II", *scene().size)


def test_resources_are_padded_to_an_even_length():
    data = b"8BIM\0\1\2ab\0\0\0\0\1x\0" + b"8BIM\4\4\0\0\0\0\0\2yz"
    found = [(number, content.read()) for number, content in whole(data).resources()]
    assert found == [(1, b"x"), (1028, b"yz")]


@given(st.lists(st.sampled_from([b"\0\0\0\0", b"\0\0\0\1", b"\0\0\0\x10", b"\xff" * 4, b"8BIM"])))
def test_any_bytes_can_be_walked(words):
    data = b"".join(words)
    file = whole(data)
    inner = [each for box in file.children() for each in box.children()]
    for part in [*inner, *file.png_chunks(), *(content for _, content in file.resources())]:
        assert part.read() == data[part.start : part.end]
