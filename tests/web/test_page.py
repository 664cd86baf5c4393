import pytest
from playwright.sync_api import expect

from tests import harness, patterns

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}


@pytest.mark.parametrize(
    "window",
    [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}],
    ids=["light", "dark phone"],
)
def test_every_view_is_accessible_and_fits(visit, system, stripes, stored, window):
    [id, _] = stored("red", 10) + stored("gold", 10)
    visitor, faults = visit(system, **window), {}
    for view in ("collections", "new", "status"):
        visitor.open(view)
        faults[view] = visitor.faults()
    for view in ("annotate", "review", "grid", "knowledge", "search", "report"):
        visitor.open(view, stripes)
        faults[view] = visitor.faults()
    visitor.open("photo", stripes, f"?id={id}")
    visitor.button("Describe").click()
    visitor.settle()
    for name, key in (("editor", "d"), ("photo", "Escape"), ("picker", "f")):
        visitor.press(key)
        faults[name] = visitor.faults()
    assert {view: found for view, found in faults.items() if found} == {}


def test_names_that_look_like_markup_stay_text(visitor, system, name, tmp_path):
    patterns.folder(tmp_path / "examples")
    (tmp_path / "examples/red").rename(tmp_path / "examples" / MARKUP)
    system.client.learn(name, tmp_path / "examples", profile="classic")
    visitor.open("annotate", name)
    visitor.annotate(visitor.photo("red", 10, f"{MARKUP}.jpg"))
    visitor.sees_heading(MARKUP)
    for view in ("annotate", "review", "grid", "knowledge", "search"):
        visitor.open(view, name)
        visitor.sees(MARKUP)
        expect(visitor.page.locator("img[src=x]")).to_have_count(0)


def test_the_policy_stops_a_script_that_got_into_the_page(visitor):
    visitor.open("status")
    visitor.page.evaluate(
        """() => document.body.append(
            Object.assign(document.createElement("script"), {text: "window.ran = true"}))"""
    )
    assert visitor.page.evaluate("window.ran") is None
    assert "Content Security Policy" in visitor.errors.pop()


def test_the_api_reference_renders_under_its_policy(visitor):
    visitor.open("status")
    visitor.link("API reference").click()
    visitor.sees("/annotations/lookup")


def test_a_lost_gateway_is_reported_and_can_be_tried_again(visitor):
    visitor.open("status")
    visitor.page.context.set_offline(True)
    visitor.link("Collections").click()
    visitor.sees("The gateway does not answer")
    visitor.page.context.set_offline(False)
    visitor.button("Try again").click()
    visitor.sees_heading("Collections")
    visitor.errors = [each for each in visitor.errors if "INTERNET_DISCONNECTED" not in each]


def test_the_key_is_asked_for_and_sent_with_previews_and_downloads(visit, tmp_path):
    key = "a-key-for-this-test-only"
    with harness.up(tmp_path / "home", "--extractors", 1, api_key=key) as locked:
        locked.client.learn("stripes", patterns.folder(tmp_path / "examples"), profile="classic")
        visitor = visit(locked)
        visitor.open("annotate", "stripes")
        assert visitor.faults() == []
        for attempt, answer in (("wrong", "That key is wrong"), (key, "Drop photos or a folder")):
            visitor.page.get_by_label("API key", exact=True).fill(attempt)
            visitor.press("Enter")
            visitor.sees(answer)
        visitor.was_refused(401)

        visitor.annotate(visitor.photo("red", 10))
        visitor.sees_picture(visitor.page.locator(".stage"))
        visitor.page.get_by_text("Download").click()
        with visitor.page.expect_download() as started:
            visitor.button("MPEG-7").click()
        assert b"Mpeg7" in started.value.path().read_bytes()
        visitor.page.goto("about:blank")
