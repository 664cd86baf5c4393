"""The search language: `terrier size:small not (verdict:broader or date:<2020)`."""

from sia_shared.query.grammar import parse
from sia_shared.query.terms import Query

__all__ = ["Query", "parse"]
