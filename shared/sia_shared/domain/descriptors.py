"""Which descriptors exist, how each is stored and compared, and which a profile uses."""

from dataclasses import dataclass
from typing import Literal

Profile = Literal["classic", "fast", "accurate"]


@dataclass(frozen=True)
class Descriptor:
    """`recipe` names the weights and preprocessing: change it whenever the vectors change."""

    name: str
    title: str
    family: Literal["color", "texture", "hybrid", "learned"]
    length: int
    dtype: str
    distance: Literal["l1", "layout", "tamura", "tanimoto", "cosine"]
    recipe: str

    @property
    def fingerprint(self) -> str:
        return f"{self.name}/{self.recipe}"


DESCRIPTORS = {
    descriptor.name: descriptor
    for descriptor in (
        Descriptor("scd", "ScalableColor", "color", 256, "<i2", "l1", "1"),
        Descriptor("csd", "ColorStructure", "color", 256, "u1", "l1", "1"),
        Descriptor("cld", "ColorLayout", "color", 12, "u1", "layout", "1"),
        Descriptor("ehd", "EdgeHistogram", "texture", 80, "u1", "l1", "1"),
        Descriptor("tamura", "Tamura", "texture", 18, "<f4", "tamura", "1"),
        Descriptor("cedd", "CEDD", "hybrid", 144, "u1", "tanimoto", "1"),
        Descriptor("fcth", "FCTH", "hybrid", 192, "u1", "tanimoto", "1"),
        Descriptor("vit", "ViT", "learned", 384, "<f2", "cosine", "79c03c63-4"),
        Descriptor("dino", "DINOv2", "learned", 768, "<f2", "cosine", "d73036b5-2"),
    )
}

CLASSIC = ("scd", "csd", "cld", "ehd", "tamura", "cedd", "fcth")
PROFILES: dict[Profile, tuple[str, ...]] = {
    "classic": CLASSIC,
    "fast": (*CLASSIC, "vit"),
    "accurate": (*CLASSIC, "vit", "dino"),
}
