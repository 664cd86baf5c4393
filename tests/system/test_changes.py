"""Changing a collection: following folders, editing, dry runs, history and rollback."""

import hashlib
import itertools
import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from sia_shared.errors import BadInput, Conflict, NotFound
from sia_shared.store import history, schema
from sia_shared.store.examples import REMOVED_KEEP
from tests import harness, patterns

WAIT = {"Prefer": "wait=60"}
numbers = itertools.count()


def answer(system, name, concept, number=50):
    return system.client.annotate(patterns.photo(concept, number), name, file=f"{concept}{number}")


def labels(system, name):
    return sorted(node.label for node in system.client.concepts(name)[1:])


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def rows(system, name):
    """All that the database has of a collection, but for its annotations."""
    store = system.backend.store
    own, tables = store.collections.named(name), (schema.documents, schema.examples, schema.history)
    found = [store.database.rows(each.select().filter_by(collection=own.id)) for each in tables]
    return own, [sorted(map(repr, each)) for each in found]


def test_a_renamed_folder_takes_its_annotations_along_and_nothing_is_sent_again(
    system, stripes, tmp_path
):
    client, folder, sent = system.client, tmp_path / "examples", []
    corrected = client.feedback(answer(system, stripes, "gold").id, "red")
    (folder / "red").rename(folder / "crimson")
    (folder / "blue" / "0.jpg").rename(folder / "green" / "blue.jpg")
    (folder / "blue" / "1.jpg").unlink()
    change = client.learn(stripes, folder.rename(tmp_path / "moved"), each=sent.append).change
    assert (change.concept_counts, change.example_counts) == (
        {"renamed": 1},
        {"moved": 1, "missing": 1},
    )
    assert not any(each.job.result["new"] for each in sent)
    assert client.annotation(corrected.id).concept.label == "crimson"
    assert client.total("crimson", stripes) == 1

    pruned = system.sia("learn", stripes, tmp_path / "moved", "--prune").stdout
    assert "Removed 1 example:\n  blue/1.jpg (blue)" in pruned
    revision = client.collection(stripes).revision
    assert client.learn(stripes, tmp_path / "moved").change.revision is None
    assert client.collection(stripes).revision == revision


def test_examples_that_are_added_and_then_fitted_follow_too(system, stripes, tmp_path):
    client, folder = system.client, tmp_path / "examples"
    (folder / "red").rename(folder / "crimson")
    (folder / "blue" / "0.jpg").rename(folder / "green" / "blue.jpg")
    (folder / "blue" / "9.jpg").write_bytes(patterns.photo("blue", 9))
    list(client.add_examples(stripes, folder))
    change = client.fit(stripes).change
    assert change.concept_counts == {"renamed": 1}
    assert change.example_counts == {"moved": 1, "added": 1}
    assert client.rollback(stripes).fit.examples == client.collection(stripes).examples == 18


def test_a_dry_run_shows_what_the_change_then_does_and_leaves_nothing(system, stripes, tmp_path):
    client = system.client
    stored = [answer(system, stripes, concept, n) for concept in ("gold", "red") for n in (1, 2)]
    assert [each.verdict for each in stored] == ["unknown", "unknown", "match", "match"]
    more = patterns.folder(tmp_path / "more", range(700, 706), ["gold"])
    before = rows(system, stripes)
    shown = client.learn(stripes, more, settings={"precision": 0.9}, dry_run=True).change
    [changed] = shown.answers.changes
    assert (changed.before, changed.after, changed.photos) == ("unknown", "gold", 2)
    assert (shown.answers.stored, shown.answers.changed) == (4, 2)
    client.merge_concepts(stripes, "red", "blue", dry_run=True)
    client.forget_concept(stripes, "red", dry_run=True)
    assert client.configure(stripes, retention_days=1e-9, dry_run=True).change.expiring == 4
    assert rows(system, stripes) == before
    harness.eventually(lambda: digest(more / "gold" / "700.jpg") not in system.blobs())

    made = client.learn(stripes, more, settings={"precision": 0.9}).change
    for field in ("concepts", "examples", "settings", "accuracy"):
        assert getattr(made, field) == getattr(shown, field) != ()
    assert client.learn(stripes, more, dry_run=True).change.answers.changed == 0
    assert answer(system, stripes, "gold", 1).concept.label == "gold"
    assert client.rollback(stripes, dry_run=True).change.concept_counts == {"removed": 1}
    assert "gold" in labels(system, stripes)


