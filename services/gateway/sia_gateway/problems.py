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

MEDIA_TYPE = "application/problem+json"
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    413: {"Connection": "close"},  # or the rest of the body would still be taken in
    429: {"Retry-After": "2"},
    503: {"Retry-After": "2"},
}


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
        case RequestValidationError() if error.errors()[0].get("ctx") == {"pattern": NAME}:
            return 422, "a collection's name is up to 64 letters, digits, spaces, '.', '-' and '_'"
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return 422, "; ".join(faults)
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
