"""Names come from anyone who can start a pod or call a gateway. They must stay text."""

import hashlib
import re
from pathlib import Path
from urllib.parse import quote

FORMULA_START = r"^[=+\-@\t\r]"
_LONGEST_FOLDER = 100


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if re.match(FORMULA_START, text) else text


def folder_name(name: str) -> str:
    """Ordinary names stay as they are. No name leaves its folder, and no two share one."""
    encoded = re.sub(r"^\.|\.$|~", lambda match: f"%{ord(match[0]):02X}", quote(name, safe=""))
    if len(encoded) <= _LONGEST_FOLDER:
        return encoded
    return f"{encoded[: _LONGEST_FOLDER - 17]}~{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def team_folder(team: str) -> Path:
    return Path("teams", folder_name(team))


def namespace_folder(cluster: str, namespace: str) -> Path:
    return Path("namespaces", folder_name(cluster), folder_name(namespace))
