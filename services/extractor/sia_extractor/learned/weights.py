"""Reading a network's weights, and naming them the same way whoever published them."""

import json

import numpy as np
from numpy.typing import NDArray

from sia_extractor.learned.download import fetch
from sia_extractor.learned.networks import Network

Weights = dict[str, NDArray[np.float32]]
"""By timm's names, but for `patches`: a linear layer from a patch's bytes to its token."""

DEPTH = 12

# The mean and deviation of red, green and blue that each family was trained with.
LEVELS = {
    "timm": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "siglip": ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5)),
    "dinov2": ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
}

# Parts of SigLIP's names, and ours for them. They are replaced in this order.
FROM_SIGLIP = {
    "vision_model.": "",
    "text_model.": "",
    "embeddings.patch_embedding": "patch_embed.proj",
    "embeddings.position_embedding.weight": "pos_embed",
    "embeddings.token_embedding.weight": "token_embed",
    "encoder.layers": "blocks",
    "post_layernorm": "norm",
    "final_layer_norm": "norm",
    "layer_norm": "norm",
    "layernorm": "norm2",
    "self_attn": "attn",
    "attention": "attn",
    "in_proj_": "qkv.",
    "out_proj": "proj",
}


def load(network: Network) -> Weights:
    weights = _published(network)
    if network.layout == "dinov2":
        weights = _from_dinov2(weights)
    elif network.layout == "siglip":
        weights = _from_siglip(weights)
    if network.output == "text":
        return weights
    mean, deviation = np.array(LEVELS[network.layout], np.float32)
    kernel = weights["patch_embed.proj.weight"].transpose(0, 2, 3, 1) / deviation
    weights["patches.weight"] = kernel.reshape(len(kernel), -1) / 255
    weights["patches.bias"] = weights["patch_embed.proj.bias"] - (kernel * mean).sum((1, 2, 3))
    return weights


def _published(network: Network) -> Weights:
    """The float32 tensors that lie in the network's piece of a safetensors file.

    Such a file holds the length of its header in eight bytes, the header in JSON, then the data.
    """
    data = fetch(network.tensors)
    header = fetch(network.header) if network.header else data
    end = 8 + int.from_bytes(header[:8].tobytes(), "little")
    entries = json.loads(header[8:end].tobytes())
    entries.pop("__metadata__", None)
    weights = {}
    for name, entry in entries.items():
        start, stop = (end + offset - network.tensors.start for offset in entry["data_offsets"])
        if start >= 0 and stop <= len(data):
            weights[name] = np.frombuffer(data[start:stop], "<f4").reshape(entry["shape"])
    return weights


def _from_siglip(theirs: Weights) -> Weights:
    ours = {}
    for name, tensor in theirs.items():
        for their_part, our_part in FROM_SIGLIP.items():
            name = name.replace(their_part, our_part)
        ours[name] = tensor
    ours["pos_embed"] = ours["pos_embed"][None]
    for index in range(DEPTH):
        for part in ("weight", "bias"):
            roles = [ours.pop(f"blocks.{index}.attn.{role}_proj.{part}") for role in "qkv"]
            ours[f"blocks.{index}.attn.qkv.{part}"] = np.concatenate(roles)
    return ours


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
