"""What names and search in words keep: vectors of texts, progress, and second looks."""

import numpy as np
from msgspec.structs import replace

from sia_shared import starter
from sia_shared.query.terms import EVERYTHING, FileIs, unlooked
from sia_shared.store import progress
from sia_shared.wire.api import Progress
from tests.store.records import collection_of, part, record, vectors


def test_a_text_keeps_its_first_vector_and_the_starters_need_none(store):
    packaged, odd = next(iter(starter.texts())), "a \0 'teapot'"
    assert store.texts.missing([odd, packaged, "cup", odd]) == [odd, "cup"]
    for level in (1, 2):
        with store.writing() as transaction:
            store.texts.save(transaction, {odd: np.full(768, level)})
    found = store.texts.read([odd, packaged, "cup"])
    assert (set(found), found[odd].tolist()) == ({odd, packaged}, [1] * 768)
    assert store.texts.missing([odd, packaged, "cup"]) == ["cup"]


def test_progress_shows_the_latest_report_until_the_work_ends_or_falls_silent(store):
    first, latest, silent = (
        Progress.of_download(m, n, 9e6) for m, n in [("a", 0), ("a", 5e6), ("b", 0)]
    )
    with store.writing() as transaction:
        progress.report(transaction, first)
        progress.report(transaction, latest)
        transaction.now -= progress.SHOWN_SECONDS + 1
        progress.report(transaction, silent)
    assert progress.under_way(store.database) == [latest]
    with store.writing() as transaction:
        progress.end(transaction, latest.doing)
    assert progress.under_way(store.database) == []


def test_images_without_a_second_look_are_found(store):
    glanced = record(part("cat"), "a.jpg")
    looked = record(replace(part("cat"), vectors=vectors("siglip")), "b.jpg")
    collection, [glanced, looked] = collection_of(store, [glanced, looked])
    assert store.search.page(collection, unlooked(EVERYTHING), limit=9).ids == [glanced.id]
    serials = store.search.serials(collection, FileIs("b.jpg"))
    assert list(store.annotations.described_at(serials).values()) == [looked.id]
