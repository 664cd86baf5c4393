"""Someone at the web page, who finds things by their roles and names."""

import re
from urllib.parse import parse_qs, quote

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests import patterns

expect.set_options(timeout=60_000)


class Visitor:
    def __init__(self, page, url, folder):
        self.page, self.url, self.folder = page, url, folder
        self.errors = []
        page.set_default_timeout(60_000)
        page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("dialog", lambda dialog: (self.errors.append(dialog.type), dialog.accept()))
        page.on("request", self._stays_home)

    def open(self, view, name="", query=""):
        self.page.goto(f"{self.url}/#/{view}{'/' * bool(name)}{quote(name)}{query}")
        self.settle()

    def settle(self):
        expect(self.page.locator("main h1")).to_be_visible()
        expect(self.page.locator(".loading:not([hidden])")).to_have_count(0)

    def drop(self, *paths):
        """Drags files and folders in from the desktop."""
        data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
        session = self.page.context.new_cdp_session(self.page)
        for kind in ("dragEnter", "dragOver", "drop"):
            session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 90, "data": data})

    def photo(self, concept, number, file=None, **options):
        path = self.folder / (file or f"{concept}-{number}.jpg")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(patterns.photo(concept, number, **options))
        return path

    def annotate(self, path):
        """Drops one photo, waits for its result, and returns the annotation's id."""
        self.drop(path)
        self.sees_heading(path.name)
        return parse_qs(self.page.url.partition("?")[2])["id"][0]

    def press(self, key):
        self.page.keyboard.press(key)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def choose(self, button, *paths):
        with self.page.expect_file_chooser() as dialog:
            self.button(button).click()
        dialog.value.set_files(paths)

    def pick(self, text):
        """Types into the open concept picker, and takes its first choice."""
        self.page.get_by_role("combobox", name="Concept").fill(text)
        expect(self.page.get_by_role("dialog").get_by_role("option").first).to_contain_text(text)
        self.press("Enter")

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def sees_heading(self, text):
        expect(self.page.get_by_role("heading", name=text, exact=True).first).to_be_visible()

    def sees_picture(self, within):
        expect(within.locator(".preview img")).not_to_have_js_property("naturalWidth", 0)

    @property
    def cards(self):
        return self.page.locator(".card")

    def was_refused(self, status):
        """The browser logs every refused request, even one that the page explains."""
        logged = [each for each in self.errors if re.search(f"status of {status}", each)]
        assert logged
        self.errors = [each for each in self.errors if each not in logged]

    def faults(self):
        """What axe-core finds serious, and whether the page scrolls sideways."""
        found = [
            f"{each['id']}: {node['html']}"
            for each in Axe().run(self.page).response["violations"]
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"]
        ]
        wide = "document.documentElement.scrollWidth > document.documentElement.clientWidth"
        return found + ["scrolls sideways"] * self.page.evaluate(wide)

    def _stays_home(self, request):
        if not request.url.removeprefix("blob:").startswith((self.url, "data:")):
            self.errors.append(f"asked for {request.url}")