def test_neither_a_dry_run_nor_a_failure_makes_a_collection(system, name, tmp_path):
    client, folder = system.client, patterns.folder(tmp_path / "examples", range(3))
    shown = system.sia("learn", name, folder, "--profile", "classic", "--dry-run").stdout
    assert "Would add 9 examples" in shown and "Accuracy: none before, 100.0% after" in shown
    assert system.backend.store.collections.named(name) is None
    (vocabulary := tmp_path / "notes.csv").write_text("colour,shade\nred,dark\n")
    with pytest.raises(BadInput, match=r"notes\.csv: .*'concept'"):
        client.learn(name, folder, ontology=vocabulary, each=pytest.fail)
    with pytest.raises(BadInput, match="override"):
        client.learn(name, folder, profile="classic", settings={"overrides": {"red": "zzzz"}})
    assert name not in [each.name for each in client.collections()]
    sent = []
    assert client.learn(name, folder, profile="classic", each=sent.append).fit.examples == 9
    assert not any(each.job.result["new"] for each in sent)


def test_a_change_can_be_shown_and_then_made_over_http_with_one_upload(system, name):
    http, base = system.http, f"/v1/collections/{name}"
    names = [f"{concept}/{n}.jpg" for concept in patterns.KNOWN for n in range(2)]
    files = [("files", (f, patterns.photo(f.split("/")[0], n))) for n, f in enumerate(names)]
    jobs = http.post(f"{base}/photos?profile=classic", files=files, headers=WAIT).json()["jobs"]
    change = {
        "photos": [{"file": job["file"], "photo": job["result"]["id"]} for job in jobs],
        "vocabulary": http.post("/v1/vocabularies", content=b"red\ngreen\nblue\n").json()["id"],
        "profile": "classic",
    }
    shown = http.post(f"{base}/changes?dry_run=true&keep=true", json=change, headers=WAIT).json()
    assert shown["result"]["change"]["example_counts"] == {"added": 6}
    assert http.get(base).status_code == 404
    http.post(f"{base}/changes", json=change, headers=WAIT)
    assert (http.get(base).json()["examples"], len(http.get(f"{base}/history").json())) == (6, 1)
    refused = http.post(f"{base}/changes", json={"settings": {"precision": 2}}).json()
    assert refused["detail"] == "precision must be less than 1, not 2"


def test_concepts_are_edited_from_the_command_line(system, stripes, tmp_path):
    corrected = system.client.feedback(answer(system, stripes, "gold").id, "blue")
    split = system.sia("concepts", "add", stripes, "navy", "blue", "--example", "blue/0.jpg").stdout
    assert "blue/0.jpg (from blue to navy)" in split
    assert (
        f"To undo this: sia rollback {stripes}"
        in system.sia("concepts", "merge", stripes, "blue", "green").stdout
    )
    assert system.client.annotation(corrected.id).concept.label == "green"
    assert not system.client.learn(stripes, tmp_path / "examples").change.changes_anything
    assert "\n    navy " in system.sia("concepts", "list", stripes).stdout
    entries = json.loads(system.sia("history", stripes, "--json").stdout)
    assert [each["change"]["action"] for each in entries[:2]] == [
        "merge blue into green",
        "add navy under blue",
    ]


def test_an_override_can_be_seen_and_removed(system, stripes):
    system.client.learn(stripes, settings={"overrides": {"red": "n02110063"}})
    assert "n02110063" in system.sia("concepts", "overrides", stripes).stdout
    system.sia("concepts", "overrides", stripes, "--remove", "Red")
    assert labels(system, stripes) == ["blue", "green", "red"]


