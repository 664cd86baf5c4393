"""The learned descriptors: pretrained transformers, run in int8 on ONNX Runtime."""

from sia_extractor.learned.embed import describe, patches
from sia_extractor.learned.store import prepare, ready
from sia_extractor.learned.texts import TEXT, encode

__all__ = ["TEXT", "describe", "encode", "patches", "prepare", "ready"]
