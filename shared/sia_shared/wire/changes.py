"""The changes that a collection can be asked to make."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from annotated_types import Len

from sia_shared.domain.descriptors import Profile
from sia_shared.wire.api import Item, Text

Action = Literal["add", "rename", "move", "merge", "delete", "move examples", "forget"]


@dataclass(frozen=True, kw_only=True)
class Edit:
    """One edit. A concept is given by its name, its path (`Fruit/Orange`) or its IRI.

    - `add` makes `concept`, under `to` or else under the root, and moves any `examples` to it.
    - `rename` gives `concept` the name `to`.
    - `move` puts `concept` under `to`, or else under the root.
    - `merge` makes `concept` a part of `to`, with its examples, annotations and children.
    - `delete` removes `concept` with all below it.
    - `move examples` makes `examples` show `to`. Each is an id or a file. With `concept`, only its
      examples count, and all of them if none is named.
    - `forget` removes `examples`, or else all those of `concept` and the concepts below it.
    """

    action: Action
    concept: Text | None = None
    to: Text | None = None
    examples: tuple[Text, ...] = ()

    def __str__(self) -> str:
        files = ", ".join(self.examples[:3]) + " …" * (len(self.examples) > 3)
        what = self.concept if self.action == "add" else files or self.concept
        link = {"add": "under", "move": "under", "merge": "into"}.get(self.action, "to")
        return f"{self.action} {what}" + f" {link} {self.to}" * bool(self.to)


@dataclass(frozen=True, kw_only=True)
class Received:
    """A photo or a vocabulary that a change can name. A `new` photo had to be described."""

    id: str
    new: bool


@dataclass(frozen=True, kw_only=True)
class Listed(Item):
    """A photo of a folder or a table. `photo` is the `id` that sending it gave.

    List one that could not be sent too, without `photo`, so that it does not count as deleted.
    """

    photo: Annotated[str, Len(1, 64)] | None = None


@dataclass(frozen=True, kw_only=True)
class Change:
    """Any number of changes, which are made together or not at all."""

    photos: tuple[Listed, ...] = ()
    """All that a folder or a table now holds. The examples that came from it follow."""
    source: Text | None = None
    """Where `photos` lie, such as a folder's absolute path. Without it, their content tells."""
    prune: bool = False
    """Also remove the examples whose files are no longer there."""
    vocabulary: Annotated[str, Len(1, 64)] | None = None
    """The `id` that `POST /v1/vocabularies` gave."""
    profile: Profile | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that change."""
    edits: Annotated[tuple[Edit, ...], Len(0, 1000)] = ()

    def in_words(self, has_vocabulary: bool) -> str:
        """What it does, for the history."""
        parts = [f"learn {self.source or 'photos'}"] * bool(self.photos)
        parts += ["load a vocabulary"] * has_vocabulary + [*map(str, self.edits[:3])]
        parts += [f"{len(self.edits) - 3} more edits"] * (len(self.edits) > 3)
        return "; ".join(parts) or ("change settings" if self.settings or self.profile else "fit")
