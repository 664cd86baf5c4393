"""The blob store on S3, through obstore. Credentials and endpoint come from `AWS_*` variables."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile

from obstore.exceptions import BaseError
from obstore.store import S3Store

from sia_shared.blobs.content import CHUNK, WRITERS, Content, reported
from sia_shared.errors import BadInput, NotFound, Outage

SINGLE_REQUEST = 16 * CHUNK


class BucketStore:
    def __init__(self, url: str) -> None:
        if not url.startswith("s3://"):
            raise BadInput("SIA_STORE_URL must be a folder, or s3://bucket/prefix")
        self._writers = ThreadPoolExecutor(WRITERS)
        self._store = S3Store.from_url(
            url,
            # obstore would retry for minutes; the queue does that better.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
            # Only silence is a fault. The default allows 30 s for a blob of any size.
            client_options={"timeout": "1day", "read_timeout": "30s", "allow_http": True},
        )

    def put(self, contents: Sequence[Content]) -> None:
        try:
            list(self._writers.map(self._write, contents))
        except NotFound:
            raise Outage("the bucket in SIA_STORE_URL does not exist") from None

    def chunks(self, key: str) -> Iterator[bytes]:
        with reported(key, BaseError):
            yield from map(bytes, self._store.get(key).stream(CHUNK))

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        with NamedTemporaryFile() as file:
            with reported(key):
                file.writelines(self.chunks(key))
                file.flush()
            yield Path(file.name)

    def delete(self, key: str) -> None:
        with reported(key, BaseError):
            self._store.delete(key)

    def _write(self, content: Content) -> None:
        small = content.size <= SINGLE_REQUEST
        data = b"".join(content.chunks()) if small else iter(content.chunks())
        with reported(content.key, BaseError):
            self._store.put(content.key, data, use_multipart=not small)
