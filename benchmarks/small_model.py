"""Converts SmolLM2-135M-Instruct into a file that llama.cpp serves, to try the protocol with. docs/extraction.md.

It needs the `gguf` package:  pip install gguf huggingface-hub safetensors
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import deserialize

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def fetch(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def convert(target: str) -> None:
    config, words, chat = (json.loads(fetch(f"{name}.json")) for name in ("config", "tokenizer", "tokenizer_config"))
    layers, heads, shared = (config[f"num_{name}"] for name in ("hidden_layers", "attention_heads", "key_value_heads"))
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(layers)
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary, special = words["model"]["vocab"], {one["content"] for one in words["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if one in special else gguf.TokenType.NORMAL for one in tokens])
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in words["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])

    names, packed = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    for name, tensor in deserialize(fetch("model.safetensors")):
        widened = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16  # From bfloat16.
        weights = widened.view(np.float32).reshape(tensor["shape"])
        if count := {"q_proj": heads, "k_proj": shared}.get(name.split(".")[-2]):  # llama.cpp pairs rows otherwise.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        own = names.get_name(name, try_suffixes=(".weight",))
        if weights.ndim == 1:
            writer.add_tensor(own, weights)
        else:
            writer.add_tensor(own, gguf.quants.quantize(weights, packed), raw_dtype=packed)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(sys.argv[1])