def test_corrections_follow_their_examples_there_and_back(system, stripes):
    client = system.client
    id = client.feedback(answer(system, stripes, "red").id, "blue").id

    def said():
        found = client.annotation(id)
        taught = [
            e.concept.rpartition(":")[2] for e in client.examples(stripes) if e.file == "red50"
        ]
        return found.source, found.concept.label if found.source == "person" else None, taught

    client.move_examples(stripes, "red50", "green")
    assert said() == ("person", "green", ["green"])
    deleted = client.delete_concept(stripes, "green").change
    assert said() == ("machine", None, [])
    client.rollback(stripes)
    assert said() == ("person", "green", ["green"])
    client.rollback(stripes)
    assert said() == ("person", "blue", ["blue"])
    client.rollback(stripes, deleted.revision)
    assert said() == ("machine", None, [])


def test_a_rollback_does_not_bring_back_a_correction_that_was_taken_back(system, stripes):
    id = system.client.feedback(answer(system, stripes, "red").id, "blue").id
    assert system.client.forget_concept(stripes, "blue").change.example_counts == {"removed": 7}
    system.client.undo(id)
    assert system.client.rollback(stripes).fit.examples == 18


def test_rollbacks_step_further_back_and_can_be_undone(system, stripes):
    client = system.client
    client.rename_concept(stripes, "red", "crimson")
    client.load_ontology(stripes, b"concept,mood\nblue,calm\n")
    latest = client.learn(stripes, settings={"precision": 0.8}).change.revision
    client.configure(stripes, keep_gps=True)
    assert (
        f"To undo this: sia rollback {stripes} {latest}" in system.sia("rollback", stripes).stdout
    )
    settings = client.collection(stripes).settings
    assert (settings.precision, settings.keep_gps) == (0.95, True)
    client.rollback(stripes)
    client.fit(stripes)
    assert client.concept(stripes, "blue").concept.properties == {}
    client.rollback(stripes)
    assert labels(system, stripes) == ["blue", "green", "red"]
    with pytest.raises(Conflict, match="no earlier state"):
        client.rollback(stripes)
    assert client.rollback(stripes, latest).change.revision
    assert client.rollback(stripes, latest).change.revision is None
    client.fit(stripes)
    assert client.concept(stripes, "blue").concept.properties == {"mood": ("calm",)}
    with pytest.raises(NotFound, match="has no revision 999"):
        client.rollback(stripes, 999)


def test_renaming_a_concept_that_was_named_in_review_can_be_undone(system, stripes):
    system.client.name_concept("glod", [answer(system, stripes, "gold").id], stripes)
    system.client.rename_concept(stripes, "glod", "gold")
    system.client.rollback(stripes)
    assert "glod" in labels(system, stripes)


@pytest.mark.parametrize("way", ["cleared", "outnumbered", "lapsed"])
def test_a_forgotten_photo_is_kept_only_while_a_rollback_needs_it(system, name, tmp_path, way):
    client, store, first = system.client, system.backend.store, 800 + 2 * len(way)
    folder = patterns.folder(tmp_path / "examples", [first, first + 1], ["red", "blue"])
    client.learn(name, folder, profile="classic")
    photo, own = digest(folder / "red" / f"{first}.jpg"), store.collections.get(name)
    before = client.forget_example(name, f"red/{first}.jpg").change.undo
    assert store.database.rows(schema.examples.select().filter_by(blob=photo))
    if way == "cleared":
        client.clear_history(name)
    elif way == "outnumbered":
        for number in range(history.KEPT - 1):
            client.rename_concept(name, "urn:sia:concept:blue", f"blue {number}")
        assert len(client.history(name)) == history.KEPT
    else:
        with store.writing() as transaction:
            for column in (schema.history.c.made, schema.examples.c.until):
                aged = column.table.update().values({column: column - REMOVED_KEEP - 1})
                transaction.run(aged.filter_by(collection=own.id))
    harness.eventually(lambda: photo not in system.blobs())
    with pytest.raises(NotFound, match="goes back to revision"):
        client.rollback(name, before)


