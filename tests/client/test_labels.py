"""Labels for several facets, or several a photo: from tables, COCO, VOC and copies in folders."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from sia.catalogue import labelled, with_boxes
from sia.client.syllabus import Syllabus
from sia.files import Walk
from sia_shared.errors import BadInput
from sia_shared.tables.lists import values_in
from sia_shared.wire.api import CollectionSettings, Node
from tests.client.test_files import make

FACETS = ["article", "colour:several"]


def shown(photos):
    return {(each.file, *(each.box or ())): sorted(map("/".join, each.labels)) for each in photos}


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    for name in ("1.jpg", "2.jpg", "3.jpg"):
        Image.new("RGB", (400, 300)).save(tmp_path / name)

    def read(text, name="labels.csv", **options):
        (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text))
        return shown(labelled(tmp_path / name, note=notes.append, **options))

    return read


@pytest.mark.parametrize(
    "table",
    [
        "file,article,colour\n1.jpg,Hat,Red;Blue\n2.jpg,Shoe,\n3.jpg,,NA",
        "Image;Colour;ARTICLE;category\n1.jpg;Red | Blue;Hat;x\n2.jpg;-;Shoe;y",
        "file,article,colour\n1.jpg,Hat,Red\n2.jpg,Shoe,\n1.jpg,,Colour > Blue\n1.jpg,Hat,Red",
        "file,article,colour\n1.jpg,Hat,\"['Red', 'Blue']\"\n2.jpg,Shoe,[]",
        'file,article,colour\n1.jpg,Hat,"Red\nBlue"\n2.jpg,Shoe,',
    ],
)
def test_each_column_gives_its_facet_labels(read, table):
    assert read(table, facets=FACETS) == {
        ("1.jpg",): ["article/Hat", "colour/Blue", "colour/Red"],
        ("2.jpg",): ["article/Shoe"],
    }


def test_a_facet_may_have_another_heading_and_unused_columns_are_named(read, notes):
    table = "file,concept,baseColour\n1.jpg,Hat,Red"
    options = {"columns": {"colour": "baseColour"}}
    assert read(table, facets=["colour"], **options) == {("1.jpg",): ["colour/Red"]}
    assert notes[-1].endswith("columns 'concept'. To teach one, name it as in --facet concept")
    assert read(table, facets=["concept", "colour"], **options)["1.jpg",] == ["Hat", "colour/Red"]


def test_rows_with_no_label_are_counted(read, tmp_path):
    read("file,concept\n1.jpg,Hat\n2.jpg,\n3.jpg,NA")
    assert labelled(tmp_path / "labels.csv", note=id).unlabelled == 2


def test_a_table_with_no_column_of_labels_says_what_it_has(read):
    with pytest.raises(BadInput, match="or name each column to teach with --facet HEADING"):
        read("file,article\n1.jpg,Hat")
    with pytest.raises(BadInput, match=r"no column is called 'size' .* has 'file', 'article'"):
        read("file,article\n1.jpg,Hat", facets=["size"])


def test_a_column_of_keywords_counts_only_if_there_is_no_usual_one(read):
    assert read("file,tags\n1.jpg,a;b", several=True) == {("1.jpg",): ["a", "b"]}
    assert read("file,tags,label\n1.jpg,a;b,c") == {("1.jpg",): ["c"]}


@pytest.mark.parametrize(
    ("cells", "several", "first"),
    [
        (["dog, cat", "cat"], False, ["dog", "cat"]),
        (["dog, man", "cat, man"], True, ["dog", "man"]),
        (["Mallard, male", "Mallard", "Teal, male"], False, ["Mallard, male"]),
        (["Animalia;Aves", "Animalia;Mammalia"], False, ["Animalia;Aves"]),
        (["a|b", "b\nc"], True, ["a", "b"]),
        ([*(f"a, {n}" for n in range(6)), "a; 1"], True, ["a", "0"]),
        (["arts, culture", "sport"], True, ["arts, culture"]),
        (["Food, Drink > Tea", "Food, Drink > Beer"], True, ["Food, Drink > Tea"]),
        (["Paris, France; tower", "tower"], True, ["Paris, France", "tower"]),
        (["Paris, France|tower", "Lyon, France|Paris, France"], True, ["Paris, France", "tower"]),
        (["Pet|dog, Who|Ann", "Who|Ann"], True, ["Pet > dog", "Who > Ann"]),
    ],
)
def test_a_separator_inside_names_is_told_from_one_between_them(cells, several, first):
    assert values_in(cells, several=several)[0] == first


words = st.lists(st.sampled_from(["dog", "dining table", "Paris, France"]), unique=True)


@given(st.lists(words, min_size=1).filter(lambda rows: any(row[1:] for row in rows)))
def test_lists_with_semicolons_come_back_as_they_were(rows):
    assert values_in(["; ".join(row) for row in rows], several=True) == rows


def test_each_box_gets_its_own_row_of_every_facet(read, tmp_path):
    rows = "1.jpg,Hat,Red,0,0,200,200\n1.jpg,Shoe,Red,200,0,200,200\n1.jpg,Shoe,Blue,0,0,50,50"
    read("file,article,colour,x,y,width,height\n" + rows, facets=FACETS)
    photos = labelled(table := tmp_path / "labels.csv", facets=FACETS, note=id)
    assert list(shown(with_boxes(photos, table, note=id)).values()) == [
        ["article/Hat", "colour/Red"],
        ["article/Shoe", "colour/Red"],
        ["article/Shoe", "colour/Blue"],
    ]


def coco(*boxes, **image):
    images = [{"id": 7, "file_name": "1.jpg", **image}, {"id": "b", "file_name": "2.jpg"}]
    categories = [
        {"id": 0, "name": "dog", "supercategory": "animal"},
        {"id": 1, "name": "person", "supercategory": "person"},
    ]
    objects = [
        {"image_id": 7, "category_id": 0, "segmentation": [[1, 2]], **each} for each in boxes
    ]
    return {"images": images, "categories": categories, "annotations": objects}


def test_coco_gives_the_whole_photo_and_each_box_that_shows_enough(read, notes, tmp_path):
    file = coco(
        {"bbox": [10.4, 20, 100, 500]},
        {"bbox": [0, 0, 4, 4]},
        {"bbox": [0, 0, 400, 300]},
        {"bbox": [0, 0, 99, 99], "category_id": 1, "iscrowd": 1},
    )
    whole, box = (
        {("1.jpg",): ["animal/dog", "person"]},
        {("1.jpg", 10, 20, 100, 280): ["animal/dog"]},
    )
    assert read(file, "coco") == whole | box
    assert notes[0].endswith("in which nothing is marked: 2.jpg")
    assert read(file, "coco", regions=False) == whole
    photos = labelled(tmp_path / "coco", regions=False, note=id)
    assert list(shown(with_boxes(photos, tmp_path / "coco", note=id))) == list(box)


def test_boxes_follow_a_photo_that_was_resized(read):
    assert ("1.jpg", 50, 25, 100, 50) in read(
        coco({"bbox": [100, 50, 200, 100]}, width=800, height=600)
    )


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_marked_on_a_photo_on_its_side_are_turned_upright(read, tmp_path, orientation):
    image, exif = Image.new("L", (400, 300)), Image.Exif()
    image.paste(255, (10, 20, 110, 70))
    exif[0x0112] = orientation
    image.save(tmp_path / "1.jpg", "PNG", exif=exif)
    with Image.open(tmp_path / "1.jpg") as saved:
        left, top, right, bottom = ImageOps.exif_transpose(saved).getbbox()
    marked = read(coco({"bbox": [10, 20, 100, 50]}, width=400, height=300))
    assert ("1.jpg", left, top, right - left, bottom - top) in marked
    assert ("1.jpg", 10, 20, 100, 50) in read(
        coco({"bbox": [10, 20, 100, 50]}, width=300, height=400)
    )


def voc(file, *objects):
    box = "<bndbox><xmin>11</xmin><ymin>21.0</ymin><xmax>110</xmax><ymax>70</ymax></bndbox>"
    marked = "".join(f"<object>{each}{box}</object>" for each in objects)
    return f"<annotation><filename>{file}</filename>{marked}</annotation>"


def test_a_folder_of_voc_files_finds_its_photos(tmp_path):
    make(tmp_path, *(f"JPEGImages/{n}.jpg" for n in (1, 2, 3, "old")), "Annotations/._1.xml")
    dog, hard = "<name>dog</name><part><name>head</name></part>", "<difficult>1</difficult>"
    files = {
        "1.xml": voc("1.jpg", dog, "<name>cat</name>" + hard),
        "2.XML": voc("old.jpg", "<name>cat</name>"),
        "third.xml": voc(r"C:\photos\3.jpg", dog),
        "other.xml": "<settings/>",
    }
    for name, text in files.items():
        (tmp_path / "Annotations" / name).write_text(text)
    found = shown(labelled(tmp_path / "Annotations", note=id))
    wholes = {"1.jpg": ["dog"], "2.jpg": ["cat"], "3.jpg": ["dog"]}
    assert found == {(f, *box): wholes[f] for f in wholes for box in ((), (10, 20, 100, 50))}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ({"images": []}, "not a COCO file.*`annotations`"),
        (coco(), "no photo has an object"),
        (coco({"category_id": 9}), "annotation 1 is of category 9"),
        (coco({"bbox": [1, 2]}), "a bbox is x, y, width and height"),
        ("<annotation><object>", "the XML is damaged"),
        ("<annotations/>", "no Pascal VOC annotation"),
        (voc("1.jpg", ""), "has no name"),
        (voc("1.jpg", "<name>a</name>").replace(">11<", ">nan<"), "xmin near line 1 is 'nan'"),
    ],
)
def test_a_file_of_objects_that_cannot_be_used_says_why(read, text, message):
    with pytest.raises(BadInput, match=f"objects: .*{message}"):
        read(text, "objects")


def syllabus(*nodes, **settings):
    return Syllabus(CollectionSettings(**settings), nodes, {})


def node(name, *parents):
    return Node(iri=name, name=name, label=name, parents=parents, examples=1, annotations=0)


def filed(root, *folders):
    """Three photos of one size, each with a copy of another name in every folder."""
    for number, folder in enumerate(folders):
        (root / folder).mkdir(parents=True)
        for photo in "abc":
            (root / folder / f"{photo}{number}.jpg").write_text(photo)
    return Walk([root])


def test_copies_under_top_folders_are_sent_once(tmp_path):
    photos = filed(tmp_path, "article/Hat", "colour/Blue", "colour/Red")
    assert shown(syllabus(facets=FACETS).examples(photos, vocabulary=False)) == {
        (f"article/Hat/{photo}0.jpg",): ["article/Hat", "colour/Blue", "colour/Red"]
        for photo in "abc"
    }


@pytest.mark.parametrize(
    ("facets", "message"),
    [
        ([], r"3 of 3 photos have several labels, .*a0.jpg \(Hat, Blue, Red\).*--several"),
        (["article", "colour"], "say --facet colour:several"),
        (["article", "color"], "nearest: colour"),
    ],
)
def test_labels_that_do_not_suit_the_facets_stop_before_anything_is_sent(tmp_path, facets, message):
    photos = filed(tmp_path, "article/Hat", "colour/Blue", "colour/Red")
    with pytest.raises(BadInput, match=message):
        syllabus(facets=facets).examples(photos, vocabulary=False)


def test_many_boxes_do_not_hide_that_their_photos_have_several_labels(tmp_path):
    photos = [photo.showing([("a",), ("b",)]) for photo in filed(tmp_path, "a")]
    photos += [replace(photos[0], box=(x, 0, 20, 20), others=()) for x in range(50)]
    with pytest.raises(BadInput, match="3 of 3 photos"):
        syllabus().examples(photos, vocabulary=False)


def test_an_ancestor_beside_its_descendant_is_one_label(tmp_path):
    photos, known = (
        filed(tmp_path, "Animal", "dog"),
        syllabus(node("animal"), node("dog", "animal")),
    )
    assert len(known.examples(photos, vocabulary=False)) == 6


@pytest.mark.parametrize(
    ("before", "given", "several", "after"),
    [
        (("a:several", "b"), [], None, ("a:several", "b")),
        (("a:several", "b"), ["c", "a"], None, ("a:several", "b", "c")),
        (("a:several", "b"), ["b", "a:one"], None, ("b", "a")),
        (("a:several", "b"), ["none", "a"], None, ("a",)),
        ((), ["a"], True, ("a:several",)),
        (("a:several",), [], False, ("a",)),
    ],
)
def test_facets_are_remembered_and_added_to(before, given, several, after):
    changes = syllabus(facets=before).asking(given, several=several).changes
    assert changes == {"facets": after, "several": False}


def test_a_collection_of_several_that_gains_a_facet_stays_one():
    gained = syllabus(node("dog"), several=True).asking(["colour"], several=None)
    assert gained.changes == {"facets": ("colour",), "several": True}
    assert list(map(str, gained.facets.values())) == ["concept:several", "colour"]
    with pytest.raises(BadInput, match="as in --facet a:several"):
        syllabus().asking(["a", "b"], several=True)
