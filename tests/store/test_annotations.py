"""Records come back from their rows whole, and the counts follow every change."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sia_shared.domain.annotation import Metadata
from sia_shared.domain.labels import concepts_of
from sia_shared.domain.records import Review
from sia_shared.query import parse
from sia_shared.query.terms import UNREVIEWED
from sia_shared.store import days
from sia_shared.store.conditions import conjuncts
from sia_shared.words.concept_space import FIELDS, links, template_of
from tests.shared.annotations import NS, TAXONOMY
from tests.store.records import CREATED, collection_of, first, part, record, vectors

texts = st.text(
    st.characters(codec="utf-8") | st.sampled_from("\0\uffff'%"), min_size=1, max_size=9
)
names = st.sampled_from(["cat", "cairn", "terrier"])
iris = names.map(NS.__add__)
said = st.lists(iris, unique=True, max_size=2).map(tuple)
reviews = st.just(Review()) | st.builds(Review, said, said, said, st.just(4)).filter(
    lambda review: review.given
)
packed = st.builds(vectors, st.sampled_from(["vit", "siglip"]), st.integers(0, 9))
wholes = st.builds(replace, st.builds(part, names | st.none()), review=reviews, vectors=packed)
regions = st.builds(replace, wholes, box=st.tuples(*4 * [st.integers(0, 99)]), drawn=st.booleans())
entries = st.lists(st.tuples(st.sampled_from(FIELDS), texts.filter(str.strip)), min_size=1)
records = st.builds(
    record,
    wholes,
    texts,
    owner=st.sampled_from(["", "app"]),
    regions=st.lists(regions, max_size=3).map(tuple),
    created=st.sampled_from([0, CREATED]),
    template=st.none() | entries.map(template_of),
    metadata=st.builds(
        Metadata,
        width=st.just(3),
        height=st.just(2),
        format=texts,
        date=st.sampled_from([None, "2020", "2021-02-03"]),
    ),
)


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | records), max_size=8))
def test_what_is_saved_is_read_and_counted_until_it_is_replaced_or_deleted(store, changes):
    collection, _ = collection_of(store, [])
    ids, expected = [f"{collection.name}-{place}" for place in range(4)], {}
    for place, new in changes:
        with store.writing() as transaction:
            if new is None:
                store.annotations.delete(transaction, collection, [ids[place]])
                expected.pop(ids[place], None)
            else:
                expected[ids[place]] = new = replace(new, id=ids[place], collection=collection.name)
                old = store.annotations.read([new.id], vectors=True)
                store.annotations.save(transaction, collection, [new], old)
    stored = store.annotations.read(ids, vectors=True)
    assert {id: replace(each, changed=0) for id, each in stored.items()} == expected

    for owner in (None, "app"):
        own = [each for each in expected.values() if owner in (None, each.owner)]
        unreviewed = sum(not first(each).settled for each in own)
        assert store.tallies.total(collection, owner) == len(own)
        assert store.photos.count(collection, UNREVIEWED, owner) == unreviewed
        carried = Counter(iri for each in own for iri in concepts_of(each, TAXONOMY))
        assert store.tallies.by_concept(collection, owner) == carried
    for text, matches in {
        "date:..": lambda each: each.metadata.date,
        "date:2021-02": lambda each: each.metadata.date == "2021-02-03",
        "added:>=2026-03-04": lambda each: each.created,
        "added:<2026-03-04": lambda each: not each.created,
    }.items():
        [term] = conjuncts(parse(text, TAXONOMY))
        assert days.total(store.database, collection, term) == len(
            [*filter(matches, expected.values())]
        )
    vouched = (
        r for r in expected.values() if r.template or any(p.review.accepted for p in r.parts)
    )
    pairs = (pair for each in vouched for pair in links(concepts_of(each, TAXONOMY), each.template))
    around_cat = Counter(link for iri, link in pairs if iri == NS + "cat")
    assert store.annotations.links(collection, TAXONOMY, [NS + "cat"])[NS + "cat"] == around_cat
