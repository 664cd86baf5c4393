"""A change to a collection, and the history of its changes, for people to read."""

from collections.abc import Iterable, Iterator, Sequence
from shlex import quote

from sia.terminal import percent, say, table
from sia_shared.wire.history import (
    AnswerChanges,
    ChangeReport,
    ConceptChange,
    ExampleChange,
    HistoryEntry,
)

FEW = 8


def change(name: str, report: ChangeReport) -> None:
    """Says nothing of the change that made a collection, which added all there is."""
    if report.revision and report.undo is None:
        return
    for line in (*_concepts(report), *_examples(report), *_rest(report)):
        say(line)
    for line in _figures(report) if report.changes_anything else ():
        say(line)
    if report.answers:
        _answers(report.answers, len(report.accuracy) > 1)
    if report.dry_run:
        outcome = "" if report.changes_anything else ", and nothing would be"
        say(f"This was a dry run: nothing was changed{outcome}.")
    elif report.revision is None:
        say(f"Nothing changed in {name}.")
    else:
        is_rollback = report.action.startswith("roll back")
        undo = f"sia rollback {quote(name)}" + f" {report.undo}" * is_rollback
        done = f"{report.action.replace('roll', 'Rolled', 1)}. " * is_rollback
        say(f"{done}{name} is at revision {report.revision}. To undo this: {undo}")


def history(name: str, entries: Sequence[HistoryEntry]) -> None:
    if not entries:
        say(f"{name} has no history yet. It begins with the next change.")
        return
    columns = {
        "Revision": [str(each.revision) for each in entries],
        "When": [f"{each.made.astimezone():%Y-%m-%d %H:%M}" for each in entries],
        "Accuracy": [_rates(f.after for f in each.change.accuracy) for each in entries],
        "Audited precision": [
            _rates(f.precision[1].estimate for f in each.change.audited) for each in entries
        ],
        "Change": [each.change.action + _summary(each.change) for each in entries],
    }
    if not any(each.change.audited for each in entries):
        del columns["Audited precision"]
    table([*columns], zip(*columns.values(), strict=True))


def _rates(rates: Iterable[float | None]) -> str:
    """One for each facet."""
    return " / ".join(map(percent, rates)) or "-"


def _summary(report: ChangeReport) -> str:
    parts = [f"{_count(n, 'concept')} {fate}" for fate, n in report.concept_counts.items()]
    parts += [f"{_count(n, 'example')} {fate}" for fate, n in report.example_counts.items()]
    parts += [f"{each.name} {setting(each.after)}" for each in report.settings]
    return f" ({', '.join(parts)})" if parts else ""


def _concepts(report: ChangeReport) -> Iterator[str]:
    def line(each: ConceptChange) -> str:
        link = {"moved": "under", "merged": "into"}.get(each.fate, "to")
        return each.concept + f" {link} {each.to}" * bool(each.to)

    for fate, count in report.concept_counts.items():
        title = f"{_done(fate, report)} {_count(count, 'concept')}:"
        yield from _listed(title, [line(e) for e in report.concepts if e.fate == fate], count)
    for folder, known in report.joined.items():
        yield f"The folder {folder} " + (f"joins {known}" if known else "holds more of the same")


def _examples(report: ChangeReport) -> Iterator[str]:
    def line(each: ExampleChange) -> str:
        return f"{each.file} ({f'from {each.concept} to {each.to}' if each.to else each.concept})"

    for fate, count in report.example_counts.items():
        title = f"{_done(fate, report)} {_count(count, 'example')}:"
        if fate == "missing":
            title = f"Missing, but still used: {_count(count, 'example')}. --prune removes them:"
        elif fate == "left out":
            title = f"{title[:-1]} of deleted concepts. `sia concepts add` brings one back:"
        yield from _listed(title, [line(e) for e in report.examples if e.fate == fate], count)


def _rest(report: ChangeReport) -> Iterator[str]:
    if report.lost:
        lost = [f"{name}, from {_count(n, 'concept')}" for name, n in report.lost.items()]
        title = "would drop" if report.dry_run else "drops"
        yield from _listed(f"The change of vocabulary {title}:", lost, len(lost), 3 * FEW)
    elif report.new_vocabulary:
        yield f"The vocabulary {'would change' if report.dry_run else 'has changed'}"
    for each in report.settings:
        yield f"Setting {each.name}: {setting(each.before)} before, {setting(each.after)} after"
    if report.expiring:
        yield f"Would delete {_count(report.expiring, 'annotation')} for their age, for good"


def _figures(report: ChangeReport) -> Iterator[str]:
    def line(title: str, facet: str, *figures: float | None) -> Iterator[str]:
        before, after = ("none" if each is None else percent(each) for each in figures)
        if any(each is not None for each in figures):
            of = f" ({facet})" if len(report.accuracy) > 1 else ""
            yield f"{title}{of}: {before} before, {after} after"

    for each in report.accuracy:
        title = "Mean average precision" if each.several else "Accuracy"
        yield from line(title, each.facet, each.before, each.after)
    for own in report.audited:
        for title, (was, now) in (("Precision", own.precision), ("Recall", own.recall)):
            title += f" on {_count(own.checked, 'audited photo')}"
            yield from line(title, own.facet, was.estimate, now.estimate)


def _answers(found: AnswerChanges, with_facets: bool) -> None:
    title = f"{found.changed:,} of {_count(found.stored, 'stored answer')} would change"
    if found.sampled < found.stored:
        about = round(found.changed * found.stored / found.sampled)
        title = f"About {about:,} of {found.stored:,} stored answers would change."
        title += f" In a sample of {found.sampled:,}"
    lines = [
        f"{each.facet}: " * with_facets + f"{each.before} to {each.after}: {each.photos:,}"
        for each in found.changes
    ]
    for line in _listed(title + ":" * bool(lines), lines, len(lines)):
        say(line)
    if found.untold:
        say(f"  {found.untold:,} others must be described again first, and may change too")


def setting(value: object) -> str:
    """A setting's value as one would type it."""
    if isinstance(value, dict):
        value = [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def _done(fate: str, report: ChangeReport) -> str:
    verb = {"added": "add", "left out": "leave out"}.get(fate, fate.removesuffix("d"))
    return f"Would {verb}" if report.dry_run else fate.capitalize()


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _listed(title: str, lines: Sequence[str], count: int, most: int = FEW) -> Iterator[str]:
    yield title
    yield from (f"  {line}" for line in lines[:most])
    if count > most:
        yield f"  and {count - most:,} more"
