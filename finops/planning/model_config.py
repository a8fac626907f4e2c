"""Reads a Hugging Face config.json, and refuses the kinds of model whose memory the planner cannot work out."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

from finops.common.decoding import decode_text
from finops.common.errors import ConfigError
from finops.common.figures import printable

T = TypeVar("T")

_MOST_BYTES = 5_000_000
_PUBLISHED = "Give the config.json that was published with the model"
_NO_DEFAULTS: dict[str, Any] = {}
_HEADS_OF_128 = {"head_dim": 128}
_UNGROUPED = {"num_key_value_heads": None}
_GEMMA = {"head_dim": 256, "tie_word_embeddings": True}
_DEEPSEEK = {"q_lora_rank": 1536}
# Each known model_type has the values that transformers gives to keys which its files leave out.
_FAMILIES: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("", "llama", "granite", "olmo2", "phi", "phi3", "gpt2", "gpt_neox", "opt"), _UNGROUPED),
    **dict.fromkeys(
        ("mixtral", "qwen2", "qwen2_moe", "qwen3_moe", "glm4_moe", "minimax_m2", "starcoder2"), _NO_DEFAULTS
    ),
    **dict.fromkeys(("qwen2_vl", "qwen2_vl_text", "qwen2_5_vl", "qwen2_5_vl_text", "qwen3_vl_moe_text"), _NO_DEFAULTS),
    **dict.fromkeys(("qwen3", "qwen3_vl_text", "glm4"), _HEADS_OF_128),
    **dict.fromkeys(("deepseek_v2", "deepseek_v3", "kimi_k2"), _DEEPSEEK),
    **dict.fromkeys(("falcon", "gpt_bigcode"), _UNGROUPED | {"multi_query": True}),
    "mistral": {"sliding_window": 4096},
    "cohere2": {"sliding_window": 4096, "sliding_window_pattern": 4, "tie_word_embeddings": True},
    "gpt_oss": {"head_dim": 64, "sliding_window": 128, "sliding_window_pattern": 2},
    "gemma": _GEMMA,
    "gemma2": _GEMMA | {"sliding_window": 4096, "sliding_window_pattern": 2},
    "gemma3_text": _GEMMA
    | {"sliding_window": 4096, "sliding_window_pattern": 6, "num_attention_heads": 8, "num_key_value_heads": 4}
    | {"vocab_size": 262_208, "max_position_embeddings": 131_072},
}
_OLDER_NAMES = {
    "num_hidden_layers": "n_layer",
    "num_attention_heads": "n_head",
    "hidden_size": "n_embd",
    "max_position_embeddings": "n_positions",
}
_REFUSED_KEYS = {
    r"is_encoder_decoder|cross_attention_layers|add_cross_attention": "an encoder-decoder model",
    r"use_bidirectional_attention": "attention in both directions",
    r"(mamba|ssm)_.*|state_size|hybrid_override_pattern|layers_block_type": "a state-space or hybrid model",
    r"linear_(attn|key|conv)_.*": "linear attention",
    r"attention_chunk_size": "chunked attention",
    r"index_topk|compress_ratios": "sparse attention with an indexer",
    r"num_kv_shared_layers|block_configs": "a cache that differs from layer to layer",
}


def quoted(value: object) -> str:
    """A value from the file is shown short, on one line and without control characters."""
    text = json.dumps(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


class Keys:
    """These are the keys of one JSON object. A key that is null counts as missing."""

    def __init__(self, path: Path, values: dict[str, Any], prefix: str = "") -> None:
        self.path, self.values, self.prefix = path, values, prefix

    def error(self, key: str, problem: str) -> ConfigError:
        return ConfigError(printable(f"{self.path}: {self.prefix}{key} {problem}."))

    def unsized(self, key: str, what: str) -> ConfigError:
        cure = "Start the model once, and take the size of its cache from the server's log"
        return self.error(key, f"means {what}, which cannot be sized here. {cure}")

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self.values.get(key)
        if value is None or type(value) is kind:
            return value
        names = {int: "a whole number", bool: "true or false", str: "text", list: "a list", dict: "an object"}
        raise self.error(key, f"is {quoted(value)}. Write it as {names[kind]}")

    def optional(self, key: str, least: int = 1) -> int | None:
        value = self.get(key, int)
        if value is not None and not least <= value <= 10**9:
            raise self.error(key, f"is {quoted(value)}. Write a whole number from {least} to 1000000000")
        return value

    def count(self, key: str, *, least: int = 1, instead: str = "") -> int:
        """`instead` is the option that makes the key unnecessary."""
        if (value := self.optional(key, least)) is None:
            raise self.error(
                key, f"is missing. Add it, or give {instead or 'the config.json published with the model'}"
            )
        return value

    def section(self, key: str) -> "Keys | None":
        values = self.get(key, dict)
        return None if values is None else Keys(self.path, values, f"{self.prefix}{key}.")


class ModelConfig(Keys):
    """These are the keys of the language model, which a model that also takes images nests in `text_config`."""

    def __init__(self, path: Path) -> None:
        self.outer = Keys(path, _read(path))
        text = self.outer.section("text_config") or self.outer
        for keys in (self.outer, text):
            for key, value in keys.values.items():
                for pattern, what in _REFUSED_KEYS.items():
                    if value and re.fullmatch(pattern, key):
                        raise keys.unsized(key[:60], what)
        named = text if text.get("model_type", str) else self.outer
        self.family = named.get("model_type", str) or ""
        if self.family not in _FAMILIES:
            raise named.unsized("model_type", f"the unknown architecture {quoted(self.family)}")
        self._written = text.values
        super().__init__(path, _FAMILIES[self.family] | self._written, text.prefix)

    def spelling(self, key: str) -> str:
        older = _OLDER_NAMES[key]
        return older if older in self.values and key not in self.values else key

    def origin(self, *keys: str) -> str:
        if left_out := [key for key in keys if key not in self._written]:
            return f"assumed: the default {' and '.join(left_out)} of {self.family or 'a transformer'}"
        return f"read: {' and '.join(keys)}"


def _read(path: Path) -> dict[str, Any]:
    def refusal(problem: str, cure: str = _PUBLISHED) -> ConfigError:
        return ConfigError(printable(f"{path} {problem}. {cure}."))

    if path.is_dir():
        raise refusal("is a folder", f"Give the file, as {path / 'config.json'}")
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as problem:
        raise refusal(f"cannot be read: {problem.strerror}", "Give the path of the model's config.json") from None
    if len(data) > _MOST_BYTES:
        raise refusal("has more than 5 MB, so it is no configuration")
    try:
        values = json.loads(decode_text(data))
    except json.JSONDecodeError as problem:
        raise refusal(f"is not JSON at line {problem.lineno}, column {problem.colno}") from None
    except (ValueError, RecursionError):
        raise refusal("has a number too long or a nesting too deep to read") from None
    if not isinstance(values, dict):
        raise refusal("is not a JSON object")
    return values
