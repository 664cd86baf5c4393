"""Writing an ONNX graph one operator at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, helper, numpy_helper

Value = str
"""The name of a tensor in the graph."""

ONNX_RUNTIME = "com.microsoft"
ONNX_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}


class Graph:
    """From an image's `pixels`, and perhaps the patches to be `kept`, to one float32 tensor."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: ArrayLike, **attributes: Any) -> Value:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(
        self, count: int, operator: str, *inputs: ArrayLike, **attributes: Any
    ) -> list[Value]:
        """Adds an operator with `count` outputs. An input that is no `Value` is a constant."""
        names = [each if isinstance(each, Value) else self._constant(each) for each in inputs]
        outputs = [f"{operator}{len(self._nodes)}.{index}" for index in range(count)]
        domain = ONNX_RUNTIME if operator in ONNX_RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def serialize(self, output: Value, side: int | None = None) -> bytes:
        """Takes images of `side` pixels square if that is given, else of any size."""
        shape = [side or "height", side or "width", 3]
        inputs = [helper.make_tensor_value_info("pixels", TensorProto.UINT8, shape)]
        if any("kept" in node.input for node in self._nodes):
            inputs.append(helper.make_tensor_value_info("kept", TensorProto.INT64, ["patches"]))
        graph = helper.make_graph(
            self._nodes,
            "sia",
            inputs,
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(ONNX_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> Value:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
