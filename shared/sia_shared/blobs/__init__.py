"""The blob store: bytes kept under their SHA-256, in a folder or an S3 bucket."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from sia_shared.blobs.content import BlobStore
from sia_shared.blobs.folder import FolderStore
from sia_shared.settings import Settings


def open_blobs(settings: Settings) -> BlobStore:
    url = urlsplit(settings.store_url or "")
    if url.scheme not in ("", "file"):
        from sia_shared.blobs.bucket import BucketStore

        return BucketStore(url.geturl())
    if url.scheme == "file":
        return FolderStore(Path(unquote(url.path)))
    return FolderStore(Path(settings.store_url or settings.home / "blobs"))
