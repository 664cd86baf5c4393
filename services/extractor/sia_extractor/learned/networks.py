"""Which pretrained networks we use, and how each is shown an image."""

from dataclasses import dataclass
from typing import Literal

from sia_extractor.learned.views import View
from sia_shared.domain.descriptors import DESCRIPTORS


@dataclass(frozen=True, kw_only=True)
class Network:
    """How a learned descriptor is computed. A change needs a new recipe in `descriptors.py`."""

    recipe: str
    repository: str
    revision: str
    sha256: str
    layout: Literal["timm", "dinov2"]
    patch: int
    """The side of a patch in pixels."""
    output: Literal["descriptor", "patches"]
    views: tuple[View, ...]
    """A query is shown the first. An example is shown all."""
    fragile: tuple[str, ...] = ()
    """Layers that stay in float32, because a few huge activations would drown the rest in int8."""


NETWORKS = {
    "vit": Network(
        recipe=DESCRIPTORS["vit"].recipe,
        repository="timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
        revision="7e2c55630205e1266030f18370f4c6ed1a514b52",
        sha256="79c03c635cdfd798a364a9d8c4e5c0b7255b975ea2c9616046d4f77ab01435aa",
        layout="timm",
        patch=16,
        output="descriptor",
        views=(
            View(169, 0.8, rounded=True),
            View(196, 0.95, whole=True, mirrored=True),
            View(196, 0.65, mirrored=True),
        ),
    ),
    "dino": Network(
        recipe=DESCRIPTORS["dino"].recipe,
        repository="facebook/dinov2-base",
        revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
        sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
        layout="dinov2",
        patch=14,
        output="descriptor",
        views=(View(324, 0.9),),
        fragile=("blocks.8.mlp.fc2",),
    ),
    "regions": Network(
        recipe="1",
        repository="facebook/dinov2-small",
        revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        layout="dinov2",
        patch=14,
        output="patches",
        views=(View(500, 1, whole=True),),
    ),
}
