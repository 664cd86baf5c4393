import csv
import json

from lxml import etree
from playwright.sync_api import expect

from tests import needs
from tests.extractor import raws
from tests.extractor.pictures import scene

TIMELINE = "disabled-by-default-devtools.timeline"


def test_a_dropped_photo_opens_its_result_with_the_reasons(visitor, stripes):
    visitor.open("annotate", stripes)
    visitor.annotate(visitor.photo("red", 10))
    visitor.page.reload()

    visitor.sees_heading("red")
    visitor.sees_picture(visitor.page.locator(".stage"))
    expect(visitor.page.get_by_role("list", name="Ancestry")).to_have_text(f"{stripes}red")
    expect(visitor.page.locator(".candidates li").first).to_contain_text("red")
    nearest = visitor.page.locator(".nearest li").first
    expect(nearest).to_contain_text("1red")
    visitor.sees_picture(nearest)
    expect(visitor.page.locator(".shares li").first).to_contain_text("%")


def test_the_sample_dog_is_explained_without_example_photos(visitor, system):
    system.client.delete_matching(None, "dogs")  # the sample is offered only at first
    visitor.open("annotate", "dogs")
    visitor.button("Try the sample dog").click()

    visitor.sees_heading("shepherd.jpg")
    expect(visitor.page.locator(".candidates li")).to_have_count(5)
    expect(visitor.page.locator(".candidates")).to_contain_text("German shepherd")
    visitor.sees("holds its examples as vectors")
    expect(visitor.page.locator(".nearest .preview")).to_have_count(0)


def test_a_folder_loses_its_litter_and_a_bad_file_fails_alone(visitor, stripes, tmp_path):
    visitor.photo("red", 10, "trip/a/1.jpg")
    visitor.photo("blue", 10, "trip/b/no suffix")
    for litter in ("._1.jpg", "@eaDir/1.jpg", "__MACOSX/1.jpg"):
        visitor.photo("green", 10, f"trip/{litter}")
    (tmp_path / "trip/notes.txt").write_text("no photo")
    (tmp_path / "trip/broken.jpg").write_text("no photo either")
    visitor.open("annotate", stripes)
    visitor.drop(tmp_path / "trip")

    visitor.sees_heading("Finished 3 photos")
    expect(visitor.page.get_by_title("trip/a/1.jpg")).to_contain_text("red")
    expect(visitor.page.get_by_title("trip/b/no suffix")).to_contain_text("blue")
    visitor.button("Failed 1").click()
    expect(visitor.cards).to_have_count(1)
    cause = visitor.cards.locator("small").inner_text()

    visitor.link("Status").click()
    expect(visitor.page.get_by_role("row", name="trip/broken.jpg")).to_contain_text(cause)


def test_a_file_that_has_vanished_fails_alone(visitor, stripes, tmp_path):
    visitor.open("annotate", stripes)
    visitor.drop(visitor.photo("red", 10), tmp_path / "gone.jpg")
    visitor.sees("The file cannot be read")
    expect(visitor.page.get_by_title("red-10.jpg")).to_contain_text("Match")


def test_a_picture_that_cannot_be_read_is_named_with_its_reason(visitor, stripes, tmp_path):
    (tmp_path / "plan.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "logo.svg").write_text("<?xml version='1.0'?><svg/>")
    (tmp_path / "raw.dng").write_bytes(raws.dng(scene()))
    visitor.open("annotate", stripes)
    visitor.drop(*(tmp_path / name for name in ("plan.pdf", "logo.svg", "raw.dng")))

    visitor.sees_heading("Finished 3 photos")
    visitor.button("Failed 2").click()
    expect(visitor.cards.filter(has_text="plan.pdf")).to_contain_text("PDF files are not supported")
    expect(visitor.cards.filter(has_text="logo.svg")).to_contain_text("SVG files are not supported")


def test_tiff_and_heic_show_as_previews(visitor, stripes):
    visitor.open("annotate", stripes)
    visitor.annotate(visitor.photo("red", 10, "scan.tif", format="TIFF"))
    visitor.sees_picture(visitor.page.locator(".stage"))
    visitor.annotate(next(needs.data("formats/heic").iterdir()))
    visitor.sees_picture(visitor.page.locator(".stage"))


def test_a_result_downloads_in_every_format(visitor, stripes, stored):
    [id] = stored("green", 10)
    visitor.open("photo", stripes, f"?id={id}")

    def download(label):
        visitor.page.get_by_text("Download").click()
        with visitor.page.expect_download() as started:
            visitor.button(label).click()
        assert started.value.suggested_filename.startswith("green-10.jpg.")
        return started.value.path().read_bytes()

    assert etree.fromstring(download("MPEG-7")).tag.endswith("Mpeg7")
    assert "green" in etree.fromstring(download("XMP sidecar")).xpath("//text()")
    assert json.loads(download("JSON Lines"))["id"] == id
    assert "green" in next(csv.DictReader(download("CSV").decode().splitlines())).values()
    assert json.loads(download("COCO"))["images"][0]["file_name"] == "green-10.jpg"
    assert "@context" in json.loads(download("Web Annotation"))


def test_the_page_stays_usable_while_a_thousand_photos_go_up(browser, visitor, stripes, tmp_path):
    """With `-s`, this prints how long the page was ever kept from answering."""
    for number in range(1000):
        visitor.photo("blue", 100 + number, f"many/{number}.jpg", size=(64, 48))
    visitor.open("annotate", stripes)
    browser.start_tracing(page=visitor.page, categories=[TIMELINE])
    visitor.drop(tmp_path / "many")
    expect(visitor.cards.first).to_be_visible()

    visitor.link("Knowledge").click()
    expect(visitor.page.get_by_role("treeitem")).to_have_count(4)
    expect(visitor.page.locator("#activity")).to_contain_text("/ 1,000")
    visitor.link("Annotate").click()
    expect(visitor.page.get_by_text("Finished 1,000 photos")).to_be_visible(timeout=300_000)

    expect(visitor.button("Failed 0")).to_be_visible()
    expect(visitor.cards).to_have_count(48)
    print(longest_task(json.loads(browser.stop_tracing())["traceEvents"]))


def longest_task(events):
    named = [each for each in events if each["name"] == "thread_name"]
    main = {each["tid"] for each in named if each["args"]["name"] == "CrRendererMain"}
    tasks = [each for each in events if each["name"] == "RunTask" and each["tid"] in main]
    cpu, wall = (max(task.get(clock, 0) for task in tasks) / 1000 for clock in ("tdur", "dur"))
    return f"longest task of the main thread: {cpu:.0f} ms of CPU, {wall:.0f} ms by the clock"
