"""The ranker's CPU time and memory on made-up vectors: `python -m benchmarks.ranking`."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from sia_ranker.exploring.discover import discover
from sia_ranker.facets.fit import fit_facets
from sia_ranker.facets.model import CollectionModel
from sia_ranker.fitting.fit import fit
from sia_ranker.index.examples import Example
from sia_ranker.names.table import Names
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import unit
from sia_shared.domain.descriptors import NAMING
from sia_shared.wire.reports import Tuning
from tests.ranker import made_up

SIZES = ((30, 6), (100, 10), (500, 20), (1000, 100))
QUERIES = 200


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def rank(concepts, each, folder):
    sizes = {f"c{n}": each for n in range(concepts)}
    examples, taxonomy = made_up.examples(sizes, views=3), made_up.taxonomy(sizes)
    queries = [made_up.image(f"c{n % concepts}", n) for n in range(QUERIES)]
    model, fitting = timed(fit_facets, examples, taxonomy, Tuning(), {})
    model.save(path := Path(folder) / f"{concepts}x{each}")
    model = CollectionModel.load(path)
    model.answers(queries[:1], taxonomy)
    _, answering = timed(lambda: [model.answers([query], taxonomy) for query in queries])
    _, amending = timed(model.amended, [Example("new", "c1", queries[0])], [], taxonomy)
    print(
        f"| {concepts} x {each} | {fitting:.1f} s | {answering / QUERIES * 1000:.2f} ms"
        f" | {amending * 1000:.0f} ms | {path.stat().st_size / 1e6:.0f} MB |"
    )
    return [example.vectors for example in examples]


def among_names(count):
    """With the names of so many concepts, the first thirty of which have examples."""
    looks, how = (
        [f"c{n}" for n in range(count)],
        {"telling": ("vit", NAMING), "profile": "balanced"},
    )
    random, taxonomy = np.random.default_rng(0), made_up.taxonomy(looks)
    texts = dict(zip(looks, 0.17 * unit(random.standard_normal((count, 768))), strict=True))
    texts |= {look: made_up.text(look) for look in looks[:50]}
    names = Names.of([Wording(look, look, look, look) for look in looks], texts)
    examples = made_up.examples(dict.fromkeys(looks[:30], 6), **how)
    model, _ = fit(examples, taxonomy, Tuning(profile="balanced"), names)
    queries = [made_up.image(looks[n % 50], n, **how) for n in range(QUERIES)]
    _, first = timed(model.answer, queries[:1], taxonomy)
    _, answering = timed(lambda: [model.answer([query], taxonomy) for query in queries])
    print(f"{count} names: {answering / QUERIES * 1000:.2f} ms an answer, {first:.2f} s the first")


def main():
    print("| Concepts x examples | Fit | Answer | Feedback | Model |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for concepts, each in SIZES:
            images = rank(concepts, each, folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"\npeak memory, the examples included: {peak / 1e6:.1f} GB")
    _, seconds = timed(discover, images, range(len(images)), [frozenset()] * len(images), ["vit"])
    print(f"discovery among {len(images)} images: {seconds:.1f} s")
    for count in (50, 2000, 50_000):
        among_names(count)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
