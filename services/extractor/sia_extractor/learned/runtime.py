"""Running a graph on ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray


class Session:
    """Uses one thread: an extractor a core does more than one extractor on many cores."""

    def __init__(self, graph: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Both would keep memory for every shape of image that comes by.
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    @property
    def input_shapes(self) -> dict[str, list[int | str | None]]:
        return {each.name: each.shape for each in self._session.get_inputs()}

    @property
    def output_names(self) -> list[str]:
        return [each.name for each in self._session.get_outputs()]

    def run(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        """The graph's first output."""
        return self.outputs(inputs)[0]

    def outputs(
        self, inputs: dict[str, NDArray[Any]], names: list[str] | None = None
    ) -> list[NDArray[np.float32]]:
        """The outputs of these names, or all."""
        return list(self._session.run(names, inputs))
