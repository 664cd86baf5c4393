from playwright.sync_api import expect

from tests import needs, patterns

VOCABULARY = "term,parent,hasMood,name\nwarm,,cosy,W1\nred,warm,\ncool,,\ngreen,cool,\nblue,cool,\n"


def test_a_collection_is_made_from_a_folder_and_a_vocabulary(visitor, system, name, tmp_path):
    folder = patterns.folder(tmp_path / name)
    (folder / "red/Thumbs.db").write_text("litter")
    (folder / "red/broken.jpg").write_text("no photo")
    (tmp_path / "colours.csv").write_text(VOCABULARY)
    visitor.open("new")
    visitor.drop(folder)
    visitor.sees("19 photos of 3 concepts; 1 other file passed over")
    visitor.page.get_by_role("radio", name="Classic Colour").check()
    visitor.choose("Choose a vocabulary", tmp_path / "colours.csv")
    visitor.button("Learn").click()
    expect(visitor.page.get_by_role("alert")).to_contain_text("could each be the concept")
    assert name not in [each.name for each in system.client.collections()]
    visitor.page.get_by_label("Columns").fill("concept=term")
    visitor.button("Learn").click()

    visitor.sees("red/broken.jpg")
    visitor.link("See what was learned").click()
    visitor.sees("cross-validated on 18 examples")
    visitor.sees("Took concept from 'term'")
    assert system.client.collection(name).profile == "classic"

    visitor.annotate(visitor.photo("red", 10))
    expect(visitor.page.get_by_role("list", name="Ancestry")).to_contain_text("warmred")
    visitor.sees("cosy")
    visitor.link("red").click()
    expect(visitor.page.get_by_role("treeitem", selected=True)).to_have_text("red61")
    expect(visitor.cards).to_have_count(7)


def test_a_descriptor_is_silenced_and_the_collection_deleted(visitor, system, stripes):
    visitor.open("report", stripes)
    visitor.page.get_by_label("Factor of scd").fill("0")
    visitor.button("Save and learn again").click()
    visitor.sees("has learned again")
    assert system.client.collection(stripes).settings.factors["scd"] == 0
    assert not system.client.learned(stripes).fit.weights.get("scd")

    visitor.button("Delete collection").click()
    visitor.button("Delete").click()
    visitor.sees_heading("Collections")
    visitor.open("review", stripes)
    visitor.sees_heading(f"There is no collection called {stripes}")


def test_a_collection_is_exported_and_imported(visitor, stripes, tmp_path):
    visitor.open("report", stripes)
    visitor.page.get_by_text("Download").click()
    with visitor.page.expect_download() as started:
        visitor.button("Whole collection").click()
    started.value.save_as(archive := tmp_path / f"{stripes} copy.zip")

    visitor.link("Collections").click()
    visitor.choose("Import", archive)
    visitor.page.get_by_role("textbox", name="Name").press("Enter")
    visitor.sees_heading(f"{stripes} copy")
    visitor.sees("cross-validated on 18 examples")


def test_a_large_vocabulary_is_filtered_and_walked_by_keyboard(visitor, system, name):
    system.client.configure(name, profile="classic")
    system.client.load_ontology(name, needs.data("ontologies/iptc-mediatopic.skos.ttl"))
    visitor.open("knowledge", name)
    rows = visitor.page.get_by_role("treeitem")
    assert rows.count() < 30

    visitor.page.get_by_role("searchbox").fill("ballet")
    expect(rows).to_have_count(5)
    for key in ("Tab", "End", "ArrowLeft", "Enter"):
        visitor.press(key)
    visitor.sees_heading("dance")
    visitor.page.reload()
    expect(visitor.page.get_by_role("treeitem", selected=True)).to_have_text("dance")
