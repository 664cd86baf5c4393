"""An evaluation as one HTML page, with no script and nothing to fetch."""

from importlib.resources import files
from pathlib import Path

from lxml import etree

from sia.outputs import write_under
from sia.report import answers, thesis
from sia.report.markup import tag
from sia_shared.wire.evaluation import Evaluation


def write(evaluation: Evaluation, folder: Path, collection: str = "") -> Path:
    """Write `index.html` in `folder`, and return its path."""
    title = f"Evaluation of {collection}" if collection else "Evaluation"
    style = etree.Element("style")
    style.text = files(__name__).joinpath("page.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        style,
    )
    main = tag("main", tag("h1", title))
    for facet in evaluation.facets.values():
        main.extend([tag("h2", facet.facet)] if len(evaluation.facets) > 1 else [])
        main.extend(answers.sections(facet))
    if evaluation.experiments:
        main.extend(thesis.sections(evaluation.experiments))
    page = tag("html", head, tag("body", main), lang="en")
    html = etree.tostring(page, method="html", encoding="utf-8", doctype="<!doctype html>")
    return write_under(folder, "index", ".html", html)
