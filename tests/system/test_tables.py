"""Tables from the command line to the answer."""

import json
import os
from threading import Thread

import pytest

from sia_shared.errors import BadInput
from tests import patterns
from tests.workbooks import xlsx


def test_a_doubt_stops_learning_until_a_column_is_chosen(system, name, tmp_path):
    folder = patterns.folder(tmp_path / "photos", range(3))
    rows = [[f"D:\\Survey\\{c}\\{n}.JPG", "Aves", c] for c in patterns.KNOWN for n in range(3)]
    (labels := tmp_path / "labels.xlsx").write_bytes(xlsx(["file", "class", "species"], *rows))
    (names := tmp_path / "names.txt").write_text("warm\n\tred\ncool\n\tgreen\n\tblue\n")
    learn = ("learn", name, folder, "--labels", labels, "--ontology", names, "--profile", "classic")

    refused = system.sia(*learn)
    assert refused.returncode == 1
    assert "labels.xlsx" in refused.stderr
    assert "--column concept=species" in refused.stderr
    assert name not in [each.name for each in system.client.collections()]

    learned = system.sia(*learn, "--column", "concept=species")
    assert "concept from 'species'" in learned.stderr
    assert "as an indented list" in learned.stdout
    answer = system.client.annotate(patterns.photo("red", 50), name)
    assert answer.concept.path == (name, "warm", "red")

    patterns.folder(others := tmp_path / "others", range(3, 6))
    for path in sorted(others.glob("*/*.jpg")):
        path.rename(path.with_stem(str(int(path.stem) - 3)))
    evaluate = ("evaluate", name, others, "--labels", labels, "--column", "concept=species")
    evaluation = json.loads(system.sia(*evaluate, "--json").stdout)
    assert (evaluation["queries"], len(evaluation["concepts"])) == (9, 3)


def test_a_vocabulary_goes_on_being_read_by_the_columns_chosen_for_it(system, stripes, tmp_path):
    system.client.load_ontology(stripes, b"kind,group\nwarm,\nred,warm\n", {"concept": "kind"})
    (loop := tmp_path / "loop.csv").write_text("group,parent\na,b\nb,a\n")
    with pytest.raises(BadInput, match=r"loop\.csv: .*its own ancestor"):
        system.client.load_ontology(stripes, loop, {"concept": "group"})
    system.client.fit(stripes)
    assert system.client.concept(stripes, "red").concept.properties == {"group": ("warm",)}


def test_a_vocabulary_and_labels_can_come_through_pipes(system, name, tmp_path):
    folder = patterns.folder(tmp_path / "photos", [0], ["red"])

    def piped(file, text):
        os.mkfifo(pipe := tmp_path / file)
        Thread(target=pipe.write_text, args=[text], daemon=True).start()
        return pipe

    names, labels = piped("names", "red\nblue\n"), piped("labels", "file,hue\nred/0.jpg,blue\n")
    options = ["--ontology", names, "--labels", labels, "--column", "concept=hue"]
    done = system.sia("learn", name, folder, "--profile", "classic", *options)
    assert done.returncode == 0, done.stderr
    system.client.load_ontology(name, piped("more", "gold\nblue\n"))
    found = {each.name: each.examples for each in system.client.concepts(name)}
    assert found == {name: 0, "gold": 0, "blue": 1}
