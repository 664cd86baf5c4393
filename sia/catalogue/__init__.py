"""Tables about photos: where to look in them (`--boxes`) and what they show (`--labels`)."""

from sia.catalogue.boxes import with_boxes
from sia.catalogue.labels import labelled

__all__ = ["labelled", "with_boxes"]
