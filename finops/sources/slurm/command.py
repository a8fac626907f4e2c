"""This module runs sacct and sacctmgr without a shell. The arguments are also safe for a shell behind ssh."""

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Collection
from datetime import date
from pathlib import Path

from finops.common.days import DAY, HOUR, midnight
from finops.common.errors import SourceError
from finops.config.slurm import Slurm
from finops.sources.slurm.answer import ACCOUNT_QUERY, FIELDS, OPTIONS, PRIVATE_FIELDS

SACCTMGR = r"\g<0>mgr"
"""This replacement finds sacctmgr in the folder of sacct."""
_SACCT = re.compile(r"(?<!\S)(\S*/)?sacct$")
_CURES = {
    "too wide|too large|time range": "Raise MaxQueryTimeRange in slurmdbd.conf to 3 days, or run it as an operator.",
    "host key|permission denied": "Check that this user may run it, and that ssh needs no password and knows the host.",
    "database|persistent connection|slurmdbd": "Check that slurmdbd runs and can be reached.",
    "accounting storage is disabled": "Set AccountingStorageType=accounting_storage/slurmdbd in slurm.conf.",
}


def _window(day: date) -> list[str]:
    """Slurm reads the window in its own zone, which we cannot set through ssh. This one has the day in every zone."""
    return [f"{one:%Y-%m-%dT%H:%M:%S}" for one in (midnight(day) - 12 * HOUR, midnight(day) + DAY + 14 * HOUR)]


def job_query(source: Slurm, day: date, private: Collection[str] = ()) -> list[str]:
    (start, end), clusters = _window(day), ["--clusters", source.cluster] if source.cluster else []
    fields = ",".join([FIELDS, *(column for name, column in PRIVATE_FIELDS.items() if name in private)])
    return [*source.command, *OPTIONS, *clusters, "--starttime", start, "--endtime", end, "--format", fields]


def outage_query(source: Slurm, day: date, entity: str, fields: str) -> list[str] | None:
    """Asks sacctmgr for the day's events or reservations."""
    words, (start, end) = source.account_command or in_place_of_sacct(source, SACCTMGR), _window(day)
    conditions = [f"Start={start}", f"End={end}", *([f"Clusters={source.cluster}"] if source.cluster else [])]
    return [*words, "--parsable2", "show", entity, *conditions, f"format={fields}"] if words else None


def in_place_of_sacct(source: Slurm, program: str) -> list[str] | None:
    """Returns a command that runs another program where sacct runs, as the same user. sacct's options are dropped."""
    for index, word in reversed(list(enumerate(source.command))):
        if _SACCT.search(word):
            return [*source.command[:index], _SACCT.sub(program, word)]
    return None


def account_query(source: Slurm) -> list[str] | None:
    words = source.account_command or (None if source.account_files else in_place_of_sacct(source, SACCTMGR))
    return [*words, *ACCOUNT_QUERY] if words else None


def run(place: str, arguments: list[str], source: Slurm, folder: Path) -> bytes:
    """Messages name only the program, as the rest of the command may hold a secret."""
    program = Path(arguments[0]).name
    # If these variables do not reach sacct, it prints its times as text, in the same zone.
    environment = os.environ | {"TZ": source.zone.key, "SLURM_TIME_FORMAT": "%s", "SLURM_BITSTR_LEN": "0"}
    try:
        process = subprocess.Popen(
            [os.path.expanduser(arguments[0]), *arguments[1:]],  # noqa: PTH111 - Path would drop a leading ./
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            # Without a terminal ssh cannot wait for a password, and a timeout can end a wrapper's children too.
            start_new_session=True,
        )
    except OSError as error:
        raise SourceError(
            f"{place}: {program} cannot be started ({error.strerror}). Install it, or give its full path."
        ) from None
    with process:
        try:
            output, errors = process.communicate(timeout=min(source.timeout_seconds, DAY.total_seconds()))
        except BaseException as stop:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            if not isinstance(stop, subprocess.TimeoutExpired):
                raise
            raise SourceError(
                f"{place}: {program} did not finish in {source.timeout_seconds:g} seconds. "
                "Check that slurmdbd answers, or raise slurm.timeout_seconds."
            ) from None
    said = errors.decode(errors="replace").strip()
    # sacct can lose its database, print the header and exit with 0.
    if process.returncode or re.search(r"^sacct\w*: (error|fatal)", said, re.M):
        cures = (cure for sign, cure in _CURES.items() if re.search(sign, said, re.I))
        raise SourceError(
            f"{place}: {program} failed with exit code {process.returncode}{_last_error_line(said, source)}. "
            + next(cures, "Run the command by hand as this user, and mend what it reports.")
        )
    return output


def _last_error_line(said: str, source: Slurm) -> str:
    line = said.rpartition("\n")[2]
    for word in (*source.command[1:], *source.account_command[1:]):
        if len(secret := word.rpartition("=")[2]) >= 8 and "sacct" not in secret:
            line = line.replace(secret, "…")
    line = "".join(filter(str.isprintable, line))[:300].rstrip(". ")
    return f" ({line})" if line else ""
