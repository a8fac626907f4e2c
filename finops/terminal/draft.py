"""With --prometheus or --slurm, `finops init` drafts a workspace from the cluster."""

import re
import shlex
from pathlib import Path
from typing import Any

from finops.common.days import DAY, today
from finops.common.errors import ConfigError, listing
from finops.config.blanks import BLANK
from finops.config.workspace import SETTINGS_FILE, workspace_dir
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.starter.drafts import drafted_files
from finops.starter.node_classes import DraftClass, draft_classes
from finops.starter.sources import survey_sources
from finops.starter.survey import Note, Survey
from finops.starter.workspace import HARDWARE_FILE, REGISTER_FILE, refuse_existing, write_starter


def prometheus_settings(url: str | None, flags: dict[str, Any]) -> dict[str, Any] | None:
    """`flags` has what was given for each key of a cluster's `prometheus`."""
    given = {key: value for key, value in flags.items() if value}
    if url is None:
        if given:
            raise ConfigError("A key, header, CA file, flavour, tenant, selector or timeout needs --prometheus URL.")
        return None
    for key, form in (("selector", "--selector LABEL=VALUE"), ("headers_env", "--header-env HEADER=VARIABLE")):
        # What was typed is never repeated: it may be a key.
        if any("=" not in pair for pair in given.get(key, [])):
            raise ConfigError(f"{form.split()[0]} needs a name and a value. Write it as {form}.")
        if key in given:
            given[key] = dict(pair.split("=", 1) for pair in given[key])
    if "ca_file" in given:
        given["ca_file"] = str(given["ca_file"].expanduser().absolute())
    return {"url": url, **given}


def slurm_prefix(via: str) -> list[str]:
    try:
        return shlex.split(via)
    except ValueError:
        raise ConfigError("--slurm-via has a quote that is not closed. Write it as --slurm-via 'ssh login'.") from None


def draft_workspace(
    folder: Path | None, prometheus: dict[str, Any] | None, prefix: list[str] | None, name: str | None
) -> None:
    root = workspace_dir(folder)
    if name is not None and not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,69}", name, re.ASCII):
        raise ConfigError("--name also names a folder. Use letters, digits, '.', '-' and '_', at most 70.")
    refuse_existing(root, is_draft=True)
    survey = survey_sources(prometheus, prefix, name)
    classes = draft_classes(survey.nodes)
    files = drafted_files(survey, classes)
    say(f"Wrote {', '.join(write_starter(root, files))} in {root}")
    _print_classes(survey, classes)
    for note in [*_draft_notes(survey, classes), *survey.notes]:
        say("", note.text, *(f"    {line}" for line in note.paste.splitlines()))
    say("", "Next:", style="bold")
    say(*(f"{number}. {step}" for number, step in enumerate(_steps(root, survey, files[HARDWARE_FILE]), 1)))


def _print_classes(survey: Survey, classes: list[DraftClass]) -> None:
    table = Table(f"The nodes of {' and '.join(cluster['name'] for cluster in survey.clusters)}")
    table.text("Class", [one.name for one in classes])
    table.number("Nodes", [len(one.nodes) for one in classes])
    table.number("Cards", [one.entry.get("gpus", "") for one in classes])
    table.text("Model", [one.entry.get("gpu_model") for one in classes])
    table.number("Cores", [one.entry.get("cpu_cores", "") for one in classes])
    table.number("GiB", [one.entry.get("ram_gib", "") for one in classes])
    print_table(table)


def _draft_notes(survey: Survey, classes: list[DraftClass]) -> list[Note]:
    texts = [
        f"Check `gpus` of the class {one.name} ({listing(names, 3)}): {caution}."
        for one in classes
        for caution, names in one.cautions.items()
    ]
    if unnamed := [
        one.name for one in classes if "gpus" in one.entry and "gpu_model" not in one.entry and one.nodes[1:]
    ]:
        texts.append(f"Nothing names the cards' model in {listing(unnamed)}. Split a class whose nodes differ in it.")
    if came := sorted(node.name for node in survey.nodes if node.since):
        texts.append(
            f"First seen after {survey.first_day}, and so written off as new from then: {listing(came)}. If one was "
            f"bought earlier, give that day in a column depreciation_from of {REGISTER_FILE}."
        )
    if left := sorted(node.name for node in survey.nodes if node.until):
        texts.append(f"No longer in the cluster, and so retired in {REGISTER_FILE}: {listing(left)}.")
    if survey.storage_gib:
        sizes = [f"{name or 'no class'} ({gib:,.0f} GiB)" for name, gib in survey.storage_gib.items()]
        texts.append(
            f"Volumes are not priced: {listing(sizes)}. To charge for them, fill in the pools at the end of "
            f"{HARDWARE_FILE}."
        )
    return [Note(text) for text in texts]


def _steps(root: Path, survey: Survey, hardware: str) -> list[str]:
    blanks = sum(BLANK in line.partition("#")[0] for line in hardware.splitlines())
    first, last = survey.first_day, survey.last_day
    doctor, run = ("", "") if last == today() - DAY else (f" --day {last}", f" --from {first} --to {last}")
    days = (
        f"{first} to {last}" if first < last else f"{first}{', up to its last full hour' if first == today() else ''}"
    )
    return [
        *([f"`cd {shlex.quote(str(root))}`"] if root != Path.cwd() else []),
        f"Replace each {BLANK} in {HARDWARE_FILE} ({blanks}). Amounts are in EUR, unless you change `currency` in "
        f"{SETTINGS_FILE}.",
        "If some nodes were bought on another day than the shared in_service, give their class its own, or their rows "
        f"in {REGISTER_FILE}.",
        f"`finops price` shows what an hour costs, and `finops doctor{doctor}` tries a day.",
        f"`finops run{run}` gives the figures for {days}.",
    ]
