"""A real llama.cpp with a tiny random model, scraped by a real Prometheus beside a stand-in for kube-state-metrics."""

import contextlib
import os
import string
import struct
import time

import numpy as np
import yaml

from tests.conftest import TOOLS, program
from tests.support import servers

_ALIGNMENT = 32
_NUMBERS = {int: (4, "<I"), float: (6, "<f")}


def _value(value):
    """Returns its type in GGUF, and its bytes. An array of whole numbers is signed."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        kind = 5 if isinstance(value[0], int) else _value(value[0])[0]
        return 9, struct.pack("<IQ", kind, len(value)) + b"".join(_value(one)[1] for one in value)
    kind, layout = _NUMBERS[type(value)]
    return kind, struct.pack(layout, value)


def write_model(path, width=64, layers=2):
    """It reads any text byte by byte, and writes only letters."""
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *string.ascii_lowercase]
    about = {
        "general.architecture": "llama",
        "llama.context_length": 4096,
        "llama.embedding_length": width,
        "llama.block_count": layers,
        "llama.feed_forward_length": 2 * width,
        "llama.attention.head_count": width // 32,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.scores": [0.0] * len(tokens),
        "tokenizer.ggml.token_type": [2, 3, 3] + [6] * 256 + [1] * 26,
    }
    shapes = {"token_embd": (len(tokens), width), "output": (len(tokens), width), "output_norm": (width,)}
    block = dict.fromkeys(("attn_q", "attn_k", "attn_v", "attn_output"), (width, width))
    block |= dict.fromkeys(("ffn_gate", "ffn_up"), (2 * width, width)) | {"ffn_down": (width, 2 * width)}
    block |= dict.fromkeys(("attn_norm", "ffn_norm"), (width,))
    shapes |= {f"blk.{layer}.{name}": shape for layer in range(layers) for name, shape in block.items()}
    random = np.random.default_rng(1)
    tensors = {name: random.normal(0, 0.05, shape).astype("<f4") for name, shape in shapes.items()}
    tensors["output"][:-26] = 0
    head, offset = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(about)), 0
    for key, (kind, content) in zip(about, map(_value, about.values()), strict=True):
        head += _value(key)[1] + struct.pack("<I", kind) + content
    for name, tensor in tensors.items():
        sizes = struct.pack(f"<I{tensor.ndim}QIQ", tensor.ndim, *reversed(tensor.shape), 0, offset)
        head, offset = head + _value(f"{name}.weight")[1] + sizes, offset + tensor.nbytes
    path.write_bytes(head + bytes(-len(head) % _ALIGNMENT) + b"".join(one.tobytes() for one in tensors.values()))
    return path


def real_llama(model, port, slots=2):
    server = program("llama-server", os.pathsep.join([str(TOOLS / "llama/bin"), os.environ["PATH"]]))
    command = [server, "--model", model, "--host", "127.0.0.1", "--port", str(port), "--metrics", "--offline"]
    command += ["--threads", "1", "--parallel", str(slots), "--ctx-size", str(1024 * slots), "--no-webui"]
    command += ["--chat-template", "chatml", "--temp", "0", "--ignore-eos"]
    return servers.running(command, model.with_suffix(".log"), f"http://127.0.0.1:{port}/health")


def _cluster_state():
    """One node, and the pod `tiny-0` of the StatefulSet `tiny`, which holds a core."""
    pod = 'namespace="serving",pod="tiny-0",uid="1"'
    lines = [
        'kube_node_info{node="n1"} 1',
        'kube_node_status_capacity{node="n1",resource="cpu"} 2',
        f'kube_node_status_capacity{{node="n1",resource="memory"}} {2**33}',
        f'kube_pod_info{{{pod},node="n1",created_by_kind="StatefulSet",created_by_name="tiny"}} 1',
        f'kube_pod_labels{{{pod},label_team="platform"}} 1',
        f"kube_pod_status_scheduled_time{{{pod}}} {int(time.time())}",
        f'kube_pod_status_phase{{{pod},phase="Running"}} 1',
        f'kube_pod_container_resource_requests{{{pod},node="n1",container="main",resource="cpu"}} 1',
    ]
    return lambda _: (200, "\n".join(lines) + "\n", {"Content-Type": "text/plain; version=0.0.4"})


@contextlib.contextmanager
def scraping(port, folder, interval="250ms"):
    """Yields the address of a Prometheus that scrapes the engine on that port as the pod `tiny-0`."""
    folder.mkdir()
    with servers.serving(_cluster_state()) as state:
        targets = {
            "kube-state-metrics": {"targets": [state.url.removeprefix("http://")]},
            "engine": {"targets": [f"127.0.0.1:{port}"], "labels": {"namespace": "serving", "pod": "tiny-0"}},
        }
        jobs = [{"job_name": name, "static_configs": [target]} for name, target in targets.items()]
        (folder / "config.yml").write_text(
            yaml.safe_dump({"global": {"scrape_interval": interval}, "scrape_configs": jobs})
        )
        address = f"127.0.0.1:{servers.free_port()}"
        command = [program("prometheus"), "--config.file=config.yml", "--storage.tsdb.path=tsdb"]
        command.append(f"--web.listen-address={address}")
        with servers.running(command, folder / "log", f"http://{address}/-/ready", cwd=folder):
            yield f"http://{address}"


def wait_for_a_scrape(prometheus):
    since = time.time()

    def has_come():
        query = f"(timestamp(llamacpp:prompt_tokens_total) > {since}) and on () kube_pod_info"
        return servers.client.get(f"{prometheus}/api/v1/query", params={"query": query}).json()["data"]["result"]

    servers.wait_until(has_come, "a scrape")
