"""SigLIP 2's two towers as ONNX graphs. They put images and texts in one space."""

import math

import numpy as np

from sia_extractor.learned.encoder import HEAD_WIDTH, Encoder
from sia_extractor.learned.graph import Value
from sia_extractor.learned.weights import DEPTH


class Tower(Encoder):
    """Builds the graph of the image tower or of the text tower, whichever the weights are."""

    activation = "FastGelu"

    def descriptor(self) -> bytes:
        """From `pixels`, or from the embedded `tokens` of a text, to a unit vector."""
        return self._op.serialize(self._vector())

    def probed(self) -> tuple[list[str], bytes]:
        """The names of the blocks' linear layers, and a graph that outputs the input of each."""
        self._vector()
        layers = [name for name in self._layer_inputs if name.startswith("blocks.")]
        return layers, self._op.serialize(*(self._layer_inputs[name] for name in layers))

    def _vector(self) -> Value:
        pooled = self._text() if self._network.output == "text" else self._image()
        return self._op("Reshape", self._op("LpNormalization", pooled), [-1])

    def _text(self) -> Value:
        """A text's vector is made from its last token, which is nearly always padding."""
        positions = self._weights["pos_embed"]
        tokens = self._op("Add", self._op.input("tokens", np.float32, *positions.shape), positions)
        for index in range(DEPTH):
            last = positions.shape[1] - 1 if index == DEPTH - 1 else None
            tokens = self._block(tokens, index, only=last)
        return self._float_linear(self._norm(tokens, "norm"), "head")

    def _image(self) -> Value:
        op, patch, positions = self._op, self._network.patch, self._weights["pos_embed"]
        count = math.isqrt(positions.shape[1])
        pixels = op.input("pixels", np.uint8, count * patch, count * patch, 3)
        grid = op("Reshape", pixels, [count, patch, count, 3 * patch])
        flat = op("Reshape", op("Transpose", grid, perm=[0, 2, 1, 3]), [1, count**2, -1])
        tokens = op("Add", self._float_linear(op("Cast", flat, to=1), "patches"), positions)
        for index in range(DEPTH):
            tokens = self._block(tokens, index)
        return self._mlp(self._pool(self._norm(tokens, "norm")), "head")

    def _pool(self, tokens: Value) -> Value:
        """Attention from one learned probe to the patches.

        The probe is constant, so it is folded into the keys' weights. Values are linear, so each
        head averages the patches first and then projects one vector, not all of them.
        """
        op, weights = self._op, self._weights
        width = weights["head.probe"].size
        query, key, value = weights["head.attn.qkv.weight"].reshape(3, -1, HEAD_WIDTH, width)
        query_bias, _, value_bias = weights["head.attn.qkv.bias"].reshape(3, -1, HEAD_WIDTH)
        probe = (query @ weights["head.probe"].ravel() + query_bias) / math.sqrt(HEAD_WIDTH)
        scores = op("MatMul", tokens, np.einsum("hd,hdw->wh", probe, key))
        shares = op("Softmax", op("Transpose", scores, perm=[0, 2, 1]))
        averages = op("Reshape", op("MatMul", shares, tokens), [-1, 1, width])
        heads = op("Reshape", op("MatMul", averages, value.transpose(0, 2, 1)), [1, 1, width])
        return self._float_linear(op("Add", heads, value_bias.ravel()), "head.attn.proj")
