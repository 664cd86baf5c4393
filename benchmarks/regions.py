"""How well regions find an animal, and two dogs in one image: `python -m benchmarks.regions`.

The method was developed on the even-numbered photos, so this measures the odd-numbered ones.
"""

import random
import time

import cv2
import numpy as np

from sia_extractor import regions
from sia_extractor.decode import decode
from sia_extractor.describe import describe
from sia_ranker.answering.subjects import Subject, merge
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_shared.domain.descriptors import PROFILES
from sia_shared.domain.taxonomy import Concept, Taxonomy
from sia_shared.wire.reports import Tuning
from tests.needs import DATA

PAIRS = 150
SEED = 1
FAST = PROFILES["fast"]


def read(path):
    return decode(path.read_bytes()).pixels


def iou(mask, truth):
    """The band that the truth leaves undecided is not scored."""
    animal, background = truth == 255, truth == 0
    return (mask & animal).sum() / (animal | mask & background).sum()


def measure_masks():
    unaided, boxed = [], []
    for photo in sorted((DATA / "masks").glob("*.jpg"))[1::2]:
        pixels, truth = read(photo), read(photo.with_suffix(".png"))[..., 0]
        box = cv2.boundingRect((truth > 0).astype(np.uint8))
        unaided.append(iou(regions.propose(pixels).foreground, truth))
        boxed.append(iou(regions.refine(pixels, box), truth))
    print(f"mean IoU of {len(boxed)}: {np.mean(unaided):.3f} unaided, {np.mean(boxed):.3f} boxed")


def learn_breeds():
    """Returns a function from an image to the breeds that its regions match."""
    photos = sorted((DATA / "dogs30" / "examples").glob("*/*.jpg"))
    examples = [
        Example(p.name, p.parent.name, describe(read(p), FAST, example=True)) for p in photos
    ]
    parents = {"dog": (), **{example.concept: ("dog",) for example in examples}}
    concepts = {n: Concept(iri=n, name=n, label=n, parents=up) for n, up in parents.items()}
    taxonomy = Taxonomy("dog", concepts)
    model, _ = fit(examples, taxonomy, Tuning())

    def breeds(pixels):
        candidates = regions.propose(pixels).subjects
        crops = [pixels, *(each.crop(pixels) for each in candidates)]
        whole, *answers = model.answer([describe(crop, FAST) for crop in crops], taxonomy)
        subjects = [
            Subject(each.box, each.area, answer, index, each.guess)
            for index, (each, answer) in enumerate(zip(candidates, answers, strict=True))
        ]
        return {s.answer.concept for s in merge(subjects, whole) if s.answer.verdict == "match"}

    return breeds


def join(photos, axis):
    """The photos one after the other along `axis`, scaled to the same size across it."""
    images = [read(photo) for photo in photos]
    scales = [375 / image.shape[1 - axis] for image in images]
    scaled = [
        cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for image, scale in zip(images, scales, strict=True)
    ]
    return np.concatenate(scaled, axis)


def measure_dogs():
    breeds = learn_breeds()
    photos = sorted((DATA / "dogs30" / "queries").glob("*/*.jpg"))[1::2]
    pairs = [(a, b) for a in photos for b in photos if a.parent != b.parent]
    pairs = random.Random(SEED).sample(pairs, PAIRS)
    for layout, axis in (("side by side", 1), ("stacked", 0)):
        found = [{p.parent.name for p in pair} <= breeds(join(pair, axis)) for pair in pairs]
        print(f"both of two dogs matched, {layout}: {np.mean(found):.1%} of {PAIRS}")

    start = time.process_time()
    extra = [len(breeds(read(photo))) > 1 for photo in photos]
    each = (time.process_time() - start) / len(photos)
    print(f"single dogs given a second breed: {np.mean(extra):.1%} of {len(photos)}")
    print(f"from file to subjects: {each * 1000:.0f} ms of CPU")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    measure_masks()
    measure_dogs()
