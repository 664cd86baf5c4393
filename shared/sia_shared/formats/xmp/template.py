"""A person's template in XMP: in IPTC's fields where it has them, and whole under `sia:`."""

from sia_shared.formats.xmp.packet import Element, Item, Packet, fields_of, text_of

Words = dict[str, list[str]]
"""By field of the template."""

# For each field: the property, its kind of array, and the field of its structure if it has one.
IPTC = {
    "agents": ("Iptc4xmpExt:PersonInImage", "Bag", None),
    "objects": ("Iptc4xmpExt:ArtworkOrObject", "Bag", "Iptc4xmpExt:AOTitle"),
    "place": ("Iptc4xmpExt:LocationShown", "Bag", "Iptc4xmpExt:Sublocation"),
    "activity": ("Iptc4xmpExt:Event", "Alt", None),
}


def take_out(packet: Packet, filled: Words) -> Words:
    """Remove the words that SIA filled in. Returns those that a person had removed already."""
    missing = {}
    for field, (name, kind, part) in IPTC.items():
        if words := filled.get(field):
            items = packet.items(name)
            present = [_word(item, part) for item in items]
            missing[field] = [word for word in words if word not in present]
            # An item that a person has added to, such as a city or a translation, is theirs.
            if kind != "Alt" or len(items) == 1:
                theirs = [i for i in items if _word(i, part) not in words or len(fields_of(i)) > 1]
                packet.replace(name, kind, theirs)
    return missing


def fill_in(packet: Packet, template: Words, declined: Words) -> Words:
    """Add the words to what people have in each field. Returns those that were added."""
    filled = {}
    for field, words in template.items():
        packet.replace(f"sia:{field.capitalize()}", "Bag", words)
        if field not in IPTC:
            continue
        name, kind, part = IPTC[field]
        theirs = packet.items(name)
        if kind == "Alt":  # holds one text
            words = [] if theirs else ["; ".join(words)]
        unwanted = {*declined.get(field, []), *(_word(item, part) for item in theirs)}
        if words := [word for word in words if word not in unwanted]:
            ours: list[Item] = [{part: word} if part else word for word in words]
            packet.replace(name, kind, [*theirs, *ours])
            filled[field] = words
    return filled


def united(*templates: Words) -> Words:
    words: dict[str, dict[str, None]] = {}
    for template in templates:
        for field, texts in template.items():
            words.setdefault(field, {}).update(dict.fromkeys(texts))
    return {field: list(texts) for field, texts in sorted(words.items()) if texts}


def _word(item: Element, part: str | None) -> str:
    return fields_of(item).get(part, "") if part else text_of(item)
