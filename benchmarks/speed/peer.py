"""What a user would write instead: two processes that decode, embed and take the nearest."""

import multiprocessing
import time

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

from sia_extractor.learned import build, weights
from sia_extractor.learned.networks import NETWORKS

EXAMPLES = 180


def rate(runtime, model, paths):
    """Images a second, once both processes are warm."""
    context = multiprocessing.get_context("spawn")
    barrier = context.Barrier(3)
    processes = [
        context.Process(target=_loop, args=(runtime, model, paths[half::2], barrier))
        for half in (0, 1)
    ]
    for process in processes:
        process.start()
    barrier.wait(300)
    start = time.perf_counter()
    barrier.wait(3000)
    elapsed = time.perf_counter() - start
    for process in processes:
        process.join()
    return len(paths) / elapsed


def onnx_runtime(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(build.published(model), options)
    return lambda pixels: session.run(None, {"pixels": pixels})[0].ravel()


def pytorch(model):
    import torch
    from torch.nn import functional

    torch.set_num_threads(1)
    held = {name: torch.tensor(array) for name, array in weights.load(NETWORKS[model]).items()}

    def layer(name):
        return held[f"{name}.weight"], held[f"{name}.bias"]

    def norm(x, name):
        return functional.layer_norm(x, x.shape[-1:], *layer(name), eps=1e-6)

    @torch.inference_mode()
    def embed(pixels):
        image = torch.tensor(pixels).permute(2, 0, 1)[None] / 127.5 - 1
        x = functional.conv2d(image, *layer("patch_embed.proj"), stride=16).flatten(2).mT
        x = torch.cat([held["cls_token"], x], 1) + held["pos_embed"]
        for block in (f"blocks.{index}" for index in range(weights.DEPTH)):
            qkv = functional.linear(norm(x, f"{block}.norm1"), *layer(f"{block}.attn.qkv"))
            heads = qkv.view(1, x.shape[1], 3, -1, 64).permute(2, 0, 3, 1, 4)
            mixed = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
            x = x + functional.linear(mixed, *layer(f"{block}.attn.proj"))
            hidden = functional.linear(norm(x, f"{block}.norm2"), *layer(f"{block}.mlp.fc1"))
            x = x + functional.linear(functional.gelu(hidden), *layer(f"{block}.mlp.fc2"))
        return norm(x, "norm")[0, 0].numpy()

    return embed


def _loop(runtime, model, paths, barrier):
    network = runtime(model)

    def embed(path):
        vector = network(np.asarray(ImageOps.fit(Image.open(path).convert("RGB"), (224, 224))))
        return vector / np.linalg.norm(vector)

    examples = np.array([embed(path) for path in paths[:3]] * (EXAMPLES // 3))
    barrier.wait()
    nearest = [(examples @ embed(path)).argmax() for path in paths]
    barrier.wait()
    return nearest
