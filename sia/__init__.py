"""Semantic image annotation: `sia.Client(url)`, or `with sia.local() as client`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sia.catalogue import keyworded, labelled, with_boxes
    from sia.client import Client
    from sia.files import Outcome, Photo
    from sia.system.local import local
    from sia_shared.domain.annotation import Annotation, Template
    from sia_shared.errors import Changed, SiaError
    from sia_shared.wire.audit import Check
    from sia_shared.wire.changes import Edit

__all__ = [
    "Annotation",
    "Changed",
    "Check",
    "Client",
    "Edit",
    "Outcome",
    "Photo",
    "SiaError",
    "Template",
    "keyworded",
    "labelled",
    "local",
    "with_boxes",
]

_MODULES = {
    "Annotation": "sia_shared.domain.annotation",
    "Changed": "sia_shared.errors",
    "Check": "sia_shared.wire.audit",
    "Client": "sia.client",
    "Edit": "sia_shared.wire.changes",
    "Outcome": "sia.files",
    "Photo": "sia.files",
    "SiaError": "sia_shared.errors",
    "Template": "sia_shared.domain.annotation",
    "keyworded": "sia.catalogue",
    "labelled": "sia.catalogue",
    "local": "sia.system.local",
    "with_boxes": "sia.catalogue",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that the command line starts quickly."""
    if name not in _MODULES:
        raise AttributeError(f"module 'sia' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
