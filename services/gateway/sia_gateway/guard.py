"""Decides who is calling before any of the body is read, and sets the security headers."""

import secrets
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sia_gateway import problems
from sia_shared.address import is_loopback
from sia_shared.errors import Forbidden, SiaError, Unauthorized
from sia_shared.store.keys import Caller
from sia_shared.store.store import Store

ADMIN = Caller(owner="", role="admin")
PROTECTED = ("/v1", "/metrics")
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self._app, self._store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_secured(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            scope["caller"] = await self._identify(scope["path"], Headers(scope=scope))
        except SiaError as error:
            return await problems.respond(error)(scope, receive, send_secured)
        return await self._app(scope, receive, send_secured)

    async def _identify(self, path: str, headers: Headers) -> Caller | None:
        master = self._store.settings.api_key
        if master is None:
            _refuse_foreign(headers)
            return ADMIN
        if not path.startswith(PROTECTED):
            return None
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized("this gateway needs an API key, as a Bearer token (SIA_API_KEY)")
        if secrets.compare_digest(token.encode("latin-1"), master.get_secret_value().encode()):
            return ADMIN
        if key := await run_in_threadpool(self._store.keys.verify, token):
            return key
        raise Unauthorized("the API key is wrong or has been revoked")


def _refuse_foreign(headers: Headers) -> None:
    """Without a key, this is all that keeps a web page elsewhere from driving the gateway."""
    host = headers.get("host", "")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        raise Forbidden("without SIA_API_KEY, the Host header must name this machine's loopback")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        raise Forbidden("without SIA_API_KEY, requests from other origins are refused")
