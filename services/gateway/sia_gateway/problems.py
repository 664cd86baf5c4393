"""Every error leaves as RFC 9457 problem details."""

import logging
from typing import Any

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from redis import RedisError, ResponseError
from redis.exceptions import OutOfMemoryError, ReadOnlyError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from sia_shared.errors import SiaError
from sia_shared.store.collections import NAME
from sia_shared.store.jobs import problem
from sia_shared.validation import explain, place

MEDIA_TYPE = "application/problem+json"
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    413: {"Connection": "close"},  # or the rest of the body would still be taken in
    429: {"Retry-After": "2"},
    503: {"Retry-After": "2"},
}
FORMS = {
    "box": "four whole numbers: x,y,width,height",
    "after": "the cursor of an earlier answer",
    "name": "up to 64 letters, digits, '-' and '_'",
}
"""What the parameters that have a pattern look like."""


def respond(error: Exception) -> Response:
    status, detail = _explain(error)
    headers = (error.headers if isinstance(error, HTTPException) else None) or HEADERS.get(status)
    # A detail may quote the request, and JSON can spell text that UTF-8 cannot.
    detail = detail.encode(errors="replace").decode()
    return Response(msgspec.json.encode(problem(status, detail)), status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> Response:
        return respond(error)

    expected = (SiaError, RedisError, HTTPException, RequestValidationError, ClientDisconnect)
    for kind in (*expected, UnicodeEncodeError, Exception):
        app.add_exception_handler(kind, handle)
    generate = app.openapi
    app.openapi = lambda: _documented(generate())  # type: ignore[method-assign]


def _documented(document: dict[str, Any]) -> dict[str, Any]:
    """FastAPI can document an error only in the media type of the route's success."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operation in (each for path in document["paths"].values() for each in path.values()):
        operation["responses"].pop("422", None)
        operation["responses"] |= {
            "4XX": {"description": "RFC 9457 problem details", "content": content},
            "503": {"description": "Try again after `Retry-After` seconds", "content": content},
        }
    return document


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case SiaError():
            return error.status, str(error)
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 422, "; ".join(map(_refused, error.errors()[:5]))
        case UnicodeEncodeError():
            return 422, "the request holds text that is not valid Unicode"
        case ClientDisconnect():
            return 400, "the upload was cut short"
        case OutOfMemoryError():
            return 503, "Redis is out of memory"
        case RedisError():
            if isinstance(error, ResponseError) and not isinstance(error, ReadOnlyError):
                logging.getLogger("sia").error("Redis refused a command: %s", error)
            return 503, "Redis cannot take the request at the moment"
    return 500, "internal error; the gateway's log has more"


def _refused(fault: dict[str, Any]) -> str:
    """Why a parameter, or a value in the body, cannot be used."""
    part, *path = fault["loc"]
    pattern = fault.get("ctx", {}).get("pattern")
    if pattern == NAME:
        return "a collection's name is up to 64 letters, digits, spaces, '.', '-' and '_'"
    if part == "body" and (not path or fault["type"] == "json_invalid"):
        return explain("the request's body", fault)
    name = place(tuple(path))
    return f"{name} must be {FORMS[name]}" if pattern and name in FORMS else explain(name, fault)
