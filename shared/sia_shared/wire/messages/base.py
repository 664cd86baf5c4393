"""What every message is, and the queues that carry them."""

from typing import ClassVar

from msgspec import Struct

SERVICES = {
    "extractor": ("extract", "prepare"),
    "ranker": ("rank", "fit", "search"),
    "annotator": ("annotate", "compile", "upkeep"),
}
"""Each service's queues. The first is for uploads, so that no slower work can hold them up."""
QUEUES = tuple(queue for queues in SERVICES.values() for queue in queues)
QUICK = tuple(queues[0] for queues in SERVICES.values())


class Message(Struct, frozen=True, tag=True):
    queue: ClassVar[str]


class Download(Struct, frozen=True):
    """The result of a job that made a file."""

    blob: str
    media_type: str
