"""HTTP to a gateway: retries that cannot repeat work, and waiting for jobs."""

import random
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import IO, Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from sia.client.versions import Versions
from sia_shared.address import is_loopback
from sia_shared.errors import BadInput, Conflict, SiaError, Unavailable, from_status
from sia_shared.wire.api import Job, Jobs, Problem

T = TypeVar("T")

WAIT = {"Prefer": "wait=30"}
BACK_PRESSURE = 429
PASSING = (408, 502, 503, 504)


def route(*names: str) -> str:
    """A path under /v1 in which each name stays one segment, whatever it holds."""
    for name in names:
        if "/" in name or not name.strip("."):
            raise BadInput(f"{name!r} cannot be a name or an id")
    return "/v1/" + "/".join(quote(name, safe="") for name in names)


class Transport:
    def __init__(self, url: str, api_key: str | None, patience: float, supervised: bool) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise BadInput("a gateway's address looks like http://host:8000")
        self._shown = str(address.copy_with(userinfo=b""))
        self._patience, self._supervised, self._reached = patience, supervised, supervised
        self.versions = Versions()
        self._http = httpx.Client(
            base_url=address,
            headers={b"Authorization": f"Bearer {api_key}".encode()} if api_key else None,
            timeout=httpx.Timeout(180, connect=5),
            trust_env=not is_loopback(address.host),
            verify=address.scheme == "https",  # loading certificates is slow, and http has no use
        )

    def close(self) -> None:
        self._http.close()

    def call(self, kind: type[T], method: str, path: str, **options: Any) -> T:
        answer = msgspec.json.decode(self.read(method, path, **options), type=kind)
        self.versions.notice(answer)
        return answer

    def read(self, method: str, path: str, **options: Any) -> bytes:
        return self._send(method, path, stream=False, **options).content

    @contextmanager
    def stream(self, path: str, **options: Any) -> Iterator[Iterator[bytes]]:
        with closing(self._send("GET", path, stream=True, **options)) as response:
            try:
                yield response.iter_bytes()
            except httpx.TransportError as error:
                raise Unavailable(f"the download broke off: {error}") from None

    def run(self, method: str, path: str, headers: Mapping[str, str] = {}, **options: Any) -> Job:
        """Start a job and wait until it is done. One that fails raises its error."""
        [job] = self.wait([self.call(Job, method, path, headers={**WAIT, **headers}, **options)])
        if error := failure(job):
            raise error
        return job

    def finish(self, id: str) -> Job:
        """Wait until a job that is under way is done. One that fails raises its error."""
        return self.run("GET", route("jobs", id))

    def wait(self, jobs: Sequence[Job]) -> list[Job]:
        latest = {job.id: job for job in jobs}
        while waiting := [id for id, job in latest.items() if not job.ended]:
            found = self.call(Jobs, "GET", route("jobs"), params={"id": waiting}, headers=WAIT)
            latest |= {job.id: job for job in found.jobs}
        return list(latest.values())

    def _send(
        self,
        method: str,
        path: str,
        *,
        stream: bool,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: object = None,
        content: bytes | IO[bytes] | None = None,
        **options: Any,
    ) -> httpx.Response:
        sent = {**(headers or {}), "Idempotency-Key": secrets.token_hex(16)}
        if json is not None:
            content, sent["Content-Type"] = msgspec.json.encode(json), "application/json"
        given = {name: value for name, value in (params or {}).items() if value is not None}
        deadline, pause = None, 0.1
        while True:
            if content is not None and not isinstance(content, bytes):
                content.seek(0)
            request = self._http.build_request(
                method, path, params=given, headers=sent, content=content, **options
            )
            try:
                response = self._http.send(request, stream=stream)
                self._reached = True
                if response.is_success:
                    return response
                response.read()
            except httpx.TransportError as cause:
                error: SiaError = Unavailable(f"cannot reach the gateway at {self._shown}: {cause}")
                if not self._reached or (
                    self._supervised and isinstance(cause, httpx.ConnectError)
                ):
                    raise error from None
                asked = 0.0
            else:
                error, asked = _refusal(response), _retry_after(response)
                if response.status_code == BACK_PRESSURE:
                    deadline = None  # a full backlog is no fault, however long it lasts
                elif response.status_code not in PASSING:
                    raise error
            deadline = deadline or time.monotonic() + self._patience
            if time.monotonic() > deadline:
                raise error
            time.sleep(max(asked, pause) * random.uniform(1, 1.3))
            pause = min(2 * pause, 5)


def failure(job: Job) -> SiaError | None:
    if job.error:
        return from_status(job.error.status, job.error.detail)
    return Conflict("the job was cancelled") if job.state == "cancelled" else None


def _refusal(response: httpx.Response) -> SiaError:
    try:
        detail = msgspec.json.decode(response.content, type=Problem).detail
    except msgspec.DecodeError:
        detail = f"{response.url.host} answered {response.status_code} {response.reason_phrase}"
    return from_status(response.status_code, detail)


def _retry_after(response: httpx.Response) -> float:
    seconds = response.headers.get("Retry-After", "")
    return float(seconds) if seconds.isdecimal() else 0
