"""Makes a person's edits: to concepts, and to which concept an example shows."""

from collections.abc import Sequence

from msgspec.structs import replace

from sia_annotator.changes.sources import ends, photo_of, steps
from sia_annotator.ontology import editing
from sia_shared.domain.records import StoredExample
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput, NotFound
from sia_shared.wire.changes import Edit


def edited(
    edit: Edit, taxonomy: Taxonomy, examples: Sequence[StoredExample]
) -> tuple[Taxonomy, Sequence[StoredExample]]:
    """The taxonomy and the examples after one edit."""
    if edit.action == "forget":
        gone = {each.id for each in _forgotten(edit, taxonomy, examples)}
        return taxonomy, [each for each in examples if each.id not in gone]
    if edit.action == "move examples":
        return _with_examples_moved(edit, taxonomy, examples)
    concept = _given(edit, "concept")
    match edit.action:
        case "add":
            taxonomy, iri = editing.added(taxonomy, concept, edit.to)
            split = Edit(action="move examples", examples=edit.examples, to=iri)
            return edited(split, taxonomy, examples) if edit.examples else (taxonomy, examples)
        case "rename":
            return editing.renamed(taxonomy, concept, _given(edit, "to")), examples
        case "move":
            return editing.moved(taxonomy, concept, edit.to), examples
        case "merge":
            return editing.merged(taxonomy, concept, _given(edit, "to")), examples
        case "delete":
            return editing.deleted(taxonomy, concept), examples


def _given(edit: Edit, field: str) -> str:
    if not (value := getattr(edit, field)):
        raise BadInput(f"the edit {edit.action!r} needs `{field}`")
    return str(value)


def _forgotten(
    edit: Edit, taxonomy: Taxonomy, examples: Sequence[StoredExample]
) -> list[StoredExample]:
    if edit.concept or not edit.examples:
        below = set(taxonomy.descendants(editing.meant(taxonomy, _given(edit, "concept"))))
        examples = [each for each in examples if each.concept_in(taxonomy) in below]
    return _named(edit.examples, examples) if edit.examples else list(examples)


def _with_examples_moved(
    edit: Edit, taxonomy: Taxonomy, examples: Sequence[StoredExample]
) -> tuple[Taxonomy, list[StoredExample]]:
    target = editing.meant(taxonomy, _given(edit, "to"))
    facet, label = taxonomy.facet_of(target), taxonomy.concepts[target].label
    if editing.is_frame(taxonomy, target):
        raise BadInput(f"{label} only holds concepts; move the examples to one below it")
    concepts = {each.id: iri for each in examples if (iri := each.concept_in(taxonomy))}
    offered = [e for e in examples if e.id in concepts and not e.negative]
    offered = [each for each in offered if taxonomy.facet_of(concepts[each.id]) == facet]
    if edit.concept or not edit.examples:
        origin = editing.meant(taxonomy, _given(edit, "concept"))
        offered = [each for each in offered if concepts[each.id] == origin]
    chosen = _named(edit.examples, offered) if edit.examples else offered
    if any(each.image is None for each in chosen):
        raise BadInput(
            "the starter's examples cannot be moved; merge their concept, or forget them"
        )
    if facet and facet.several and len({(e.file, photo_of(e)) for e in chosen}) < len(chosen):
        raise BadInput("a photo has several labels; say which concept to move it from")
    moved = {each.id: replace(each, concept=target) for each in chosen}
    return editing.kept(taxonomy, target), [moved.get(each.id, each) for each in examples]


def _named(names: Sequence[str], examples: Sequence[StoredExample]) -> list[StoredExample]:
    """The examples with these ids or files. A file may be given with more folders, or fewer."""
    by_id, by_name = {each.id: each for each in examples}, dict[str, list[StoredExample]]()
    for each in examples:
        by_name.setdefault(("", *steps(each.file))[-1], []).append(each)
    found: dict[str, StoredExample] = {}
    for name in names:
        path = steps(name)
        alike = by_name.get(("", *path)[-1], [])
        fitting = [by_id[name]] if name in by_id else [e for e in alike if steps(e.file) == path]
        fitting = fitting or [e for e in alike if ends(path, steps(e.file))]
        fitting = fitting or [e for e in alike if ends(steps(e.file), path)]
        if not fitting:
            raise NotFound(f"no example is called {name}; `sia collections examples` lists them")
        if len(set(map(photo_of, fitting))) > 1:
            choices = ", ".join(f"{each.id} ({each.file})" for each in fitting[:5])
            raise BadInput(f"{name} could be several examples; give an id: {choices}")
        found |= {each.id: each for each in fitting}
    return list(found.values())
