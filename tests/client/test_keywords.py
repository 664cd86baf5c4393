"""An archive's own keywords as its labels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sia.catalogue import keyworded
from sia.catalogue.hierarchy import labels_of
from sia_shared.errors import BadInput
from tests.client.sidecars import annotate, snapshot
from tests.shared.photos import edit, photo


def labels(*photos, facets=(), known=None, notes=None):
    """Each photo is a text of keywords such as `A/B, C`. All are `known` unless some are given."""
    keywords = [[tuple(k.split("/")) for k in each.split(", ") if k] for each in photos]
    is_known = bool if known is None else known.__contains__
    found = labels_of(keywords, facets, is_known, [] if notes is None else notes)
    return [", ".join(map("/".join, each)) for each in found]


def test_plain_keywords_and_parts_of_paths_join_the_hierarchy_in_its_usual_spelling():
    photos = ("Animal/Dog/Pug, Animal/Dog", "animal, dog, PUG", "Dog/Pug", "Animal|Dog > Pug")
    assert labels(*photos) == ["Animal/Dog/Pug"] * 4


def test_a_plain_keyword_of_two_places_needs_its_parent_beside_it():
    notes = []
    found = labels("Fruit/Orange", "Colour/Orange", "Orange, Colour", "Orange, sky", notes=notes)
    assert found[2:] == ["Colour/Orange", "sky"]
    assert notes[0].endswith("several places of the hierarchy: Orange")


def test_a_keyword_on_a_single_photo_counts_as_its_parent_unless_it_is_known():
    notes, photos = [], ("Pet/Dog, picnic", "Pet/Dog", "Pet/Newt", "Pet/Cat", "birthday")
    assert labels(*photos, known={"Cat"}, notes=notes) == [
        "Pet/Dog",
        "Pet/Dog",
        "Pet",
        "Pet/Cat",
        "",
    ]
    assert notes[0].endswith("Pet > Newt, birthday, picnic")


def test_only_the_keywords_below_a_facet_count():
    photos = ["What/Subject/Dog, Who/Ann, sky", "What/Subject"] * 2
    assert labels(*photos, facets={"subject"}, known=())[:2] == ["Subject/Dog", ""]
    assert labels(*photos, facets={"subject", "concept"})[0] == "Subject/Dog, Who/Ann, sky"


def test_what_tools_note_for_themselves_is_no_label():
    assert labels("_Digikam_Internal_Tags_/Pick, geo:lat=5, _Digikam_root_tag_/a, b; c") == [
        "a, b, c"
    ]


paths = st.lists(st.sampled_from(["a", "A", "b", "c"]), min_size=1, max_size=3).map("/".join)


@given(st.lists(st.lists(paths, max_size=4).map(", ".join), max_size=6))
def test_no_label_repeats_or_implies_another(photos):
    for found in labels(*photos, known=()):
        own = [f"{each.lower()}/" for each in found.split(", ")]
        assert all(sum(other.startswith(each) for other in own) == 1 for each in own)


def read(folder, notes=None):
    found = keyworded(folder, is_known=bool, note=id if notes is None else notes.append)
    return {each.file: sorted(map("/".join, each.labels)) for each in found}


def test_keywords_come_from_photos_and_sidecars_of_every_kind(tmp_path):
    photo(
        tmp_path / "lightroom.jpg", "-HierarchicalSubject=Pet|Dog", "-Subject=Pet", "-Subject=Dog"
    )
    photo(tmp_path / "iptc.jpg", "-IPTC:Keywords=dog", "-IPTC:Keywords=sky")
    edit(photo(tmp_path / "digikam.png").with_suffix(".png.xmp"), "-TagsList=Pet/Cat")
    edit(photo(tmp_path / "raw.NEF").with_suffix(".xmp"), "-Subject=Cat")
    edit(photo(tmp_path / "pair.CR2").with_suffix(".CR2.xmp"), "-Subject=sky")
    photo(tmp_path / "pair.JPG")
    photo(tmp_path / "bare.jpg")
    photo(tmp_path / "broken.jpg").with_suffix(".jpg.xmp").write_text("<x:xmpmeta")
    before, notes = snapshot(tmp_path), []
    assert read(tmp_path, notes) == {
        "lightroom.jpg": ["Pet/Dog"],
        "iptc.jpg": ["Pet/Dog", "sky"],
        "digikam.png": ["Pet/Cat"],
        "raw.NEF": ["Pet/Cat"],
        "pair.JPG": ["sky"],
    }
    assert [note.split()[0] for note in notes] == ["broken.jpg", "Raw", "Left"]
    assert notes[-1].endswith("no keyword to learn from: bare.jpg")
    assert snapshot(tmp_path) == before


def test_what_sia_wrote_and_what_a_person_took_out_are_not_learned(tmp_path):
    own = photo(tmp_path / "1.jpg", "-Subject=sky", "-Subject=sea")
    edit(annotate(own), "-Subject-=sea", "-Subject+=boat")
    copied = photo(tmp_path / "2.jpg", "-Subject=sky", seed=1)
    edit(copied, "-TagsFromFile", sidecar := annotate(copied), "-XMP")
    sidecar.unlink()
    assert read(tmp_path) == {"1.jpg": ["boat", "sky"], "2.jpg": ["sky"]}


def test_an_archive_with_only_sias_keywords_is_refused(tmp_path):
    annotate(photo(tmp_path / "1.jpg"))
    with pytest.raises(BadInput, match="no photo has keywords that a person gave"):
        read(tmp_path)
