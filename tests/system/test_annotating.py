"""An upload's way through the gateway, the three workers and back."""

import hashlib
import io
import json

import numpy as np
import pillow_heif
import pytest
from lxml import etree
from PIL import Image

from sia import Photo
from sia_shared.errors import BadInput
from tests import harness, needs, patterns

WAIT = {"Prefer": "wait=60"}
pillow_heif.register_heif_opener()


def upload(system, collection, content, headers=WAIT, **params):
    path = f"/v1/collections/{collection}/annotations"
    return system.http.post(path, content=content, params=params, headers=headers)


def test_an_upload_is_accepted_then_polled(system, stripes):
    accepted = upload(system, stripes, patterns.photo("red", 50), {}, file="a b/é.jpg")
    assert accepted.status_code == 202
    assert accepted.headers["Retry-After"] == "1"

    job = system.http.get(accepted.headers["Location"], headers=WAIT).json()
    annotation = job["annotation"]
    assert (job["id"], job["state"]) == (accepted.json()["id"], "done")
    assert "error" not in job
    assert (annotation["file"], annotation["collection"]) == ("a b/é.jpg", stripes)
    assert annotation["concept"]["path"] == [stripes, "red"]
    assert (annotation["metadata"]["width"], annotation["metadata"]["height"]) == (160, 120)
    assert system.http.get(f"/v1/annotations/{annotation['id']}").json() == annotation


def test_prefer_wait_answers_in_one_request(system, stripes):
    response = upload(system, stripes, patterns.photo("blue", 50))
    assert response.status_code == 200
    assert response.json()["annotation"]["concept"]["name"] == "blue"


def test_bad_files_fail_alone_with_their_cause(system, stripes):
    photo = patterns.photo("green", 50)
    bodies = {"empty": b"", "half": photo[:900], "text": b"not a photo", "good": photo}
    files = [("files", (file, body)) for file, body in bodies.items()]
    response = system.http.post(f"/v1/collections/{stripes}/annotations", files=files)
    assert response.status_code == 202

    ids = [job["id"] for job in response.json()["jobs"]]
    empty, half, text, good = system.http.get("/v1/jobs", params={"id": ids}, headers=WAIT).json()[
        "jobs"
    ]
    assert "empty" in empty["error"]["detail"]
    assert "truncated" in half["error"]["detail"]
    assert "not a supported image" in text["error"]["detail"]
    assert good["annotation"]["concept"]["name"] == "green"


def test_errors_are_problem_details(system):
    response = upload(system, "nowhere", b"x")
    assert response.status_code == 404
    assert response.headers["Content-Type"] == "application/problem+json"
    assert "nowhere" in response.json()["detail"]
    assert system.http.get("/v1/jobs/unknown").status_code == 404
    assert upload(system, "dogs", b"x", box="1,2,3").status_code == 422


def test_a_box_is_the_region_of_interest(system, stripes):
    halves = [Image.open(io.BytesIO(patterns.photo(c, 60))) for c in ("red", "blue")]
    Image.fromarray(np.hstack(halves)).save(both := io.BytesIO(), "PNG")
    left, right = (
        system.client.annotate(both.getvalue(), stripes, box=(x, 0, 160, 120)) for x in (0, 160)
    )
    assert (left.concept.name, right.concept.name) == ("red", "blue")
    assert left.id != right.id
    with pytest.raises(BadInput, match="covers no part"):
        system.client.annotate(both.getvalue(), stripes, box=(900, 0, 10, 10))


def test_the_starter_gives_valid_mpeg7(system):
    schema = etree.XMLSchema(file=str(needs.data("mpeg7/mpeg7-v1.xsd")))
    photo = next(needs.data("dogs30/queries/n02110958-pug").iterdir())
    annotation = system.client.annotate(photo, "dogs")
    assert annotation.concept.label == "pug"
    assert annotation.concept.properties["hasSize"] == ("small",)
    document = etree.fromstring(system.client.mpeg7(annotation.id))
    schema.assertValid(document)
    assert len(document.findall(".//{*}VisualDescriptor")) == 4


