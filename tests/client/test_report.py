from dataclasses import replace

from lxml import html

from sia import report
from sia_shared.wire.evaluation import (
    ConceptFigures,
    Curve,
    Evaluation,
    Experiments,
    ReliabilityBin,
    VerdictFigures,
)
from sia_shared.wire.reports import Confusion, TreeNode

HOSTILE = "<script>alert(1)</script>&"
CURVE = Curve(name="combined", precision=(0.5, 0.25), recall=(0.0, 1.0))
EVALUATION = Evaluation(
    profile="fast",
    queries=8,
    top1=0.625,
    top3=1.0,
    precision=0.75,
    verdicts={"match": VerdictFigures(count=8, coverage=1.0, precision=0.75)},
    calibration_error=0.031,
    reliability=(ReliabilityBin(low=0.9, high=1, count=8, confidence=0.95, accuracy=0.625),),
    concepts=(
        ConceptFigures(concept="x:a", label="柴犬\x07", queries=4, top1=1, matched=1, precision=1),
        ConceptFigures(concept="x:b", label=HOSTILE, queries=4, top1=0, matched=0, precision=None),
    ),
    confused=(Confusion(concept="x:b", taken_for="x:unqueried", count=3),),
    labels={"x:a": "柴犬\x07", "x:b": HOSTILE, "x:unqueried": "unqueried"},
    strangers=2,
    stranger_verdicts={"unknown": 1.0},
    experiments=Experiments(
        top1=0.25,
        descriptors=(CURVE,),
        tree=(
            TreeNode(depth=0, pairs=9, similar=0.5, descriptor="ehd", threshold=0.4, near=2, far=1),
            TreeNode(depth=1, pairs=5, similar=0.0),
            TreeNode(depth=1, pairs=4, similar=1.0),
        ),
        tree_score=0.6,
        weights={"ehd": 1.0, "scd": 0.0},
        normalizations=(CURVE,),
        votes={"avr": (0.25, 0.5, 0.25)},
    ),
)


def page(evaluation, tmp_path, *others):
    evaluation = replace(evaluation, facets={each.facet: each for each in (evaluation, *others)})
    written = report.write(evaluation, tmp_path / "new", "pets")
    assert written == tmp_path / "new/index.html"
    return html.fromstring(written.read_bytes())


def test_the_page_gives_the_figures_with_the_weakest_concept_first(tmp_path):
    read = page(EVALUATION, tmp_path)
    assert read.xpath("//dd/text()") == ["62.5%", "100.0%", "75.0%", "0.031"]
    assert read.xpath("//section[h3='Concepts']//td[1]/text()") == [HOSTILE, r"柴犬\x07"]
    assert read.xpath("//section[h3='Most confused']//td/text()") == [f"{HOSTILE} → unqueried", "3"]
    assert read.xpath("//details/div")[0].text_content() == "Yes: 4 pairs, 100% of one concept"


def test_a_curve_is_drawn_to_the_scale_of_its_axes(tmp_path):
    [plot, _] = page(EVALUATION, tmp_path).xpath("//figure/svg")
    assert plot.xpath("text[@class='left']/text()")[-1] == "50%"
    assert plot.xpath("g/polyline/@points") == ["56.0,14.0 440.0,142.0"]


def test_the_page_runs_and_fetches_nothing(tmp_path):
    assert page(EVALUATION, tmp_path).xpath("//script | //@src | //@href") == []


def test_an_evaluation_of_strangers_alone_still_makes_a_page(tmp_path):
    nothing = dict.fromkeys(["top1", "top3", "precision", "calibration_error", "experiments"])
    empty = replace(EVALUATION, queries=0, reliability=(), concepts=(), confused=(), **nothing)
    assert page(empty, tmp_path).xpath("//h3/text()") == ["Strangers"]


def test_each_facet_has_its_part_with_the_figures_that_suit_it(tmp_path):
    rates = {"recall": 0.5, "mean_average_precision": 0.9, "examples": 3}
    read = page(EVALUATION, tmp_path, replace(EVALUATION, facet="things", several=True, **rates))
    assert read.xpath("//h2/text()")[:2] == ["concept", "things"]
    assert read.xpath("//dd/text()")[4:] == ["75.0%", "50.0%", "90.0%"]
    assert "examples already: 3." in read.text_content()
