"""Messages name things so that a newcomer can act on them."""

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from sia.cli import app
from sia_shared import settings
from sia_shared.domain.names import near_spellings, told_apart
from sia_shared.domain.taxonomy import Concept
from sia_shared.errors import BadInput


def concepts(*paths):
    return {
        path: Concept(iri=path, name="", label=label.rstrip("'"), parents=(above,))
        for path in paths
        for above, _, label in [path.rpartition("/")]
    }


def test_equal_labels_get_as_many_ancestors_as_tell_them_apart():
    tops = ("A", "B", "A/Fresh", "B/Fresh", "A/Oat")
    names = told_apart(concepts(*tops, "A/Fresh/Milk", "B/Fresh/milk", "A/Oat/Milk"))
    assert (names["A/Oat"], names["A/Oat/Milk"]) == ("Oat", "Oat > Milk")
    assert (names["A/Fresh/Milk"], names["B/Fresh/milk"]) == (
        "A > Fresh > Milk",
        "B > Fresh > milk",
    )


def test_equal_paths_get_their_iris():
    names = told_apart(concepts("A", "A/Milk", "A/Milk'"))
    assert names == {"A": "A", "A/Milk": "Milk (A/Milk)", "A/Milk'": "Milk (A/Milk')"}


@pytest.mark.parametrize(
    ("typed", "near"),
    [("terier", ["terrier"]), ("dgo", ["dog"]), ("rural", []), ("orange", []), ("dogs", ["dog"])],
)
def test_only_near_spellings_are_suggested(typed, near):
    assert near_spellings(typed, ["terrier", "dog", "tortura", "storage", "tora"]) == near


@pytest.mark.parametrize("command", ["", "collections set", *get_command(app).commands])
def test_help_shows_no_type_names(command):
    shown = CliRunner().invoke(app, [*command.split(), "--help"]).output
    assert "Usage" in shown
    assert not [name for name in ("<bool", "<str", "<int", "<float", "<list") if name in shown]


def test_a_refused_option_or_setting_says_what_it_must_be(monkeypatch):
    refused = CliRunner().invoke(app, ["search", "--limit", "many"])
    assert (refused.exit_code, "must be a whole number, not 'many'" in refused.output) == (2, True)
    monkeypatch.setenv("SIA_MAX_FILES", "0")
    with pytest.raises(BadInput, match="SIA_MAX_FILES must be more than 0, not '0'"):
        settings.load()
