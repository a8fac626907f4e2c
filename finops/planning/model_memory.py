"""Settles the bytes of a model's weights and of a request, and says where each input came from."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from finops.common.errors import ConfigError
from finops.common.figures import figure
from finops.planning.answers import Assumption
from finops.planning.model_cache import Cache
from finops.planning.model_config import ModelConfig
from finops.planning.model_parameters import count_parameters, has_experts
from finops.planning.model_precision import stored_bits
from finops.planning.options import option_name


class Model:
    def __init__(self, path: Path, given: Mapping[str, Fraction]) -> None:
        config = ModelConfig(path)
        self.cache, self._given = Cache(config), given
        self.assumptions = list(self.cache.assumptions)
        self.notes = [] if config.family else ["The file has no model_type, so a plain transformer is assumed."]
        self.parameters = self._parameters(config)
        bits = self._typed("precision") or self._note(
            "precision", *stored_bits(config, self.parameters, self.cache.layers)
        )
        kv_bits = self._typed("kv_precision") or self._note(
            "kv_precision", Fraction(32 if bits == 32 else 16), "assumed: the cache is not quantised"
        )
        context = self._context(config)
        self.weights = self.parameters * bits / 8
        self.token, self.request = (self.cache.values(tokens) * kv_bits / 8 for tokens in (1, context))
        self.context = context
        if given.get("precision", 16) < 16:
            self.notes.append("--precision is taken for every weight. Scales and 16-bit embeddings come on top.")
        if self.cache.sliding_layers and context > self.cache.window:
            self.notes.append("The server is assumed to free the tokens that have left a sliding window.")

    def _note(self, name: str, value: Fraction, origin: str) -> Fraction:
        self.assumptions.append(Assumption(name, float(value), origin))
        return value

    def _typed(self, name: str) -> Fraction | None:
        return self._note(name, self._given[name], f"given: {option_name(name)}") if name in self._given else None

    def _parameters(self, config: ModelConfig) -> int:
        if not (typed := self._typed("parameters")):
            counted = count_parameters(config, self.cache)
            return int(self._note("parameters", Fraction(counted), "read: counted from the sizes of the layers"))
        if has_experts(config):
            counted = 0
            with suppress(ConfigError):
                counted = count_parameters(config, self.cache)
            if typed < counted / 2:
                raise ConfigError(
                    f"--parameters: all experts are in memory, which makes {figure(counted / 1e9, 1)}B. "
                    "Give the total and not the active parameters, or leave the option out."
                )
            self.notes.append("All experts are in memory, so --parameters must be the total and not the active ones.")
        return int(typed)

    def _context(self, config: ModelConfig) -> int:
        key = config.spelling("max_position_embeddings")
        if not (typed := self._typed("context")):
            longest = Fraction(config.count(key, instead="--context"))
            return int(self._note("context", longest, f"assumed: each request is as long as {key} allows"))
        if typed > (config.optional(key) or typed):
            self.notes.append(f"--context is more than the {config.count(key):,} of {key}. A server may refuse it.")
        return int(typed)
