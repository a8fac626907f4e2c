"""Carries out `finops erase`."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from finops.common.errors import listing
from finops.config.workspace import Workspace
from finops.pipeline.erasure.erase import Outcome, erase, preview
from finops.pipeline.erasure.survey import Place, spellings
from finops.render.table import Table
from finops.render.text import print_table, say

_MOST_SHOWN = 20


def erase_name(workspace: Workspace, text: str, *, yes: bool) -> None:
    outcome = erase(workspace.root, text) if yes else preview(workspace, text)
    _print_places(outcome, is_done=yes)
    _print_own_files(sorted(path.relative_to(workspace.root) for path in outcome.own_files))
    if yes:
        _print_erasure(outcome)
        return
    if copies := [name for name in ("s3", "postgres") if getattr(workspace.settings, name)]:
        say("", f"The copies under {' and '.join(f'`{name}`' for name in copies)} are erased too.")
    say("", "Nothing was changed. With --yes the name is replaced, also in later fetches. That cannot be undone.")


def _print_places(outcome: Outcome, *, is_done: bool) -> None:
    files = Counter[Place](one.place for one in outcome.sightings if one.holds_name and one.place != Place.OWN)
    eraser = outcome.request.eraser
    words = spellings(outcome.sightings, eraser)
    changed = {word: [*filter(eraser.changes, names)] for word, names in words.items()}
    if files:
        table, places = Table(""), [place for place in Place if place in files]
        table.text("The name stood in" if is_done else "The name stands in", [place.value for place in places])
        table.number("Files", [f"{files[place]:,}" for place in places])
        print_table(table)
    elif outcome.request.is_repeated:
        say("The name has been erased before, and stands in no file that finops keeps here.")
    else:
        say("The name stands in no file that finops keeps here.")
    if lines := [f"  {listing(names, most=3)}" for names in changed.values() if names]:
        say("", "As:", *lines)
    if words and len(outcome.request.name.words) > 1:
        say("", "Its words are found only in this order. If the surname may come first, erase that form too.")
    if kept := [word for word in words if not changed[word]]:
        say("", f"These longer words stay, unless you erase each of them too: {listing(kept, _MOST_SHOWN)}.")


def _print_own_files(paths: list[Path]) -> None:
    if paths:
        say("", "It also stands in files of your own, which finops does not change. Delete or edit them:")
    for _, together in groupby(paths, lambda path: path.parts[0]):
        say(f"  {listing([path.as_posix() for path in together], _MOST_SHOWN)}")


def _print_erasure(outcome: Outcome) -> None:
    sealed = [f"{one.month} has a new seal. Manifest: SHA-256 {one.seal}" for one in outcome.sealed]
    if lines := sealed + outcome.copies:
        say("", *lines)
    outcome.raise_failures()
    if not (outcome.request.is_repeated or any(one.holds_name for one in outcome.sightings)):
        say("", "Nothing in the workspace was replaced, so check the spelling. Later fetches get a pseudonym for it.")
        return
    say(
        "",
        "The name is erased, and later fetches get the same pseudonym.",
        "Backups, mails that were sent, and Parquet files that you exported elsewhere still have it.",
    )