def test_every_sample_format_is_annotated(system, stripes):
    outcomes = list(system.client.annotate_many(needs.data("formats"), stripes))
    assert [(each.file, each.error) for each in outcomes if each.error] == []
    assert len(outcomes) == 98


@pytest.mark.parametrize(
    "format", ["PNG", "WEBP", "TIFF", "GIF", "BMP", "JPEG2000", "AVIF", "HEIF"]
)
def test_a_photo_gets_the_same_breed_however_it_is_saved(system, format):
    photo = Image.open(next(needs.data("dogs30/queries/n02110958-pug").iterdir()))
    photo.save(saved := io.BytesIO(), format)
    assert system.client.annotate(saved.getvalue(), "dogs").concept.label == "pug"


def test_a_second_page_is_taken_on_request(system, stripes):
    first, second = (Image.open(io.BytesIO(patterns.photo(c, 61))) for c in ("red", "green"))
    first.save(file := io.BytesIO(), "TIFF", save_all=True, append_images=[second])
    found = [system.client.annotate(file.getvalue(), stripes, page=page) for page in (1, 2)]
    assert [(each.concept.name, each.metadata.pages) for each in found] == [
        ("red", 2),
        ("green", 2),
    ]


def test_gps_is_kept_only_where_a_collection_asks(system, stripes):
    photo = needs.data("formats/camera-jpeg/DSCN0010.jpg")
    without = system.client.annotate(photo, stripes)
    assert without.metadata.gps is None
    assert without.metadata.camera and without.metadata.date
    assert not Image.open(io.BytesIO(system.client.preview(without.id))).getexif()

    system.client.configure(stripes, keep_gps=True)
    assert system.client.annotate(photo, stripes).metadata.gps == pytest.approx(
        (43.467, 11.885), abs=0.01
    )


def test_a_large_upload_is_replaced_by_a_reduced_copy(system, stripes):
    large = patterns.photo("red", 62, size=(2400, 1800), format="BMP")
    annotation = system.client.annotate(large, stripes, file="large.bmp")
    assert (annotation.metadata.width, annotation.metadata.format) == (2400, "BMP")
    harness.eventually(lambda: hashlib.sha256(large).hexdigest() not in system.blobs())
    assert Image.open(io.BytesIO(system.client.preview(annotation.id))).size == (1024, 768)

    system.client.fit(stripes, "fast")
    system.client.refresh(stripes)
    assert system.client.annotation(annotation.id).metadata == annotation.metadata


def test_a_run_repeated_sends_nothing_again_and_returns_corrections(system, stripes, tmp_path):
    folder = patterns.folder(tmp_path / "uploads", range(70, 74))
    (folder / "late.jpg").write_bytes(b"")
    first = list(system.client.annotate_many(folder, stripes))
    assert [each.file for each in first if each.error] == ["late.jpg"]

    cursor = harness.end_of_feed(system)
    (folder / "late.jpg").write_bytes(patterns.photo("red", 75))
    second = list(system.client.annotate_many(folder, stripes))
    assert [job.file for job in system.client.ended_jobs(cursor).jobs] == ["late.jpg"]
    assert all(each.annotation for each in second)

    system.client.feedback(first[0].annotation.id, "red")
    third = list(system.client.annotate_many(folder, stripes))
    assert (third[0].annotation.concept.name, third[0].annotation.source) == ("red", "person")
    assert min(each.annotation.revision for each in third) > first[0].annotation.revision
    assert system.client.collection(stripes).annotations == 13


def test_a_photo_that_the_gateway_refuses_spoils_no_batch(system, stripes, tmp_path):
    good = patterns.folder(tmp_path / "uploads", [80]) / "red" / "80.jpg"
    photos = [Photo(good, "a"), Photo(good, "x" * 5000), Photo(tmp_path / "gone.jpg", "gone")]
    first, long, gone = system.client.annotate_many(photos, stripes)
    assert first.annotation.concept.name == "red"
    assert "4,096" in long.error
    assert "No such file" in gone.error


def test_descriptions_equal_the_reference_vectors(system):
    folder = needs.data("descriptors")
    expected = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    lines = [json.loads(line) for line in system.sia("describe", folder).stdout.splitlines()]
    assert [len(line.pop("tamura")) for line in lines] == [18] * 15
    assert lines == expected
