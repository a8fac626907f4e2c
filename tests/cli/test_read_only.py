"""The commands that only read, on an auditor's copy."""

import os
import subprocess
import sys

from tests.conftest import ROOT, program

COMMANDS = """
import sys
from tests.support.estate import finops
for command in ("verify", "query select(1)", "report", "explain --team a --month 2026-03", "verify --restore"):
    print(finops(*command.split(), "--workspace", sys.argv[1]).code, end=" ")
"""


def test_a_read_only_copy_is_verified_and_read(closed):
    subprocess.run(["chmod", "-R", "a-w", closed.root], check=True)
    # Root may write anywhere, unless it gives that up.
    as_reader = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    try:
        command = [*as_reader, sys.executable, "-c", COMMANDS, closed.root]
        assert subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout == "0 0 0 0 1 "
    finally:
        subprocess.run(["chmod", "-R", "u+w", closed.root], check=True)
