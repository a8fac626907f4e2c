"""Reads an answer of the query API, from the server or from a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from finops.common.errors import SourceError
from finops.sources.files import decode_file, limited, text_blocks

S = TypeVar("S")
Series = tuple[bytes, bytes]
"""A series has labels and samples. Both stay JSON text, as most of a large answer is looked at once or never."""

_VALUES = b'"values":'


class _Series(msgspec.Struct, gc=False):
    metric: msgspec.Raw
    values: msgspec.Raw = msgspec.Raw(b"[]")


class _Data(msgspec.Struct, Generic[S], rename="camel"):
    result_type: str
    result: list[S] | None = None


class Response(msgspec.Struct, Generic[S], rename="camel"):
    status: str
    data: _Data[S] | None = None
    error_type: str = ""
    warnings: list[str] | None = None
    is_partial: bool = False

    def whole_data(self, place: str, retry: str) -> _Data[S]:
        """Refuses an error or a partial answer. `retry` tells the user what to repeat."""
        if self.status != "success" or self.data is None:
            raise SourceError(f"{place} gave an error ({self.error_type[:40]}) instead of samples. {retry}.")
        if self.warnings or self.is_partial:
            said = " ".join((self.warnings or ["isPartial"])[0].split())[:200]
            raise SourceError(f"{place} gave a partial answer ({said}). {retry} when all its stores are up.")
        return self.data


_decode = msgspec.json.Decoder(Response[_Series]).decode
_decode_labels = msgspec.json.Decoder(dict[str, str]).decode


def labels_of(text: bytes, place: str) -> dict[str, str]:
    try:
        return _decode_labels(text)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise SourceError(f"{place} holds a series whose labels are not text. Fetch the day again.") from None


def not_raw(place: str) -> SourceError:
    return SourceError(f"{place} holds no raw samples. Query a bare range, such as DCGM_FI_DEV_GPU_UTIL[1h].")


def read_file(path: Path) -> list[Series]:
    outline, samples = _outlined(limited(path, text_blocks(path)))
    return _series(decode_file(path, outline, _decode, "a matrix from Prometheus's query API"), samples, str(path))


def read_body(body: bytes, place: str) -> list[Series]:
    outline, samples = _outlined([body])
    return _series(_decode(outline), samples, place)


def _outlined(blocks: Iterable[bytes]) -> tuple[bytes, dict[bytes, bytes]]:
    """Returns the JSON with a number in place of each list of samples, and those lists by number.

    Many lists are the same, and are kept once. That saves a fifth of the memory on benchmarks/kube_estate.py.
    """
    outline: list[bytes] = []
    numbers: dict[bytes, bytes] = {}
    for text in _up_to_a_brace(blocks):
        head, *rest = text.split(_VALUES)
        outline.append(head)
        for piece in rest:
            samples, brace, tail = piece.partition(b"}")
            # Otherwise they are not the last member of their object, and stay in place.
            if samples.endswith(b"]") and b":" not in samples:
                samples = numbers.get(samples) or numbers.setdefault(samples, b'"%d"' % len(numbers))
            outline.append(_VALUES + samples + brace + tail)
    return b"".join(outline), {number: samples.lstrip() for samples, number in numbers.items()}


def _up_to_a_brace(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Yields the same text, cut where no list of samples is."""
    waiting: list[bytes | memoryview] = []
    for block in blocks:
        if end := block.rfind(b"}") + 1:
            yield b"".join([*waiting, memoryview(block)[:end]]) if waiting else block[:end]
            waiting = []
        waiting.append(block[end:])
    yield b"".join(waiting)


def _series(response: Response[_Series], samples: dict[bytes, bytes], place: str) -> list[Series]:
    data = response.whole_data(place, "Fetch the day again")
    if data.result_type != "matrix":
        raise not_raw(place)
    return [(bytes(one.metric), samples.get(text := bytes(one.values), text)) for one in data.result or []]
