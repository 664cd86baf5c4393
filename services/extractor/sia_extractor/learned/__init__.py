"""The learned descriptors: pretrained vision transformers, run in int8 on ONNX Runtime."""

from sia_extractor.learned.embed import describe, patches
from sia_extractor.learned.store import prepare, ready

__all__ = ["describe", "patches", "prepare", "ready"]
