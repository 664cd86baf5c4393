"""Which descriptors exist, how each is stored and compared, and which a profile uses."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Literal

from sia_shared.errors import BadInput

Profile = Literal["classic", "fast", "balanced", "accurate"]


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


class _Descriptors(dict[str, Descriptor]):
    """Lists the profiles' descriptors. Any other is known by its name alone."""

    def __missing__(self, name: str) -> Descriptor:
        if classic := SUBJECT.get(name):
            whole = self[classic]
            return replace(whole, name=name, title=f"Subject{whole.title}")
        if not (found := _OWN.fullmatch(name)):
            raise KeyError(name)
        model, version, length = found.groups()
        return Descriptor(name, f"Model-{model}", "learned", int(length), "<f2", "cosine", version)


DESCRIPTORS = _Descriptors(
    (descriptor.name, descriptor)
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
        Descriptor("siglip", "SigLIP2", "learned", 768, "<f2", "cosine", "18961e50-1"),
    )
)

CLASSIC = ("scd", "csd", "cld", "ehd", "tamura", "cedd", "fcth")
SUBJECT = {f"subject.{name}": name for name in ("scd", "csd", "cedd", "fcth")}
"""The colour histograms again, of the subject without its backdrop. They are for facets."""
PROFILES: dict[Profile, tuple[str, ...]] = {
    "classic": CLASSIC,
    "fast": (*CLASSIC, "vit"),
    "balanced": (*CLASSIC, "vit", "siglip"),
    "accurate": (*CLASSIC, "vit", "dino", "siglip"),
}
DEFAULT_PROFILE: Profile = "balanced"
SECOND_LOOK: dict[Profile, tuple[str, ...]] = {"balanced": ("siglip",)}
"""What an upload is described with only if the other descriptors leave doubt."""

NAMING = "siglip"
"""The descriptor whose vectors can be compared with those of texts."""
TEXT_RECIPE = "3603bc23-1"
"""Names the text model and its preprocessing: change it whenever the vectors of texts change."""
LOGIT_SCALE, LOGIT_BIAS = 112.6689, -16.771725
"""By SigLIP 2's training, the log odds that a text fits an image are cosine * scale + bias."""

LONGEST_OWN = 4096
_MODEL = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
_OWN = re.compile(rf"({_MODEL.pattern})@([0-9a-f]{{8}})-([1-9][0-9]{{0,3}})")


def first_look(profile: Profile) -> tuple[str, ...]:
    """The descriptors that every upload gets."""
    return tuple(name for name in PROFILES[profile] if name not in SECOND_LOOK.get(profile, ()))


def knows_names(profile: Profile) -> bool:
    """Whether the profile can compare images with texts."""
    return NAMING in PROFILES[profile]


def how_to_get_names(collection: str, profile: Profile) -> str:
    """What to tell someone who has asked a profile without names for something that needs them."""
    return (
        f"the {profile} profile cannot compare photos with words; balanced and accurate can: "
        f"run `sia learn {shlex.quote(collection)} --profile balanced`"
    )


def own_name(model: str, digest: str, length: int) -> str:
    """The descriptor that one version of an operator's model gives: `plants@1a2b3c4d-512`.

    The name says all that is needed to store and compare its vectors, so only extractors need
    the model's files.
    """
    return f"{model}@{digest[:8]}-{length}"


def is_own(name: str) -> bool:
    return bool(_OWN.fullmatch(name))


def is_known(name: str) -> bool:
    return name in DESCRIPTORS or name in SUBJECT or is_own(name)


def plain_name(descriptor: str) -> str:
    """What users call a descriptor: an operator's model goes by its name, without the version."""
    return descriptor.partition("@")[0]


def check_own(model: str) -> str:
    """Returns the name if an operator's model may have it."""
    if not _MODEL.fullmatch(model):
        raise BadInput(
            f"{model!r} is not a model's name: that is its file's name without .onnx, "
            "a letter and then letters, digits, - or _"
        )
    if model in DESCRIPTORS:
        raise BadInput(f"{model} is a built-in descriptor; give your model another name")
    return model
