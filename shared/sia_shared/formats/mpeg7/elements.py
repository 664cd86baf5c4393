"""MPEG-7 elements, and parts that are serialised once and reused in many documents."""

from collections.abc import Iterable
from functools import cache

from lxml import etree

from sia_shared.formats.xmltext import xml_text

Element = etree._Element

MPEG7 = "urn:mpeg:mpeg7:schema:2001"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
XSI_TYPE = f"{{{XSI}}}type"
NAMESPACES = {None: MPEG7, "mpeg7": MPEG7, "xsi": XSI}
GAP = b"<?gap ?>\n"


def root() -> Element:
    return etree.Element(f"{{{MPEG7}}}Mpeg7", nsmap=NAMESPACES)  # type: ignore[arg-type]


def add(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """Appends nested elements such as `Label/Name`, and returns the innermost."""
    for tag in _tags(path):
        parent = etree.SubElement(parent, tag)
    if text is not None:
        parent.text = xml_text(text)
    for name, value in attributes.items():
        parent.set(XSI_TYPE if name == "xsi_type" else name, xml_text(value))
    return parent


@cache
def _tags(path: str) -> list[str]:
    return [f"{{{MPEG7}}}{name}" for name in path.split("/")]


def add_settings(parent: Element, settings: Iterable[tuple[str, str]]) -> None:
    """What MPEG-7 has no element for is said as a setting of the tool."""
    instrument = add(parent, "Instrument")
    add(instrument, "Tool/Name", "SIA")
    for name, value in settings:
        add(instrument, "Setting", name=name, value=value)


def share(value: float) -> str:
    return f"{min(max(value, 0), 1):.4g}"


def serialise(holder: Element, depth: int) -> bytes:
    """The children of a `root()`, as lines indented for that depth in a document."""
    if not len(holder):
        return b""
    etree.indent(holder, level=depth - 1)
    whole = etree.tostring(holder, encoding="utf-8")
    return whole[whole.index(b"\n") + 1 : whole.rindex(b"\n") + 1]


def leave_gap(parent: Element) -> None:
    """Marks where `fill` puts a serialised part. Users' text, being escaped, cannot forge it."""
    parent.append(etree.ProcessingInstruction("gap"))


def fill(document: Element, parts: Iterable[bytes]) -> bytes:
    whole = etree.tostring(document, encoding="UTF-8", xml_declaration=True, pretty_print=True)
    *heads, tail = whole.split(GAP)
    filled = (head.rstrip(b" ") + part for head, part in zip(heads, parts, strict=True))
    return b"".join([*filled, tail])
