"""How regions lie to each other, as a classification scheme of SIA's own.

Its terms go by the boxes' centres, so they hold for subjects that overlap, as those in photos do.
"""

from sia_shared.formats.mpeg7.elements import Element, add

SCHEME = "urn:sia:cs:SpatialRelationCS"
TERMS = {
    "left of": (
        "left",
        "The source's centre is left of the target's box, and its box is left of the target's "
        "centre.",
    ),
    "above": (
        "above",
        "The source's centre is above the target's box, and its box is above the target's centre.",
    ),
    "inside": ("inside", "Nine tenths of the source's box lie in the target's, which is larger."),
}


def relation_type(relation: str) -> str:
    return f"{SCHEME}:{TERMS[relation][0]}"


def declare_scheme(document: Element) -> None:
    description = add(document, "Description", xsi_type="ClassificationSchemeDescriptionType")
    scheme = add(description, "ClassificationScheme", uri=SCHEME)
    for name, (id, definition) in TERMS.items():
        term = add(scheme, "Term", termID=id)
        add(term, "Name", name)
        add(term, "Definition", definition)
