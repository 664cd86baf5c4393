"""One XMP document, taken apart into what people wrote and what SIA did."""

from sia_shared.formats.xmp import keywords, ledger, template
from sia_shared.formats.xmp.keywords import FLAT, LISTS, PATHS, TAGS, Keyword, key, keys, unique
from sia_shared.formats.xmp.ledger import Ledger, Share
from sia_shared.formats.xmp.packet import Packet, digest, fields_of

CAPTION, FINDINGS = "dc:description", "sia:Findings"
UNNAMED = ""
"""The collection of what version 0.1.0 wrote, which did not note one."""
ADDED = {FLAT: "sia:AddedSubject", PATHS: "sia:AddedHierarchy", TAGS: "sia:AddedTags"}
"""Where version 0.1.0 noted the items that it added to each list."""

Finding = dict[str, str]


class Sidecar:
    """Reading takes SIA's notes and the templates' words out of `packet`; `save` puts them back.

    `theirs` are people's keywords, and `fresh` those of them that SIA has not met here before.
    It `is_new` if it had no ledger. `ledger` is brought up to date with what people have removed.
    A tool changes only the lists that it knows, so a keyword missing from any one was removed.
    """

    def __init__(self, packet: Packet) -> None:
        self.packet, self._as_read = packet, _digests(packet)
        noted = ledger.read(packet)
        self.ledger, self.is_new = noted or Ledger(), noted is None
        self.findings = [fields_of(item) for item in packet.items(FINDINGS)]
        self.from_first_version = any("sia:Collection" not in each for each in self.findings)
        self.machine_captions = packet.texts("sia:AddedDescription")
        self._read_keywords()

        captions = packet.languages(CAPTION).items()
        written = {
            language: text for language, text in captions if text not in self.machine_captions
        }
        if len(written) < len(captions):
            packet.set_languages(CAPTION, written)
        declined = template.take_out(packet, self.ledger.filled)
        self.machine_digests = self._as_read - _digests(packet)
        self.ledger.declined = template.united(self.ledger.declined, declined)
        packet.remove_all("sia")

    @property
    def ours(self) -> list[Keyword]:
        return unique(each for share in self.ledger.shares.values() for each in share.keywords)

    def save(self) -> bytes | None:
        """The document, or None if it would say the same as when it was read."""
        packet, notes = self.packet, self.ledger
        notes.theirs = self.theirs
        keywords.write(packet, self.theirs, self.ours)
        kept = keys(self.theirs + self.ours)
        keywords.withdraw_further(packet, [k for k in self._once_here if key(k) not in kept])
        words = template.united(*(share.template for share in notes.shares.values()))
        notes.filled = template.fill_in(packet, words, notes.declined)
        packet.replace(FINDINGS, "Seq", self.findings)
        ledger.write(packet, notes)
        return None if _digests(packet) == self._as_read else packet.serialize()

    def _read_keywords(self) -> None:
        packet, notes = self.packet, self.ledger
        held = {name: keys(packet.texts(name)) for name in LISTS}
        known = self.ours + notes.theirs
        # Not every tool repeats a plain keyword among the paths.
        lenient = held | {PATHS: held[PATHS] | keys(k for k in notes.theirs if len(k) == 1)}
        gone = [keyword for keyword in known if not keywords.is_in_every_list(keyword, lenient)]
        added = {name: [keywords.spell(name, each) for each in self.ours] for name in LISTS}
        for name, record in ADDED.items():
            added[name] += packet.texts(record)
        old = unique(
            keywords.parse(n, item) for n in (PATHS, TAGS) for item in packet.texts(ADDED[n])
        )
        if old:
            share = notes.shares.setdefault(UNNAMED, Share())
            share.keywords = unique(share.keywords + old)
            gone += [keyword for keyword in old if not keywords.is_in_every_list(keyword, held)]

        found = keywords.read(packet, added, notes.theirs)
        if self.is_new:
            repeated = keywords.terms(found + old)
            further = [each for each in keywords.read_further(packet) if key(each) not in repeated]
            plain = (
                keywords.terms(each for each in further if len(each) > 1) - held[PATHS] - held[TAGS]
            )
            found = [each for each in found if key(each) not in plain] + further
        removed, before = keys(gone), keys(notes.theirs)
        self.theirs = [each for each in unique(notes.theirs + found) if key(each) not in removed]
        self.fresh = [each for each in self.theirs if key(each) not in before]
        self.in_tags_list = held[TAGS]
        self._once_here = known + old
        notes.removed = unique(notes.removed + gone)


def _digests(packet: Packet) -> set[str]:
    return {digest(name, element) for name, element in packet.properties().items()}
