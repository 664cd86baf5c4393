"""Biodiversity checklists: Darwin Core's taxon tables, and tables with a column for each rank."""

import re
from collections.abc import Sequence

from sia_annotator.vocabulary.scientific import canonical
from sia_annotator.vocabulary.spreadsheet import name_columns
from sia_annotator.vocabulary.taxa import Taxon, Tree
from sia_shared.errors import BadInput
from sia_shared.tables.columns import assign, is_biological
from sia_shared.tables.header import Header
from sia_shared.tables.layouts import RANKS, SCIENTIFIC, VERNACULAR, Choices, Layout, key
from sia_shared.tables.table import Row, quoted, table_under
from sia_shared.tables.text import NOTHING, slips

TERMS = {
    "concept": SCIENTIFIC,
    "id": ("taxon id", "taxon key", "id"),
    "key": ("id",),
    "parent-id": ("parent name usage id", "higher taxon id", "parent id", "parent key"),
    "parent": ("parent name usage", "parent"),
    "path": ("higher classification",),
    "accepted-id": ("accepted name usage id", "accepted taxon key"),
    "accepted": ("accepted name usage", "accepted scientific name", "accepted name"),
    "status": ("taxonomic status", "status"),
    "rank": ("taxon rank", "rank"),
    "author": ("scientific name authorship", "authorship", "authority", "author"),
    "epithet": ("specific epithet",),
    "vernacular": VERNACULAR,
    "synonyms": ("synonyms", "synonym"),
    "definition": ("definition",),
    "label": ("label",),
    "iri": ("iri", "uri"),
} | {rank: (rank,) for rank in RANKS}
"""Each role's headings, of which the first that the table has is taken."""

ABOUT_THE_RECORD = re.compile(
    r".+(id|key)|name(published|according).*|nomenclatural.*|originalnameusage|verbatim.*|dataset.*"
    r"|canonicalname|genericname|subgenus|.*epithet|taxonremarks|modified"
    r"|language|license|rights.*|accessrights|bibliographiccitation|references|source"
)
"""Darwin Core terms that no image should inherit. Of the ids, only those in capitals are meant."""
LANGUAGES = {
    "eng": "en",
    "english": "en",
    "deu": "de",
    "fra": "fr",
    "spa": "es",
    "por": "pt",
    "ita": "it",
    "nld": "nl",
    "swe": "sv",
    "rus": "ru",
    "zho": "zh",
    "jpn": "ja",
}
"""Some checklists name a language by three letters."""


def is_checklist(header: Header, chosen: Choices) -> bool:
    if "concept" in chosen:
        usable = key(chosen["concept"]) in map(key, (*SCIENTIFIC, *RANKS))
    else:
        usable = not name_columns(header)
    ranked = is_biological(header) or (
        {"genus", "family"} & {*header.keys} and "species" in header.keys
    )
    return usable and bool(ranked or {*map(key, SCIENTIFIC)} & {*header.keys})


def is_extension(header: Header) -> bool:
    """Whether the table only gives vernacular names to another's taxa."""
    roles = _roles(header, {})
    return {"vernacular", "id"} <= roles.keys() and roles.keys().isdisjoint(("concept", *RANKS))


def read(
    header: Header, extensions: Sequence[Header], language: str, chosen: Choices, notes: list[str]
) -> list[Row]:
    """A row for each accepted taxon. Its other names, scientific or vernacular, are synonyms."""
    vernacular_labels = key(chosen.get("label", "")) in map(key, VERNACULAR)
    roles = _roles(
        header, {r: h for r, h in chosen.items() if r != "label" or not vernacular_labels}
    )
    ranks = [rank for rank in RANKS if rank in roles]
    cut = key(chosen.get("concept", ""))
    if cut in ranks and (cut != ranks[-1] or "scientificname" in header.keys):
        # What the other columns say is true of the rows' own taxa, which lie below this rank.
        roles = {rank: roles[rank] for rank in ranks[: ranks.index(cut) + 1]}
    elif cut in ranks:
        del roles["concept"]
    layout = Layout(dict.fromkeys(roles, ()), needs=())
    table = table_under(header, assign(header, layout, roles))
    kept = [] if roles.keys() <= {*RANKS} and cut else list(filter(_is_property, table.further))
    shown = table.parts() + (f"; properties from {quoted(kept)}" if kept else "")
    notes += [f"Read the vocabulary as a checklist of taxa. {shown}", *table.notes]
    meant = slips((row[rank] for row in table.rows for rank in ranks), notes)
    taxa = [_taxon(row, kept, meant, vernacular_labels) for row in table.rows]
    tree = Tree(taxa, notes)
    for extension in extensions:
        _add_vernacular(tree, extension, language if vernacular_labels else None)
    return tree.rows()


