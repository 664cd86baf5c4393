"""Reads a query.

either = both {"or" both}
both   = factor {["and"] factor}
factor = ("not" | "-") factor | "(" either ")" | field ":" value | phrase | word {word}
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, takewhile

from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput
from sia_shared.query import fields
from sia_shared.query.terms import EVERYTHING, AllOf, AnyOf, Not, Query

MAX_LENGTH = 2000
MAX_DEPTH = 20
MAX_WORDS_IN_NAME = 12

PHRASE = r'["“](?:[^"”\\]|\\.)*["”]'
TOKEN = re.compile(
    rf"""  [()-]
         | (?P<field>{PHRASE}|[^\s()"“:<>]+) (?::|(?=[<>])) (?P<value>{PHRASE}|[^\s()"“]*)
         | (?P<phrase>{PHRASE})
         | (?P<word>[^\s()"“]+)
         | (?P<unclosed>["“].*)
    """,
    re.VERBOSE | re.DOTALL,
)
Token = re.Match[str]


def parse(text: str, taxonomy: Taxonomy) -> Query:
    """Raises `BadInput` that names the column, from 1, and the text at fault."""
    if len(text) > MAX_LENGTH:
        raise BadInput(f"the query has {len(text)} characters; the limit is {MAX_LENGTH}")
    return _Parser(text, taxonomy).query()


class _Parser:
    def __init__(self, text: str, taxonomy: Taxonomy) -> None:
        self.tokens = deque(TOKEN.finditer(text))
        self.taxonomy = taxonomy

    def query(self) -> Query:
        if not self.tokens:
            return EVERYTHING
        for token in self.tokens:
            if token["unclosed"]:
                raise _mistake(token, "this quote is never closed")
        query = self.either(0)
        if self.tokens:
            raise _mistake(self.tokens[0], "this bracket was never opened")
        return query

    def either(self, depth: int) -> Query:
        parts = [self.both(depth)]
        while self.next_is("or"):
            self.take_operator()
            parts.append(self.both(depth))
        return AnyOf(tuple(parts)) if len(parts) > 1 else parts[0]

    def both(self, depth: int) -> Query:
        parts = [self.factor(depth)]
        while self.tokens and not self.next_is("or", ")"):
            if self.next_is("and"):
                self.take_operator()
            parts.append(self.factor(depth))
        return AllOf(tuple(parts)) if len(parts) > 1 else parts[0]

    def factor(self, depth: int) -> Query:
        token = self.tokens[0]
        if depth > MAX_DEPTH:
            raise _mistake(token, f"nested too deeply; the limit is {MAX_DEPTH} levels")
        if self.next_is("not", "-"):
            self.take_operator()
            return Not(self.factor(depth + 1))
        if self.next_is("("):
            self.take_operator()
            inside = self.either(depth + 1)
            if not self.tokens:
                raise _mistake(token, "this bracket is never closed")
            self.tokens.popleft()
            return inside
        if self.next_is("and", "or", ")"):
            raise _mistake(token, "a concept or field:value should come before this")
        self.tokens.popleft()
        return self.term(token)

    def term(self, token: Token) -> Query:
        # An IRI has a colon too.
        if not token["field"] or token[0] in self.taxonomy.concepts:
            name = self.longest_name(token[0]) if token["word"] else _unquote(token[0])
            with _blaming(token):
                return fields.concept(self.taxonomy, name)
        with _blaming(token, "field"):
            field = fields.field(_unquote(token["field"]), self.taxonomy)
        if not (value := _unquote(token["value"])):
            raise _mistake(token, "a value should follow the colon, with no space")
        with _blaming(token, "value"):
            return field(value)

    def longest_name(self, first: str) -> str:
        """Take as many further words as still spell a concept: `black and tan coonhound`."""
        following = takewhile(lambda token: token["word"], self.tokens)
        words = [first, *(token[0] for token in islice(following, MAX_WORDS_IN_NAME - 1))]
        while len(words) > 1 and not self.taxonomy.named(" ".join(words)):
            words.pop()
        for _ in words[1:]:
            self.tokens.popleft()
        return " ".join(words)

    def next_is(self, *spellings: str) -> bool:
        return bool(self.tokens) and self.tokens[0][0].lower() in spellings

    def take_operator(self) -> None:
        token = self.tokens.popleft()
        if not self.tokens:
            raise _mistake(token, "a concept or field:value should follow this")


def _unquote(text: str) -> str:
    return re.sub(r'\\(["”\\])', r"\1", text[1:-1]) if text.startswith(('"', "“")) else text


def _mistake(token: Token, problem: str, part: str | int = 0) -> BadInput:
    return BadInput(f"column {token.start(part) + 1}, at {token[part][:60]!r}: {problem}")


@contextmanager
def _blaming(token: Token, part: str | int = 0) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise _mistake(token, str(error), part) from None
