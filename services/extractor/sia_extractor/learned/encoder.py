"""The blocks that every transformer here is made of, in float32 or with linear layers in int8."""

import numpy as np

from sia_extractor.learned.graph import Graph, Value
from sia_extractor.learned.networks import Network
from sia_extractor.learned.weights import Weights

HEAD_WIDTH = 64

# x86 without VNNI adds pairs of byte products in 16 bits, and 2 * 255 * 64 just fits.
LARGEST_WEIGHT = 64


class Encoder:
    """Adds layers to one graph. Tokens have the shape 1 x count x width."""

    activation = "Gelu"

    def __init__(self, network: Network, weights: Weights, *, int8: bool) -> None:
        self._network, self._weights, self._int8 = network, weights, int8
        self._op = Graph()
        self._layer_inputs: dict[str, Value] = {}

    def _block(self, tokens: Value, index: int, *, only: int | None = None) -> Value:
        """Attention, then the MLP. With `only`, the output is the one token at that position."""
        op, name = self._op, f"blocks.{index}"
        roles = self._linear(self._norm(tokens, f"{name}.norm1"), f"{name}.attn.qkv")
        query, key, value = op.several(3, "Split", roles, axis=2, num_outputs=3)
        if only is not None:
            query, tokens = self._token(query, only), self._token(tokens, only)
        heads = len(self._weights[f"{name}.norm1.bias"]) // HEAD_WIDTH
        attended = op("MultiHeadAttention", query, key, value, num_heads=heads)
        return self._mlp(op("Add", tokens, self._linear(attended, f"{name}.attn.proj")), name)

    def _mlp(self, tokens: Value, name: str) -> Value:
        wide = self._linear(self._norm(tokens, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = self._op(self.activation, wide)
        return self._op("Add", tokens, self._linear(hidden, f"{name}.mlp.fc2"))

    def _linear(self, tokens: Value, name: str) -> Value:
        self._layer_inputs[name] = tokens
        if not self._int8 or name.startswith(self._network.fragile):
            return self._float_linear(tokens, name)
        op = self._op
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        steps = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / LARGEST_WEIGHT
        levels = np.rint(matrix / steps).astype(np.int8)
        if (mean := self._weights.get(f"{name}.mean")) is not None:
            # Rounding the weights then changes nothing for the average input.
            bias = bias + mean @ (matrix - levels * steps)
        if not name.endswith(self._network.spiky):
            return op("DynamicQuantizeMatMul", tokens, levels, steps, "", bias)
        peaks = op("Max", op("ReduceMax", op("Abs", tokens), [-1]), np.float32(1e-6))
        product = op("DynamicQuantizeMatMul", op("Div", tokens, peaks), levels, steps)
        return op("Add", op("Mul", product, peaks), bias)

    def _float_linear(self, tokens: Value, name: str) -> Value:
        product = self._op("MatMul", tokens, self._weights[f"{name}.weight"].T)
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _norm(self, tokens: Value, name: str) -> Value:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self._op("LayerNormalization", tokens, scale, bias, epsilon=1e-6)

    def _token(self, tokens: Value, position: int) -> Value:
        return self._op("Slice", tokens, [position], [position + 1], [1])
