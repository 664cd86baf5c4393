"""Requests to a user's bucket on S3, with the credentials that the AWS command line would use.

A fault of one object is an `OSError`, as it would be on disk. One that concerns every object, such
as a wrong key or a lost network, is a `SiaError`.
"""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any

from sia_shared.errors import BadInput, Forbidden, Unavailable

ATTEMPTS = 3
CONNECTIONS = 32
REFUSED_KEYS = (
    *("InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"),
    *("RequestTimeTooSkewed", "AuthorizationHeaderMalformed"),
)
NO_CREDENTIALS = "no AWS credentials were found; set AWS_PROFILE, or the AWS_* keys"


class Overtaken(OSError):
    """Someone else has written an object since it was read."""


@dataclass(frozen=True)
class Version:
    """One state of an object. `modified` is in whole seconds since 1970."""

    etag: str
    size: int
    modified: int

    @staticmethod
    def of(answer: dict[str, Any]) -> "Version":
        size = answer["Size"] if "Size" in answer else answer["ContentLength"]
        return Version(answer["ETag"].strip('"'), size, int(answer["LastModified"].timestamp()))


class Bucket:
    def __init__(self, name: str) -> None:
        self.name = name
        variables = frozenset(each for each in os.environ.items() if each[0].startswith("AWS_"))
        self._client, self._is_signed = _connect(variables)
        self.endpoint: str = self._client.meta.endpoint_url

    def pages(
        self, prefix: str, *, deep: bool = True, most: int = 1000
    ) -> Iterator[list[tuple[str, Version]]]:
        """The objects whose keys start with `prefix`, in order, `most` at a time."""
        options = {"Bucket": self.name, "Prefix": prefix, **({} if deep else {"Delimiter": "/"})}
        paginator = self._client.get_paginator("list_objects_v2")
        try:
            with self._explained():
                for page in paginator.paginate(**options, PaginationConfig={"PageSize": most}):
                    yield [(each["Key"], Version.of(each)) for each in page.get("Contents", ())]
        except OSError as error:
            raise Forbidden(f"cannot list s3://{self.name}/{prefix}: {error.strerror}") from None

    def version(self, key: str) -> Version:
        with self._explained():
            return Version.of(self._client.head_object(Bucket=self.name, Key=key))

    def start(self, key: str, size: int) -> bytes:
        """The first `size` bytes of an object that is not empty."""
        with self._explained():
            answer = self._client.get_object(Bucket=self.name, Key=key, Range=f"bytes=0-{size - 1}")
            return bytes(answer["Body"].read())

    def download(self, key: str, file: IO[bytes]) -> Version:
        from botocore.exceptions import BotoCoreError

        attempts = 0
        with self._explained():
            while True:
                answer = self._client.get_object(Bucket=self.name, Key=key)
                try:
                    with closing(answer["Body"]) as body:
                        shutil.copyfileobj(body, file, 1 << 20)
                    return Version.of(answer)
                except BotoCoreError:  # it repeats a request, but not one whose body breaks off
                    if (attempts := attempts + 1) == ATTEMPTS:
                        raise
                    file.seek(0)
                    file.truncate()

    def upload(self, key: str, file: IO[bytes]) -> None:
        """Write an object of any size. It appears whole or not at all."""
        with self._explained():
            self._client.upload_fileobj(file, self.name, key)

    def swap(self, key: str, before: Version | None, data: bytes) -> None:
        """Write an object if it is still at `before`, or still missing. Else raises `Overtaken`."""
        condition = {"IfMatch": f'"{before.etag}"'} if before else {"IfNoneMatch": "*"}
        try:
            with self._explained():
                self._client.put_object(Bucket=self.name, Key=key, Body=data, **condition)
        except FileNotFoundError:
            raise Overtaken(errno.EAGAIN, "someone else has deleted it") from None
        except OSError as error:
            if error.errno != errno.ENOSYS:
                raise
            with self._explained():  # this provider has no conditional writes
                self._client.put_object(Bucket=self.name, Key=key, Body=data)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError

        try:
            yield
        except ClientError as error:
            raise self._refusal(error.response) from None
        except ParamValidationError:
            raise BadInput(f"{self.name!r} cannot be the name of a bucket") from None
        except BotoCoreError as error:
            raise Unavailable(f"cannot reach s3://{self.name}: {_line(error)}") from None

    def _refusal(self, answer: dict[str, Any]) -> Exception:
        status, code = answer["ResponseMetadata"]["HTTPStatusCode"], answer["Error"].get("Code")
        said = _line(answer["Error"].get("Message") or code)
        if code == "NoSuchBucket":
            return BadInput(f"there is no bucket called {self.name} at {self.endpoint}")
        if code in REFUSED_KEYS:
            return Forbidden(f"{self.endpoint} refuses your AWS credentials: {said}")
        if status in (401, 403) and not self._is_signed:
            return Forbidden(f"s3://{self.name} is not public, and {NO_CREDENTIALS}")
        if status in (409, 412):
            return Overtaken(errno.EAGAIN, "someone else keeps writing it")
        if status == 429 or (status >= 500 and status != 501):
            return Unavailable(f"s3://{self.name} answers {status}: {said}")
        if status == 404:
            return FileNotFoundError(errno.ENOENT, "the bucket has no such object or prefix")
        return OSError({403: errno.EACCES, 501: errno.ENOSYS}.get(status), said)


@lru_cache(1)
def _connect(variables: frozenset[tuple[str, str]]) -> tuple[Any, bool]:
    """A client, and whether it has credentials. It serves until the `AWS_*` variables change."""
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        session = boto3.Session()
        is_signed = session.get_credentials() is not None
        config = Config(
            signature_version=None if is_signed else UNSIGNED,
            max_pool_connections=CONNECTIONS,
            connect_timeout=5,
            retries={"mode": "standard"},
            # Many other providers refuse the checksums that Amazon's client adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        return session.client("s3", config=config), is_signed
    except (BotoCoreError, ClientError, ValueError) as error:
        raise BadInput(f"your AWS settings cannot be used: {_line(error)}") from None


def _line(said: object) -> str:
    return " ".join(str(said).split())
