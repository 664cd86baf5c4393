"""Auditing a collection: a person checks a random sample of its uploads."""

from collections.abc import Iterable, Mapping

from sia.catalogue.audit_sheet import filled_in
from sia.catalogue.reading import Note, naming, warn
from sia.client.base import Base, PathLike, result_of
from sia_shared.errors import Conflict
from sia_shared.wire.api import Learned
from sia_shared.wire.audit import Audit, AuditReport, Check


class Auditing(Base):
    def draw_audit(self, name: str, count: int) -> Audit:
        """Up to `count` photos to check. Until some are checked, it gives the same ones again."""
        path = self._in(name, "audit", "draws")
        return self._http.call(Audit, "POST", path, params={"count": count})

    def audit(self, name: str) -> Audit:
        """The photos that have been drawn, with what was said of them."""
        return self._http.call(Audit, "GET", self._in(name, "audit"))

    def check(self, name: str, checks: Iterable[Check]) -> Audit:
        """Say what drawn photos show. It changes no annotation, and gives no example."""
        return self._http.call(Audit, "PUT", self._in(name, "audit", "checks"), json=list(checks))

    def check_table(
        self,
        name: str,
        table: PathLike,
        *,
        columns: Mapping[str, str] | None = None,
        note: Note = warn,
    ) -> Audit:
        """`check`, from a filled-in sheet. `note` is told of rows that are left out."""
        if not (audit := self.audit(name)).photos:
            raise Conflict(f"{name} has no audit: draw one first, and fill in its sheet")
        checks = filled_in(table, audit, columns=columns, note=note)
        with naming(table):
            return self.check(name, checks)

    def conclude_audit(self, name: str) -> AuditReport:
        """Tighten the thresholds if the checks call for it, and give the figures that result."""
        job = self._http.run("POST", self._in(name, "audit", "conclusion"))
        if report := result_of(job, Learned).audit:
            return report
        raise Conflict(f"the audit of {name} has no checked photo yet: fill in its sheet")

    def discard_audit(self, name: str) -> None:
        """Delete the audit with all its checks, and take back its thresholds."""
        self._http.run("DELETE", self._in(name, "audit"))
