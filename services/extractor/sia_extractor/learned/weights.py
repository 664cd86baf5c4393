"""Fetching a network's weights, and naming them the same way whoever published them."""

import hashlib
from pathlib import Path

import huggingface_hub as hub
import numpy as np
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]
from numpy.typing import NDArray
from safetensors.numpy import load_file

from sia_extractor.learned.networks import Network
from sia_shared.errors import Unavailable

Weights = dict[str, NDArray[np.float32]]
"""By timm's names, but for `patches`: a linear layer from a patch's bytes to its token."""

DEPTH = 12

# The mean and deviation of red, green and blue that each family was trained with.
LEVELS = {
    "timm": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "dinov2": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}


def load(network: Network) -> Weights:
    weights = load_file(_download(network))
    if network.layout == "dinov2":
        weights = _from_dinov2(weights)
    mean, deviation = np.array(LEVELS[network.layout], np.float32)
    kernel = weights["patch_embed.proj.weight"].transpose(0, 2, 3, 1) / deviation
    weights["patches.weight"] = kernel.reshape(len(kernel), -1) / 255
    weights["patches.bias"] = weights["patch_embed.proj.bias"] - (kernel * mean).sum((1, 2, 3))
    return weights


def _download(network: Network) -> Path:
    file, revision = (network.repository, "model.safetensors"), network.revision
    try:
        if not hub.try_to_load_from_cache(*file, revision=revision):
            # This fails at once, where a download would retry noisily for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(*file, revision=revision))
        path = Path(hub.hf_hub_download(*file, revision=revision))
    except (OSError, httpx.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(
            f"cannot download the model {network.repository} from Hugging Face: {cause}"
        ) from error
    with path.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != network.sha256:
            raise Unavailable(
                f"the model {network.repository} has the wrong checksum: delete {path.resolve()}"
            )
    return path


def _from_dinov2(theirs: Weights) -> Weights:
    """Also folds each layer scale into the linear layer before it."""
    ours = {
        "cls_token": theirs["embeddings.cls_token"],
        "pos_embed": theirs["embeddings.position_embeddings"],
    }
    for part in ("weight", "bias"):
        ours[f"patch_embed.proj.{part}"] = theirs[f"embeddings.patch_embeddings.projection.{part}"]
        ours[f"norm.{part}"] = theirs[f"layernorm.{part}"]
        for index in range(DEPTH):
            source, block = f"encoder.layer.{index}", f"blocks.{index}"
            for layer in ("norm1", "norm2", "mlp.fc1"):
                ours[f"{block}.{layer}.{part}"] = theirs[f"{source}.{layer}.{part}"]
            ours[f"{block}.attn.qkv.{part}"] = np.concatenate(
                [
                    theirs[f"{source}.attention.attention.{role}.{part}"]
                    for role in ("query", "key", "value")
                ]
            )
            for layer, their_layer, scale in (
                ("attn.proj", "attention.output.dense", "layer_scale1.lambda1"),
                ("mlp.fc2", "mlp.fc2", "layer_scale2.lambda1"),
            ):
                unscaled = theirs[f"{source}.{their_layer}.{part}"]
                ours[f"{block}.{layer}.{part}"] = (unscaled.T * theirs[f"{source}.{scale}"]).T
    return ours
