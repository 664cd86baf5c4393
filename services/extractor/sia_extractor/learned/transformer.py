"""A vision transformer as an ONNX graph, in float32 or with its linear layers in int8."""

import math

import numpy as np

from sia_extractor.learned.graph import Graph, Value
from sia_extractor.learned.networks import Network
from sia_extractor.learned.weights import DEPTH, Weights

HEAD_WIDTH = 64

# x86 without VNNI adds pairs of byte products in 16 bits, and 2 * 255 * 64 just fits.
LARGEST_WEIGHT = 64

# The last class token is tuned to the task of pretraining; the one before keeps more detail.
EARLIER_TOKEN_SHARE = np.float32(0.5)


class Transformer:
    """Builds one graph. Tokens have the shape 1 x count x width, the class token first."""

    def __init__(self, network: Network, weights: Weights, *, int8: bool) -> None:
        self._network, self._weights, self._int8 = network, weights, int8
        self._width = weights["cls_token"].shape[-1]
        self._op = Graph()

    def descriptor(self) -> bytes:
        """A blend of the last two blocks' class tokens."""
        op, tokens = self._op, self._tokens_after(DEPTH - 1)
        earlier = self._direction(self._class_token(tokens))
        last = self._direction(self._block(tokens, DEPTH - 1, class_only=True))
        blend = op("Add", last, op("Mul", earlier, EARLIER_TOKEN_SHARE))
        return op.serialize(op("Reshape", op("LpNormalization", blend), [-1]))

    def patches(self) -> bytes:
        """A unit vector for the class token, then one for each patch, row by row."""
        tokens = self._direction(self._tokens_after(DEPTH))
        return self._op.serialize(self._op("Squeeze", tokens, [0]))

    def published(self, side: int) -> bytes:
        """The class token of a square image, with no shortcut taken."""
        token = self._class_token(self._norm(self._tokens_after(DEPTH, kept=None), "norm"))
        return self._op.serialize(self._op("Reshape", token, [-1]), side)

    def _tokens_after(self, blocks: int, kept: Value | None = "kept") -> Value:
        tokens = self._embed(kept)
        for index in range(blocks):
            tokens = self._block(tokens, index)
        return tokens

    def _embed(self, kept: Value | None) -> Value:
        op, patch = self._op, self._network.patch
        rows, columns = (
            op("Div", op("Shape", "pixels", start=axis, end=axis + 1), [patch]) for axis in (0, 1)
        )
        grid = op("Reshape", "pixels", op("Concat", rows, [patch], columns, [3 * patch], axis=0))
        flat = op("Reshape", op("Transpose", grid, perm=[0, 2, 1, 3]), [1, -1, 3 * patch**2])
        positions = self._positions(rows, columns)
        if kept:
            flat, positions = (op("Gather", each, kept, axis=1) for each in (flat, positions))
        tokens = self._float_linear(op("Cast", flat, to=1), "patches")
        first = self._weights["cls_token"] + self._weights["pos_embed"][:, :1]
        return op("Concat", first, op("Add", tokens, positions), axis=1)

    def _positions(self, rows: Value, columns: Value) -> Value:
        """Bicubic resizing of the position embeddings, as two products, which is much faster."""
        op, table = self._op, self._weights["pos_embed"][0, 1:]
        side = math.isqrt(len(table))
        identity = np.eye(side, dtype=np.float32)
        down, across = (
            op("Resize", identity, "", "", op("Concat", count, [side], axis=0), mode="cubic")
            for count in (rows, columns)
        )
        by_row = op("Reshape", op("MatMul", down, table.reshape(side, -1)), [-1, side, self._width])
        return op("Reshape", op("MatMul", across, by_row), [1, -1, self._width])

    def _block(self, tokens: Value, index: int, *, class_only: bool = False) -> Value:
        op, name = self._op, f"blocks.{index}"
        roles = self._linear(self._norm(tokens, f"{name}.norm1"), f"{name}.attn.qkv")
        query, key, value = op.several(3, "Split", roles, axis=2, num_outputs=3)
        if class_only:
            query, tokens = self._class_token(query), self._class_token(tokens)
        attended = op("MultiHeadAttention", query, key, value, num_heads=self._width // HEAD_WIDTH)
        tokens = op("Add", tokens, self._linear(attended, f"{name}.attn.proj"))
        hidden = op("Gelu", self._linear(self._norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
        return op("Add", tokens, self._linear(hidden, f"{name}.mlp.fc2"))

    def _linear(self, tokens: Value, name: str) -> Value:
        if not self._int8 or name in self._network.fragile:
            return self._float_linear(tokens, name)
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / LARGEST_WEIGHT
        levels = np.rint(matrix / steps).astype(np.int8)
        return self._op("DynamicQuantizeMatMul", tokens, levels, steps, "", bias)

    def _float_linear(self, tokens: Value, name: str) -> Value:
        product = self._op("MatMul", tokens, self._weights[f"{name}.weight"].T)
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _norm(self, tokens: Value, name: str) -> Value:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._op("LayerNormalization", tokens, scale, bias, epsilon=1e-6)

    def _direction(self, tokens: Value) -> Value:
        return self._op("LpNormalization", self._norm(tokens, "norm"))

    def _class_token(self, tokens: Value) -> Value:
        return self._op("Slice", tokens, [0], [1], [1])
