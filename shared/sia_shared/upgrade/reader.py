"""Reads the Redis keys of format 1. Nothing else knows their names."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from sia_shared.domain.records import Record, StoredExample
from sia_shared.paging import pages
from sia_shared.wire import format_1

PAGE = 500
TIME_DIGITS = 14
"""An annotation's entry in its collection's index is its time of arrival, and then its id."""
PREFIXES = (
    "annotations attached: c: claims collections counts delayed deleting expired failed feed "
    "garbage holds job: keys leases: passed progress rate: ready: references repeat: workers:"
)


@dataclass(frozen=True)
class OldJob:
    """A job's hash. An ended one has its entry in the feed, or else `seconds_left` to live."""

    id: str
    fields: dict[str, bytes]
    entry: str | None = None
    seconds_left: float = 0


class Format1:
    def __init__(self, redis: Any) -> None:
        self._redis = redis

    @property
    def present(self) -> bool:
        return bool(self._redis.exists("sia:installed"))

    @property
    def copied_to(self) -> str | None:
        """The identity of the database that has, or is about to have, a verified copy."""
        return (self._redis.get("sia:copied") or b"").decode() or None

    @property
    def size(self) -> int:
        """How many annotations, examples and jobs of the feed there are."""
        live = [self.size_of(name) for name in self.collections()]
        return sum(chain(*live)) + int(self._redis.xlen("sia:feed"))

    def size_of(self, name: str) -> tuple[int, int]:
        """How many examples and annotations a collection has."""
        return self._redis.hlen(f"sia:c:{name}:examples"), self._redis.zcard(f"sia:c:{name}:all")

    def silent_at(self) -> float:
        """In how many seconds the last of the old workers will count as gone."""
        keys = self._keys("workers:")
        scores = [s for key in keys for _, s in self._redis.zrange(key, -1, -1, withscores=True)]
        seconds, microseconds = self._redis.time()
        return float(max(scores, default=0) / 1000 - seconds - microseconds / 1e6)

    def collections(self) -> dict[str, dict[str, str]]:
        """Each collection's fields. One half imported or half deleted is left to its job."""
        names = sorted(name for name, state in self.hash("collections").items() if state == "live")
        return {name: self.hash(f"c:{name}") for name in names}

    def examples(self, name: str) -> Iterator[list[tuple[StoredExample, bytes]]]:
        for ids in pages(self._redis.hkeys(f"sia:c:{name}:examples"), PAGE):
            stored = self._redis.hmget(f"sia:c:{name}:examples", ids)
            examples = (msgspec.msgpack.decode(each, type=StoredExample) for each in stored)
            yield list(zip(examples, self._redis.hmget(f"sia:c:{name}:vectors", ids), strict=True))

    def withdrawn(self, name: str) -> list[str]:
        return [id.decode() for id in self._redis.smembers(f"sia:c:{name}:withdrawn")]

    def changed(self, name: str) -> list[str]:
        return [id.decode() for id in self._redis.zrange(f"sia:c:{name}:changes", 0, -1)]

    def annotations(self, name: str) -> Iterator[list[Record]]:
        """In order of arrival."""
        index = f"sia:c:{name}:all"
        for start in range(0, self._redis.zcard(index), PAGE):
            ids = [
                each[TIME_DIGITS:] for each in self._redis.zrange(index, start, start + PAGE - 1)
            ]
            stored = map(zlib.decompress, self._redis.hmget("sia:annotations", ids))
            yield [format_1.record(msgspec.msgpack.decode(each)) for each in stored]

    def previews(self) -> Iterator[tuple[str, str, str]]:
        """Each preview's source, name and blob."""
        for key in self._keys("attached:"):
            for name, blob in self.hash(key.removeprefix("sia:")).items():
                yield key.rpartition(":")[2], name, blob

    def feed(self) -> Iterator[list[OldJob]]:
        after = "-"
        while entries := self._redis.xrange("sia:feed", after, count=PAGE):
            jobs = self._jobs([fields[b"job"].decode() for _, fields in entries])
            yield [
                OldJob(job.id, job.fields, entry.decode())
                for job, (entry, _) in zip(jobs, entries, strict=True)
                if job.fields
            ]
            after = f"({entries[-1][0].decode()}"

    def end_of_feed(self) -> str:
        if not self._redis.exists("sia:feed"):
            return "0-0"
        return str(self._redis.xinfo_stream("sia:feed")["last-generated-id"].decode())

    def other_jobs(self) -> list[OldJob]:
        """The jobs that are open, or ended outside the feed, oldest first."""
        ids = (key.rpartition(":")[2] for key in self._keys("job:"))
        every = chain.from_iterable(map(self._jobs, pages(ids, PAGE)))
        wanted = (job for job in every if "work" in job.fields or job.seconds_left > 0)
        return sorted(wanted, key=lambda job: int(job.fields["created"]))

    def requests(self) -> Iterator[list[tuple[str, list[str], float]]]:
        """Each idempotency key, its digest followed by its jobs, and its seconds to live."""
        for keys in pages(self._keys("repeat:"), PAGE):
            replies = zip(keys, self._each("get", keys), self._each("pttl", keys), strict=True)
            yield [
                (key.rpartition(":")[2], receipt.decode().split(), left / 1000)
                for key, receipt, left in replies
                if receipt
            ]

    def holds(self) -> Iterator[tuple[str, str, float]]:
        """Each blob that is kept for a while, such as an export: holder, blob and time."""
        until = dict(self._redis.zrange("sia:holds:until", 0, -1, withscores=True))
        for holder, blobs in self.hash("holds").items():
            yield from ((holder, blob, until[holder.encode()] / 1000) for blob in blobs.split())

    def blobs(self) -> Iterator[list[str]]:
        """Every blob that format 1 knew of."""
        used = (blob for blob, _ in self._redis.hscan_iter("sia:references", count=PAGE))
        unused = self._redis.smembers("sia:garbage"), self._redis.zrange("sia:deleting", 0, -1)
        return pages((blob.decode() for blob in chain(used, *unused)), PAGE)

    def hash(self, name: str) -> dict[str, str]:
        return {k.decode(): v.decode() for k, v in self._redis.hgetall(f"sia:{name}").items()}

    def close_to_format_1(self, identity: str, format: int) -> None:
        """Note where the copy is. From now on, a SIA that reads only format 1 refuses to start."""
        self._redis.mset({"sia:format": format, "sia:copied": identity})

    def delete(self) -> None:
        self._redis.delete("sia:installed")  # first, so that a remainder is never copied again
        ours = tuple(f"sia:{prefix}" for prefix in PREFIXES.split())
        for keys in pages((key for key in self._keys("") if key.startswith(ours)), PAGE):
            self._redis.unlink(*keys)
        self._redis.delete("sia:copied")

    def _jobs(self, ids: list[str]) -> list[OldJob]:
        keys = [f"sia:job:{id}" for id in ids]
        replies = zip(ids, self._each("hgetall", keys), self._each("pttl", keys), strict=True)
        return [
            OldJob(id, {name.decode(): value for name, value in fields.items()}, None, left / 1000)
            for id, fields, left in replies
        ]

    def _each(self, command: str, keys: list[str]) -> list[Any]:
        batch = self._redis.pipeline(transaction=False)
        for key in keys:
            getattr(batch, command)(key)
        return list(batch.execute())

    def _keys(self, prefix: str) -> set[str]:
        return {key.decode() for key in self._redis.scan_iter(f"sia:{prefix}*", count=10_000)}
