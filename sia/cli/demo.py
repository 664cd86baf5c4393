"""`sia demo`: the real system on the packaged photos."""

from pathlib import Path

from sia import terminal
from sia.cli import options, running
from sia.outputs import write_under
from sia_shared import settings, starter
from sia_shared.domain.annotation import Annotation

SAMPLES = Path(__file__).parents[1] / "samples"
SHOWN = {
    "shepherd.jpg": "a dog of a breed that the collection knows",
    "dog.jpg": "a dog of no clear breed, beside a bicycle",
    "horses.jpg": "no dog at all",
}


def run() -> None:
    current = settings.load()
    if current.url is None:
        running.fetch(["vit", "siglip"])
        terminal.note("Starting Redis, the gateway, the extractor, the ranker and the annotator")
    with options.connect() as client:
        for name, subject in SHOWN.items():
            with terminal.progress(f"Annotating {name}"):
                annotation = client.annotate(SAMPLES / name, starter.NAME)
            document = write_under(current.home / "demo", name, ".xml", client.mpeg7(annotation.id))
            terminal.say()
            terminal.say(f"{name}: {subject}")
            for fact, value in {**_facts(annotation), "MPEG-7": document}.items():
                terminal.say(f"  {fact:<12}{value}")
    terminal.say()
    terminal.say("Next: `sia up` for the web page, or `sia learn NAME FOLDER` on your own photos.")


def _facts(annotation: Annotation) -> dict[str, str]:
    if (concept := annotation.concept) is None:
        undecided = annotation.reason == "undecided"
        return {"verdict": f"unknown: like {'several' if undecided else 'none'} of the concepts"}
    some = "some kind of " if annotation.verdict == "broader" else ""
    rival = annotation.explanation.rival
    facts = {
        "verdict": f"{annotation.verdict}: {some}{concept.label}",
        "confidence": f"{annotation.confidence:.1%}",
        "candidates": ", ".join(
            f"{each.label} ({each.probability:.0%})" for each in annotation.candidates[:3]
        ),
        "perhaps": f"{rival.label}, which this collection lacks" if rival and rival.lacking else "",
        "ancestry": " > ".join(concept.path),
        "definition": concept.definition or "",
        **{name: ", ".join(values) for name, values in concept.properties.items()},
    }
    return {fact: value for fact, value in facts.items() if value}
