"""How far off the measured weight is, on a real llama.cpp that a real Prometheus scrapes. Run it on a quiet machine.

The truth is a fit of the engine's CPU time on input and output tokens, over phases with shorter and longer answers.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from unittest import mock

import numpy as np

from benchmarks.large_night import show
from finops.common import days
from tests.starter.test_from_a_cluster import fill_in
from tests.support import llama, servers
from tests.support.estate import Estate, finops

LOADS = [(1, False), (4, False), (8, False), (8, True)]
MEAN_OUTPUTS, MEAN_INPUT, PHASE_SECONDS = (16, 48, 128) * 2, 128, 6


def cpu_seconds(pid: int) -> float:
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def phase(port: int, callers: int, mean_output: int, *, are_in_step: bool) -> np.ndarray:
    """Returns the input and output tokens. Callers that are in step send the same sizes, and so arrive together."""
    end = time.monotonic() + PHASE_SECONDS

    def call(seed: int) -> np.ndarray:
        random, tokens = Random(0 if are_in_step else seed), np.zeros(2)
        while time.monotonic() < end:
            sent, written = (round(mean * random.uniform(0.5, 1.5)) for mean in (MEAN_INPUT, mean_output))
            body = {
                "prompt": [random.randrange(3, 259) for _ in range(sent)],
                "n_predict": written,
                "cache_prompt": False,
            }
            servers.client.post(f"http://127.0.0.1:{port}/completion", json=body, timeout=600).raise_for_status()
            tokens += sent, written
        return tokens

    with ThreadPoolExecutor(callers) as pool:
        return sum(pool.map(call, range(callers)), np.zeros(2))


def measure(folder: Path, callers: int, *, are_in_step: bool) -> tuple[float, float]:
    """Returns the truth, and what a run of finops estimates."""
    model, port = llama.write_model(folder / "tiny.gguf", width=512, layers=6), servers.free_port()
    first, tokens, seconds = days.today(), [], []
    with llama.scraping(port, folder / "db", "1s") as prometheus:
        with llama.real_llama(model, port, slots=callers) as engine:
            llama.wait_for_a_scrape(prometheus)
            for mean_output in MEAN_OUTPUTS:
                before = cpu_seconds(engine.pid)
                tokens.append(phase(port, callers, mean_output, are_in_step=are_in_step))
                seconds.append(cpu_seconds(engine.pid) - before)
            llama.wait_for_a_scrape(prometheus)
        finops("init", folder / "costs", "--prometheus", prometheus)
        fill_in(folder / "costs")
        with mock.patch.object(days, "now", return_value=days.now() + days.HOUR):
            estate = Estate.existing(folder / "costs", "on_demand").run(str(first), write=False)
            estimate = estate.one("select measured_output_weight from model_cost")
            estate.release()
    per_input, per_output = np.linalg.lstsq(np.array(tokens), seconds)[0]
    return per_output / per_input, estimate


def main() -> None:
    for callers, are_in_step in LOADS:
        with tempfile.TemporaryDirectory() as folder:
            truth, estimate = measure(Path(folder), callers, are_in_step=are_in_step)
        load = f"{callers} at a time" + ", arriving together" * are_in_step
        show(load, f"estimated {estimate:.1f}, truly {truth:.1f}", f"{estimate / truth:.2f} × the truth")


if __name__ == "__main__":
    main()
