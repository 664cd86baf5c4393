"""Keeps users' text from steering a terminal."""

import re

# Controls, line separators, changes of writing direction, and bytes that were never text.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With whatever a terminal would obey written as its escape."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
