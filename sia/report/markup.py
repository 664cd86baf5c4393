"""The page's building blocks. It is built as a tree, so users' text can only ever be text."""

import re
from collections.abc import Iterable, Sequence

from lxml import etree

from sia.printable import printable

Element = etree._Element
Content = Element | str


def tag(name: str, /, *content: Content, **attributes: object) -> Element:
    """`kind` is the CSS class."""
    named = {"class" if key == "kind" else key: str(value) for key, value in attributes.items()}
    element = etree.Element(name, named)
    for each in content:
        if not isinstance(each, str):
            element.append(each)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + _legal(each)
        else:
            element.text = (element.text or "") + _legal(each)
    return element


def section(title: str, note: str, *content: Content) -> Element:
    return tag("section", tag("h3", title), tag("p", note, kind="note"), *content)


def table(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", each, scope="col") for each in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), kind="scroll", tabindex=0)


def percent(rate: float | None) -> str:
    return "\N{EN DASH}" if rate is None else f"{rate:.1%}"


def bar(rate: float | None) -> Element:
    fill = tag("span", style=f"width:{rate or 0:.1%}")
    return tag("span", tag("span", percent(rate)), tag("span", fill, kind="track"), kind="bar")


def _legal(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
