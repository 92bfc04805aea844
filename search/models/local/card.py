"""What a model's own files say about how to run it. A model that cannot be run raises ValueError."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

ROBERTAS = ("roberta", "xlm-roberta", "camembert")
CONVERTIBLE = ("bert", *ROBERTAS)
ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")  # Best first.
SAFETENSORS = "model.safetensors"
TOKENIZER = "tokenizer.json"
DESCRIPTIONS = (
    "config.json",
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
USUAL_TOKENS = 512

_POOLINGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max", "mean_sqrt_len_tokens": "mean"}
_ASKING = "Represent this sentence for searching relevant passages: "
# Families that were trained with prefixes, and give them only in prose.
_PREFIXES = (
    (re.compile(r"(^|[-_/])e5-(small|base|large)(?!.*instruct)"), "query: ", "passage: "),
    (re.compile(r"bge-(small|base|large)-en|mxbai-embed-large|snowflake-arctic-embed(?!.*v2)"), _ASKING, ""),
    (re.compile(r"nomic-embed-text"), "search_query: ", "search_document: "),
)


def usual_prefixes(name: str) -> tuple[str, str]:
    """For a query and for a passage, by the model's name."""
    return next(((query, passage) for family, query, passage in _PREFIXES if family.search(name.lower())), ("", ""))


@dataclass(frozen=True, slots=True)
class Card:
    folder: Path
    config: dict[str, Any]

    @classmethod
    def of(cls, folder: Path) -> Self:
        if not folder.is_dir():
            raise ValueError("there is no such folder")
        if not (folder / TOKENIZER).is_file():
            raise ValueError(f"it has no {TOKENIZER}")
        return cls(folder, _read(folder / "config.json"))

    @property
    def weights(self) -> Path:
        for name in (*ONNX_FILES, SAFETENSORS):
            if (self.folder / name).is_file():
                return self.folder / name
        raise ValueError(f"it has neither onnx/model.onnx nor {SAFETENSORS}")

    @property
    def max_tokens(self) -> int:
        """The longest input, counting the start and end tokens."""
        reserved = 2 if self.config.get("model_type") in (*ROBERTAS, "mpnet") else 0
        positions = int(self.config.get("max_position_embeddings") or USUAL_TOKENS + reserved) - reserved
        trained = _read(self.folder / "sentence_bert_config.json").get("max_seq_length")
        stated = trained or _read(self.folder / "tokenizer_config.json").get("model_max_length")
        return int(min(positions, stated or positions))

    @property
    def lower_case(self) -> bool:
        return bool(_read(self.folder / "sentence_bert_config.json").get("do_lower_case"))

    @property
    def later_layers(self) -> list[str]:
        """Those that sentence-transformers would apply after pooling, and that change a vector's direction."""
        kinds = [module["type"].rpartition(".")[2] for module in _read(self.folder / "modules.json")]
        return [kind for kind in kinds if kind not in ("Transformer", "Pooling", "Normalize")]

    def pooling(self, name: str) -> str:
        """One of cls, mean, max and lasttoken."""
        stated = _read(self.folder / "1_Pooling/config.json")
        if not stated:  # Copies in ONNX leave the file out.
            return "cls" if re.search("bge-|mxbai-embed|arctic-embed", name.lower()) else "mean"
        modes = [key.removeprefix("pooling_mode_") for key, on in stated.items() if key.startswith("pooling_") and on]
        if mode := stated.get("pooling_mode"):
            modes = [mode] if isinstance(mode, str) else mode
        modes = [_POOLINGS.get(mode, mode) for mode in modes]
        if len(modes) != 1 or modes[0] not in ("cls", "mean", "max", "lasttoken"):
            raise ValueError(
                f"its pooling is {' and '.join(modes) or 'unset'}, not one of cls, mean, max and lasttoken"
            )
        return str(modes[0])

    def prefixes(self, name: str) -> tuple[str, str]:
        stated = _read(self.folder / "config_sentence_transformers.json")
        prompts = stated.get("prompts") or {}
        default = prompts.get(stated.get("default_prompt_name"), "")
        query = prompts.get("query") or default
        passage = prompts.get("document") or prompts.get("passage") or default
        return (query, passage) if query or passage else usual_prefixes(name)


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        raise ValueError(f"its {path.name} is not JSON: {error}") from error
