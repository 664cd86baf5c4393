"""Writing an ONNX graph one operator at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

Value = str
"""The name of a tensor in the graph."""

ONNX_RUNTIME = "com.microsoft"
ONNX_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "Gelu", "MultiHeadAttention"}


class Graph:
    """Collects inputs, operators and constants, and serializes them with float32 outputs."""

    def __init__(self) -> None:
        self._inputs: list[ValueInfoProto] = []
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, dtype: DTypeLike, *shape: int | str) -> Value:
        """Declares an input. A side given as a word may have any length."""
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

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

    def serialize(self, *outputs: Value) -> bytes:
        declared = [helper.make_tensor_value_info(out, TensorProto.FLOAT, None) for out in outputs]
        graph = helper.make_graph(self._nodes, "sia", self._inputs, declared, self._constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(ONNX_RUNTIME, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())

    def _constant(self, value: ArrayLike) -> Value:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
