"""From a text to the vectors of its tokens, which the text tower takes."""

import numpy as np
from numpy.typing import NDArray

LENGTH = 64
"""SigLIP 2 was trained on texts in lower case, cut or padded to this many tokens."""
END, PADDING = 1, 0


class Tokens:
    """`table` has a row for each of 256,000 tokens. Mapped from disk, few of them are ever read."""

    def __init__(self, tokenizer: bytes, table: NDArray[np.floating]) -> None:
        import tokenizers  # most extractors never see a text

        self._tokenizer = tokenizers.Tokenizer.from_str(tokenizer.decode()).compile()
        self._table = table

    def ids(self, text: str) -> list[int]:
        """A text that spells a special token, such as `<eos>`, stays text."""
        ids = self._tokenizer.encode(
            text.lower(), add_special_tokens=False, encode_special_tokens=True, padding=None
        ).ids
        return [*ids[: LENGTH - 1], END, *[PADDING] * LENGTH][:LENGTH]

    def shown(self, text: str) -> dict[str, NDArray[np.float32]]:
        """The text tower's inputs."""
        return {"tokens": self._table[self.ids(text)].astype(np.float32)[None]}
