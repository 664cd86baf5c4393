"""Which pretrained networks we use, where their weights are, and how each is shown an image."""

from dataclasses import dataclass
from typing import Literal

from sia_extractor.learned.views import Stretched, View
from sia_shared.domain.descriptors import DESCRIPTORS, TEXT_RECIPE


@dataclass(frozen=True)
class Piece:
    """The bytes from `start` to `stop` of a file on the Hugging Face hub, and their hash."""

    repository: str
    revision: str
    file: str
    start: int
    stop: int
    sha256: str

    @property
    def size(self) -> int:
        return self.stop - self.start


@dataclass(frozen=True, kw_only=True)
class Network:
    """How a network's vectors are computed. A change needs a new recipe in `descriptors.py`."""

    name: str
    recipe: str
    tensors: Piece
    header: Piece | None = None
    """The start of the weights' file, which lists its tensors, if `tensors` is only part of it."""
    tokenizer: Piece | None = None
    layout: Literal["timm", "dinov2", "siglip"]
    output: Literal["descriptor", "patches", "text"]
    patch: int = 0
    """The side of a patch in pixels."""
    views: tuple[View | Stretched, ...] = ()
    """A query is shown the first. An example is shown all."""
    fragile: tuple[str, ...] = ()
    """Layers that stay in float32, because int8 would change the vectors too much."""
    spiky: tuple[str, ...] = ()
    """Kinds of layer that scale each token on its own, since a huge one would drown the rest."""

    @property
    def pieces(self) -> list[Piece]:
        return [piece for piece in (self.header, self.tokenizer, self.tensors) if piece]


WEIGHTS = "model.safetensors"
SIGLIP = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIGLIP_HEADER = Piece(
    *SIGLIP, WEIGHTS, 0, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777"
)

NETWORKS = {
    network.name: network
    for network in (
        Network(
            name="vit",
            recipe=DESCRIPTORS["vit"].recipe,
            tensors=Piece(
                "timm/vit_small_patch16_224.augreg_in21k_ft_in1k",
                "7e2c55630205e1266030f18370f4c6ed1a514b52",
                WEIGHTS,
                0,
                88_216_496,
                "79c03c635cdfd798a364a9d8c4e5c0b7255b975ea2c9616046d4f77ab01435aa",
            ),
            layout="timm",
            output="descriptor",
            patch=16,
            views=(
                View(169, 0.8, rounded=True),
                View(196, 0.95, whole=True, mirrored=True),
                View(196, 0.65, mirrored=True),
            ),
        ),
        Network(
            name="dino",
            recipe=DESCRIPTORS["dino"].recipe,
            tensors=Piece(
                "facebook/dinov2-base",
                "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
                WEIGHTS,
                0,
                346_345_912,
                "d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
            ),
            layout="dinov2",
            output="descriptor",
            patch=14,
            views=(View(324, 0.9),),
            fragile=("blocks.8.mlp.fc2",),
        ),
        Network(
            name="regions",
            recipe="1",
            tensors=Piece(
                "facebook/dinov2-small",
                "ed25f3a31f01632728cabb09d1542f84ab7b0056",
                WEIGHTS,
                0,
                88_249_960,
                "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
            ),
            layout="dinov2",
            output="patches",
            patch=14,
            views=(View(500, 1, whole=True),),
        ),
        Network(
            name="siglip",
            recipe=DESCRIPTORS["siglip"].recipe,
            header=SIGLIP_HEADER,
            tensors=Piece(
                *SIGLIP,
                WEIGHTS,
                1_129_264_008,
                1_500_800_904,
                "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
            ),
            layout="siglip",
            output="descriptor",
            patch=16,
            views=(Stretched(224),),
            fragile=("blocks.0.attn.proj", "blocks.0.mlp.fc2", "head"),
            spiky=("mlp.fc2",),
        ),
        Network(
            name="text",
            recipe=TEXT_RECIPE,
            header=SIGLIP_HEADER,
            tensors=Piece(
                *SIGLIP,
                WEIGHTS,
                49_032,
                1_129_264_008,
                "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a",
            ),
            tokenizer=Piece(
                *SIGLIP,
                "tokenizer.json",
                0,
                34_363_039,
                "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
            ),
            layout="siglip",
            output="text",
            spiky=("mlp.fc2",),
        ),
    )
}
