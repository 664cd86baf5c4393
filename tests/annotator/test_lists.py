"""Vocabularies without columns: names, paths and outlines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia_shared.errors import BadInput
from tests.annotator.samples import built, named, of_folder, paths
from tests.workbooks import xlsx

GARDEN = ["Garden", "Garden/Flowers", "Garden/Flowers/Sunflower", "Garden/Flowers/Tiger Lily"]


@pytest.mark.parametrize(
    "text",
    [
        "daisy\ntiger lily\népine\n",
        "\ufeffdaisy\r\n\r\n tiger lily \r\ne\u0301pine",
        "# My flowers\ndaisy\ntiger lily\nDaisy\népine\n",
        "concept\ndaisy\ntiger lily\népine\n",
        "sep=,\nname\ndaisy\ntiger lily\népine\n",
        "Species\ndaisy\ntiger lily\népine\n",
        "name\ndaisy\ntiger lily\népine\nTotal: 3\n",
        "- daisy\n- tiger lily\n- épine\n",
        "1. daisy\n2. tiger lily\n3. épine\n",
        '"daisy",,\n"tiger lily",,\n"épine",,\n',
        pytest.param(xlsx(["daisy"], ["tiger lily"], ["épine"]), id="xlsx"),
    ],
)
def test_a_list_has_a_name_a_line(text):
    assert paths(text) == ["daisy", "tiger lily", "épine"]


@pytest.mark.parametrize(
    "names",
    [
        ["daisy"],
        ["school", "class", "teacher"],
        ["salt, coarse", "pepper", "oil; olive"],
        ["tench, Tinca tinca", "goldfish, Carassius auratus", "hen"],
        ["12 - Red", "13 - Blue"],
        ["pots >10 cm", "pans"],
        ["#1 pencil", "Total", "NA"],
    ],
)
def test_no_name_is_lost_or_split(names):
    assert paths("\n".join(names)) == sorted(names)


@given(st.lists(st.from_regex(r"[a-zé犬]{1,6}x( [a-z0-9&]{1,5})?", fullmatch=True), min_size=1))
def test_any_list_of_names_reads_back(names):
    assert paths("\n".join(names)) == sorted(set(names))


@pytest.mark.parametrize(
    "text",
    [
        "Garden > Flowers > Sunflower\nGarden > Flowers > Tiger Lily\n",
        "Garden>Flowers>Sunflower\nGarden>Flowers>Tiger Lily\n",
        "# Google_Product_Taxonomy_Version: 2021-09-21\n1 - Garden\n2 - Garden > Flowers\n"
        "3 - Garden > Flowers > Sunflower\n4 - Garden > Flowers > Tiger Lily\n",
        "# Shopify Product Taxonomy - Categories: 2025-03\n"
        "gid://shopify/TaxonomyCategory/hg     : Garden\n"
        "gid://shopify/TaxonomyCategory/hg-1-1 : Garden > Flowers > Sunflower\n"
        "gid://shopify/TaxonomyCategory/hg-1-2 : Garden > Flowers > Tiger Lily\n",
        "name,id\nGarden,1\nGarden > Flowers > Sunflower,3\nGarden > Flowers > Tiger Lily,4\n",
        "id;category\n3;Garden > Flowers > Sunflower\n4;Garden > Flowers > Tiger Lily\n",
        "name,path\nSunflower,Garden > Flowers\nTiger Lily,Garden > Flowers\n",
        "name,full name\nSunflower,Garden > Flowers > Sunflower\n"
        "Tiger Lily,Garden > Flowers > Tiger Lily\n",
        "id,taxonomy\n3,Garden > Flowers > Sunflower\n4,Garden > Flowers > Tiger Lily\n",
        "1,Garden\n3,Garden > Flowers > Sunflower\n4,Garden > Flowers > Tiger Lily\n",
        "name,shelf\nSunflower,Garden > Flowers\nTiger Lily,Garden > Flowers\n",
        "Garden > Flowers > Sunflower\nGarden > Flowers. > Tiger Lily\n",
        "name,parent\nSunflower,Garden > Flowers\nTiger Lily,Garden > Flowers\n",
        "level 1,level 2,level 3\nGarden,Flowers,Sunflower\n,,Tiger Lily\n",
        "[Garden]\n\tFlowers\n\t\tSunflower\n\t\t\t{helianthus}\n\t\tTiger Lily\n",
        "Garden\n  Flowers\n    Sunflower\n    Tiger Lily\n",
        "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\n"
        "Y,Y,Y,N,Garden\nY,Y,Y,N,\tFlowers\nY,Y,Y,N,\t\tSunflower\nY,Y,Y,N,\t\tTiger Lily\n",
        pytest.param(
            xlsx(*([id, *path.split("/")] for id, path in enumerate(GARDEN, 1))), id="Google's xlsx"
        ),
        pytest.param(
            xlsx(["Garden"], ["", "Flowers"], ["", "", "Sunflower"], ["", "", "Tiger Lily"]),
            id="indented xlsx",
        ),
    ],
)
def test_paths_and_outlines_give_the_hierarchy_and_the_iris_of_folders(text):
    assert paths(text) == GARDEN
    lily = of_folder(built("tiger_lily", vocabulary=text)[0], "tiger_lily")
    assert lily.iri == "urn:sia:concept:garden/flowers/tiger-lily"


def test_a_keyword_list_gives_synonyms_and_keeps_namesakes_apart():
    taxonomy, report = built(
        "apelsin", vocabulary="fruit\n\torange\n\t\t{apelsin}\ncolour\n\torange\n"
    )
    assert of_folder(taxonomy, "apelsin").path == ("things", "fruit", "orange")
    assert (report.concepts, report.notes) == (4, ("Read the vocabulary as an indented list",))


def test_a_path_keeps_its_id_and_its_commas():
    text = "1 - Food, Drink\n22 - Food, Drink > Salt, Pepper & Spices\n"
    salt = named(built(vocabulary=text)[0], "Salt, Pepper & Spices")
    assert (salt.path[0], salt.properties) == ("Food, Drink", {"id": ("22",)})


def test_a_path_that_was_stored_as_one_name_is_replaced_by_its_last_step():
    before, _ = built(vocabulary="concept,parent\nGarden > Flowers,top\n")
    after, _ = built(vocabulary="Garden > Flowers\n", previous=before)
    assert after.current(before.find("Garden > Flowers")) == "urn:sia:concept:garden/flowers"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("jug,vessel\ncup,vessel\n", "no header row that names 'concept'; line 1 has 'jug'"),
        ("{ewer}x\njug", "not valid JSON-LD"),
        ("format-version: 1.2\n[Term]\nid: X:1\n", "another format. SIA reads OWL"),
        ('["jug", "cup"]', "another format"),
        ('name\n"jug\nlarge"', "line 2 opens a quote"),
        ("jug\n" + "x" * 600, "line 2 is no name"),
        (" > ".join("x" * 65), "line 1 is past the limit of 64 levels"),
    ],
)
def test_what_is_no_list_is_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        built(vocabulary=text)
