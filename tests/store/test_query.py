import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sia_shared.domain.annotation import Metadata, Template
from sia_shared.errors import BadInput
from sia_shared.query import parse
from tests.shared.annotations import NS, TAXONOMY
from tests.store.records import collection_of, part, record, region


def taken(date):
    return Metadata(width=1, height=1, date=date)


STORED = {
    "a": record(part("cairn"), "2019/IMG_1.JPG", metadata=taken("2019-12-31T23:59:59")),
    "b": record(part("golden_retriever", confirmed=True), "b[1].png", metadata=taken("2020-05-17")),
    "c": record(part("cat"), "cafe\u0301.jpg", regions=(region("cairn"), region(None))),
    "d": record(part("terrier"), "d.jpg", template=Template(place=("Hyde Park",), agents=("Ann",))),
    "e": record(part(None), "e.jpg", metadata=taken("2021-01-01T00:00:00+02:00")),
    "f": record(part("black_and_tan_coonhound"), "f.jpg"),
}
MEANINGS = {
    "terrier": "acd",
    "CAIRN": "ac",
    "katze": "c",
    "golden retriever": "b",
    '"Golden Retriever"': "b",
    "“golden retriever”": "b",
    "black and tan coonhound": "f",
    "concept:dog": "abcdf",
    NS + "cat": "c",
    "skye": "ac",
    "hasSize:large": "bf",
    "size:SMALL": "acd",
    "size:*": "abcdf",
    'coat_colour:"pale gold"': "b",
    '"coat colour":pale-gold': "b",
    "hasSource:shelter": "c",
    "source:person": "b",
    "verdict:unknown": "e",
    "verdict:broader": "d",
    "place:park": "d",
    "place:*": "d",
    "agents:ann": "d",
    "file:café": "c",
    "file:img_?.jpg": "a",
    "file:*.png": "b",
    "file:b[1]": "b",
    "file:%": "",
    "file:_": "a",
    "date:2020": "b",
    "date:2019-12-31": "a",
    "date:2019..2020-05": "ab",
    "date:2020..": "be",
    "date:>2020": "e",
    "date<=2020": "ab",
    "added:2026-03": "abcdef",
    "added:<2026": "",
}
COMBINED = {
    "": "abcdef",
    "cat cairn": "c",
    "golden retriever or cat": "bc",
    "cat or dog and source:person": "bc",
    "(cat or dog) AND NOT terrier": "bf",
    "dog -terrier -(source:person)": "f",
    "not date:2020": "acdef",
}


@pytest.fixture(scope="module")
def found(store):
    collection, _ = collection_of(store, STORED.values())

    def keys(text):
        ids = store.search.page(collection, parse(text, TAXONOMY), limit=99).ids
        return "".join(key for key, each in STORED.items() if each.id in ids)

    return keys


@pytest.mark.parametrize(("text", "expected"), (MEANINGS | COMBINED).items())
def test_a_query_finds_what_it_says(found, text, expected):
    assert found(text) == expected


def test_a_replaced_concept_is_found_under_its_successor(store):
    collection, [old] = collection_of(store, [record(part("skye"), "skye.jpg")])
    assert store.search.page(collection, parse("terrier", TAXONOMY), limit=9).ids == [old.id]


def test_the_longest_and_the_deepest_queries_can_be_run(found):
    assert found(" or ".join(["file:d"] * 199)) == "d"
    assert found("not (place:x or " * 10 + "cat" + ")" * 10) == "c"
    assert found("(dog or file:d " * 19 + "(place:park)" + ")" * 19) == "abcdf"


def _expressions(parts):
    """Pairs of a query and the set that plain set algebra gives it."""
    pairs = st.tuples(parts, parts)
    return st.one_of(
        parts.map(lambda a: (f"not {a[0]}", set(STORED) - a[1])),
        pairs.map(lambda p: (f"({p[0][0]} or {p[1][0]})", p[0][1] | p[1][1])),
        pairs.map(lambda p: (f"({p[0][0]} and {p[1][0]})", p[0][1] & p[1][1])),
        pairs.map(lambda p: (f"({p[0][0]} {p[1][0]})", p[0][1] & p[1][1])),
    )


TERMS = st.sampled_from([(text, set(keys)) for text, keys in MEANINGS.items()])


@settings(max_examples=200)
@given(st.recursive(TERMS, _expressions, max_leaves=6))
def test_queries_agree_with_set_algebra(found, expression):
    text, expected = expression
    assert set(found(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog terier", "column 5, at 'terier': no concept has this name; nearest: 'terrier'"),
        ("golden", "nearest: 'golden retriever'"),
        ("dog verdit:match", "column 5, at 'verdit': no field or property has this name; nearest"),
        ("size:huge", "column 6, at 'huge': no concept has this value of 'hasSize'; there are"),
        ("verdict:yes", "choose from: 'match', 'broader', 'unknown'"),
        ("date:17/5/2020", "column 6, at '17/5/2020': write a date as"),
        ("date:2021-02-29", "no such date"),
        ("date:2021..2020", "ends before it starts"),
        ("file: x", "column 1, at 'file:': a value should follow"),
        ("dog (cat", "column 5, at '(': this bracket is never closed"),
        ("dog) cat", "column 4, at ')': this bracket was never opened"),
        ('file:"a b', "column 6, at '\"a b': this quote is never closed"),
        ("dog or", "column 5, at 'or': a concept or field:value should follow"),
        ("dog and or cat", "column 9, at 'or'"),
        ("()", "column 2"),
        ("(" * 500 + "dog", "nested too deeply"),
        ("dog " * 600, "the limit is 2000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_pointed_at(text, message):
    with pytest.raises(BadInput) as error:
        parse(text, TAXONOMY)
    assert message in str(error.value)


PIECES = [*'()"“”\\:<>-*[ \n', "..", "dog", "not ", " or ", "date", "file:", "2020", "size"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_parses_or_is_refused_in_one_line(found, text):
    try:
        found(text)
    except BadInput as error:
        assert str(error).startswith("column ")
        assert "\n" not in str(error)
