"""Whether a model fits on cards. Each figure is worked out from the formulas in docs/how-to/operator/model-fit.md."""

import json

import pytest

from tests.support.estate import Estate, finops, near

LARGE = {
    "model_type": "llama",
    "num_hidden_layers": 80,
    "num_attention_heads": 64,
    "num_key_value_heads": 8,
    "hidden_size": 8192,
    "torch_dtype": "bfloat16",
}
EXAMPLE = ["--parameters", "70B", "--precision", "bf16", "--tensor-parallel", "4", "--context", "1500"]
# A layer has 100 × (10 + 2) × 20 = 24,000 weights of attention and 3 × 100 × 400 = 120,000 more. The embeddings have
# 2 × 1,000 × 100 = 200,000. In each layer a token keeps 2 × 2 × 10 values, which are 80 bytes.
TOY = LARGE | {"num_hidden_layers": 12, "num_attention_heads": 10, "num_key_value_heads": 2, "hidden_size": 100}
TOY |= {"intermediate_size": 400, "vocab_size": 1000, "max_position_embeddings": 1000}
LATENT = {"model_type": "deepseek_v3", "kv_lora_rank": 30, "qk_rope_head_dim": 2}
ONE_BILLION = ["--parameters", "1B"]


@pytest.fixture
def ask(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FINOPS_WORKSPACE", raising=False)

    def run(config, *flags):
        (tmp_path / "config.json").write_bytes(config if isinstance(config, bytes) else json.dumps(config).encode())
        return finops("plan", "size", "--model-config", "config.json", *flags)

    return run


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("fit"))
    classes = estate.hardware["classes"]
    for name, model, gpus in (("h100", "H100 SXM5 80GB", 4), ("l40s", "L40S 48GB", 2), ("a30", "A30 24GB", 1)):
        classes[name] = classes["box"] | {"gpu_model": model, "gpus": gpus}
    classes["box"]["gpu_model"] = "H200"
    classes["cpu"] = {"cpu_cores": 8, "ram_gib": 8, "power_kw": 1, "opex_per_month": {"lease": 100}}
    estate.write()
    return ["--workspace", estate.root]


def fit(ask, config, *flags):
    outcome = ask(config, *flags, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def refusal(outcome):
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1), outcome.err
    return outcome.err


def without(config, key):
    return {name: value for name, value in config.items() if name != key}


def test_the_manuals_example(ask, book):
    for cards in (["--card-memory", "80"], book, [*book, "--class", "h100"]):
        answer = fit(ask, LARGE, *EXAMPLE, *cards)
        keys = "kv_bytes_per_token", "weights_gb_per_card", "overhead_gb_per_card", "cache_gb", "requests"
        assert [answer[key] for key in keys] == [327_680, 35, 7, 152, 309]
    origins = {one["name"]: one["from"].partition(":")[0] for one in answer["assumptions"]}
    assert set(origins.values()) == {"read", "given", "assumed"}
    assert [origins[key] for key in ("card_memory", "parameters", "overhead")] == ["read", "given", "assumed"]
    shown = ask(LARGE, *EXAMPLE, *book).out
    assert shown.startswith("It fits on 4 cards of h100, with at most 309 requests of 1,500 tokens at once.")
    assert "ceiling" in shown
    assert "l40s: A node has only 2 of the 4 cards." in shown


def test_overhead_and_the_caches_precision_can_be_given(ask):
    answer = fit(ask, LARGE, *EXAMPLE, "--card-memory", "80", "--overhead", "0", "--kv-precision", "fp8")
    # 180 GB ÷ (163,840 × 1,500) = 732.4.
    assert (answer["kv_bytes_per_token"], answer["requests"]) == (163_840, 732)


def test_the_fewest_cards_hold_a_whole_request(ask):
    # Two cards leave 146 − 140 = 6 GB, which is 18,310.5 tokens. Three do not divide the heads.
    for context, cards, requests in (("18310", 2, 1), ("18311", 4, 25)):
        answer = fit(ask, LARGE, "--parameters", "70e9", "--card-memory", "80", "--context", context)
        assert (answer["tensor_parallel"], answer["requests"]) == (cards, requests)


