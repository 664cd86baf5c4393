"""Descriptions (thesis 3.1.2): the class that a property's values belong to, and its layer."""

import re

VISUAL = re.compile("size|shape|colou?r|texture|pattern|coat|height|length|width", re.IGNORECASE)


def description_class(property: str) -> str:
    """`hasSize` gives `Size`."""
    return re.sub(r"^has(?=[A-Z])", "", property)


def layer(property: str) -> str:
    """What people can see is a visual text description; the rest is narrative."""
    return "VisualTextDescription" if VISUAL.search(property) else "TextDescription"
