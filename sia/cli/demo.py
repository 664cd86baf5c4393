"""`sia demo`: the real system on the packaged photos."""

from pathlib import Path

from sia import terminal
from sia.cli import options, running
from sia.client import Client
from sia.outputs import write_under
from sia_shared import settings, starter
from sia_shared.domain.annotation import Annotation

SAMPLES = Path(__file__).parents[1] / "samples"
BOXES = {"dog.jpg": (120, 215, 200, 330), "horses.jpg": None}
"""As in the thesis, a box says where to look: this dog shares its photo with a bicycle."""


def run() -> None:
    current = settings.load()
    if current.url is None:
        running.fetch(["vit"])
        terminal.note("Starting Redis, the gateway, the extractor, the ranker and the annotator")
    with options.connect() as client:
        for name, box in BOXES.items():
            with terminal.progress(f"Annotating {name}"):
                annotation = client.annotate(SAMPLES / name, starter.NAME, box=box)
            document = write_under(current.home / "demo", name, ".xml", client.mpeg7(annotation.id))
            terminal.say()
            terminal.say(name + (f", in the box {box}" if box else ""))
            for fact, value in {**_facts(client, annotation), "MPEG-7": document}.items():
                terminal.say(f"  {fact:<12}{value}")
    terminal.say()
    terminal.say("Next: `sia up` for the web page, or `sia learn NAME FOLDER` on your own photos.")


def _facts(client: Client, annotation: Annotation) -> dict[str, str]:
    if annotation.concept is None:
        return {"verdict": "unknown: like none of the examples"}
    best, *others = annotation.candidates[:3]
    breed = client.concept(starter.NAME, best.iri).concept
    hedge = f": some {annotation.concept.label}, but too unsure of the breed to commit to it"
    return {
        "verdict": annotation.verdict + (hedge if annotation.verdict == "broader" else ""),
        "breed": breed.label,
        "confidence": f"{best.probability:.0%}, ahead of "
        + " and ".join(f"{each.label} ({each.probability:.0%})" for each in others),
        "ancestry": " > ".join(breed.path),
        "definition": breed.definition or "",
        **{name: ", ".join(values) for name, values in breed.properties.items()},
    }
