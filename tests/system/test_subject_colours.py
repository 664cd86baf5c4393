"""A facet of colour, from photos whose backdrops have colours of their own."""

import io
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sia.files import Photo
from sia_shared.domain.descriptors import SUBJECT
from sia_shared.domain.vectors import unpack
from tests.patterns import COLOURS, KNOWN

SHAPES = {"bar": (20, 45, 100, 75), "post": (45, 20, 75, 100)}


def staged(shape, colour, number):
    """On one of the other colours."""
    rng = np.random.default_rng([number, len(shape), len(colour)])
    backdrop = [each for each in COLOURS if each != colour][number % 3]
    image = Image.new("RGB", (120, 120), COLOURS[backdrop])
    ImageDraw.Draw(image).rectangle(tuple(SHAPES[shape] + rng.integers(-4, 5, 4)), COLOURS[colour])
    noisy = (np.asarray(image) + rng.normal(0, 4, (120, 120, 3))).clip(0, 255)
    Image.fromarray(noisy.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def catalogue(tmp_path):
    photos = []
    for shape, colour, number in product(SHAPES, KNOWN, range(3)):
        (path := tmp_path / f"{shape}-{colour}-{number}.png").write_bytes(
            staged(shape, colour, number)
        )
        photos.append(
            Photo(path, path.name, concept=("shape", shape), others=(("colour", colour),))
        )
    return photos


def described_with(system, annotation):
    record = system.backend.store.annotations.get(annotation.id, vectors=True)
    return set(unpack(record.whole.vectors))


def test_the_subjects_colours_are_described_once_a_facet_gains_by_them(system, name, catalogue):
    client = system.client
    client.learn(name, catalogue, profile="classic", settings={"facets": ("shape",)})
    early = client.annotate(staged("bar", "red", 7), name)
    assert not described_with(system, early) & {*SUBJECT}
    client.feedback(early.id, "bar")
    client.catch_up(name)

    learned = client.learn(name, settings={"facets": ("shape", "colour")})
    assert list(learned.facets) == ["shape", "colour"]
    assert learned.fit == learned.facets["shape"]
    assert sum(learned.facets["colour"].weights.get(each, 0) for each in SUBJECT) >= 0.5
    for shown in (("bar", "red"), ("post", "green"), ("bar", "blue")):
        annotation = client.annotate(staged(*shown, 8), name)
        assert tuple(label.candidates[0].name for label in annotation.labels) == shown

    client.feedback(annotation.id, "blue")
    client.catch_up(name)
    counts = {facet: report.examples for facet, report in client.learned(name).facets.items()}
    assert counts == {"shape": len(catalogue) + 1, "colour": len(catalogue) + 1}
