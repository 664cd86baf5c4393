"""An XMP packet edited in place, so that whatever else it holds comes through untouched."""

from lxml import etree

from sia_shared.errors import BadInput

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "sia": "urn:sia:terms:",
}
EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}"/></x:xmpmeta>
<?xpacket end="w"?>""".encode()

Element = etree._Element


class Packet:
    """Properties are named `prefix:name`. Tools write them as elements or as attributes."""

    def __init__(self, existing: bytes | None) -> None:
        parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True)
        try:
            root = etree.fromstring((existing or b"").rstrip(b"\0") or EMPTY, parser)
        except etree.XMLSyntaxError as error:
            raise BadInput(f"the sidecar is not well-formed XML: {error.msg}") from error
        rdf = next(root.iter(_tag("rdf:RDF")), None)
        if rdf is None:
            raise BadInput("the sidecar is not XMP: it has no rdf:RDF element")
        self._rdf = rdf

    def texts(self, name: str) -> list[str]:
        """The items of an array, or a simple property's one value."""
        texts = []
        for description in self._rdf.iterfind(_tag("rdf:Description")):
            texts.append(description.get(_tag(name)))
            for element in description.iterfind(_tag(name)):
                texts += [item.text for item in list(element.iter(_tag("rdf:li"))) or [element]]
        return [text.strip() for text in texts if text and text.strip()]

    def remove(self, name: str) -> None:
        self._remove(_tag(name))

    def absorb(self, other: "Packet") -> None:
        """Take over the properties of `other` that this packet lacks."""
        for description in self._rdf.iterfind(_tag("rdf:Description")):
            for tag in (*description.keys(), *(each.tag for each in description.findall("*"))):
                other._remove(tag)
        for description in other._rdf.findall(_tag("rdf:Description")):
            description.set(_tag("rdf:about"), self._about())
            self._rdf.append(description)

    def replace(self, name: str, kind: str, texts: list[str]) -> None:
        """Make the property a Bag, Seq or Alt of these texts; with none, remove it."""
        self.remove(name)
        language = {"{http://www.w3.org/XML/1998/namespace}lang": "x-default"}
        for text in texts:
            self._new_item(name, kind, language if kind == "Alt" else {}).text = text

    def append(self, name: str, fields: dict[str, str]) -> None:
        """Add a structure to a Seq."""
        item = self._new_item(name, "Seq", {_tag("rdf:parseType"): "Resource"})
        for field, text in fields.items():
            etree.SubElement(item, _tag(field)).text = text

    def serialize(self) -> bytes:
        for description in self._rdf.findall(_tag("rdf:Description")):
            if not len(description) and set(description.attrib) <= {_tag("rdf:about")}:
                self._rdf.remove(description)
        return etree.tostring(self._rdf.getroottree(), encoding="utf-8", pretty_print=True)

    def _new_item(self, name: str, kind: str, attributes: dict[str, str]) -> Element:
        array = self._rdf.find(f"*/{_tag(name)}/{_tag(f'rdf:{kind}')}")
        if array is None:
            element = etree.SubElement(self._description(name.split(":")[0]), _tag(name))
            array = etree.SubElement(element, _tag(f"rdf:{kind}"))
        return etree.SubElement(array, _tag("rdf:li"), attributes)

    def _remove(self, tag: str) -> None:
        for description in self._rdf.iterfind(_tag("rdf:Description")):
            if description.get(tag) is not None:
                del description.attrib[tag]
            for element in description.findall(tag):
                description.remove(element)

    def _description(self, prefix: str) -> Element:
        """One that declares the namespace."""
        for description in self._rdf.iterfind(_tag("rdf:Description")):
            if NAMESPACES[prefix] in description.nsmap.values():
                return description
        attributes, namespaces = {_tag("rdf:about"): self._about()}, {prefix: NAMESPACES[prefix]}
        return etree.SubElement(self._rdf, _tag("rdf:Description"), attributes, namespaces)

    def _about(self) -> str:
        """All descriptions in a packet must be about the same thing."""
        first = self._rdf.find(_tag("rdf:Description"))
        return "" if first is None else first.get(_tag("rdf:about"), "")


def _tag(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"