def test_what_does_not_fit_says_by_how_much(ask):
    flags = "--parameters", "70b", "--context", "1500", "--tensor-parallel", "1", "--card-memory", "80"
    assert ask(LARGE, *flags).out.startswith("It does not fit on 1 card of 80 GB. The weights alone need 67.00 GB more")
    assert [fit(ask, LARGE, *flags)[key] for key in ("requests", "smallest")] == [0, None]


def test_kv_heads_are_repeated_and_a_latent_cache_is_not_split(ask):
    flags = "--parameters", "70B", "--context", "1000", "--card-memory", "80", "--tensor-parallel"
    # 16 × 73 − 140 = 1,028 GB, at twice 0.32768.
    assert [fit(ask, LARGE, *flags, "16")[key] for key in ("kv_copies", "requests")] == [2, 1568]
    latent = fit(ask, LARGE | LATENT | {"kv_lora_rank": 512, "qk_rope_head_dim": 64}, *flags, "4")
    # A token takes 80 × 576 × 2 bytes, and each card has 38 GB.
    assert (latent["kv_bytes_per_token"], latent["requests"]) == (92_160, 412)
    assert "Choose from: 1, 2, 4, 8, 16, 32, 64." in refusal(ask(LARGE, *flags, "3"))
    assert "Choose from: 1, 2, 10." in refusal(ask(TOY, *flags, "5"))


@pytest.mark.parametrize(
    ("parameters", "flags", "smallest"),
    [
        # Each slice loses 2 GB to overhead, and a request takes 0.33 GB.
        ("1B", [], ["a30", "1g.6gb", 1, 6]),
        ("3B", [], ["h100", "1g.10gb", 1, 6]),
        ("12B", [], ["h100", "3g.40gb", 1, 38]),
        ("20B", [], ["l40s", None, 1, 11]),
        ("1B", ["--class", "l40s"], ["l40s", None, 1, 127]),
        ("1B", ["--tensor-parallel", "2"], ["l40s", None, 2, 261]),
        ("6B", ["--class", "box", "--card-memory", "141"], ["box", "1g.18gb", 1, 11]),
    ],
)
def test_the_smallest_class_or_slice(ask, book, parameters, flags, smallest):
    answer = fit(ask, LARGE, "--parameters", parameters, "--context", "1000", *flags, *book)["smallest"]
    assert [answer[key] for key in ("class", "mig_profile", "tensor_parallel", "requests")] == smallest


def test_unknown_memory_stays_unknown(ask, book):
    for cards in ([], [*book, "--class", "box"]):
        answer = fit(ask, LARGE, *EXAMPLE, *cards)
        assert [answer[key] for key in ("weights_gb_per_card", "requests", "smallest")] == [35, None, None]
        assert "memory is unknown. Give --card-memory" in ask(LARGE, *EXAMPLE, *cards).out
    assert "cpu has no GPUs" in refusal(ask(LARGE, *EXAMPLE, *book, "--class", "cpu"))
    assert "Did you mean 'h100'?" in refusal(ask(LARGE, *EXAMPLE, *book, "--class", "h10"))


@pytest.mark.parametrize(
    ("change", "token"),
    [
        ({}, 12 * 80),
        ({"head_dim": 25}, 12 * 200),
        ({"num_key_value_heads": None}, 12 * 400),
        ({"model_type": "gpt_bigcode"}, 12 * 40),
        ({"model_type": "falcon", "multi_query": True, "new_decoder_architecture": True, "num_kv_heads": 5}, 12 * 200),
        ({"model_type": "gemma"}, 12 * 2 * 2 * 256 * 2),
        (LATENT, 12 * 32 * 2),
    ],
)
def test_the_bytes_of_a_token(ask, change, token):
    assert fit(ask, TOY | change, *ONE_BILLION)["kv_bytes_per_token"] == token


