import pytest
from PIL import Image

from sia.catalogue import labelled, with_boxes
from sia.files import Photo, Walk
from sia_shared.errors import BadInput
from tests.client.test_files import make
from tests.needs import data
from tests.workbooks import xlsx


@pytest.fixture
def notes():
    return []


@pytest.fixture
def boxes(tmp_path, notes):
    make(tmp_path, "photos/a/1.jpg", "photos/cafe\u0301.jpg")
    Image.new("RGB", (400, 300)).save(tmp_path / "photos/a/1.jpg")

    def read(rows, header="file,x,y,width,height\n", **columns):
        (tmp_path / "boxes.csv").write_text(header + rows, encoding="utf-8")
        photos = with_boxes(
            tmp_path / "photos", tmp_path / "boxes.csv", columns=columns, note=notes.append
        )
        return [photo.box for photo in photos]

    return read


@pytest.mark.parametrize(
    "file",
    [
        *("a/1.jpg", "photos/a/1.jpg", "./a/1.jpg", r"photos\a\1.jpg", "A/1.JPG", "1.jpg", "a/1"),
        *(r"D:\Survey\a\1.jpg", r"\\nas\photos\a\1.jpg", "file:///Users/me/My%20Photos/a/1.jpg"),
    ],
)
def test_a_row_names_a_photo_from_the_csv_or_from_the_path(boxes, file):
    assert boxes(f"{file},1,2,3,4") == [(1, 2, 3, 4), None]


