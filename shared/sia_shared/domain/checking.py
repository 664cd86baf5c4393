"""Understands what a person wrote of an audited photo."""

import re
from collections.abc import Sequence

from sia_shared.domain.taxonomy import Facet, Taxonomy, fold
from sia_shared.errors import BadInput

NONE = frozenset({"none", "noneofthese", "noneofours"})
"""Folded. A concept of such a name comes first."""
BETWEEN_ANCESTORS = r"[>\u203a/|]"


def concepts_meant(names: Sequence[str], facet: Facet, taxonomy: Taxonomy) -> list[str]:
    """The IRIs of the facet's concepts that these texts name. There are none for `none`."""
    branch = taxonomy.within(facet)
    meant = list(dict.fromkeys(_concept(name, branch) for name in names))
    if len(meant) > 1 and (None in meant or not facet.several):
        rule = "`none` stands alone" if facet.several else f"{facet.name} takes one answer"
        raise BadInput(f"it has {' and '.join(map(repr, dict.fromkeys(names)))}, but {rule}")
    return [iri for iri in meant if iri]


def _concept(name: str, branch: Taxonomy) -> str | None:
    """None for "none of these". The root says no more than that."""
    if not (found := _named(name, branch)) and name.endswith("."):
        return _concept(name.rstrip("."), branch)
    if not found and fold(name) in NONE:
        return None
    try:
        iri = branch.current(found[0] if len(found) == 1 else branch.find(name))
    except BadInput as error:
        raise error if found else BadInput(f"{error}. For none of ours, write `none`") from None
    return None if iri == branch.root or branch.concepts[iri].retired else iri


def _named(text: str, branch: Taxonomy) -> list[str]:
    """The concepts of this name, or else those at the end of this path, as in `Dairy > Milk`."""
    if found := branch.named(text):
        return found
    *above, last = map(str.strip, re.split(BETWEEN_ANCESTORS, text))
    holders = [set(branch.named(name)) for name in above if name]
    return [
        iri
        for iri in branch.named(last)
        if all(each.intersection(branch.ancestors(iri)[1:]) for each in holders)
    ]
