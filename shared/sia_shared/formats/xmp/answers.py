"""Puts a collection's answers in a sidecar, in place of its earlier ones."""

from collections.abc import Sequence
from copy import copy

from sia_shared.domain.annotation import Annotation
from sia_shared.domain.taxonomy import ONLY_FACET, fold
from sia_shared.formats.findings import Placed, findings
from sia_shared.formats.xmp import template
from sia_shared.formats.xmp.keywords import Keyword, key, keys, of_labels, unique
from sia_shared.formats.xmp.ledger import Share
from sia_shared.formats.xmp.sidecar import UNNAMED, Finding, Sidecar

ID, REJECTED = "sia:Annotation", "sia:Rejected"


def put(sidecar: Sidecar, annotations: Sequence[Annotation], *, add: bool = False) -> None:
    """The annotations are of one photo: its boxes and pages, in one or more collections.

    With `add`, they go beside their collection's earlier answers.
    """
    for collection in dict.fromkeys(each.collection for each in annotations):
        _put(sidecar, [each for each in annotations if each.collection == collection], add)
    shares, removed = sidecar.ledger.shares, keys(sidecar.ledger.removed)
    for share in shares.values():
        share.keywords = [keyword for keyword in share.keywords if key(keyword) not in removed]
    sidecar.ledger.shares = {
        name: shares[name] for name in sorted(shares) if shares[name] != Share()
    }
    sidecar.findings.sort(key=collection_of)


def collection_of(finding: Finding) -> str:
    return finding.get("sia:Collection", UNNAMED)


def are_of_other_content(sidecar: Sidecar, annotations: Sequence[Annotation]) -> bool:
    """Whether the sidecar answers the same questions under other ids, which hash the content."""
    return bool(_superseded(sidecar, annotations))


def _superseded(sidecar: Sidecar, annotations: Sequence[Annotation]) -> list[Finding]:
    """The findings for the same collections, pages and boxes, but of other annotations."""
    ids = {each.id for each in annotations}
    asked = {_question(_fields(each, next(findings(each)))) for each in annotations}
    return [f for f in sidecar.findings if _question(f) in asked and f.get(ID) not in ids]


def _question(finding: Finding) -> tuple[str | None, ...]:
    return collection_of(finding), finding.get("sia:Page"), finding.get("sia:Box")


def _put(sidecar: Sidecar, annotations: list[Annotation], add: bool) -> None:
    notes, collection = sidecar.ledger, annotations[0].collection
    if _wrote_unnamed(sidecar, annotations):
        notes.shares.pop(UNNAMED, None)
        sidecar.findings = [each for each in sidecar.findings if collection_of(each) != UNNAMED]
    earlier = notes.shares.get(collection, Share())
    share = notes.shares[collection] = copy(earlier) if add else Share()

    # A file whose metadata has changed gets a new annotation, which no person has seen yet. What
    # a person said in the earlier one stands until they speak again.
    share.described = share.described + [each.id for each in annotations if each.template]
    share.template = template.united(share.template, *map(_words, annotations))
    if not share.described and {each.id for each in annotations}.isdisjoint(earlier.described):
        share.template, share.described = earlier.template, earlier.described
    new = [_fields(each, placed) for each in annotations for placed in findings(each)]
    if _any_by_a_person(_superseded(sidecar, annotations)) and not _any_by_a_person(new):
        share.keywords = earlier.keywords
        return

    # A removed keyword stays out even if the vocabulary has since moved it to another branch.
    refused, present = keys(keyword[-1] for keyword in notes.removed), keys(earlier.keywords)
    wanted = unique(share.keywords + [path for each in annotations for path in _keywords(each)])
    share.keywords = [k for k in wanted if key(k) in present or key(k[-1]) not in refused]
    sidecar.findings = [f for f in sidecar.findings if add or collection_of(f) != collection] + new


def _any_by_a_person(some: list[Finding]) -> bool:
    return any(each.get("sia:Source") == "person" or REJECTED in each for each in some)


def _wrote_unnamed(sidecar: Sidecar, annotations: list[Annotation]) -> bool:
    """Whether what version 0.1.0 wrote came from this collection: by its id, concept or root."""
    signs, roots = set(), set()
    for annotation in annotations:
        signs.add(annotation.id)
        roots.add(fold(annotation.collection))
        for finding in (placed.finding for placed in findings(annotation)):
            signs |= {*finding.rejected, *(candidate.iri for candidate in finding.candidates)}
            if finding.concept:
                signs.add(finding.concept.iri)
                roots.add(fold(finding.concept.path[0]))
    old = [each for each in sidecar.findings if collection_of(each) == UNNAMED]
    paths = sidecar.ledger.shares.get(UNNAMED, Share()).keywords
    return any(fold(path[0]) in roots for path in paths) or any(
        signs.intersection([each.get(ID), each.get("sia:Concept")]) for each in old
    )


def _keywords(annotation: Annotation) -> list[Keyword]:
    """Most relevant first."""
    ranks = {label: rank for rank, label in enumerate(annotation.keywords)}
    paths = filter(None, (_path(placed, annotation) for placed in findings(annotation)))
    ranked = sorted(paths, key=lambda path: ranks.get(path[-1], len(ranks)))
    return list(filter(None, map(of_labels, ranked)))


def _path(placed: Placed, annotation: Annotation) -> tuple[str, ...]:
    """A facet's root heads its paths only if people named it, and it tells them from another's."""
    steps = placed.finding.concept.lineage if placed.finding.concept else ()
    is_idle = placed.facet == ONLY_FACET or (placed.facet and len(annotation.facets) == 1)
    return steps[1:] if is_idle else steps


def _words(annotation: Annotation) -> template.Words:
    fields = vars(annotation.template) if annotation.template else {}
    return {field: list(of_labels(words)) for field, words in fields.items()}


def _fields(annotation: Annotation, placed: Placed) -> Finding:
    finding = placed.finding
    fields = {
        "sia:Collection": annotation.collection,
        ID: annotation.id,
        "sia:Verdict": finding.verdict,
        "sia:Source": finding.source,
        "sia:Page": str(annotation.metadata.page),
        **{f"sia:{name.title()}": value for name, value in finding.grounds.items()},
    }
    if placed.facet:
        fields["sia:Facet"] = placed.facet
    if placed.rejected:
        fields[REJECTED] = "; ".join(each.label for each in placed.rejected)
    if finding.concept and finding.concept.lineage:
        fields["sia:Concept"] = finding.concept.iri
        fields["sia:Label"] = finding.concept.label
        fields["sia:Confidence"] = f"{finding.confidence:.4f}"
    if placed.box:
        fields["sia:Box"] = ",".join(map(str, placed.box))
    return fields
