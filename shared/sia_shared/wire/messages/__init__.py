"""The messages that say what a job does next. A handler turns one message into the next.

An upload is `DescribeDraft`, `RankDraft`, `StoreDraft`; a second look adds `CompleteDraft` and
`RankDraft` again. Learning is `CompileTaxonomy`, `FitCollection`, with `EncodeNames` on the way.
Open jobs are stored with their messages, so give a new field a default.
"""

from typing import Any

import msgspec

from sia_shared.wire.messages.annotating import (
    CompleteDraft,
    DescribeDraft,
    DrawRegion,
    FindDescribed,
    MakePreview,
    PrepareModel,
    RankAgain,
    RankDraft,
    StoreDraft,
    SuggestTemplate,
    TakeSecondLook,
)
from sia_shared.wire.messages.base import QUEUES, QUICK, SERVICES, Download, Message
from sia_shared.wire.messages.learning import (
    CheckVocabulary,
    CompileTaxonomy,
    CompleteExamples,
    DescribeAgain,
    DescribeExample,
    DescribeImage,
    DescribePhoto,
    DiscoverConcepts,
    EncodeNames,
    EvaluateCollection,
    FindOwnModels,
    FitCollection,
    NameConcept,
    Planned,
    PlanRollback,
)
from sia_shared.wire.messages.searching import (
    MOST_HITS,
    DescribeQuery,
    EncodeQuery,
    Hits,
    SearchByDescription,
    SearchByImage,
    SearchInWords,
)
from sia_shared.wire.messages.upkeep import (
    AnswerAgain,
    DeleteAnnotations,
    DeleteCollection,
    ExportCollection,
    ImportCollection,
    ReadEmbedded,
    RefreshAnswers,
    TakeSecondLooks,
)

__all__ = [
    "MOST_HITS",
    "QUEUES",
    "QUICK",
    "SERVICES",
    "AnswerAgain",
    "CheckVocabulary",
    "CompileTaxonomy",
    "CompleteDraft",
    "CompleteExamples",
    "DeleteAnnotations",
    "DeleteCollection",
    "DescribeAgain",
    "DescribeDraft",
    "DescribeExample",
    "DescribeImage",
    "DescribePhoto",
    "DescribeQuery",
    "DiscoverConcepts",
    "Download",
    "DrawRegion",
    "EncodeNames",
    "EncodeQuery",
    "EvaluateCollection",
    "ExportCollection",
    "FindDescribed",
    "FindOwnModels",
    "FitCollection",
    "Hits",
    "ImportCollection",
    "MakePreview",
    "Message",
    "NameConcept",
    "PlanRollback",
    "Planned",
    "PrepareModel",
    "RankAgain",
    "RankDraft",
    "ReadEmbedded",
    "RefreshAnswers",
    "SearchByDescription",
    "SearchByImage",
    "SearchInWords",
    "StoreDraft",
    "SuggestTemplate",
    "TakeSecondLook",
    "TakeSecondLooks",
    "decode",
    "encode",
]


def _any_message() -> Any:
    union: Any = None
    for kind in Message.__subclasses__():
        union = kind if union is None else union | kind
    return union


encode = msgspec.msgpack.Encoder().encode
_decoder = msgspec.msgpack.Decoder(_any_message())


def decode(data: bytes) -> Message:
    message: Message = _decoder.decode(data)
    return message