NAMES = st.sampled_from([*patterns.COLOURS, "extra"])
STEPS = st.one_of(
    st.tuples(
        st.sampled_from(["rename_concept", "merge_concepts", "move_concept", "add_concept"]),
        NAMES,
        NAMES,
    ),
    st.tuples(st.sampled_from(["delete_concept", "forget_concept"]), NAMES),
    st.tuples(
        st.sampled_from(["refile", "rename folder", "move_examples", "correct"]), NAMES, NAMES
    ),
    st.tuples(st.sampled_from(["learn gold", "precision", "vocabulary", "rollback"])),
)


class Run:
    """A collection with its folder, which takes random steps."""

    def __init__(self, system, root):
        self.system, self.name = system, f"run-{next(numbers)}"
        self.folder, self.corrected = patterns.folder(root / self.name, range(3)), {}
        system.client.learn(self.name, self.folder, profile="classic")

    def take(self, step, *names):
        client, name, folder = self.system.client, self.name, self.folder
        if step == "correct":
            photo = answer(
                self.system, name, names[0].replace("extra", "red"), 60 + len(self.corrected)
            )
            self.corrected[photo.id] = client.feedback(photo.id, names[1]).concept.iri
        elif step == "move_examples":
            client.move_examples(name, f"{names[0]}/1.jpg", names[1])
        elif step == "precision":
            client.learn(name, settings={"precision": 0.6})
        elif step == "vocabulary":
            client.load_ontology(name, b"concept,parent\nred,warm\ngold,warm\nblue,cold\n")
        elif hasattr(client, step):
            getattr(client, step)(name, *names)
        else:
            if step == "learn gold":
                patterns.folder(folder, range(3), ["gold"])
            elif step == "refile":
                (folder / names[1]).mkdir(exist_ok=True)
                (folder / names[0] / "0.jpg").rename(folder / names[1] / f"{names[0]}.jpg")
            else:
                shutil.move(folder / names[0], folder / names[1])
            client.learn(name, folder, prune=True)

    def answers(self):
        found = [answer(self.system, self.name, each, 40) for each in patterns.COLOURS]
        return [(each.verdict, each.concept, each.confidence, each.candidates) for each in found]


@settings(
    max_examples=5,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(before=st.lists(STEPS, max_size=3), after=st.lists(STEPS, min_size=2, max_size=5))
@example(
    before=[("correct", "red", "blue")],
    after=[
        ("rename folder", "red", "extra"),
        ("correct", "gold", "extra"),
        ("forget_concept", "blue"),
    ],
)
@example(
    before=[("merge_concepts", "red", "blue")],
    after=[
        ("learn gold",),
        ("correct", "gold", "gold"),
        ("vocabulary",),
        ("delete_concept", "blue"),
    ],
)
def test_a_rollback_gives_the_earlier_answers_the_later_corrections_aside(
    system, tmp_path, before, after
):
    client, run = system.client, Run(system, tmp_path)
    for step in before:
        with suppress(BadInput, NotFound, Conflict, OSError):
            run.take(*step)
    client.fit(run.name)
    revision, expected, earlier = (
        client.collection(run.name).revision,
        run.answers(),
        {*run.corrected},
    )
    for step in after:
        with suppress(BadInput, NotFound, Conflict, OSError):
            run.take(*step)
    later = run.corrected.keys() - earlier
    standing = {id for id in later if client.annotation(id).source == "person"}
    client.rollback(run.name, revision)
    assert all(client.annotation(id).source == "person" for id in standing)
    if later:
        for id in later:
            client.undo(client.annotation(id))
        client.rollback(run.name, revision)
    assert run.answers() == expected
