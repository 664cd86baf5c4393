"""When stored answers are renewed, and what counts as a change."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from sia_gateway import keeping_up
from sia_shared.domain.annotation import Template
from sia_shared.domain.present import present
from sia_shared.domain.records import Review
from sia_shared.errors import BadInput
from sia_shared.query import parse
from sia_shared.query.fields import changed_after
from sia_shared.store.freshness import refreshes
from sia_shared.wire import messages
from tests.shared.annotations import NS, TAXONOMY
from tests.store.records import collection_of, part, record


def answer_again(store, collection, old, answers):
    """Raise the revision, and store these parts' answers for the records, as they were read."""
    with store.writing() as transaction:
        revision = store.collections.revise(transaction, collection)
        new = [
            replace(each, revision=revision, whole=replace(each.whole, answers=given.answers))
            for each, given in zip(old, answers, strict=True)
        ]
        store.annotations.save_answers(transaction, collection, new, {r.id: r for r in old})
    return store.collections.by_id(collection.id)


def files(store, collection, query, **options):
    ids = store.search.page(collection, query, limit=99, **options).ids
    return [each.file for each in store.annotations.read(ids).values()]


def test_only_another_label_is_a_change(store):
    rejected = replace(part("cat"), review=Review(rejected=(NS + "cat",)))
    wholes = {"same": part("cat"), "other": part("cat"), "rejected": rejected}
    wholes["confirmed"] = part("cat", confirmed=True)
    collection, old = collection_of(store, [record(whole, file) for file, whole in wholes.items()])
    since = present(old[0], TAXONOMY).changed
    assert files(store, collection, parse("", TAXONOMY), order="review") == ["same", "other"]

    surer = part("cat", priority=0.1)
    surer = replace(surer, answers=(replace(surer.answers[0], confidence=0.99),))
    collection = answer_again(store, collection, old, [surer, *[part("cairn")] * 3])
    assert store.backlog.freshness(collection).current
    assert files(store, collection, changed_after(since)) == ["other", "rejected"]
    assert files(store, collection, parse("cairn", TAXONOMY)) == ["other", "rejected"]
    queue = files(store, collection, parse("", TAXONOMY), order="review")
    assert queue == ["other", "rejected", "same"]
    latest = max(each.changed for each in store.presented([r.id for r in old]).values())
    assert files(store, collection, changed_after(latest)) == []


def test_an_edit_or_a_deletion_made_while_a_page_was_answered_stands(store):
    collection, old = collection_of(store, [record(part("cat"), f, owner=f) for f in "abc"])
    edited = replace(old[0], template=Template(place=("here",)))
    with store.writing() as transaction:
        store.annotations.save(transaction, collection, [edited], {edited.id: old[0]})
        store.annotations.delete(transaction, collection, [old[1].id])
    collection = answer_again(store, collection, old, [part("cairn")] * 3)
    assert store.annotations.get(edited.id).template == edited.template
    assert list(store.backlog.after(collection, (-1, 0), 9)) == [edited.id]
    behind = [store.backlog.freshness(collection, owner).behind for owner in (None, "a", "c")]
    assert (behind, store.tallies.total(collection)) == ([1, 1, 0], 2)


@pytest.mark.parametrize(
    ("text", "found"),
    {
        "changed:2026-03-04": True,
        "changed:>2026-03-04T05:06:06.999999": True,
        "changed:>2026-03-04T05:06:07Z": False,
        "changed:>=2026-03-04t07:06:07+02:00": True,
        'changed:"2026-03-04 05:07..2027"': False,
        "added:<2026-03-04T05:07": True,
    }.items(),
)
def test_a_time_is_in_utc_unless_it_names_a_zone(store, text, found):
    collection, _ = collection_of(store, [record(part("cat"), "a")])
    assert files(store, collection, parse(text, TAXONOMY)) == ["a"] * found


def test_a_time_that_cannot_be_read_is_refused_and_the_earliest_is_not():
    with pytest.raises(BadInput, match="write a time as"):
        parse("changed:>2026-03-04T25:00", TAXONOMY)
    earliest = datetime.min.replace(tzinfo=timezone(timedelta(hours=14)))
    assert changed_after(earliest).first < changed_after(datetime.min.replace(tzinfo=UTC)).first


def test_a_burst_of_corrections_costs_the_queue_s_head_each_and_one_pass(store, monkeypatch):
    monkeypatch.setattr(keeping_up, "HEAD", 2)
    wholes = [part("cat", priority=number / 10) for number in range(9)]
    collection, records = collection_of(store, [record(whole, "a") for whole in wholes])
    clock, opened = [0], []
    keeper = keeping_up.KeepingUp(store, lambda: clock[0])

    def second():
        """Jobs end at once here, and answer nothing."""
        clock[0] += 1
        keeper.tend()
        keeper.tend()
        if id := store.jobs.first_open_in(refreshes(collection, awaited=False)):
            [job] = store.jobs.read([id])
            opened.append((clock[0], messages.decode(job.message)))
            with store.writing() as transaction:
                store.jobs.advance(transaction, [job.done()])

    second()
    for _ in range(20):
        with store.writing() as transaction:
            store.collections.revise(transaction, collection)
        second()
    head = messages.AnswerAgain((records[-1].id, records[-2].id))
    assert opened == [(at, head) for at in range(2, 22)]
    for _ in range(50):
        second()
    passes = [(at, each) for at, each in opened if each != head]
    assert passes == [(at, messages.RefreshAnswers(only_at=20)) for at in (24, 32, 64)]
