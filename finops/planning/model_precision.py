"""Works out the mean bits of a weight, as the configuration says that the model is stored."""

import re
from fractions import Fraction

from finops.planning.model_config import Keys, ModelConfig, quoted
from finops.planning.model_parameters import embedding_parameters, expert_parameters

_FLAG = "--precision, as bf16 or as the mean bits of a weight"
# Leaving these at 16 bits either changes next to nothing, or is allowed for.
_SMALL_OR_EMBEDDING = re.compile(r"(lm_head|embed_tokens|norm|\bgate|router|bias)\$?$")


def stored_bits(config: ModelConfig, parameters: int, layers: int) -> tuple[Fraction, str]:
    """Returns the bits and their origin."""
    scheme = config.outer.section("quantization_config") or config.section("quantization_config")
    if scheme is None:
        return Fraction(16), _unquantised(config)
    if not (method := scheme.get("quant_method", str)):
        raise scheme.error("quant_method", f"is missing. Give {_FLAG}")
    if method == "mxfp4" and config.family == "gpt_oss":
        bits, wide = Fraction(17, 4), parameters - expert_parameters(config, layers, _FLAG)
        kept = "all but the experts"
    else:
        bits, wide, kept = _quantised_bits(scheme, method), embedding_parameters(config, _FLAG), "the embeddings"
    share = min(max(Fraction(wide, parameters), Fraction(0)), Fraction(1))
    return bits + (16 - bits) * share, f"read: {method} in quantization_config, with {kept} at 16 bits"


def _unquantised(config: ModelConfig) -> str:
    # NVIDIA's checkpoints keep their scheme in a file of its own, while dtype still says bfloat16.
    if (config.path.parent / "hf_quant_config.json").exists():
        raise config.outer.error("quantization_config", f"is missing, but hf_quant_config.json is there. Give {_FLAG}")
    for key in (key for key in ("quantization", "compression_config") if config.outer.values.get(key)):
        raise config.outer.error(key, f"is a scheme of unknown size. Give {_FLAG}")
    for keys in (config, config.outer):
        for key in ("dtype", "torch_dtype"):
            if (name := keys.get(key, str)) in ("bfloat16", "float16"):
                return f"read: {key}"
            if name == "float32":
                return f"assumed: {key} is float32, which vLLM loads at 16 bits"
            if name:
                raise keys.error(key, f"is {quoted(name)}, which is of unknown size. Give {_FLAG}")
    return "assumed: the file names no dtype"


def _quantised_bits(scheme: Keys, method: str) -> Fraction:
    if method not in ("fp8", "awq", "gptq", "compressed-tensors"):
        raise scheme.error("quant_method", f"is {quoted(method)}, which is of unknown size. Give {_FLAG}")
    for key in ("modules_to_not_convert", "ignored_layers", "ignore"):
        for name in (name for name in scheme.get(key, list) or [] if not _SMALL_OR_EMBEDDING.search(str(name))):
            raise scheme.error(key, f"leaves {quoted(name)} unquantised, which is of unknown size. Give {_FLAG}")
    for key in (key for key in ("dynamic", "lm_head", "modules_in_block_to_quantize") if scheme.values.get(key)):
        raise scheme.error(key, f"treats some layers apart. Give {_FLAG}")
    if method == "fp8":
        return Fraction(8)
    if method != "compressed-tensors":
        bits = scheme.count("bits", instead=_FLAG)
        # Each group has a scale of 16 bits and a zero point.
        return bits + _per_weight(scheme, 16 + bits)
    groups = scheme.section("config_groups")
    group = groups.section(next(iter(groups.values))) if groups and len(groups.values) == 1 else None
    if not (group and group.values.get("targets") == ["Linear"] and (weights := group.section("weights"))):
        raise scheme.error("config_groups", f"does not give all linear layers one precision. Give {_FLAG}")
    bits = weights.count("num_bits", instead=_FLAG)
    # The scales of 4-bit floats have 8 bits.
    return bits + _per_weight(weights, 8 if (bits, weights.values.get("type")) == (4, "float") else 16)


def _per_weight(scheme: Keys, group_bits: int) -> Fraction:
    """A group size of -1 means one scale for a whole row, which is next to nothing."""
    size = scheme.optional("group_size", least=-1) or 0
    return Fraction(group_bits, size) if size > 0 else Fraction(0)
