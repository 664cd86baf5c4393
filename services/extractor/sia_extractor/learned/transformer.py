"""A vision transformer with a class token, such as ViT or DINOv2, as an ONNX graph."""

import math

import numpy as np

from sia_extractor.learned.encoder import Encoder
from sia_extractor.learned.graph import Value
from sia_extractor.learned.networks import Network
from sia_extractor.learned.weights import DEPTH, Weights

# The last class token is tuned to the task of pretraining; the one before keeps more detail.
EARLIER_TOKEN_SHARE = np.float32(0.5)


class Transformer(Encoder):
    """Builds one graph. Tokens have the shape 1 x count x width, the class token first."""

    def __init__(self, network: Network, weights: Weights, *, int8: bool) -> None:
        super().__init__(network, weights, int8=int8)
        self._width = weights["cls_token"].shape[-1]

    def descriptor(self) -> bytes:
        """A blend of the last two blocks' class tokens."""
        op, tokens = self._op, self._tokens_after(DEPTH - 1)
        earlier = self._direction(self._class_token(tokens))
        last = self._direction(self._block(tokens, DEPTH - 1, only=0))
        blend = op("Add", last, op("Mul", earlier, EARLIER_TOKEN_SHARE))
        return op.serialize(op("Reshape", op("LpNormalization", blend), [-1]))

    def patches(self) -> bytes:
        """A unit vector for the class token, then one for each patch, row by row."""
        tokens = self._direction(self._tokens_after(DEPTH))
        return self._op.serialize(self._op("Squeeze", tokens, [0]))

    def published(self, side: int) -> bytes:
        """The class token of a square image, with no shortcut taken."""
        token = self._class_token(self._norm(self._tokens_after(DEPTH, side), "norm"))
        return self._op.serialize(self._op("Reshape", token, [-1]))

    def _tokens_after(self, blocks: int, side: int | None = None) -> Value:
        """Takes all patches of an image `side` pixels square, or the `kept` ones of any image."""
        self._op.input("pixels", np.uint8, side or "height", side or "width", 3)
        tokens = self._embed(None if side else self._op.input("kept", np.int64, "patches"))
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

    def _direction(self, tokens: Value) -> Value:
        return self._op("LpNormalization", self._norm(tokens, "norm"))

    def _class_token(self, tokens: Value) -> Value:
        return self._token(tokens, 0)
