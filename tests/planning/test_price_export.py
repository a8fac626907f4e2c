"""Our prices for OpenCost and LiteLLM."""

import json

import pytest
import yaml

from tests.support.estate import DAY, Estate, near


def export(estate, *flags):
    outcome = estate.cli("price", "export", "--day", DAY, *flags)
    assert outcome.code == 0, outcome.err
    return estate.root / "price_exports"


@pytest.mark.parametrize(("unit", "hours"), [("hourly", 1), ("monthly", 730)])
def test_opencost(estate, unit, hours):
    estate.nodes.append("c1,dear,box,lab,2026-01-01,,,1051200")
    estate.write()
    folder = export(estate, "--helm-unit", unit) / "opencost/c1"
    flat = json.loads((folder / "default.json").read_text())
    assert all(isinstance(value, str) for value in flat.values())
    assert [float(flat[key]) for key in ("GPU", "CPU", "RAM", "storage", "internetNetworkEgress")] == near(
        [1.5, 0.15, 0.015, 0, 0]
    )
    assert flat["gpuLabel"] == "nvidia.com/gpu.product"
    text = (folder / f"values-{unit}.yaml").read_text()
    pricing = yaml.safe_load(text)["opencost"]["customPricing"]
    helm = pricing["costModel"]
    assert (flat.pop("provider"), pricing["provider"], "provider" in helm) == ("custom", "custom", False)
    assert (helm.keys(), float(helm["GPU"]), float(helm["spotGPU"])) == (flat.keys(), 1.5 * hours, 1.5)
    assert ("PER HOUR" if hours == 1 else "PER MONTH") in text
    assert (folder / "nodes.csv").read_text().splitlines()[1:] == [
        ",dear,,node,metadata.name,,12.000000000,",
        ",n1,,node,metadata.name,,6.000000000,",
    ]


def with_two_deployments(root):
    estate = Estate(root)
    estate.serve()
    for model_id in ("llm-a", "llm-b", "unmapped"):
        estate.request(model_id=model_id, tokens=(6_000_000, 0))
    return estate.run()


@pytest.mark.parametrize(("flags", "factor"), [([], 1), (["--currency", "USD"], 2)])
def test_litellm(built_once, tmp_path, flags, factor):
    estate = built_once(with_two_deployments).copy_to(tmp_path / "own")
    entries = yaml.safe_load((export(estate, *flags) / "litellm/g1.yaml").read_text())["model_list"]
    assert [entry["model_info"]["id"] for entry in entries] == ["llm-a", "llm-b"]
    prices = [
        entries[0]["litellm_params"][key]
        for key in ("input_cost_per_token", "cache_read_input_token_cost", "output_cost_per_token")
    ]
    assert prices == pytest.approx([2e-6 * factor, 2e-7 * factor, 5e-6 * factor])
