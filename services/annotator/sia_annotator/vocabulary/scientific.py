"""Scientific names, which checklists write with their authors and people's folders without."""

import re

MARKERS = {"subsp.", "ssp.", "var.", "subvar.", "f.", "forma", "cv.", "\xd7", "x"}
PARTICLES = {"de", "del", "der", "di", "du", "da", "la", "le", "van", "von", "ex", "et", "in"}
_EPITHET = re.compile(r"\xd7?[a-zë][a-zë-]+")


def canonical(name: str, author: str = "") -> str:
    """`Bellis perennis` from `Bellis perennis L.`, with any subspecies or variety kept."""
    if author and name.endswith(f" {author}"):
        name = name.removesuffix(author).rstrip()
    if len(words := name.split()) < 2 or "virus" in name or "'" in name.partition(" '")[2]:
        return name
    if words[2:] and words[1].startswith("(") and _is_epithet(words[2]):
        del words[1]  # a subgenus
    kept = words[:1]
    authors: list[str] = []
    for word, following in zip(words[1:], [*words[2:], ""], strict=True):
        if (
            (word in MARKERS and _is_epithet(following))
            or kept[-1] in MARKERS
            or (not authors and (_is_epithet(word) or word in ("sp.", "spp.", "agg.")))
        ):
            kept.append(word)
        else:
            authors.append(word)
    # After one word, a plain capitalised one is as likely part of a name: Tiger Lily.
    is_author = len(kept) > 1 or re.search(r"[.,&\d]", " ".join(authors))
    return " ".join(kept) if is_author and not {"\xd7", "x"} & {*authors} else " ".join(words)


def _is_epithet(word: str) -> bool:
    return word not in PARTICLES and _EPITHET.fullmatch(word) is not None
