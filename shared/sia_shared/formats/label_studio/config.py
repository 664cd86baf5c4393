"""The labelling configuration: a control for each facet, on the image and on its boxes."""

import re
from typing import NamedTuple

from lxml import etree

from sia_shared.formats.legend import Legend, Question
from sia_shared.formats.xmltext import xml_text

IMAGE = "image"
MANY = 20
"""More labels than this get a field to search them."""


class Controls(NamedTuple):
    """The names of a facet's two controls, by which predictions refer to them."""

    facet: Question
    of_image: str
    of_box: str


def controls(legend: Legend) -> list[Controls]:
    """Names are plain words, since Label Studio gives a meaning to several other characters."""
    taken, found = {IMAGE}, []
    for facet in legend.facets:
        name = re.sub(r"\W+", "_", facet.name)
        while name in taken:
            name += "_"
        taken.add(name)
        found.append(Controls(facet, name, f"{name}-boxes"))
    return found


def value_of(name: str) -> str:
    """A concept's name as results hold it."""
    return xml_text(name)


def write(legend: Legend) -> bytes:
    """The first facet labels the boxes, and the others are asked of whichever box is selected."""
    view = etree.Element("View")
    etree.SubElement(view, "Image", name=IMAGE, value="$image", zoomControl="true")
    for position, (facet, of_image, of_box) in enumerate(controls(legend)):
        _add_heading(view, f"{facet.name}: the whole image")
        _add_choices(view, of_image, facet)
        _add_heading(view, f"{facet.name}: a box")
        if position:
            _add_choices(view, of_box, facet).set("perRegion", "true")
        else:
            if len(facet.concepts) > MANY:
                etree.SubElement(view, "Filter", name=f"{of_box}-filter", toName=of_box)
            _add_control(view, "RectangleLabels", "Label", of_box, facet)
    return etree.tostring(view, encoding="utf-8", pretty_print=True)


def _add_heading(view: etree._Element, text: str) -> None:
    etree.SubElement(view, "Header", value=_shown(text))


def _add_choices(view: etree._Element, name: str, facet: Question) -> etree._Element:
    control = _add_control(view, "Choices", "Choice", name, facet)
    control.set("layout", "select" if len(facet.concepts) > MANY else "inline")
    return control


def _add_control(
    view: etree._Element, tag: str, option: str, name: str, facet: Question
) -> etree._Element:
    choice = "multiple" if facet.several else "single"
    control = etree.SubElement(view, tag, name=name, toName=IMAGE, choice=choice)
    for value in map(value_of, facet.concepts.values()):
        added = etree.SubElement(control, option, value=_shown(value))
        if _shown(value) != value:
            added.set("alias", value)
    return control


def _shown(text: str) -> str:
    """An invisible character keeps Label Studio from replacing `$word` by the task's field."""
    return xml_text(text).replace("$", "$\N{WORD JOINER}")
