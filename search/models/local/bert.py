"""Makes an ONNX file from the safetensors of a BERT or RoBERTa model, for models that are published without one.

It runs as a process of its own, which gives back the memory that it took and never holds the gateway's GIL.
"""

import json
import logging
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic  # type: ignore[import-untyped]
from safetensors.numpy import load_file

from search.models.local.card import ROBERTAS

_ACTIVATIONS: dict[str, tuple[str, dict[str, str]]] = {
    "gelu": ("Gelu", {}),
    "gelu_new": ("Gelu", {"approximate": "tanh"}),
    "gelu_pytorch_tanh": ("Gelu", {"approximate": "tanh"}),
    "relu": ("Relu", {}),
}


class _Graph:
    """For one text at a time, so there is no padding to mask."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.weights = {_plain(name): value for name, value in load_file(folder / "model.safetensors").items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weight(self, name: str) -> np.ndarray:
        if name not in self.weights:
            raise ValueError(f"its weights lack {name}")
        return self.weights.pop(name).astype(np.float32, copy=False)

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = []
        for one in inputs:
            if not isinstance(one, str):
                self.constants.append(numpy_helper.from_array(one, f"constant{len(self.constants)}"))
            names.append(one if isinstance(one, str) else self.constants[-1].name)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], f"node{len(self.nodes)}", **attributes))
        return output

    def linear(self, value: str, name: str) -> str:
        return self.add("Add", self.add("MatMul", value, self.weight(f"{name}.weight").T), self.weight(f"{name}.bias"))

    def norm(self, value: str, other: str, name: str) -> str:
        scale, bias = self.weight(f"{name}.LayerNorm.weight"), self.weight(f"{name}.LayerNorm.bias")
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", self.add("Add", value, other), scale, bias, epsilon=epsilon)

    def words(self, int8: bool) -> str:
        """The table is most of a multilingual model, and the quantiser would hold several copies of it."""
        table = self.weight("embeddings.word_embeddings.weight")
        if not int8:
            return self.add("Gather", table, "input_ids")
        scales = np.maximum(table.max(1, keepdims=True), -table.min(1, keepdims=True)).clip(1e-12) / 127
        rows = self.add("Gather", np.rint(np.divide(table, scales, out=table), out=table).astype(np.int8), "input_ids")
        return self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), self.add("Gather", scales, "input_ids"))

    def embeddings(self, words: str) -> str:
        first = self.config.get("pad_token_id", 1) + 1 if self.config["model_type"] in ROBERTAS else 0
        table = self.weight("embeddings.position_embeddings.weight")[first:]
        positions = self.add("Slice", table, np.array([0], np.int64), self.add("Shape", "input_ids", start=1))
        kinds = self.add("Gather", self.weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self.norm(self.add("Add", words, kinds), positions, "embeddings")

    def layer(self, value: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        weight = np.concatenate([self.weight(f"{part}.weight") for part in parts]).T
        bias = np.concatenate([self.weight(f"{part}.bias") for part in parts])
        heads = self.config["num_attention_heads"]
        attended = self.add("Attention", value, weight, bias, num_heads=heads, domain="com.microsoft")
        value = self.norm(self.linear(attended, f"{name}.attention.output.dense"), value, f"{name}.attention.output")
        if (activation := self.config.get("hidden_act", "gelu")) not in _ACTIVATIONS:
            raise ValueError(f"its activation, {activation}, is none of {', '.join(_ACTIVATIONS)}")
        operator, attributes = _ACTIVATIONS[activation]
        wide = self.add(operator, self.linear(value, f"{name}.intermediate.dense"), **attributes)
        return self.norm(self.linear(wide, f"{name}.output.dense"), value, f"{name}.output")

    def logits(self, value: str) -> str:
        roberta = self.config["model_type"] in ROBERTAS
        pooler, head = ("classifier.dense", "classifier.out_proj") if roberta else ("pooler.dense", "classifier")
        value = self.add("Gather", value, np.array(0, np.int64), axis=1)
        # Gemm is left in floating point, which keeps these two small products exact.
        pooled = self.add("Gemm", value, self.weight(f"{pooler}.weight"), self.weight(f"{pooler}.bias"), transB=1)
        value = self.add("Tanh", pooled)
        return self.add("Gemm", value, self.weight(f"{head}.weight"), self.weight(f"{head}.bias"), transB=1)


def _plain(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")


def build(folder: Path, classifier: bool, int8_words: bool = False) -> onnx.ModelProto:
    """It gives a classifier's logits, or else a vector for each token."""
    graph = _Graph(folder)
    if (positions := graph.config.get("position_embedding_type", "absolute")) != "absolute":
        raise ValueError(f"its positions are {positions}, not absolute")
    value = graph.embeddings(graph.words(int8_words))
    for number in range(graph.config["num_hidden_layers"]):
        value = graph.layer(value, f"encoder.layer.{number}")
    inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, [1, "n"]) for n in ("input_ids", "token_type_ids")]
    output = helper.make_tensor_value_info(graph.logits(value) if classifier else value, TensorProto.FLOAT, None)
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )


def convert(folder: Path, classifier: bool, target: Path) -> None:
    """Converts to int8 ONNX. It writes a temporary file and renames it, so a kill leaves no partial file."""
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        exact, small = Path(scratch, "exact.onnx"), Path(scratch, "small.onnx")
        onnx.save(build(folder, classifier, int8_words=True), exact, save_as_external_data=True)
        quantize_dynamic(
            exact,
            small,
            op_types_to_quantize=["MatMul", "Attention"],
            per_channel=True,
            reduce_range=True,  # Without it, sums overflow on processors that lack VNNI.
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )
        small.replace(target)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    try:
        convert(Path(sys.argv[1]), sys.argv[2] == "classifier", Path(sys.argv[3]))
    except Exception as error:
        sys.exit(" ".join(str(error).split()) if isinstance(error, ValueError) else repr(error))
