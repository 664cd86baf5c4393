"""An annotation as an MPEG-7 document (thesis 3.4)."""

from sia_shared.formats.mpeg7.document import write

__all__ = ["write"]
