"""The messages that make an annotation, or add to one."""

from sia_shared.domain.descriptors import NAMING, Profile
from sia_shared.domain.records import Image, Record
from sia_shared.domain.revise import Cause
from sia_shared.wire.api import Drawing
from sia_shared.wire.messages.base import Message


class DescribeDraft(Message, frozen=True):
    """Compute the vectors of an annotation that is being made."""

    queue = "extract"
    draft: Record
    profile: Profile
    cause: Cause = "upload"


class CompleteDraft(Message, frozen=True):
    """Add descriptors to a draft, and rank it again. `wanted` lists them for each of its parts."""

    queue = "extract"
    draft: Record
    wanted: tuple[tuple[str, ...], ...]
    cause: Cause


class RankDraft(Message, frozen=True):
    queue = "rank"
    draft: Record
    cause: Cause


class RankAgain(Message, frozen=True):
    """Answer a stored annotation again, from its stored vectors."""

    queue = "rank"
    annotation: str


class StoreDraft(Message, frozen=True):
    queue = "annotate"
    draft: Record
    cause: Cause


class DrawRegion(Message, frozen=True):
    queue = "extract"
    annotation: str
    drawing: Drawing


class TakeSecondLook(Message, frozen=True):
    """Make a stored image comparable with words, or add other descriptors. Its answer stays."""

    queue = "extract"
    annotation: str
    wanted: tuple[str, ...] = (NAMING,)


class MakePreview(Message, frozen=True):
    queue = "extract"
    image: Image
    side: int

    @property
    def name(self) -> str:
        """What tells this preview from the others of the same file."""
        return f"{self.side} {self.image.page} {self.image.box}"


class PrepareModel(Message, frozen=True):
    """Fetch and build a model, then go on with the encoded message that needed it."""

    queue = "prepare"
    model: str
    then: bytes


class FindDescribed(Message, frozen=True):
    """Find similar images that people have described, on the way to `SuggestTemplate`."""

    queue = "search"
    annotation: str


class SuggestTemplate(Message, frozen=True):
    queue = "annotate"
    annotation: str
    similar: tuple[tuple[str, float], ...]
