from playwright.sync_api import expect


def test_a_query_finds_its_photos_and_a_mistake_is_pointed_at(visitor, stripes, stored):
    stored("red", 10, 11)
    stored("blue", 10)
    visitor.open("search", stripes)
    expect(visitor.cards).to_have_count(3)

    def search(query):
        visitor.page.get_by_role("searchbox").fill(query)
        visitor.press("Enter")

    search("red not file:*11.jpg")
    expect(visitor.cards).to_have_count(1)
    expect(visitor.cards).to_contain_text("red-10.jpg")
    search("green")
    visitor.sees_heading("No photo found")
    search("gren")
    expect(visitor.page.get_by_role("alert")).to_contain_text("nearest: 'green'")
    visitor.was_refused(422)
    visitor.page.go_back()
    visitor.sees_heading("No photo found")


def test_a_dropped_photo_finds_its_like_and_marks_refine_it(visitor, system, stripes, stored):
    stored("red", 10, 11)
    stored("blue", 10, 11)
    visitor.open("search", stripes)
    visitor.drop(visitor.photo("red", 12))
    visitor.sees("red-12.jpg")
    expect(visitor.cards).to_contain_text(["red", "red", "blue", "blue"])

    visitor.cards.filter(has_text="red-10").get_by_role("button", name="Bad").click()
    for each in visitor.cards.filter(has_text="blue").get_by_role("button", name="Good").all():
        each.click()
    visitor.press("s")
    expect(visitor.cards).to_have_count(3)
    expect(visitor.cards).to_contain_text(["blue", "blue", "red"])
    assert system.client.collection(stripes).annotations == 4
