"""XMP sidecars. What SIA adds it also lists under `sia:`, so it later removes nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from sia_shared.domain.annotation import Annotation, ResolvedConcept
from sia_shared.errors import BadInput
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.packet import Packet

# Each list of keywords: its name, its kind of array, and where SIA notes what it added.
KEYWORDS = (
    ("dc:subject", "Bag", "sia:AddedSubject"),
    ("lr:hierarchicalSubject", "Bag", "sia:AddedHierarchy"),
    ("digiKam:TagsList", "Seq", "sia:AddedTags"),
)
# Hierarchical keywords have no escape, so a separator inside a label becomes its look-alike.
LOOK_ALIKES = {"|": "\N{BROKEN BAR}", "/": "\N{DIVISION SLASH}"}
NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def write(annotations: Iterable[Annotation]) -> Iterator[bytes]:
    """One new sidecar, for annotations of one image."""
    file, document = None, None
    for annotation in annotations:
        if file not in (None, annotation.file):
            raise BadInput("an XMP sidecar describes one image; ask for one at a time")
        file, document = annotation.file, sidecar(annotation, document, add=True)
    return iter([document] if document else [])


def sidecar(annotation: Annotation, existing: bytes | None, *, add: bool = False) -> bytes:
    """`existing` with this annotation in place of SIA's earlier ones or, with `add`, beside them.

    Raises `BadInput` if `existing` is not XMP.
    """
    packet = Packet(existing)
    concepts = _concepts(annotation)
    spelt = ([_text(each.label) for each in concepts], _paths(concepts, "|"), _paths(concepts, "/"))
    for (name, kind, record), keywords in zip(KEYWORDS, spelt, strict=True):
        theirs, ours = _split(packet, name, record)
        wanted = dict.fromkeys(ours + keywords if add else keywords)
        ours = [keyword for keyword in wanted if keyword and keyword not in theirs]
        packet.replace(name, kind, theirs + ours)
        packet.replace(record, "Bag", ours)
    _describe(packet, concepts, add)
    if not add:
        packet.remove("sia:Findings")
    for placed in findings(annotation):
        packet.append("sia:Findings", _fields(annotation, placed))
    return packet.serialize()


def united(newer: Packet, older: Packet) -> bytes:
    """What others wrote in two sidecars of one photo. Keywords add up; otherwise `newer` wins."""
    for name, kind, record in KEYWORDS:
        theirs = _split(newer, name, record)[0] + _split(older, name, record)[0]
        newer.replace(name, kind, list(dict.fromkeys(theirs)))
        for packet, gone in ((newer, record), (older, record), (older, name)):
            packet.remove(gone)
    for packet in (newer, older):
        _describe(packet, [], add=False)
    newer.absorb(older)
    return newer.serialize()


def _concepts(annotation: Annotation) -> list[ResolvedConcept]:
    """Most relevant first."""
    concepts = {c.iri: c for placed in findings(annotation) if (c := placed.finding.concept)}
    ranks = {label: rank for rank, label in enumerate(annotation.keywords)}
    return sorted(concepts.values(), key=lambda each: ranks.get(each.label, len(ranks)))


def _paths(concepts: list[ResolvedConcept], separator: str) -> list[str]:
    return [
        separator.join(_text(step).replace(separator, LOOK_ALIKES[separator]) for step in each.path)
        for each in concepts
    ]


def _split(packet: Packet, name: str, record: str) -> tuple[list[str], list[str]]:
    """A property's values that others wrote, and those that SIA wrote."""
    present, added = Counter(packet.texts(name)), Counter(packet.texts(record))
    return list(present - added), list(present & added)


def _describe(packet: Packet, concepts: list[ResolvedConcept], add: bool) -> None:
    """Write a caption, unless someone else has."""
    theirs, ours = _split(packet, "dc:description", "sia:AddedDescription")
    if theirs:
        packet.remove("sia:AddedDescription")
        return
    lines = ours[0].split("\n") if add and ours else []
    lines += [_text(": ".join(filter(None, [each.label, each.definition]))) for each in concepts]
    caption = ["\n".join(dict.fromkeys(lines))] if lines else []
    packet.replace("dc:description", "Alt", caption)
    packet.replace("sia:AddedDescription", "Bag", caption)


def _fields(annotation: Annotation, placed: Placed) -> dict[str, str]:
    finding = placed.finding
    fields = {
        "sia:Annotation": annotation.id,
        "sia:Verdict": finding.verdict,
        "sia:Source": finding.source,
        "sia:Page": str(annotation.metadata.page),
    }
    if finding.concept:
        fields["sia:Concept"] = _text(finding.concept.iri)
        fields["sia:Label"] = _text(finding.concept.label)
        fields["sia:Confidence"] = f"{finding.confidence:.4f}"
    if placed.box:
        fields["sia:Box"] = ",".join(map(str, placed.box))
    return fields


def _text(text: str) -> str:
    """On one line, with a replacement mark for each character that XML forbids."""
    return NOT_XML.sub("\ufffd", re.sub(r"[\t\n\r]+", " ", text)).strip()
