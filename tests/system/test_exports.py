"""Exports from the command line and the gateway, in the hands of other tools' readers."""

import csv
import io
import json
from itertools import product

import numpy as np
import pytest
from PIL import Image

from sia.files import Photo
from tests import patterns
from tests.readers import in_calamine, in_datumaro, in_label_studio
from tests.shared.photos import lists


def on_a_backdrop(concept, number, margin):
    canvas = Image.new("RGB", (160 + 2 * margin, 120 + 2 * margin), "white")
    canvas.paste(Image.open(io.BytesIO(patterns.photo(concept, number))), (margin, margin))
    canvas.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.mark.filterwarnings("ignore:__array__ implementation")
def test_coco_holds_the_masks_of_found_and_drawn_regions(system, name, tmp_path):
    for concept, number in product(patterns.KNOWN, range(6)):
        (tmp_path / concept).mkdir(exist_ok=True)
        example = on_a_backdrop(concept, number, margin=10 + 3 * number)
        (tmp_path / concept / f"{number}.jpg").write_bytes(example)
    client = system.client
    client.learn(name, tmp_path, profile="classic")
    found = client.annotate(on_a_backdrop("red", 40, 100), name, file="found.jpg", regions=True)
    plain = client.annotate(on_a_backdrop("blue", 40, 100), name, file="drawn.jpg")
    client.draw(plain.id, (90, 90, 180, 140), [((110, 110), (250, 210), (250, 110), (110, 210))])

    served = system.http.get(f"/v1/collections/{name}/annotations", params={"format": "coco"})
    read = in_datumaro(served.content, tmp_path)
    stored = client.mask(found.id), client.mask(plain.id, 0)
    for file, concept, png in zip(("found", "drawn"), ("red", "blue"), stored, strict=True):
        subject = np.asarray(Image.open(io.BytesIO(png)))
        [(label, mask)] = [(a, b.image == 1) for a, b in read[file] if b.type.name == "mask"]
        assert label == concept
        assert (mask & subject).sum() > 0.9 * (mask | subject).sum()
    assert json.loads(system.sia("search", "-c", name, "-f", "coco").stdout) == served.json()


def test_label_studio_and_excel_read_what_annotate_writes(system, stripes, tmp_path):
    (photo := tmp_path / "é.jpg").write_bytes(patterns.photo("red", 40))
    annotate = ("annotate", photo, "-c", stripes, "-f")
    config = system.sia("legend", "-c", stripes, "--for", "label-studio").stdout
    printed = system.sia(*annotate, "label-studio", "--base", "https://example.org").stdout
    [task] = in_label_studio(printed, config.encode())
    assert task["data"]["image"] == "https://example.org/%C3%A9.jpg"
    assert task["predictions"][0]["result"][0]["value"] == {"choices": ["red"]}
    asked = {"format": "label-studio", "base": "https://example.org"}
    assert system.http.get(f"/v1/collections/{stripes}/annotations", params=asked).json() == [task]

    system.sia(*annotate[:-1], "-o", tmp_path / "out.xlsx")  # the suffix names the format
    [row] = in_calamine((tmp_path / "out.xlsx").read_bytes())["Annotations"]
    assert (row["file"], row["concept"]) == ("é.jpg", "red")
    labels = json.loads(system.client.labelling_config("cvat", stripes))
    assert {each["name"] for each in labels} >= set(patterns.KNOWN)


def test_each_facet_and_a_rejection_reach_the_exports(system, name, tmp_path):
    tones = {"red": "warm", "green": "cool", "blue": "cool"}
    examples = [
        Photo(path, str(path), concept=("hue", hue), others=(("tone", tones[hue]),))
        for hue in tones
        for path in (patterns.folder(tmp_path / "examples", concepts=[hue]) / hue).iterdir()
    ]
    client = system.client
    client.learn(name, examples, profile="classic", settings={"facets": ("hue", "tone")})
    (photo := tmp_path / "1.jpg").write_bytes(patterns.photo("red", 40))
    system.sia("annotate", photo, "-c", name, "-f", "xmp")
    assert lists(tmp_path / "1.jpg.xmp")[1] == ["hue|red", "tone|warm"]

    [answer] = client.search("", name)
    client.feedback(answer.id, "warm", relevant=False)
    [row] = csv.DictReader(io.StringIO(system.sia("search", "-c", name, "-f", "csv").stdout))
    assert (row["hue"], row["rejected"]) == ("red", "warm")
    assert row["tone"] in ("", "cool")
