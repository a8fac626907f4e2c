"""Works out how many values a model keeps in its KV cache, for a token and for a request."""

from finops.planning.answers import Assumption
from finops.planning.model_config import ModelConfig, quoted

_LATENT = ("deepseek_v2", "deepseek_v3", "kimi_k2")
_SLIDING_IN_EVERY_LAYER = ("", "mistral", "mixtral", "phi3", "starcoder2")


class Cache:
    """A latent cache counts as one KV head, since every card keeps all of it."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self.assumptions: list[Assumption] = []
        self.layers = self._read("layers", config.spelling("num_hidden_layers"))
        self.heads = self._read("attention_heads", config.spelling("num_attention_heads"))
        self.is_latent = config.family in _LATENT or config.optional("kv_lora_rank") is not None
        if self.is_latent:
            self.kv_heads, self.head_values = 1, config.count("kv_lora_rank") + config.count("qk_rope_head_dim")
            self._note("latent_size", self.head_values, config.origin("kv_lora_rank", "qk_rope_head_dim"))
        else:
            self.kv_heads, self.head_values = self._kv_heads(), 2 * self._head_size()
        self.sliding_layers = self._sliding_layers()
        self.window = self._read("sliding_window", "sliding_window") if self.sliding_layers else 0

    def values(self, tokens: int) -> int:
        kept = (self.layers - self.sliding_layers) * tokens + self.sliding_layers * min(tokens, self.window)
        return kept * self.kv_heads * self.head_values

    def splits_over(self, cards: int) -> bool:
        return self.heads % cards == 0 and (self.kv_heads % cards == 0 or cards % self.kv_heads == 0)

    def copies(self, cards: int) -> int:
        """A KV head cannot be cut, so it is repeated where there are more cards than heads."""
        return max(cards // self.kv_heads, 1)

    def _note(self, name: str, value: int, origin: str) -> int:
        self.assumptions.append(Assumption(name, value, origin))
        return value

    def _read(self, name: str, key: str) -> int:
        return self._note(name, self._config.count(key), self._config.origin(key))

    def _kv_heads(self) -> int:
        config = self._config
        # Falcon's newer models leave multi_query on, and ignore it.
        is_new_falcon = config.get("new_decoder_architecture", bool)
        if config.get("multi_query", bool) and not is_new_falcon:
            return self._note("kv_heads", 1, config.origin("multi_query"))
        key = "num_kv_heads" if is_new_falcon else "num_key_value_heads"
        if key in config.values and config.values[key] is None:
            return self._note("kv_heads", self.heads, f"assumed: one for each attention head, without {key}")
        if self.heads % (kv_heads := self._read("kv_heads", key)):
            raise config.error(key, f"is {kv_heads}, which does not divide the {self.heads} attention heads. Mend it")
        return kv_heads

    def _head_size(self) -> int:
        config = self._config
        if config.optional("head_dim"):
            return self._read("head_size", "head_dim")
        size, rest = divmod(config.count(key := config.spelling("hidden_size")), self.heads)
        if rest:
            raise config.error(key, f"is no multiple of the {self.heads} attention heads. Mend it, or add head_dim")
        return self._note("head_size", size, f"read: {key} ÷ attention heads")

    def _sliding_layers(self) -> int:
        config, is_qwen = self._config, self._config.family.startswith("qwen")
        kinds, is_used = config.get("layer_types", list), config.get("use_sliding_window", bool)
        for kind in (kind for kind in kinds or [] if kind not in ("full_attention", "sliding_attention")):
            raise config.unsized("layer_types", f"layers of the kind {quoted(kind)}")
        if kinds is not None and len(kinds) != self.layers:
            raise config.error("layer_types", f"lists {len(kinds)} layers of {self.layers}. List each layer once")
        if is_used is False or (is_qwen and not is_used):
            return 0
        if kinds:
            key, sliding = "layer_types", kinds.count("sliding_attention")
        elif not config.optional("sliding_window"):
            return 0
        elif period := config.optional("sliding_window_pattern"):
            key, sliding = "sliding_window_pattern", self.layers - self.layers // period
        elif config.family in ("qwen2", "qwen3"):
            key, sliding = "max_window_layers", max(self.layers - config.count("max_window_layers", least=0), 0)
        elif config.family in _SLIDING_IN_EVERY_LAYER:
            key, sliding = "sliding_window", self.layers
        else:
            raise config.error("sliding_window", "does not say which layers slide. Add layer_types")
        return sliding and self._note("sliding_layers", sliding, config.origin(key))
