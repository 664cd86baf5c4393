"""An XMP packet edited in place, so that whatever else it holds comes through untouched."""

import hashlib
from collections.abc import Iterable
from copy import deepcopy
from functools import cache

from lxml import etree

from sia_shared.errors import BadInput
from sia_shared.formats.xmltext import xml_text

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
    # Exiv2 appends a slash to a namespace that ends in neither `/` nor `#`.
    "sia": "urn:sia:xmp/1.0/",
}
PREFIXES = {uri: prefix for prefix, uri in NAMESPACES.items()} | {
    "http://ns.microsoft.com/photo/1.0": "MicrosoftPhoto",
    "urn:sia:terms:": "sia",  # version 0.1.0's
    "urn:sia:terms:/": "sia",
}
EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>
<?xpacket end="w"?>""".encode()
DEFAULT_LANGUAGE = "x-default"
TRANSLATED_FIELDS = {"Iptc4xmpExt:AOTitle"}
"""The fields of structures that are language alternatives."""

Element = etree._Element
Item = str | dict[str, str] | Element
"""Of an array: a text, a structure of texts, or an `rdf:li` as it was read."""


class Packet:
    """Properties are named `prefix:name`. Tools write them as elements or as attributes."""

    def __init__(self, document: bytes | None = None, *, forgiving: bool = False) -> None:
        """Raises `BadInput` if it is not XMP. `forgiving` reads a damaged one as far as it goes."""
        parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, recover=forgiving)
        document = document or b""
        if b"\0" not in document[:4]:  # not UTF-16, in which a zero is half of a letter
            document = document.rstrip(b"\0").strip()
        try:
            root = etree.fromstring(document or EMPTY, parser)
        except etree.XMLSyntaxError as error:
            raise BadInput(f"the sidecar is not well-formed XML: {error.msg}") from error
        rdf = None if root is None else next(root.iter(_tag("rdf:RDF")), None)
        if rdf is None:
            raise BadInput("the sidecar is not XMP: it has no rdf:RDF element")
        self._rdf = rdf
        self.toolkit = root.get(_tag("x:xmptk"), "")
        self._properties: dict[str, list[tuple[Element, Element | str]]] = {}
        for description in rdf.iterfind(_tag("rdf:Description")):
            for name, holder in _parts(description):
                self._properties.setdefault(name, []).append((description, holder))

    def copy(self) -> "Packet":
        return Packet(self.serialize(), forgiving=True)

    def properties(self) -> dict[str, Element]:
        """Each property as an element, by its name or, in an unknown namespace, `{uri}name`."""
        return {name: _element(*places[0]) for name, places in self._properties.items()}

    def items(self, name: str) -> list[Element]:
        """The items of an array, or a simple property as its one item."""
        elements = (_element(*place) for place in self._properties.get(name, []))
        return [item for element in elements for item in _items(element)]

    def texts(self, name: str) -> list[str]:
        return [text for item in self.items(name) if (text := text_of(item))]

    def languages(self, name: str) -> dict[str, str]:
        """The texts of a language alternative."""
        items = filter(text_of, self.items(name))
        return {item.get(_tag("xml:lang"), DEFAULT_LANGUAGE): text_of(item) for item in items}

    def remove(self, name: str) -> None:
        for description, holder in self._properties.pop(name, []):
            if isinstance(holder, str):
                del description.attrib[holder]
            else:
                description.remove(holder)

    def remove_all(self, prefix: str) -> None:
        for name in [name for name in self._properties if name.startswith(f"{prefix}:")]:
            self.remove(name)

    def put(self, name: str, element: Element) -> None:
        """Set a property to a copy of one from another packet."""
        element = deepcopy(element)
        self.remove(name)
        description = self._description(etree.QName(element).namespace or "", element.prefix)
        description.append(element)
        self._properties[name] = [(description, element)]

    def replace(self, name: str, kind: str | None, items: Iterable[Item]) -> None:
        """Make the property a Bag, Seq or Alt, or with no `kind` a text. No items remove it."""
        self.remove(name)
        if not (items := list(items)):
            return
        prefix = name.partition(":")[0]
        description = self._description(NAMESPACES[prefix], prefix)
        element = etree.SubElement(description, _tag(name))
        self._properties[name] = [(description, element)]
        if kind is None:
            element.text = xml_text(str(items[0]))
            return
        array = etree.SubElement(element, _tag(f"rdf:{kind}"))
        for item in items:
            _append(array, item, DEFAULT_LANGUAGE if kind == "Alt" else None)

    def set_languages(self, name: str, texts: dict[str, str]) -> None:
        self.replace(name, "Alt", texts.values())
        for item, language in zip(self.items(name), texts, strict=True):
            item.set(_tag("xml:lang"), xml_text(language))

    def serialize(self) -> bytes:
        used = {description for places in self._properties.values() for description, _ in places}
        for description in self._rdf.findall(_tag("rdf:Description")):
            if description not in used:
                self._rdf.remove(description)
        # Exiv2 keeps one namespace for each prefix, so our old one must not stay declared.
        etree.cleanup_namespaces(self._rdf.getroottree())
        return etree.tostring(self._rdf.getroottree(), encoding="utf-8", pretty_print=True)

    def _description(self, namespace: str, prefix: str | None) -> Element:
        """One that declares the namespace, and is about the same thing as the others."""
        descriptions = self._rdf.findall(_tag("rdf:Description"))
        for description in reversed(descriptions):
            if namespace in description.nsmap.values():
                return description
        about = descriptions[0].get(_tag("rdf:about"), "") if descriptions else ""
        declared = {PREFIXES.get(namespace) or prefix or "ns": namespace}
        tag = _tag("rdf:Description")
        return etree.SubElement(self._rdf, tag, {_tag("rdf:about"): about}, declared)


def text_of(item: Element) -> str:
    return (item.text or "").strip()


def fields_of(structure: Element) -> dict[str, str]:
    """The texts in a structure, however RDF spells it."""
    inner = structure.find(_tag("rdf:Description"))
    holder = structure if inner is None else inner
    fields = ((name, _element(holder, part)) for name, part in _parts(holder))
    return {name: next(map(text_of, _items(field)), "") for name, field in fields}


def digest(name: str, element: Element) -> str:
    """A short hash of a property, which stays the same when a tool spells the XML otherwise."""
    return hashlib.sha256(repr((name, _value(element))).encode()).hexdigest()[:10]


def _value(element: Element) -> object:
    inner = element.find(_tag("rdf:Description"))
    holder = element if inner is None else inner
    if (items := _items(element)) != [element]:
        return [(item.get(_tag("xml:lang")), _value(item)) for item in items]
    parts = {name: _value(_element(holder, part)) for name, part in _parts(holder)}
    return sorted(parts.items()) or text_of(element) or element.get(_tag("rdf:resource"), "")


def _parts(holder: Element) -> list[tuple[str, Element | str]]:
    """The properties in a description or structure: each an element, or an attribute's tag."""
    parts: list[tuple[str, Element | str]] = [(_name(tag), str(tag)) for tag in holder.attrib]
    parts += [(_name(element.tag), element) for element in holder.iterfind("*")]
    return [part for part in parts if ":" in part[0] and part[0][:4] not in ("rdf:", "xml:")]


