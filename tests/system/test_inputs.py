"""Photos held in memory, and input that would otherwise be ignored."""

import io
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image

import sia
from sia.client.base import photos_in
from sia.client.bulk import BATCH_FILES
from sia_shared.errors import BadInput
from tests import harness, patterns


def pil(concept, number=90):
    return Image.open(io.BytesIO(patterns.photo(concept, number)))


def test_bytes_files_and_pil_images_are_annotated_in_order(system, stripes, tmp_path):
    on_disk = patterns.folder(tmp_path / "new", [90]) / "blue" / "90.jpg"
    just_written = io.BytesIO()
    pil("green").save(just_written, "PNG")

    def photos():
        yield patterns.photo("red", 90)
        yield on_disk
        yield just_written
        with on_disk.open("rb") as file:
            yield file
        yield Image.open(io.BytesIO(patterns.photo("red", 91)[:900]))
        yield "a/named.png", pil("green").convert("CMYK")
        with on_disk.open() as text:
            yield text
        yield pil("red").convert("HSV")

    outcomes = list(system.client.annotate_many(photos(), stripes))
    answers = [each.annotation and each.annotation.concept.name for each in outcomes]
    assert answers == ["red", "blue", "green", "blue", None, "green", None, "red"]
    assert "truncated" in outcomes[4].error and "'rb'" in outcomes[6].error
    assert [outcomes[n].file for n in (1, 3, 5)] == ["90.jpg", "90.jpg", "a/named.png"]
    assert [each.path for each in outcomes] == [None, on_disk, *[None] * 6]
    [again] = system.client.annotate_many(patterns.photo("red", 90), stripes)
    assert again == outcomes[0]


def test_an_endless_source_is_read_no_further_than_the_window(system, stripes):
    numbers, photo = count(), patterns.photo("red", 90)
    with sia.Client(system.url, window=2) as client:
        outcomes = client.annotate_many(((str(n), photo) for n in numbers), stripes)
        assert [each.file for each in islice(outcomes, 3)] == ["0", "1", "2"]
    assert next(numbers) < BATCH_FILES


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "CMYK", "I;16", "F"])
def test_a_pil_image_is_sent_as_it_was_when_it_was_taken(mode):
    image, exif = pil("red").convert("L").convert(mode), Image.Exif()
    exif[0x013B] = "Ann"
    image.info["exif"], before = exif.tobytes(), np.array(image)
    [photo] = photos_in(image)
    image.paste(0, (0, 0, 50, 50))
    sent = Image.open(photo.open())
    assert (sent.mode, sent.getexif()[0x013B]) == (mode, "Ann")
    assert np.array_equal(np.array(sent), before)


def test_what_is_no_photo_is_named():
    with pytest.raises(BadInput, match="not ndarray"):
        list(photos_in([np.zeros((8, 8, 3))]))


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("callback_url=x", "'callback_url'; this request takes box, file,"),
        ("page=1&page=2", "once"),
    ],
)
def test_a_query_parameter_that_would_be_ignored_is_refused(system, stripes, query, words):
    path = f"/v1/collections/{stripes}/annotations?{query}"
    answer = system.http.post(path, content=patterns.photo("red", 90))
    assert answer.status_code == 422 and words in answer.json()["detail"]
    assert system.http.get(f"/v1/status?{query}").status_code == 422
    assert system.http.get(f"/healthz?{query}").status_code == 200


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("annotate x -c a --collection=b", "--collection/-c was given 2 times"),
        ("learn x --wordnet --no-wordnet", "--wordnet/--no-wordnet was given"),
        ("keys create x --role admin --role curate", "--role was given"),
        ("annotate x --masks s3://a/b", "--masks takes a local path"),
    ],
)
def test_an_option_that_would_be_misread_is_refused(arguments, words, tmp_path):
    result = harness.run_sia(*arguments.split(), home=tmp_path)
    assert result.returncode == 2 and words in result.stderr
