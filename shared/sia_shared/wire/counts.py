"""What the HTTP API says of a collection's answers as a whole: how many, and how current."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Freshness:
    """How far the stored answers are from the collection's live `revision`.

    Of its `annotations`, so many are `behind`. `refitting` says that feedback is still being
    fitted, after which the revision rises once more.
    """

    revision: int
    annotations: int
    behind: int
    refitting: bool

    @property
    def current(self) -> bool:
        return not (self.behind or self.refitting)


@dataclass(frozen=True, kw_only=True)
class Count:
    """The photos of one group. `group` has a value for each column, or None where there is none.

    `iri` is that of the `concept` column. With an audit, `estimate` is how many photos truly
    belong to the group, and `low` to `high` its 95% interval.
    """

    group: tuple[str | None, ...]
    photos: int
    iri: str | None = None
    estimate: int | None = None
    low: int | None = None
    high: int | None = None


@dataclass(frozen=True, kw_only=True)
class Counts:
    """A query's photos in groups, whose columns are `by`.

    `photos` counts each once, though one with several labels is in several rows. The estimates
    rest on so many `audited` photos. Answers are `behind` only if the caller would not wait.
    """

    revision: int
    by: tuple[str, ...]
    rows: tuple[Count, ...]
    photos: int
    audited: int = 0
    behind: int = 0

    def table(self) -> list[tuple[object, ...]]:
        """The headings, and then each row's cells."""
        figures = ("photos", "estimate", "low", "high") if self.audited else ("photos",)
        cells = ((*row.group, *(getattr(row, name) for name in figures)) for row in self.rows)
        return [(*self.by, *figures), *cells]
