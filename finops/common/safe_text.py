"""Names come from anyone who can start a pod or call a gateway. They must stay text."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote

from finops.common.figures import printable

FORMULA_START = r"^[=+\-@\t\r]"
_LONGEST_FOLDER = 100
_LONGEST_TEXT = 2000
SPECIAL_IN_PATHS = r"^\.|\.$|~"
# This matches the first letter of a name that Windows takes for a device, whatever its case and extension.
_WINDOWS_DEVICE = r"^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))."


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if re.match(FORMULA_START, text) else text


def name_text(name: object) -> str:
    """A spreadsheet's cell holds 32,767 characters, and a page is unreadable long before."""
    text = printable(name)
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 50]}… ({len(text):,} characters in all)"


def folder_name(name: str, escaped: str = f"{SPECIAL_IN_PATHS}|{_WINDOWS_DEVICE}") -> str:
    """Ordinary names stay as they are. No name leaves its folder, and no two share one."""
    encoded = re.sub(escaped, lambda match: f"%{ord(match[0]):02X}", quote(name, safe=""), flags=re.I)
    if len(encoded) <= _LONGEST_FOLDER:
        return encoded
    return f"{encoded[: _LONGEST_FOLDER - 17]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def team_folder(team: str) -> Path:
    return Path("teams", folder_name(team))


def namespace_folder(cluster: str, namespace: str) -> Path:
    return Path("namespaces", folder_name(cluster), folder_name(namespace))
