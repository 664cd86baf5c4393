import pytest

from sia.catalogue import labelled, with_boxes
from sia.files import Photo, Walk
from sia_shared.errors import BadInput
from tests.client.test_files import make
from tests.needs import data


@pytest.fixture
def boxes(tmp_path):
    make(tmp_path, "photos/a/1.jpg", "photos/cafe\u0301.jpg")

    def read(rows, header="file,x,y,width,height\n"):
        (tmp_path / "boxes.csv").write_text(header + rows, encoding="utf-8")
        photos = with_boxes(iter(Walk([tmp_path / "photos"])), tmp_path / "boxes.csv")
        return [photo.box for photo in photos]

    return read


@pytest.mark.parametrize("file", ["a/1.jpg", "photos/a/1.jpg", "./a/1.jpg", r"photos\a\1.jpg"])
def test_a_row_names_a_photo_from_the_csv_or_from_the_path(boxes, file):
    assert boxes(f"{file},1,2,3,4") == [(1, 2, 3, 4), None]


def test_several_rows_give_several_photos_and_a_repeat_counts_once(boxes):
    rows = "café.jpg,1,2,3,4\ncafé.jpg,5,6,7,8\ncafé.jpg,1,2,3,4\na/1.jpg,,,,"
    assert boxes(rows) == [None, (1, 2, 3, 4), (5, 6, 7, 8)]


def test_a_spreadsheet_gives_the_same_boxes(boxes):
    header = "My boxes\r\n\r\nFile Name;Left;Top;W;H\r\n"
    assert boxes("a/1.jpg;1,0;2.2;2,9;4.0e+02\r\n", header) == [(1, 2, 3, 400), None]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("other.jpg,1,2,3,4", "no row names any of the photos; its first names 'other.jpg'"),
        ("a/1.jpg,1,2,wide,4", "line 2: width is 'wide'"),
        ("a/1.jpg,-1,2,3,4", "line 2: x is '-1'"),
        ("a/1.jpg,1.234,2,3,400", "may be thousands or a fraction"),
        ("a/1.jpg,0.1,0.2,0.7,0.8", "given as fractions.*--column unit=fractions"),
        ("a/1.jpg,0.1,0.2,0.7,0.8\na/1.jpg,1,2,300,400", "line 2: .*not as fractions"),
        ("a/1.jpg,10.5,20,50,62.5", "may be percentages.*--column unit=percent"),
        (",1,2,3,4", "line 2 names no file"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(boxes, rows, message):
    with pytest.raises(BadInput, match=f"boxes.csv: .*{message}"):
        boxes(rows)


@pytest.mark.parametrize("part", ["examples", "queries"])
def test_every_pet_finds_its_head(part):
    photos = list(with_boxes(Walk([data("pets") / part]), data("pets") / "heads.csv"))
    assert len(photos) > 200
    assert all(photo.box for photo in photos)


def test_labels_find_their_photos_and_keep_missing_ones(tmp_path):
    make(tmp_path, "photos/cafe\u0301.jpg", "beside.jpg")
    rows = "File,Label\ncafé.jpg,Fruit > Apple\nbeside.jpg,<b>&\ngone.jpg,Kiwi\nunsorted.jpg,\n"
    (tmp_path / "labels.csv").write_text(rows, encoding="utf-8")
    assert labelled(tmp_path / "labels.csv", tmp_path / "photos") == [
        Photo(tmp_path / "photos/cafe\u0301.jpg", "café.jpg", concept=("Fruit", "Apple")),
        Photo(tmp_path / "beside.jpg", "beside.jpg", concept=("<b>&",)),
        Photo(tmp_path / "photos/gone.jpg", "gone.jpg", concept=("Kiwi",)),
    ]


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"cannot read .*labels\.csv: No such file"):
        labelled(tmp_path / "labels.csv", None)
