import pytest
from playwright.sync_api import sync_playwright

from tests import needs, patterns
from tests.web.visitor import Visitor


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs.program("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a new window on a system. Any error in its console fails the test."""
    visitors = []

    def open_window(system, **options):
        visitors.append(Visitor(browser.new_page(**options), system.url, tmp_path))
        return visitors[-1]

    yield open_window
    for each in visitors:
        each.page.close()
    assert [error for each in visitors for error in each.errors] == []


@pytest.fixture
def visitor(visit, system):
    return visit(system)


@pytest.fixture
def stored(system, stripes):
    """Annotates made-up photos in `stripes`, and returns their ids."""

    def store(concept, *numbers):
        return [
            system.http.post(
                f"/v1/collections/{stripes}/annotations",
                params={"file": f"{concept}-{number}.jpg"},
                content=patterns.photo(concept, number),
                headers={"Prefer": "wait=60"},
            ).json()["annotation"]["id"]
            for number in numbers
        ]

    return store


@pytest.fixture
def read(system):
    """An annotation as the API has it now."""
    return lambda id: system.http.get(f"/v1/annotations/{id}").json()
