"""Whatever people and collections do in turn, a sidecar holds what a simple model says."""

from hypothesis import given
from hypothesis import strategies as st

from sia_shared.formats.xmp.packet import Packet
from tests.client.sidecars import annotate, snapshot
from tests.shared.photos import photo

CONCEPTS = st.sampled_from(["cat", "cairn", "golden_retriever"])
WORDS = st.sampled_from(["cat", "cairn", "golden retriever", "holiday"])
STEPS = st.one_of(
    st.tuples(st.just("answer"), st.sampled_from(["subject", "place"]), st.none() | CONCEPTS),
    st.tuples(st.sampled_from(["add", "remove"]), st.sampled_from([0, -1]), WORDS),
)


def flat(sidecar):
    return Packet(sidecar.read_bytes()).texts("dc:subject")


def set_flat(sidecar, words):
    packet = Packet(sidecar.read_bytes())
    packet.replace("dc:subject", "Bag", words)
    sidecar.write_bytes(packet.serialize())


@given(st.sampled_from(["x.jpg", "x.NEF"]), st.booleans(), st.lists(STEPS, min_size=4, max_size=12))
def test_no_keyword_is_lost_and_none_comes_back(tmp_path_factory, name, apart, steps):
    folder = tmp_path_factory.mktemp("history")
    path, out = photo(folder / name), folder / "out" if apart else None
    answers, theirs, removed = {"subject": "cat"}, set(), set()
    collection = "subject"
    annotate(path, "cat", out, collection=collection)
    sidecars = sorted(folder.rglob("*.xmp"))
    for action, where, word in steps:
        if action == "answer":
            collection, answers[where] = where, word
        elif action == "add":
            set_flat(sidecars[where], [*flat(sidecars[where]), word])
            theirs.add(word)
        elif word in (present := flat(sidecars[where])):
            set_flat(sidecars[where], [each for each in present if each != word])
            theirs.discard(word)
            removed.add(word)
        annotate(path, answers[collection], out, collection=collection)
        ours = {concept.replace("_", " ") for concept in answers.values() if concept}
        assert [set(flat(each)) for each in sidecars] == [theirs | ours - removed] * len(sidecars)
        before = snapshot(folder)
        annotate(path, answers[collection], out, collection=collection)
        assert snapshot(folder) == before