def test_several_rows_give_several_photos_and_a_repeat_counts_once(boxes):
    rows = "café.jpg,1,2,3,4\ncafé.jpg,5,6,7,800\ncafé.jpg,1,2,3,4\na/1.jpg,,,,"
    assert boxes(rows) == [None, (1, 2, 3, 4), (5, 6, 7, 800)]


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
        ("a/1.jpg,10,20,50,60\n" * 3, "may be percentages"),
        ("a/1.jpg,10%,20%,50px,60px", "mix percent and pixels"),
        (",1,2,3,4", "line 2 names no file"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(boxes, rows, message):
    with pytest.raises(BadInput, match=f"boxes.csv: .*{message}"):
        boxes(rows)


def test_rows_that_name_no_photo_and_photos_with_no_row_are_reported(boxes, notes):
    assert boxes("gone.jpg,1,2,3,4\na/1.jpg,1,2,3,400\nb/1.jpg,5,6,7,8") == [(1, 2, 3, 400), None]
    assert [note.partition(": ")[2] for note in notes] == [
        "Left out rows that name no photo, such as 'gone.jpg': lines 2, 4",
        "Photos that have no row are taken whole: cafe\u0301.jpg",
    ]


def test_a_row_never_goes_to_a_namesake_in_another_folder(boxes, tmp_path, notes):
    make(tmp_path, "photos/b/1.jpg")
    rows = "1.jpg,1,1,1,400\nD:\\c\\1.jpg,2,2,2,400\nD:\\b\\1.jpg,3,3,3,400"
    assert boxes(rows) == [None, (3, 3, 3, 400), None]
    assert any("could mean several photos, such as '1.jpg': line 2" in note for note in notes)


@pytest.mark.parametrize(
    ("header", "row", "columns"),
    [
        ("xmin,ymin,xmax,ymax", "40,60,240,210", {}),
        ("width,height,xmin,ymin,xmax,ymax", "400,300,40,60,240,210", {}),
        ("cx,cy,w,h", "140,135,200,150", {}),
        ("x_center,y_center,width,height", "0.35,0.45,0.5,0.5", {}),
        ("left,top,right,bottom", "0.1,0.2,0.6,0.7", {}),
        ("x,y,width,height", "0.1,0.2,0.5,0.5", {"unit": "fractions"}),
        ("x,y,width,height", "0.35,0.45,0.5,0.5", {"centre-x": "x", "center-y": "y"}),
        ("x,y,width,height", "10,20,50,50", {"unit": "percent"}),
        ("x,y,width,height", "10%,20%,50%,50%", {}),
        ("x (%),y (%),width (%),height (%)", "10,20,50,50", {}),
        ("x,y,width,height\n,%,%,%,%", "10,20,50,50", {}),
        ("x,y,width,height,unit", "10,20,50,50,percent", {}),
        ("col,row,w,h", "40,60,200,150", {"x": "col", "y": "row"}),
    ],
)
def test_corners_centres_and_shares_give_the_same_pixels(boxes, header, row, columns):
    assert boxes(f"a/1.jpg,{row}", f"file,{header}\n", **columns)[0] == (40, 60, 200, 150)


def test_shares_are_of_the_upright_photo(boxes, tmp_path):
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", (400, 300)).save(tmp_path / "photos/a/1.jpg", exif=exif)
    assert boxes("a/1.jpg,10%,20%,50%,50%")[0] == (30, 80, 150, 200)


def test_lengths_on_paper_are_refused(boxes):
    with pytest.raises(BadInput, match="the boxes are in 'mm'"):
        boxes("a/1.jpg,1,2,3,4", "file,x (mm),y (mm),width (mm),height (mm)\n")


def test_one_workbook_gives_each_box_its_own_concept(tmp_path):
    make(tmp_path, "1.jpg")
    rows = [["1.jpg", "cat", 0, 0, 200, 200], ["1.jpg", "Pet > dog", 200, 0, 200, 200]]
    (table := tmp_path / "objects.xlsx").write_bytes(xlsx(["file", "label", *"xywh"], *rows))
    photos = with_boxes(labelled(table, note=id), table, note=id)
    assert [(each.concept, each.box[0]) for each in photos] == [
        (("cat",), 0),
        (("Pet", "dog"), 200),
    ]


def test_labels_from_another_computer_find_their_photos(tmp_path):
    make(tmp_path, "photos/north/IMG_1.JPG", "photos/south/IMG_1.JPG")
    rows = "file,concept\nD:\\Survey\\north\\img_1.jpg,fox\nD:\\Survey\\south\\IMG_1.JPG,deer\n"
    (table := tmp_path / "labels.csv").write_text(rows)
    with pytest.warns(UserWarning, match="Found 2 of its photos under other paths"):
        photos = labelled(table, tmp_path / "photos")
    assert [(each.file, *each.concept) for each in photos] == [
        ("north/IMG_1.JPG", "fox"),
        ("south/IMG_1.JPG", "deer"),
    ]
    with pytest.raises(BadInput, match=r"none of its photos was found .* Give the folder"):
        labelled(table)


@pytest.mark.parametrize("part", ["examples", "queries"])
def test_every_pet_finds_its_head(part):
    photos = list(with_boxes(Walk([data("pets") / part]), data("pets") / "heads.csv", note=id))
    assert len(photos) > 200
    assert all(photo.box for photo in photos)


def test_labels_find_their_photos_and_keep_missing_ones(tmp_path, notes):
    make(tmp_path, "photos/cafe\u0301.jpg", "beside.jpg")
    rows = "File,Label\ncafé.jpg,Fruit > Apple\nbeside.jpg,<b>&\ngone.jpg,Kiwi\nunsorted.jpg,\n"
    (tmp_path / "labels.csv").write_text(rows, encoding="utf-8")
    assert labelled(tmp_path / "labels.csv", tmp_path / "photos", note=notes.append) == [
        Photo(tmp_path / "photos/cafe\u0301.jpg", "café.jpg", concept=("Fruit", "Apple")),
        Photo(tmp_path / "beside.jpg", "beside.jpg", concept=("<b>&",)),
        Photo(tmp_path / "photos/gone.jpg", "gone.jpg", concept=("Kiwi",)),
    ]
    assert notes[-1].endswith("labels.csv: Left out rows with no concept: line 5")


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"cannot read .*labels\.csv: No such file"):
        labelled(tmp_path / "labels.csv", None)