@pytest.mark.parametrize(
    ("change", "sliding"),
    [
        ({"model_type": "mistral"}, 12),
        ({"model_type": "mistral", "sliding_window": None}, 0),
        ({"model_type": "mistral", "sliding_window": 5000}, 0),
        ({"model_type": "qwen2", "use_sliding_window": False, "max_window_layers": 8}, 0),
        ({"model_type": "qwen2", "use_sliding_window": True, "max_window_layers": 8}, 4),
        ({"model_type": "gemma2"}, 6),
        ({"model_type": "gemma3_text"}, 10),
        ({"model_type": "gemma3_text", "sliding_window_pattern": 4}, 9),
        ({"model_type": "gemma3_text", "layer_types": ["sliding_attention"] + 11 * ["full_attention"]}, 1),
    ],
)
def test_a_sliding_layer_keeps_only_its_window(ask, change, sliding):
    answer = fit(ask, TOY | {"sliding_window": 100, "head_dim": 10} | change)
    assert answer["kv_bytes_per_request"] == 80 * (sliding * 100 + (12 - sliding) * 1000)


def test_a_nested_model_takes_its_familys_defaults(ask):
    text = {"model_type": "gemma3_text", "num_hidden_layers": 6, "hidden_size": 100, "sliding_window": 10}
    config = {"model_type": "gemma3", "text_config": text, "vision_config": {"num_hidden_layers": 99}}
    assert "vision_config shows" in refusal(ask(config))
    answer = fit(ask, config, *ONE_BILLION, "--context", "100")
    assert answer["kv_bytes_per_request"] == (5 * 10 + 100) * 2 * 4 * 256 * 2
    assert "assumed: the default head_dim of gemma3_text" in [one["from"] for one in answer["assumptions"]]
    text["num_hidden_layers"] = 0
    assert "config.json: text_config.num_hidden_layers is 0." in refusal(ask(config))


MIXTURE = {"model_type": "mixtral", "num_local_experts": 8}
DEEPSEEK = LATENT | {"q_lora_rank": 20, "qk_nope_head_dim": 8, "v_head_dim": 8, "first_k_dense_replace": 2}
DEEPSEEK |= {"n_routed_experts": 8, "n_shared_experts": 1, "moe_intermediate_size": 50}


@pytest.mark.parametrize(
    ("change", "parameters"),
    [
        ({}, 200_000 + 12 * 144_000),
        ({"tie_word_embeddings": True}, 100_000 + 12 * 144_000),
        (MIXTURE, 200_000 + 12 * (24_000 + 8 * 120_000 + 800)),
        # Attention has 4,000 weights for queries, 3,200 into the latent, 4,800 out of it and 8,000 for the output.
        (DEEPSEEK, 200_000 + 12 * 20_000 + 2 * 120_000 + 10 * (9 * 15_000 + 800)),
    ],
)
def test_parameters_are_counted(ask, change, parameters):
    assert fit(ask, TOY | change)["parameters"] == parameters


def test_the_active_parameters_of_a_mixture_are_refused(ask):
    assert "all experts are in memory" in refusal(ask(TOY | MIXTURE, "--parameters", "3M"))


PACKED = {"targets": ["Linear"], "weights": {"num_bits": 4, "type": "int", "group_size": 32}}


@pytest.mark.parametrize(
    ("scheme", "bits"),
    [
        ({"quant_method": "fp8", "modules_to_not_convert": ["lm_head"]}, 8),
        ({"quant_method": "awq", "bits": 4, "group_size": 128}, 4 + 20 / 128),
        ({"quant_method": "gptq", "bits": 8, "group_size": -1}, 8),
        ({"quant_method": "compressed-tensors", "config_groups": {"group_0": PACKED}}, 4.5),
    ],
)
def test_quantised_weights_keep_their_embeddings_at_16_bits(ask, scheme, bits):
    answer = fit(ask, TOY | {"quantization_config": scheme})
    assert answer["weights_gb"] * 1e9 == near(400_000 + 1_728_000 * bits / 8, 0.01)
    assert answer["kv_bytes_per_token"] == 960


def test_gpt_oss_quantises_only_its_experts(ask):
    change = {"model_type": "gpt_oss", "head_dim": 10, "quantization_config": {"quant_method": "mxfp4"}}
    assert fit(ask, TOY | MIXTURE | change)["weights_gb"] * 1e9 == near(497_600 * 2 + 11_520_000 * 4.25 / 8, 0.01)


