"""Label Studio's tasks with SIA's answers as predictions, and the configuration that fits them."""

from sia_shared.formats.label_studio.config import write as config
from sia_shared.formats.label_studio.tasks import write

__all__ = ["config", "write"]
