"""Sidecars and formats through the command line and the gateway."""

from sia_shared.formats import FORMATS
from tests import patterns
from tests.shared.annotations import as_text
from tests.shared.photos import edit, lists, tags


def test_annotate_and_search_both_keep_a_photos_own_words(system, stripes, tmp_path):
    (photo := tmp_path / "1.jpg").write_bytes(patterns.photo("red", 40))
    edit(photo, "-IPTC:Keywords=holiday", "-XMP:Description=Us")
    system.sia("annotate", photo, "-c", stripes, "-f", "xmp")
    system.sia("search", "-c", stripes, "-f", "xmp", "-o", tmp_path / "out")
    for sidecar in (tmp_path / "1.jpg.xmp", tmp_path / "out/1.jpg.xmp"):
        assert lists(sidecar) == [["holiday", "red"]] * 3
        assert tags(sidecar)["Description"] == "Us"


def test_the_gateway_serves_each_format_that_it_lists(system, stripes):
    id = system.client.annotate(patterns.photo("red", 40), stripes, file="1.jpg").id
    listed = system.http.get("/v1/formats").json()
    assert [each["name"] for each in listed] == list(FORMATS)
    for each in listed:
        answer = system.http.get(f"/v1/annotations/{id}", params={"format": each["name"]})
        assert answer.headers["content-type"].startswith(each["media_type"])
        assert "red" in as_text(answer.content)