def test_a_scheme_in_a_file_of_its_own_needs_the_precision(ask, tmp_path):
    (tmp_path / "hf_quant_config.json").write_text("{}")
    assert "hf_quant_config.json is there. Give --precision" in refusal(ask(TOY))
    assert fit(ask, TOY, *ONE_BILLION, "--precision", "4.5")["weights_gb"] == 0.5625


@pytest.mark.parametrize(
    ("config", "said"),
    [
        (TOY | {"model_type": "jamba", "mamba_d_state": 16}, "mamba_d_state means a state-space or hybrid model"),
        (TOY | {"linear_conv_kernel_dim": 4}, "linear attention"),
        (TOY | {"layer_types": 12 * ["linear_attention"]}, 'layer_types means layers of the kind "linear_attention"'),
        ({"model_type": "t5", "is_encoder_decoder": True}, "an encoder-decoder model"),
        (TOY | LATENT | {"index_topk": 2048}, "sparse attention"),
        (TOY | {"model_type": "new\n\x1b[2J"}, r'unknown architecture "new\n\u001b[2J"'),
        (TOY | {"sliding_window": 100}, "Add layer_types"),
        (TOY | {"layer_types": ["full_attention"]}, "layer_types lists 1 layers of 12"),
        (TOY | {"model_type": "phi"}, "Give --parameters"),
        (TOY | {"num_experts": 4}, "Give --parameters"),
        (TOY | DEEPSEEK | {"moe_layer_freq": 2}, "moe_layer_freq gives experts to only some layers"),
        (without(TOY, "model_type"), "model_type is missing, so the parameters cannot be counted"),
        (without(TOY, "vocab_size"), "vocab_size is missing. Add it, or give --parameters"),
        (without(TOY, "max_position_embeddings"), "give --context"),
        (without(TOY, "num_hidden_layers"), "num_hidden_layers is missing. Add it"),
        (without(TOY, "num_key_value_heads") | {"model_type": "mistral"}, "num_key_value_heads is missing"),
        (TOY | {"quantization_config": {"quant_method": "hqq"}}, 'quant_method is "hqq"'),
        (TOY | {"quantization_config": {"quant_method": "fp8", "ignore": ["visual"]}}, 'leaves "visual" unquantised'),
        (TOY | {"num_hidden_layers": "12"}, 'num_hidden_layers is "12". Write it as a whole number'),
        (TOY | {"num_hidden_layers": True}, "num_hidden_layers is true"),
        (TOY | {"num_key_value_heads": 0}, "num_key_value_heads is 0"),
        (TOY | {"num_key_value_heads": 3}, "does not divide the 10 attention heads"),
        (TOY | {"hidden_size": -100}, "hidden_size is -100"),
        (TOY | {"hidden_size": 101}, "add head_dim"),
        ([], "is not a JSON object"),
        (b"", "is not JSON at line 1"),
        pytest.param(b"[" * 100_000, "too deep", id="deep"),
        pytest.param(b" " * 5_000_001, "more than 5 MB", id="huge"),
    ],
)
def test_one_message_names_the_file_and_the_cause(ask, config, said):
    message = refusal(ask(config))
    assert message.startswith("Error: config.json")
    assert said in message


def test_a_folder_and_a_missing_file(tmp_path):
    assert "is a folder. Give the file" in refusal(finops("plan", "size", "--model-config", tmp_path))
    assert "cannot be read" in refusal(finops("plan", "size", "--model-config", tmp_path / "none.json"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_the_encoding_changes_nothing(ask, encoding):
    assert fit(ask, json.dumps(TOY).encode(encoding)) == fit(ask, TOY)


@pytest.mark.parametrize(
    "flag",
    [
        "--parameters=70",
        "--parameters=8x7B",
        "--precision=fp7",
        "--context=8.000",
        "--context=0",
        "--tensor-parallel=1.5",
        "--card-memory=81559",
        "--overhead=-1",
    ],
)
def test_an_unclear_figure_is_refused(ask, flag):
    assert refusal(ask(TOY, flag)).startswith("Error: {}: '{}' is unclear".format(*flag.split("=")))


def test_the_two_questions_are_not_mixed(ask):
    assert "does not go with --requests-per-day, --model." in refusal(ask(TOY, "--requests-per-day=5", "--model=a"))
    assert "Give --model-config with --context" in refusal(finops("plan", "size", "--context", "5"))