def _element(holder: Element, part: Element | str) -> Element:
    if not isinstance(part, str):
        return part
    declared = {
        prefix: uri for prefix, uri in holder.nsmap.items() if part.startswith(f"{{{uri}}}")
    }
    element = etree.Element(part, nsmap=declared)  # type: ignore[arg-type]
    element.text = holder.get(part)
    return element


def _items(element: Element) -> list[Element]:
    for child in element:
        if child.tag in (_tag("rdf:Bag"), _tag("rdf:Seq"), _tag("rdf:Alt")):
            return child.findall(_tag("rdf:li"))
    return [element]


def _append(array: Element, item: Item, language: str | None) -> None:
    if not isinstance(item, str | dict):
        item.tag = _tag("rdf:li")
        array.append(item)
        return
    entry = etree.SubElement(array, _tag("rdf:li"))
    if isinstance(item, str):
        entry.text = xml_text(item)
        if language:
            entry.set(_tag("xml:lang"), language)
        return
    entry.set(_tag("rdf:parseType"), "Resource")
    for name, text in item.items():
        field = etree.SubElement(entry, _tag(name))
        if name in TRANSLATED_FIELDS:
            _append(etree.SubElement(field, _tag("rdf:Alt")), text, DEFAULT_LANGUAGE)
        else:
            field.text = xml_text(text)


@cache
def _tag(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


def _name(tag: str | bytes) -> str:
    namespace, _, local = str(tag)[1:].rpartition("}")
    return f"{PREFIXES[namespace]}:{local}" if namespace in PREFIXES else str(tag) * bool(namespace)
