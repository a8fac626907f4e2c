"""This module finds out whether sacct hides other users' jobs, which it does silently."""

import re
from pathlib import Path

from finops.common.errors import SourceError
from finops.config.slurm import Slurm
from finops.sources.slurm import command

CONFIG_QUERY = ("show", "config")


def level_query(user: str) -> list[str]:
    return ["--noheader", "--parsable2", "show", "user", user, "format=AdminLevel"]


def _database_setting(config: str, key: str) -> str:
    """sacctmgr prints slurm.conf's keys first, and some of slurmdbd.conf's have the same names."""
    found = re.search(rf"^{key} *= *(.*)", config.rpartition("SlurmDBD configuration")[2], re.M)
    return found[1] if found else ""


def has_private_jobs(config: str) -> bool:
    return "jobs" in re.findall(r"\w+", _database_setting(config, "PrivateData"))


def hides_jobs(source: Slurm, folder: Path) -> bool:
    """Tells whether sacct hides other users' jobs. It returns False if only sacct can be run, as nothing shows it."""

    def ask(program: str, *arguments: str) -> str:
        words = command.in_place_of_sacct(source, program)
        return command.run("Slurm", [*words, *arguments], source, folder).decode(errors="replace") if words else ""

    try:
        if not has_private_jobs(config := ask(command.SACCTMGR, *CONFIG_QUERY)):
            return False
        user = ask("id", "-un").strip().rpartition("\n")[2]
        # The name may pass through the shell at the far end of ssh.
        is_plain = re.fullmatch(r"\w[\w.@-]*", user, re.ASCII)
        if not is_plain or user in ("root", _database_setting(config, "SlurmUser").partition("(")[0]):
            return False
        level = ask(command.SACCTMGR, *level_query(user))
    except SourceError:
        return False
    return not re.search("^(Operator|Administrator)", level, re.M)
