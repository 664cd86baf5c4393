"""A facet of several whose concepts are known by name."""

from sia_ranker.several.evidence import WEIGHED_WHOLE
from sia_ranker.several.fit import fit
from sia_ranker.several.naming import wordings
from sia_shared.wire.reports import Tuning
from tests.ranker.made_up import image, taxonomy
from tests.ranker.scenes import (
    BOTH,
    KNOWN,
    NAMED,
    PARENTS,
    SCENES,
    WORDS,
    archive,
    labels,
    names,
    shown,
)


def test_names_alone_give_what_is_present_and_take_feedback():
    model, report = fit([], KNOWN, NAMED, names(KNOWN))
    assert labels(model, [*SCENES, "stranger"], **BOTH) == [*SCENES, ""]
    (answer,) = model.answer([image("cat", **BOTH)], KNOWN)
    assert (answer.votes[0].avr, answer.shares, report.named) == (None, {"name": 1.0}, 6)
    assert model.doubts(image("cat"), KNOWN)
    assert model.name_for([image("sofa", n, **BOTH) for n in range(3)], KNOWN).iri == "sofa"

    taught = model.amended(shown("puppy", 0, ["dog"], **BOTH), [])
    assert labels(taught, ["puppy", "dog", "cat+tree"], **BOTH) == ["dog", "dog", "cat+tree"]


def test_a_name_that_is_only_alike_the_right_one_is_explained_away():
    known = taxonomy(["cow", "horse", "tree"])
    model, _ = fit([], known, NAMED, names(known, {"cow": "cow+farm", "horse": "horse+farm"}))
    assert labels(model, ["cow+farm", "farm+horse+tree"], known, **BOTH) == ["cow", "horse+tree"]


def test_examples_decide_where_a_name_misleads_and_names_where_there_are_none():
    known = taxonomy([*WORDS, "kite"], PARENTS)
    model, report = fit(archive(2, **BOTH), known, NAMED, names(known, {"dog": "hot dog"}))
    assert "dog" in model.rules.distrusted
    assert model.rules.distrusted <= {"dog", "animal"}
    assert report.name_weight > 0.5
    scenes = ["dog+sofa", "car+kite", "hot dog"]
    assert labels(model, scenes, known, **BOTH) == ["dog+sofa", "car+kite", ""]


def test_a_large_vocabulary_is_weighed_from_a_shortlist():
    words = [f"w{n:03}" for n in range(WEIGHED_WHOLE + 30)]
    known = taxonomy(words, dict.fromkeys(words[1::2], ("odd",)))
    examples = [e for word in words for shot in (1, 2) for e in shown(word, shot)]
    model, _ = fit(examples, known, Tuning())
    assert labels(model, words[::20], known) == words[::20]
    assert len(model.chances(image("w000"), known)) < WEIGHED_WHOLE
    by_name, _ = fit([], known, NAMED, names(known))
    assert labels(by_name, ["w001+w150"], known, **BOTH) == ["w001+w150"]


def test_everyday_texts_take_the_forms_of_the_names():
    def sentences(known):
        return {each.sentence for each in wordings(known) if each.label in ("zork", "hammer")}

    assert sentences(taxonomy(["zork"], root="urn:sia:collection:x")) == {
        "a photo of a zork.",
        "a photo of a hammer.",
    }
    assert sentences(taxonomy(["zork"], root="game")) == {
        "zork, a type of game.",
        "hammer, a type of tool.",
    }
    assert sentences(taxonomy(["class 1", "class 2"])) == set()
