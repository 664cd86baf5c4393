"""Editing a collection's concepts, and taking changes back.

Each change returns what its fit found, with the `change` itself. A `dry_run` only shows that.
"""

from collections.abc import Iterable

from sia.client.base import Base, result_of
from sia_shared.wire.api import Learned
from sia_shared.wire.changes import Change, Edit
from sia_shared.wire.history import HistoryEntry


class Changing(Base):
    def edit_concepts(self, name: str, edits: Iterable[Edit], *, dry_run: bool = False) -> Learned:
        """Make several edits in one step: all of them, or none."""
        return self._change(name, Change(edits=tuple(edits)), dry_run)

    def add_concept(
        self, name: str, concept: str, parent: str | None = None, *, dry_run: bool = False
    ) -> Learned:
        return self._one_edit(name, Edit(action="add", concept=concept, to=parent), dry_run)

    def rename_concept(self, name: str, concept: str, to: str, *, dry_run: bool = False) -> Learned:
        return self._one_edit(name, Edit(action="rename", concept=concept, to=to), dry_run)

    def move_concept(
        self, name: str, concept: str, parent: str | None = None, *, dry_run: bool = False
    ) -> Learned:
        """Put a concept under another, or else at the top."""
        return self._one_edit(name, Edit(action="move", concept=concept, to=parent), dry_run)

    def merge_concepts(
        self, name: str, concept: str, into: str, *, dry_run: bool = False
    ) -> Learned:
        """Its examples, annotations and children become those of `into`."""
        return self._one_edit(name, Edit(action="merge", concept=concept, to=into), dry_run)

    def delete_concept(self, name: str, concept: str, *, dry_run: bool = False) -> Learned:
        """Remove a concept and all below it, with their examples."""
        return self._one_edit(name, Edit(action="delete", concept=concept), dry_run)

    def move_examples(
        self, name: str, examples: str | Iterable[str], to: str, *, dry_run: bool = False
    ) -> Learned:
        """Make examples, each given by its id or its file, show another concept."""
        chosen = (examples,) if isinstance(examples, str) else tuple(examples)
        return self._one_edit(name, Edit(action="move examples", examples=chosen, to=to), dry_run)

    def forget_example(self, name: str, id: str, *, dry_run: bool = False) -> Learned:
        """Remove an example, given by its id or its file."""
        return self._one_edit(name, Edit(action="forget", examples=(id,)), dry_run)

    def forget_concept(self, name: str, concept: str, *, dry_run: bool = False) -> Learned:
        """Remove every example of the concept and its descendants."""
        return self._one_edit(name, Edit(action="forget", concept=concept), dry_run)

    def history(self, name: str) -> list[HistoryEntry]:
        """The revisions that the collection can be rolled back to, the newest first."""
        return self._http.call(list[HistoryEntry], "GET", self._in(name, "history"))

    def clear_history(self, name: str) -> None:
        """Give up every rollback, and delete the photos that were kept for one."""
        self._http.read("DELETE", self._in(name, "history"))

    def rollback(self, name: str, revision: int | None = None, *, dry_run: bool = False) -> Learned:
        """Go back to a revision, or else undo the last change. Corrections made since are kept."""
        params = {"revision": revision, "dry_run": dry_run}
        return result_of(self._http.run("POST", self._in(name, "rollback"), params=params), Learned)

    def _one_edit(self, name: str, edit: Edit, dry_run: bool) -> Learned:
        return self.edit_concepts(name, [edit], dry_run=dry_run)

    def _change(self, name: str, change: Change, dry_run: bool) -> Learned:
        path, params = self._in(name, "changes"), {"dry_run": dry_run}
        return result_of(self._http.run("POST", path, params=params, json=change), Learned)