def _roles(header: Header, chosen: Choices) -> dict[str, str]:
    there = dict(zip(header.keys, header.headings, strict=True))
    roles = {
        role: chosen.get(role, next((there[key(h)] for h in headings if key(h) in there), ""))
        for role, headings in TERMS.items()
    }
    if roles["key"] == roles["id"]:
        del roles["key"]
    return {role: heading for role, heading in roles.items() if heading}


def _is_property(heading: str) -> bool:
    is_word = key(heading).endswith(("id", "key")) and not re.search(r"(ID|Id|Key|_id)$", heading)
    return is_word or not ABOUT_THE_RECORD.fullmatch(key(heading))


def _taxon(row: Row, kept: list[str], meant: dict[str, str], vernacular_labels: bool) -> Taxon:
    cells = {
        role: "" if cell in NOTHING else meant.get(cell, cell) for role, cell in row.cells.items()
    }
    row = Row(row.line, cells, {name: row.others[name] for name in kept if name in row.others})
    lineage = {rank: row[rank] for rank in RANKS if row[rank]}
    species = row["species"] or row["epithet"]
    if row["genus"] and species[:1].islower():
        lineage["species"] = f"{row['genus']} {species}"
    elif species:
        lineage["species"] = canonical(species)
    rank = row["rank"].lower()
    if not (name := canonical(row["concept"], row["author"])):
        if not lineage:
            raise BadInput(f"line {row.line} names no taxon")
        rank, name = list(lineage.items())[-1]
    # A taxon's own rank is among the columns, and so may be lower ones.
    own = next((r for r, each in lineage.items() if r == rank or each == name), None)
    if own:
        lineage = {r: each for r, each in lineage.items() if RANKS.index(r) < RANKS.index(own)}
    above = [
        each for step in re.split("[|;>]", row["path"]) if (each := step.strip()) not in ("", name)
    ]
    if len(above) > len(lineage):
        lineage = {str(depth): each for depth, each in enumerate(above)}
    if rank := rank or own or ("species" if " " in name else ""):
        row.others["rank"] = rank
    if row["id"]:
        row.others["id"] = row["id"]
    vernacular = [each.strip() for each in re.split("[|;]", row["vernacular"]) if each.strip()]
    label = vernacular[0] if vernacular_labels and vernacular else row["label"]
    return Taxon(name, row, lineage, [name, row["concept"], row["synonyms"], *vernacular], label)


def _add_vernacular(tree: Tree, header: Header, label_language: str | None) -> None:
    """The first name in `label_language`, if that is given, becomes the taxon's label."""
    layout = Layout({"id": (), "vernacular": (), "language": ()}, needs=())
    roles = _roles(header, {})
    chosen = {"id": roles.get("key", roles["id"]), "vernacular": roles["vernacular"]}
    for row in table_under(header, assign(header, layout, chosen)).rows:
        if taxon := tree.with_id(row["id"]):
            taxon.synonyms.append(row["vernacular"])
            spoken = row["language"].lower().partition("-")[0]
            wanted = label_language and label_language[:2].lower()
            if wanted and not taxon.label and LANGUAGES.get(spoken, spoken) in ("", wanted):
                taxon.label = row["vernacular"]
