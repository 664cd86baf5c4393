"""What a curator does less often."""

from playwright.sync_api import expect

from tests import harness, patterns

PASTE = """(bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "pasted.jpg"));
    dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def test_a_pasted_photo_is_annotated(visitor, stripes):
    visitor.open("annotate", stripes)
    visitor.page.evaluate(PASTE, list(patterns.photo("red", 30)))
    visitor.sees_heading("pasted.jpg")


def test_a_folder_is_pointed_at_its_concept_and_old_answers_follow(
    visitor, system, stripes, stored
):
    [id] = stored("blue", 30)
    system.client.load_ontology(stripes, b"concept,parent\nred,colour\ngreen,colour\nblues,colour")
    visitor.open("report", stripes)
    visitor.page.get_by_role("button", name="blues").click()
    expect(visitor.page.get_by_role("button", name="blues")).to_have_count(0)
    harness.eventually(lambda: not system.client.learned(stripes).vocabulary.unmatched)

    visitor.button("Annotate again").click()
    visitor.sees("Every answer is up to date")
    assert system.client.annotation(id).concept.label == "blues"


def test_an_example_is_removed(visitor, system, stripes):
    visitor.open("knowledge", stripes, "?concept=urn:sia:concept:red")
    visitor.page.get_by_title("red/0.jpg", exact=True).hover()
    visitor.button("Remove red/0.jpg").click()
    visitor.button("Remove").click()
    expect(visitor.button("Remove red/0.jpg")).to_have_count(0)
    assert system.client.collection(stripes).examples == 17


def test_likeness_can_go_by_description(visitor, system, stripes, stored):
    [red], [green], _ = stored("red", 30), stored("green", 30), stored("blue", 30)
    system.client.feedback(green, "red")
    system.client.catch_up(stripes)
    visitor.open("search", stripes, f"?like={red}")
    visitor.page.get_by_text("By description").click()
    visitor.page.wait_for_url("**by=description**")
    visitor.settle()
    expect(visitor.cards.last).to_contain_text("blue-30")
