from importlib.resources import files

from playwright.sync_api import expect

import sia
from tests.harness import eventually


def test_after_a_correction_a_like_photo_gets_the_corrected_concept(visitor, stripes, read):
    visitor.open("annotate", stripes)
    first = visitor.annotate(visitor.photo("gold", 1))
    assert read(first)["verdict"] != "match"
    visitor.press("f")
    visitor.pick("gold")
    visitor.sees("A person said so")

    second = visitor.annotate(visitor.photo("gold", 1, "like.png", format="PNG"))
    visitor.sees_heading("gold")
    assert read(second)["source"] == "machine"


def test_the_queue_is_worked_by_keyboard(visitor, system, stripes, stored, read):
    stored("red", 10, 11, 12)
    first, second, third = system.client.search("", stripes, order="review")
    visitor.open("review", stripes)
    for key in "c2r":
        visitor.press(key)
    visitor.sees("You reviewed 3 photos")
    eventually(lambda: read(third.id)["rejected"] == [third.concept.iri])
    assert (read(first.id)["source"], read(first.id)["concept"]["label"]) == ("person", "red")
    assert read(second.id)["concept"]["iri"] == second.candidates[1].iri

    for taken_back in (third, second):
        visitor.press("u")
        expect(visitor.link(taken_back.file)).to_be_visible()
        assert read(taken_back.id)["source"] == "machine"
    visitor.press("ArrowLeft")
    visitor.sees("A person said so")


def test_the_grid_confirms_what_is_ticked_and_takes_it_back(visitor, stripes, stored, read):
    ids = stored("red", 10, 11) + stored("blue", 10)
    visitor.open("grid", stripes)
    visitor.press("a")
    visitor.page.get_by_role("checkbox", name="blue").uncheck()
    visitor.press("c")
    visitor.sees("Confirmed 2 photos")
    assert [read(id)["source"] for id in ids] == ["person", "person", "machine"]

    visitor.press("u")
    expect(visitor.cards).to_have_count(3)


def test_a_region_is_drawn_judged_adjusted_and_removed(visitor, stripes, stored, read):
    [id] = stored("green", 10)
    visitor.open("photo", stripes, f"?id={id}")
    visitor.press("d")
    surface, mouse = visitor.page.locator(".surface").bounding_box(), visitor.page.mouse

    def drag(*points):
        """Through the middles of pixels of the 160 x 120 photo."""
        for place, (x, y) in enumerate(points):
            scale = surface["width"] / 160
            mouse.move(surface["x"] + (x + 0.1) * scale, surface["y"] + (y + 0.1) * scale)
            if place == 0:
                mouse.down()
        mouse.up()

    drag((20, 10), (99, 69))
    visitor.press("k")
    drag((30, 20), (90, 60))
    visitor.press("l")
    drag((95, 12), (97, 14))
    with visitor.page.expect_request("**/regions") as sent:
        visitor.press("Enter")
    assert sent.value.post_data_json == {
        "box": [20, 10, 80, 60],
        "foreground": [[[30, 20], [90, 60]]],
        "background": [[[95, 12], [97, 14]]],
    }
    expect(visitor.page.get_by_alt_text("The mask")).to_have_js_property("naturalWidth", 160)
    visitor.press("f")
    visitor.pick("blue")
    visitor.sees_heading("blue")
    [before] = read(id)["regions"]
    assert read(id)["source"] == "machine"

    visitor.press("a")
    for _ in range(8):
        visitor.press("ArrowRight")
    visitor.press("Enter")
    expect(visitor.button("Adjust")).to_be_visible()
    [after] = read(id)["regions"]
    assert after["box"] != before["box"]
    assert (after["source"], after["concept"]["label"]) == ("person", "blue")

    visitor.button("Remove the region").click()
    expect(visitor.button("Whole image")).to_be_hidden()
    assert read(id)["regions"] == []


def test_the_template_takes_suggestions_completions_and_free_text(visitor, stripes, stored, read):
    [id] = stored("red", 10)
    visitor.open("photo", stripes, f"?id={id}")
    visitor.button("Describe").click()
    visitor.button("Add red").click()
    visitor.page.get_by_role("combobox", name="Place").press_sequentially("beac")
    expect(visitor.page.get_by_role("listbox", name="Place")).to_contain_text("beach")
    visitor.press("ArrowDown")
    visitor.press("Enter")
    visitor.page.get_by_role("combobox", name="Impressions").press_sequentially("rather calm")
    visitor.press("Enter")

    eventually(lambda: (read(id)["template"] or {}).get("impressions") == ["rather calm"])
    assert read(id)["template"]["place"] == ["beach"]
    assert read(id)["template"]["objects"] == ["red"]
    assert read(id)["source"] == "machine", "typing must press no shortcut"


def test_a_discovered_group_becomes_a_concept(visitor, stripes, stored, read):
    ids = stored("gold", *range(8))
    visitor.open("groups", stripes)
    visitor.page.get_by_role("checkbox", name="Photo 1 of group 1").uncheck()
    ticked = visitor.page.get_by_role("checkbox", name="of group 1", checked=True).count()
    visitor.page.get_by_role("textbox", name="Name of group 1").fill("amber")
    assert visitor.faults() == []
    visitor.press("Enter")

    visitor.link("amber").click()
    visitor.sees_heading(f"Examples {ticked}")
    assert [read(id)["source"] for id in ids].count("person") == ticked


def test_a_colleague_s_newer_edit_is_shown_and_never_overwritten(
    visitor, system, stripes, stored, read
):
    ours, theirs = stored("red", 10, 11)
    visitor.open("grid", stripes)
    system.client.feedback(theirs, "blue")
    visitor.press("a")
    visitor.press("c")
    visitor.sees("has edited")
    visitor.was_refused(412)
    visitor.press("u")
    visitor.sees("Taken back")
    assert (read(ours)["source"], read(theirs)["concept"]["name"]) == ("machine", "blue")

    visitor.open("photo", stripes, f"?id={ours}")
    visitor.button("Describe").click()
    place = visitor.page.get_by_role("combobox", name="Place")
    place.fill("floor")
    system.client.fill(system.client.annotation(ours), sia.Template(place=("shelf",)))
    place.press("Enter")
    expect(visitor.button("Remove shelf")).to_be_visible()
    visitor.was_refused(412)
    assert read(ours)["template"]["place"] == ["shelf"]


def test_one_button_adds_the_rival_and_teaches_it(visitor, system, name, read, tmp_path):
    (listed := tmp_path / "names.txt").write_text("beagle\npoodle\npug\nhorse\n")
    system.sia("learn", name, "--ontology", listed)
    visitor.open("annotate", name)
    id = visitor.annotate(files("sia") / "samples" / "shepherd.jpg")
    visitor.sees("Perhaps German shepherd, which this collection lacks")
    visitor.button("Add “German shepherd” and teach it").click()
    visitor.sees("A person said so")
    assert read(id)["concept"]["label"] == "German shepherd"
    assert read(id)["explanation"]["rival"] is None
