"""What a writer may need beside the annotations."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from sia_shared.formats.legend import Legend

ADDRESS = re.compile(r"(https?|s3|gs|file)://")


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """The gateway fills this from its stores, and the client over HTTP. Nothing is fetched unasked.

    `mask` takes an annotation's id and a drawn region's position, or None for the foreground. It
    returns a PNG, or raises `NotFound`. `base` is the address of the folder that holds the photos.
    """

    legend: Callable[[], Legend]
    mask: Callable[[str, int | None], bytes]
    base: str | None = None

    def address(self, file: str, default_base: str, *, encoded: bool = True) -> str:
        """Where the photo is: `file` if that is an address, or else `file` under the base."""
        if ADDRESS.match(file):
            base, safe = "", "%/:?#&=@+,;"
        else:
            base, safe = self.base or default_base, "/"
            base += "" if base.endswith(("/", "=")) else "/"
        return quote(base, "%/:?#&=@+,;[]") + quote(file, safe) if encoded else base + file
