"""Counts a model's parameters from its configuration. Norms and biases are left out: they are under 0.1 % of it."""

from finops.planning.model_cache import Cache
from finops.planning.model_config import ModelConfig, quoted

_FLAG = "--parameters, as 70B"
# The feed-forward layers of these families have three matrices.
_DENSE = ("llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2", "gemma3_text", "phi3", "granite", "olmo2", "cohere2")
# Each mixture has its keys for the number of experts and for their width.
_MIXTURES = {
    **dict.fromkeys(("mixtral", "gpt_oss", "minimax_m2"), ("num_local_experts", "intermediate_size")),
    **dict.fromkeys(("qwen2_moe", "qwen3_moe"), ("num_experts", "moe_intermediate_size")),
    **dict.fromkeys(("deepseek_v2", "deepseek_v3", "kimi_k2"), ("n_routed_experts", "moe_intermediate_size")),
}


def has_experts(config: ModelConfig) -> bool:
    return any(config.values.get(key) for key, _ in _MIXTURES.values())


def embedding_parameters(config: ModelConfig, instead: str) -> int:
    tables = 1 if config.get("tie_word_embeddings", bool) else 2
    width = config.count(config.spelling("hidden_size"), instead=instead)
    return tables * config.count("vocab_size", instead=instead) * width


def expert_parameters(config: ModelConfig, layers: int, instead: str) -> int:
    """Every expert is in memory, though a token uses only a few."""
    experts, width, hidden = (config.count(key, instead=instead) for key in (*_MIXTURES[config.family], "hidden_size"))
    return layers * experts * 3 * hidden * width


def count_parameters(config: ModelConfig, cache: Cache) -> int:
    _refuse_unsure(config)
    hidden, sparse = config.count("hidden_size", instead=_FLAG), 0
    total = embedding_parameters(config, _FLAG) + cache.layers * _attention(config, cache, hidden)
    if config.family in _MIXTURES:
        experts, width = (config.count(key, instead=_FLAG) for key in _MIXTURES[config.family])
        sparse, shared = cache.layers, 0
        if config.family == "qwen2_moe":
            shared = config.count("shared_expert_intermediate_size", least=0, instead=_FLAG)
        elif cache.is_latent:
            sparse = max(sparse - config.count("first_k_dense_replace", least=0, instead=_FLAG), 0)
            shared = config.count("n_shared_experts", least=0, instead=_FLAG) * width
        total += expert_parameters(config, sparse, _FLAG) + sparse * hidden * (3 * shared + experts)
    if dense := cache.layers - sparse:
        total += dense * 3 * hidden * config.count("intermediate_size", instead=_FLAG)
    return total


def _refuse_unsure(config: ModelConfig) -> None:
    cure = f"so the parameters cannot be counted. Give {_FLAG}"
    for part in (part for part in ("vision_config", "audio_config", "text_config") if config.outer.values.get(part)):
        raise config.outer.error(part, f"shows that the model has more than a language model, {cure}")
    if config.family not in _MIXTURES and (config.family not in _DENSE or has_experts(config)):
        raise config.error("model_type", f"is {quoted(config.family) if config.family else 'missing'}, {cure}")
    for key, usual in (("moe_layer_freq", 1), ("decoder_sparse_step", 1), ("mlp_only_layers", [])):
        if config.values.get(key) not in (None, usual):
            raise config.error(key, f"gives experts to only some layers, {cure}")


def _attention(config: ModelConfig, cache: Cache, hidden: int) -> int:
    if not cache.is_latent:
        return hidden * (cache.heads + cache.kv_heads) * cache.head_values
    keys = ("kv_lora_rank", "qk_rope_head_dim", "qk_nope_head_dim", "v_head_dim")
    rank, rope, plain, value = (config.count(key, instead=_FLAG) for key in keys)
    query_rank, query_width = config.optional("q_lora_rank"), cache.heads * (plain + rope)
    queries = query_rank * (hidden + query_width) if query_rank else hidden * query_width
    return queries + hidden * (rank + rope) + cache.heads * (rank * (plain + value) + value * hidden)
