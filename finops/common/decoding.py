"""Turns the bytes of a file that people saved into text."""

import json


def encoding_of(data: bytes) -> str:
    """Text that is not valid Unicode is Windows-1252, as Excel writes it.

    No library does just this. Those that go by letter frequencies misread short files, and the others misread UTF-16
    that has no byte-order mark.
    """
    encoding = json.detect_encoding(data)
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return "cp1252"
    return encoding


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")
