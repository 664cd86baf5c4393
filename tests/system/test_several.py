"""A facet of several, from learning to feedback."""

import io
from itertools import combinations

from PIL import Image

from sia.files import Photo
from tests import patterns


def halves(colours, number):
    """A photo with a side of each colour's pattern, or both sides of one."""
    whole = Image.new("RGB", (160, 120))
    for side, colour in enumerate((colours[0], colours[-1])):
        half = patterns.photo(colour, 2 * number + side, size=(80, 120))
        whole.paste(Image.open(io.BytesIO(half)), (80 * side, 0))
    whole.save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def test_a_photo_gets_each_of_its_keywords_and_feedback_counts_at_once(system, tmp_path):
    client, photos = system.client, []
    for colours in (*combinations(patterns.KNOWN, 1), *combinations(patterns.KNOWN, 2)):
        for number in range(5):
            (path := tmp_path / f"{'-'.join(colours)}-{number}.jpg").write_bytes(
                halves(colours, number)
            )
            first, *others = ((colour,) for colour in colours)
            photos.append(Photo(path, path.name, concept=first, others=tuple(others)))
    learned = client.learn("stripes", photos, profile="classic", settings={"several": True})
    assert (learned.fit.examples, learned.fit.several.photos) == (45, 30)
    assert learned.fit.several.mean_average_precision > 0.95

    def annotated(name, data):
        (tmp_path / name).write_bytes(data)
        return client.annotate(tmp_path / name, "stripes")

    def given(annotation):
        return sorted(label.concept.label for label in annotation.labels)

    both = annotated("both.jpg", data := halves(("red", "blue"), 20))
    assert given(both) == ["blue", "red"]
    assert given(annotated("one.jpg", halves(("green",), 20))) == ["green"]
    other = annotated("other.jpg", halves(("gold",), 20))
    assert (other.verdict, other.labels) == ("unknown", ())

    assert given(client.feedback(both.id, "blue", relevant=False)) == ["red"]
    Image.open(io.BytesIO(data)).save(copy := io.BytesIO(), "JPEG", quality=90)
    assert given(annotated("copy.jpg", copy.getvalue())) == ["red"]
