"""Users' text as XML 1.0 can hold it."""

import re

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """Characters that XML cannot spell, even escaped, become U+FFFD."""
    return _FORBIDDEN.sub("\ufffd", text)
