"""Takes in request bodies as they stream: hashed, spooled, and held to the stated limits."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import Any, ClassVar

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from sia_shared.blobs.content import Content
from sia_shared.errors import BadInput, Outage, Stalled, TooLarge
from sia_shared.settings import MB, Settings
from sia_shared.validation import explain, place
from sia_shared.wire.api import Item

JSON_BYTES = 16 * MB
IN_MEMORY = 32 * MB
"""What the bodies of all requests may take together. Beyond it they go to temporary files."""
PROGRESS = 1024
"""The bytes that must arrive in every `stall_seconds`."""

_read_items = TypeAdapter(list[Item]).validate_json


@dataclass(frozen=True)
class Limit:
    most: int
    what: str

    @staticmethod
    def of(settings: Settings, name: str, what: str) -> "Limit":
        return Limit(getattr(settings, name), f"{what} (SIA_{name.upper()})")

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise TooLarge(f"over the limit of {self.most:,} {self.what}")


JSON_LIMIT = Limit(JSON_BYTES, "bytes of JSON a request")


async def limited(request: Request, limit: Limit) -> AsyncIterator[bytes]:
    """The body's chunks, for as long as they keep coming and stay within the limit."""
    limit.check(int(request.headers.get("content-length", 0)))
    clock, patience = asyncio.get_running_loop().time, request.app.state.settings.stall_seconds
    chunks, size, due, deadline = request.stream(), 0, 0, 0.0
    while True:
        if size >= due:
            due, deadline = size + PROGRESS, clock() + patience
        try:
            async with asyncio.timeout_at(deadline):
                chunk = await anext(chunks, None)
        except TimeoutError:
            raise Stalled(
                f"the upload stood still for {patience:g} s (SIA_STALL_SECONDS)"
            ) from None
        if chunk is None:
            return
        size += len(chunk)
        limit.check(size)
        yield chunk


class LimitedRoute(APIRoute):
    """FastAPI would read a JSON body of any size into memory."""

    limit = JSON_LIMIT

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def read_first(request: Request) -> Response:
            with closing(Spool(self.limit)) as spool:
                request._body = b"".join((await spool.take(request)).chunks())
            return await handler(request)

        return read_first if self.body_field else handler


class ListingRoute(LimitedRoute):
    """For a change, which lists every photo of a folder: about a million of them."""

    limit = Limit(8 * JSON_BYTES, "bytes of JSON a change")


class Spool:
    """The files of one request, one after another in one temporary file."""

    _all_in_memory: ClassVar[int] = 0

    def __init__(self, limit: Limit) -> None:
        self.file = SpooledTemporaryFile()  # noqa: SIM115
        self._in_memory: int | None = 0
        self._limit, self._start, self._size, self._hash = limit, 0, 0, hashlib.sha256()

    def write(self, data: bytes | memoryview) -> None:
        self._size += len(data)
        self._limit.check(self._size)
        self._hash.update(data)
        if self._in_memory is not None:
            self._in_memory += len(data)
            Spool._all_in_memory += len(data)
            if Spool._all_in_memory > IN_MEMORY:
                self._leave_memory()
                self.file.rollover()
        self.file.write(data)

    def finish(self) -> Content:
        self.file.flush()
        content = Content.within(self.file, self._start, self._size, self._hash.hexdigest())
        self._start, self._size, self._hash = self._start + self._size, 0, hashlib.sha256()
        return content

    async def take(self, request: Request) -> Content:
        with _disk():
            async for chunk in limited(request, self._limit):
                self.write(chunk)
            content = self.finish()
        request.scope["digest"] = content.key
        return content

    def close(self) -> None:
        self._leave_memory()
        with suppress(OSError):
            self.file.close()

    def _leave_memory(self) -> None:
        Spool._all_in_memory -= self._in_memory or 0
        self._in_memory = None


class Form:
    """A multipart body: several `files`, and perhaps `items`, which says more about each."""

    def __init__(self, spool: Spool, settings: Settings) -> None:
        self._spool, self._settings = spool, settings
        self._files: list[tuple[str, Content]] = []
        self._items = Spool(JSON_LIMIT)
        self._header = bytearray()
        self._name: str | None = None
        self._complete = False

    async def take(self, request: Request, like: Item) -> list[tuple[Item, Content]]:
        """Files that `items` does not describe take their box and page from `like`."""
        options = parse_options_header(request.headers["content-type"])[1]
        limit = Limit.of(self._settings, "max_request_bytes", "bytes a request")
        try:
            parser = MultipartParser(options.get(b"boundary", b""), self._callbacks())
            with _disk():
                async for chunk in limited(request, limit):
                    parser.write(chunk)
            if not self._complete or not self._files:
                raise BadInput("the multipart body is cut short, or has no `files`")
            described = b"".join(self._items.finish().chunks())
            items = _read_items(described) if described else None
        except FormParserError as error:
            raise BadInput(f"the multipart body is malformed: {error}") from None
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(explain(place(("items", *first["loc"])), first)) from None
        if items is None:
            items = [replace(like, file=name or like.file) for name, _ in self._files]
        if len(items) != len(self._files):
            raise BadInput(f"there are {len(items)} items for {len(self._files)} files")
        files = [(item, content) for item, (_, content) in zip(items, self._files, strict=True)]
        request.scope["digest"] = repr([(item, content.key) for item, content in files])
        return files

    def close(self) -> None:
        self._items.close()

    def _callbacks(self) -> Any:
        def on_header(data: bytes, start: int, end: int) -> None:
            self._header += data[start:end]

        def on_end() -> None:
            self._complete = True

        return {
            "on_header_field": on_header,
            "on_header_value": on_header,
            "on_header_end": self._end_header,
            "on_part_begin": self._begin_part,
            "on_part_data": self._add_data,
            "on_part_end": self._end_part,
            "on_end": on_end,
        }

    def _begin_part(self) -> None:
        self._name = ""

    def _end_header(self) -> None:
        header, self._header = bytes(self._header), bytearray()
        if not header.lower().startswith(b"content-disposition"):
            return
        options = parse_options_header(header)[1]
        if options.get(b"name") == b"items":
            self._name = None
        elif options.get(b"name") == b"files":
            self._name = options.get(b"filename", b"").decode(errors="replace")
        else:
            raise BadInput("the parts of a multipart upload must be called `files` or `items`")

    def _add_data(self, data: bytes, start: int, end: int) -> None:
        (self._items if self._name is None else self._spool).write(memoryview(data)[start:end])

    def _end_part(self) -> None:
        if self._name is not None:
            self._files.append((self._name, self._spool.finish()))
            Limit.of(self._settings, "max_files", "files a request").check(len(self._files))


@contextmanager
def _disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Outage(f"the gateway's disk cannot take the upload: {error.strerror}") from error
