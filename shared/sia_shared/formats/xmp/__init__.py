"""XMP sidecars, which add to what people have written and never hide or undo it."""

from collections.abc import Iterable, Iterator

from sia_shared.domain.annotation import Annotation
from sia_shared.errors import BadInput
from sia_shared.formats.lookup import Lookup
from sia_shared.formats.xmp import answers, merge
from sia_shared.formats.xmp.packet import Packet
from sia_shared.formats.xmp.sidecar import Sidecar


def write(annotations: Iterable[Annotation], lookup: Lookup) -> Iterator[bytes]:
    """Write a new sidecar for annotations of one image, with the image's own keywords."""
    of_one: list[Annotation] = []
    for each in annotations:
        of_one.append(each)
        first = of_one[0]
        if (each.file, each.metadata.fingerprint) != (first.file, first.metadata.fingerprint):
            raise BadInput("an XMP sidecar describes one image; ask for one at a time")
    if not of_one:
        return iter([])
    sidecar = Sidecar(Packet())
    sidecar.ledger.photo = of_one[-1].metadata.fingerprint
    merge.take_from(sidecar, merge.Source.stored(of_one[-1].metadata))
    answers.put(sidecar, of_one)
    return iter([sidecar.save() or b""])
