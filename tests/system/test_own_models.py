"""An operator's own model, from its folder to a collection's answers."""

import pytest

from sia_shared.errors import BadInput
from tests import own_model, patterns


def weights(system, name):
    return {
        each.partition("@")[0]: w for each, w in system.client.learned(name).fit.weights.items()
    }


def test_a_model_joins_a_collection_changes_and_leaves(system, stripes, tmp_path):
    client, folder = system.client, system.home / "models"
    own_model.write(folder, stripes)
    before = client.annotate(patterns.photo("red", 50), stripes, file="before.jpg")
    silenced = [f"--factor={name}=0" for name in weights(system, stripes)]
    result = system.sia("learn", stripes, "--model", stripes, *silenced)
    assert result.returncode == 0, result.stderr
    assert weights(system, stripes)[stripes] == 1

    annotation = client.annotate(patterns.photo("green", 50), stripes)
    [first] = annotation.explanation.shares
    assert (annotation.candidates[0].name, first.partition("@")[0]) == ("green", stripes)
    assert client.evaluate(stripes, patterns.folder(tmp_path / "queries", [60])).top1 == 1
    client.refresh(stripes)
    assert list(client.annotation(before.id).explanation.shares) == [first]
    client.export(stripes, tmp_path / "own.zip")
    copy = client.import_archive(tmp_path / "own.zip", f"{stripes}-copy")
    assert list(client.annotate(patterns.photo("red", 51), copy.name).explanation.shares) == [first]

    own_model.write(folder, stripes, own_model.DESCRIPTION.replace("[1, 1, 1]", "[1, 2, 1]"))
    client.fit(stripes)
    [second] = client.annotate(patterns.photo("blue", 50), stripes).explanation.shares
    assert second != first

    assert system.sia("learn", stripes, "--model", "none", "--factor", "cld=1").returncode == 0
    assert stripes not in weights(system, stripes)


def test_a_model_that_is_not_there_changes_nothing(system, stripes):
    with pytest.raises(BadInput, match=r"no absent\.onnx"):
        system.client.learn(stripes, settings={"models": ["absent"]})
    assert system.client.collection(stripes).settings.models == ()
    assert system.client.annotate(patterns.photo("red", 50), stripes).concept.name == "red"


@pytest.mark.parametrize(
    ("models", "cause"),
    [(["../tint"], "not a model's name"), (["vit"], "built-in"), (["tint", "tint"], "twice")],
)
def test_a_name_that_cannot_be_a_model_is_refused(system, stripes, models, cause):
    with pytest.raises(BadInput, match=cause):
        system.client.configure(stripes, models=models)


def test_the_starter_takes_no_model(system):
    with pytest.raises(BadInput, match="without the photos"):
        system.client.configure("dogs", models=["tint"])
