"""The blob store on S3, through obstore. Credentials and endpoint come from `AWS_*` variables."""

import math
import secrets
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError, PermissionDeniedError
from obstore.store import S3Store

from sia_shared.blobs.content import CHUNK, WRITERS, Content, reported
from sia_shared.errors import BadInput, NotFound, Outage, TooLarge

if TYPE_CHECKING:
    from obstore import GetResult

SINGLE_REQUEST = 16 * CHUNK
SMALLEST_PART, MOST_PARTS = 5 * CHUNK, 10_000
"""S3's limits on an upload in parts."""
PARTS_AT_ONCE = 4
NO_BUCKET = "the bucket in SIA_STORE_URL does not exist"


class BucketStore:
    def __init__(self, url: str) -> None:
        if not url.startswith("s3://"):
            raise BadInput("SIA_STORE_URL must be a folder, or s3://bucket/prefix")
        self._writers = ThreadPoolExecutor(WRITERS)
        self._store = S3Store.from_url(
            url,
            disable_bulk_delete=True,  # some providers lack it, and we delete one at a time
            # obstore would retry for minutes; the queue does that better.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
            # Only silence is a fault. The default allows 30 s for a blob of any size.
            client_options={"timeout": "1day", "read_timeout": "30s", "allow_http": True},
        )

    def put(self, contents: Sequence[Content]) -> None:
        try:
            list(self._writers.map(self._write, contents))
        except NotFound:
            raise Outage(NO_BUCKET) from None

    def chunks(self, key: str) -> Iterator[bytes]:
        with reported(key, BaseError):
            yield from map(bytes, self._get(key).stream(CHUNK))

    @contextmanager
    def local(self, key: str) -> Iterator[Path]:
        with NamedTemporaryFile() as file:
            with reported(key):
                file.writelines(self.chunks(key))
                file.flush()
            yield Path(file.name)

    def delete(self, key: str) -> None:
        with reported(key, BaseError), suppress(FileNotFoundError):
            self._store.delete(key)

    def _get(self, key: str) -> "GetResult":
        try:
            return self._store.get(key)
        except FileNotFoundError as error:
            if "NoSuchBucket" in str(error):
                raise Outage(NO_BUCKET) from None
            raise
        except PermissionDeniedError:
            # S3 says this of a missing key too, to those who may not list the bucket.
            self._prove_access()
            raise FileNotFoundError(key) from None

    def _prove_access(self) -> None:
        """Raises unless an object that is known to exist can be read."""
        self.put([probe := Content.of(secrets.token_bytes(16))])
        try:
            self._store.get(probe.key).bytes()
        finally:
            self.delete(probe.key)

    def _write(self, content: Content) -> None:
        small = content.size <= SINGLE_REQUEST
        data = b"".join(content.chunks()) if small else iter(content.chunks())
        part = max(SMALLEST_PART, math.ceil(content.size / MOST_PARTS))
        with reported(content.key, BaseError):
            try:
                self._store.put(
                    content.key,
                    data,
                    use_multipart=not small,
                    chunk_size=part,
                    max_concurrency=PARTS_AT_ONCE,
                )
            except BaseError as error:
                if "EntityTooLarge" in str(error):  # no outage: waiting would never mend it
                    raise TooLarge(f"the bucket takes no file of {content.size:,} bytes") from None
                raise
