"""Reads, writes and deletes stored annotations."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import sqlalchemy as sa
from msgspec.structs import replace

from sia_shared.domain.labels import standings
from sia_shared.domain.records import Record
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import NotFound
from sia_shared.store import days, schema, tallies
from sia_shared.store.audits import drop_orphans
from sia_shared.store.collections import Collections, StoredCollection
from sia_shared.store.database import Database, Row, Transaction
from sia_shared.store.holds import start_using, stop_using
from sia_shared.store.photos import mark_superseded
from sia_shared.store.rows import (
    DETAILS,
    Rows,
    image_row,
    is_plain,
    link_rows,
    packed_answers,
    record_from,
    review_order,
)
from sia_shared.store.schema import answers, images, links, regions
from sia_shared.store.sql import among, fingerprint
from sia_shared.words.concept_space import Counts

_NAME = sa.select(schema.collections.c.name).where(schema.collections.c.id == images.c.collection)
_IMAGES = sa.select(images, _NAME.scalar_subquery().label("name")).where(among(images.c.id))
_STORED = sa.select(
    *images.c["id", "number", "described", "taken", "tally", "photo", "revision", "plain"]
)
_NUMBERS = _STORED.where(among(images.c.id))
_READ = {t: sa.select(t).where(among(t.c.image)).order_by(*t.primary_key) for t in DETAILS}
_CLEAR = {table: table.delete().where(among(table.c.image)) for table in (*DETAILS, links)}
_UPDATE = images.update().where(images.c.number == sa.bindparam("image"))
_ANSWER = answers.update().where(answers.c.image == sa.bindparam("number"), answers.c.part == 0)
_DESCRIBED = (
    sa.select(images.c.described, schema.vectors.c.packed)
    .where(schema.vectors.c.image == images.c.number, schema.vectors.c.part == 0)
    .where(images.c.described.between(sa.bindparam("first"), sa.bindparam("last")))
    .order_by(images.c.described)
    .limit(sa.bindparam("limit"))
)


class Annotations:
    def __init__(self, database: Database, collections: Collections) -> None:
        self._database, self._collections = database, collections

    def read(self, ids: Collection[str], *, vectors: bool = False) -> dict[str, Record]:
        """Those that exist, in the order given. Parts have their vectors only if asked."""
        if not ids:
            return {}
        with self._database.snapshot():
            found = self._database.rows(_IMAGES, values=ids)
            every = [image.number for image in found]
            edited = [image.number for image in found if not image.plain]
            wanted = {schema.answers: every, schema.vectors: every if vectors else []}
            wanted |= dict.fromkeys((regions, schema.reviews, schema.templates), edited)
            details: dict[int, dict[sa.Table, list[Row]]] = {number: {} for number in every}
            for table, numbers in wanted.items():
                for row in self._database.rows(_READ[table], values=numbers) if numbers else ():
                    details[row.image].setdefault(table, []).append(row)
        records = {image.id: record_from(image, details[image.number]) for image in found}
        return {id: records[id] for id in ids if id in records}

    def get(self, id: str, collection: str | None = None, *, vectors: bool = False) -> Record:
        record = self.read([id], vectors=vectors).get(id)
        if record is None or collection not in (None, record.collection):
            raise NotFound(f"there is no annotation {id}")
        return record

    def save(
        self,
        transaction: Transaction,
        locked: StoredCollection,
        records: Collection[Record],
        old: Mapping[str, Record],
    ) -> None:
        """Store records. `old` has those that they replace, read with vectors under the lock."""
        differing = [record for record in records if record != old.get(record.id)]
        if not differing:
            return
        taxonomy, now = self._collections.taxonomy(locked), self.now()
        changed = [_dated(record, old.get(record.id), taxonomy, now) for record in differing]
        serials = self._collections.take_numbers(transaction, locked, len(changed))
        stored = {row.id: row for row in transaction.run(_NUMBERS, values=old)} if old else {}
        added: dict[sa.Table, Rows] = defaultdict(list)
        cleared: dict[sa.Table, list[int]] = defaultdict(list)
        updated, counts, members = [], Counter[int](), {}
        by_day, joined, left = days.Changes(), set(), set()
        for record, serial in zip(changed, serials, strict=True):
            parts, before = [standings(part, taxonomy) for part in record.parts], old.get(record.id)
            tally = tallies.Tally.of(locked.id, record, parts, taxonomy)
            row = image_row(locked.id, record, parts[0]) | {"tally": tally.id, "described": serial}
            counts[row["tally"]] += 1
            members[row["tally"]] = tally
            by_day.update(days.of(row["taken"], record.created))
            number = stored[record.id].number if before else serial
            if not before or stored[record.id].photo != row["photo"]:
                row["superseded"] = False
                joined.add(row["photo"])
                left.update([stored[record.id].photo] if before else [])
            if before:
                if before.whole.vectors == record.whole.vectors:
                    row["described"] = stored[record.id].described
                updated.append(row | {"image": number})
                counts[stored[record.id].tally] -= 1
                by_day.subtract(days.of(stored[record.id].taken, before.created))
                stop_using(transaction, before.blobs)
                cleared[links] += [number] if link_rows(locked.id, before, taxonomy) else []
            else:
                added[images].append(row | {"number": number})
            start_using(transaction, record.blobs)
            added[links] += [e | {"image": number} for e in link_rows(locked.id, record, taxonomy)]
            for table, rows_of in DETAILS.items():
                rows, earlier = rows_of(locked.id, record), before and rows_of(locked.id, before)
                if rows != earlier:
                    added[table] += [each | {"image": number} for each in rows]
                    cleared[table] += [number] if earlier else []
        for table, numbers in cleared.items():
            if numbers:
                transaction.run(_CLEAR[table], values=numbers)
        for table, rows in added.items():
            transaction.insert(table, rows)
        _update(transaction, updated)
        tallies.add(transaction, counts, members)
        days.add(transaction, locked, by_day)
        mark_superseded(transaction, locked, joined, left)

    def save_answers(
        self,
        transaction: Transaction,
        locked: StoredCollection,
        records: Sequence[Record],
        old: Mapping[str, Record],
    ) -> None:
        """Store records that differ from `old` only in the machine's answers and their revision.

        `old` need not have been read under the lock: a record that has changed since is left out.
        For an image that nobody has touched, this writes only the columns that follow from them.
        """
        taxonomy, now = self._collections.taxonomy(locked), self.now()
        stored = {row.id: row for row in transaction.run(_NUMBERS, values=old)}
        updated, packed, touched, counts, members = [], [], {}, Counter[int](), {}
        for record in records:
            row = stored.get(record.id)
            if row is None or row.revision != old[record.id].revision:
                continue
            if not (row.plain and is_plain(record)):
                touched[record.id] = record
                continue
            facets = standings(record.whole, taxonomy)
            tally = tallies.Tally.of(locked.id, record, [facets], taxonomy)
            update = {"revision": record.revision, "review_order": review_order(facets)}
            if (id := tally.id) != row.tally:
                update |= {"tally": id, "changed": now}
                counts.update({id: 1, row.tally: -1})
                members[id] = tally
            updated.append(update | {"image": row.number})
            packed.append({"number": row.number, "packed": packed_answers(record.whole)})
        _update(transaction, updated)
        transaction.run_each(_ANSWER, packed)
        tallies.add(transaction, counts, members)
        latest = self.read(touched, vectors=True)
        self.save(transaction, locked, [touched[i] for i in latest if latest[i] == old[i]], latest)

    def now(self) -> int:
        """The time in microseconds. Taken under a collection's lock, it rises with each commit."""
        return round(self._database.now() * 1e6)

    def delete(self, transaction: Transaction, locked: StoredCollection, ids: Sequence[str]) -> int:
        """Delete those of the annotations that the collection has, and say how many."""
        own = images.delete().where(among(images.c.id), images.c.collection + 0 == locked.id)
        columns = images.c["number", "tally", "blob", "mask", "taken", "created", "photo"]
        gone = transaction.run(own.returning(*columns), values=ids)
        numbers = [image.number for image in gone]
        masks = transaction.run(_CLEAR[regions].returning(regions.c.mask), values=numbers)
        for table in _CLEAR.keys() - {regions}:
            transaction.run(_CLEAR[table], values=numbers)
        stop_using(transaction, (blob for image in gone for blob in (image.blob, image.mask)))
        stop_using(transaction, (mask for [mask] in masks))
        counts = Counter(image.tally for image in gone)
        tallies.add(transaction, {id: -count for id, count in counts.items()}, {})
        by_day = days.Changes()
        by_day.subtract(day for image in gone for day in days.of(image.taken, image.created))
        days.add(transaction, locked, by_day)
        mark_superseded(transaction, locked, (), {image.photo for image in gone})
        drop_orphans(transaction, locked, {image.photo for image in gone})
        return len(gone)

    def some(self, collection: StoredCollection, most: int) -> list[str]:
        """The ids of any of a collection's annotations, for deleting it."""
        own = sa.select(images.c.id).where(images.c.number.between(*collection.numbers))
        return [id for [id] in self._database.rows(own.order_by(images.c.number).limit(most))]

    def sample(self, collection: StoredCollection, most: int) -> list[str]:
        """The ids of annotations chosen as if at random, since ids are hashes."""
        own = sa.select(images.c.id).where(images.c.number.between(*collection.numbers))
        with self._database.searching():
            return [id for [id] in self._database.rows(own.order_by(images.c.id).limit(most))]

    def vectors_after(
        self, collection: StoredCollection, serial: int, most: int
    ) -> list[tuple[int, bytes]]:
        """Whole images' packed vectors in the order they were written, each with its serial."""
        first, last = max(serial + 1, collection.numbers[0]), collection.numbers[1]
        rows = self._database.rows(_DESCRIBED, first=first, last=last, limit=most)
        return [(row.described, row.packed) for row in rows]

    def described_at(self, serials: Collection[int]) -> dict[int, str]:
        """The annotation ids of those serials whose vectors are neither deleted nor replaced."""
        found = sa.select(images.c.described, images.c.id).where(among(images.c.described))
        return {row.described: row.id for row in self._database.rows(found, values=serials)}

    def links(
        self, collection: StoredCollection, taxonomy: Taxonomy, concepts: Iterable[str]
    ) -> Counts:
        """The concept space around these concepts and their ancestors."""
        lineage = {above for iri in concepts for above in taxonomy.ancestors(iri)}
        replaced = (each.iri for each in taxonomy.concepts.values() if each.replaced_by)
        current = {iri: taxonomy.current(iri) for iri in replaced} | {iri: iri for iri in lineage}
        keys = {
            fingerprint(collection.id, old): new for old, new in current.items() if new in lineage
        }
        counted = sa.select(links.c.concept_key, links.c.link, sa.func.count())
        once = sa.exists().where(images.c.number == links.c.image, ~images.c.superseded)
        counted = counted.where(among(links.c.concept_key, keys), once)
        counted = counted.group_by("concept_key", "link")
        counts: dict[str, Counter[str]] = {iri: Counter() for iri in lineage}
        for key, link, count in sorted(self._database.rows(counted)):
            counts[keys[key]][link] += count
        return counts


def _dated(record: Record, before: Record | None, taxonomy: Taxonomy, now: int) -> Record:
    """The record with the time of its last change. Another confidence is no change."""

    def gist(each: Record) -> object:
        found = (label for p in each.parts for s in standings(p, taxonomy) for label in s.labels)
        labels = Counter(label._replace(confidence=0) for label in found)
        return labels, [(part.box, part.review) for part in each.parts], each.template

    if before is None:
        return record
    return replace(record, changed=before.changed if gist(record) == gist(before) else now)


def _update(transaction: Transaction, rows: Rows) -> None:
    """Update images. Each row names only its own columns, whose indexes alone are rewritten."""
    alike = defaultdict(list)
    for row in rows:
        alike[tuple(row)].append(row)
    for group in alike.values():
        transaction.run_each(_UPDATE, group)
