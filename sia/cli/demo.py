"""`sia demo`: the real system on the packaged photos."""

from pathlib import Path

from sia.cli import options, running, terminal
from sia.outputs import write_under
from sia_shared import settings, starter
from sia_shared.annotation import Annotation

SAMPLES = Path(__file__).parents[1] / "samples"


def run() -> None:
    current = settings.load()
    if current.url is None:
        running.fetch(["vit"])
        terminal.note("Starting Redis, the gateway, the extractor, the ranker and the annotator")
    with options.connect() as client:
        for name in ("dog.jpg", "horses.jpg"):
            with terminal.progress(f"Annotating {name}"):
                annotation = client.annotate(SAMPLES / name, starter.NAME)
            document = write_under(current.home / "demo", name, ".xml", client.mpeg7(annotation.id))
            terminal.say()
            _show(annotation, document)
    terminal.say()
    terminal.say("Next: `sia up` for the web page, or `sia learn NAME FOLDER` on your own photos.")


def _show(annotation: Annotation, document: Path) -> None:
    facts = {"verdict": "unknown: like none of the examples"}
    if concept := annotation.concept:
        facts = {
            "verdict": annotation.verdict,
            "breed": concept.label if annotation.verdict == "match" else f"some {concept.label}",
            "confidence": f"{annotation.confidence:.0%}",
            "ancestry": " > ".join(concept.path),
            "definition": concept.definition or "",
            **{name: ", ".join(values) for name, values in concept.properties.items()},
            "candidates": ", ".join(
                f"{each.label} {each.probability:.0%}" for each in annotation.candidates[:3]
            ),
        }
    terminal.say(annotation.file)
    for name, value in {**facts, "MPEG-7": str(document)}.items():
        terminal.say(f"  {name:<12}{value}")
