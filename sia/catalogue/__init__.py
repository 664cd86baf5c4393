"""What people have recorded of their photos: what they show, and where to look in them."""

from sia.catalogue.boxes import with_boxes
from sia.catalogue.keywords import keyworded
from sia.catalogue.labels import labelled

__all__ = ["keyworded", "labelled", "with_boxes"]
