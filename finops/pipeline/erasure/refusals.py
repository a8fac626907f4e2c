"""Refuses an erasure that could change an amount or a team, or damage what finops itself has written."""

import ast
import calendar
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

import finops
from finops.closing.fill import added_dimensions
from finops.closing.periods import Periods
from finops.common.bundled import SQL_DIR
from finops.common.decoding import decode_text
from finops.common.errors import ConfigError, FinopsError
from finops.common.person_name import Eraser
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.config.yaml_file import compose, scalars
from finops.pipeline.erasure.files import Files
from finops.pipeline.erasure.survey import Place, Sighting, setting_files
from finops.store.closed import SETTINGS
from finops.store.data_folder import DataFolder

_LONGER = "If the person stands in a longer name, give that."
_WRITERS = ("closing", "config", "publish", "render", "schema", "showback", "sources", "stages", "store", "views")
"""The words of these packages can be in a stored file."""
_OTHER_WORDS = [*calendar.month_name, *calendar.month_abbr, *calendar.day_name, *calendar.day_abbr, "amp", "quot"]
_OWNERS = {"team": "team", "ancestor": "department", "x_Team": "team", "node": "node"}
_NO_PATTERNS = re.compile(r".*files|cron|promql|selector|url|.*command|headers|params")
_MOST_SHOWN = 10


def refuse_own_word(eraser: Eraser) -> None:
    """Frozen pages and settings are rewritten as text, in which nothing tells such a word from a name."""
    package = Path(finops.__file__).parent
    paths = [path for folder in (SQL_DIR, *map(package.joinpath, _WRITERS)) for path in sorted(folder.rglob("*.*"))]
    words = (word for path in paths if path.suffix != ".pyc" for word in _words(path, eraser))
    if any(map(eraser.changes, chain(_OTHER_WORDS, words))):
        raise ConfigError(f"The text is a word that finops itself writes or reads. {_LONGER}")


def _words(path: Path, eraser: Eraser) -> Iterator[str]:
    """Yields the literal texts of code, the names of Python's fields, and all of a template or a declaration."""
    text = path.read_text("utf-8", errors="replace")
    if path.suffix == ".sql":
        yield from re.findall("'[^']*'", re.sub(r"(?m)^\s*--.*", "", text))
    elif path.suffix != ".py":
        yield re.sub(r"(?m)^\s*# .*", "", text)
    elif eraser.changes(text):
        nodes = list(ast.walk(ast.parse(text)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        yield from (str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
        yield from (ast.unparse(node.target) for node in nodes if isinstance(node, ast.AnnAssign))


def refuse_settings(workspace: Workspace, files: Files) -> None:
    """Those files are the user's, and the next run would bring the name back from them or stop matching it."""
    places = []
    for path in setting_files(workspace):
        if path.suffix == ".xlsx":
            places += [f"{path}: {cell}" for _, cell in files.matches(path)]
            continue
        for number, line in enumerate(decode_text(path.read_bytes()).splitlines(), 1):
            if files.eraser.changes(line) or re.search(files.eraser.anywhere, re.sub(r"(^|\s)(#|--).*", "", line)):
                # Another value of the line may be a secret.
                places.append(f"{path}, line {number}")
    if places:
        shown = [f"The text is part of {place}." for place in places[:_MOST_SHOWN]]
        cure = "Take it out there first. If a rule needs it, wait until the person's last month is closed."
        raise ConfigError("\n".join([*shown, f"Nothing was erased. {cure} {_LONGER}"]))


def refuse_sightings(workspace: Workspace, eraser: Eraser, sightings: list[Sighting]) -> None:
    for one in sightings:
        if one.is_unreadable and one.place in (Place.INPUTS, Place.CLOSED):
            raise FinopsError(f"{one.path} cannot be read, so nothing was erased. Restore it from a backup.")
    # The closed months come first, as the others may be out of date.
    for one in sorted(sightings, key=lambda one: one.place != Place.CLOSED):
        for column, text in sorted(one.values):
            if column in _OWNERS and one.place != Place.INPUTS:
                raise ConfigError(
                    f"The text is part of the name of the {_OWNERS[column]} {text}, in {one.path}. An erasure changes "
                    f"no {_OWNERS[column]}, so nothing was erased. {_LONGER} If it should be another team's, add a "
                    "rule that does not name the person, and run."
                )
    texts = {text for one in sightings if one.place == Place.INPUTS for _, text in one.values}
    names = sorted(filter(eraser.changes, {name.strip() for text in texts for name in re.split('[",]', text)}))
    for place, pattern in _patterns(workspace):
        for name in (name for name in names if _matches(name, pattern) != _matches(eraser(name), eraser(pattern))):
            raise ConfigError(
                f"{place}: '{pattern}' matches only one of {name} and {eraser(name)}, which would replace it. That "
                "could change who pays, so nothing was erased. Write the rule so that it does not depend on the name. "
                "A closed month takes the new rule with `finops restate`."
            )


def refuse_other_tags(periods: Periods, files: Files, sightings: list[Sighting]) -> None:
    """Of a request's tags for one dimension, the first in order counts. A pseudonym has another place in that order."""
    prefixes = [one.gateway_tag for one in periods.workspace.settings.dimensions if one.gateway_tag]
    frozen = [month for month in periods.closed if not added_dimensions(periods, month)]
    for one in (one for one in sightings if one.place == Place.INPUTS and one.path.name[:7] not in frozen):
        old = [text for column, text in one.values if column in ("tags", "tags_with_masks")]
        for prefix in prefixes if old and one.path.parts[-3] == "request" else []:
            query = "select list_transform(?, lambda tags: coalesce(tag_value(tag_list(tags), ?), ''))"
            was, now = (files.engine.value(query, tags, prefix) for tags in (old, list(map(files.eraser, old))))
            if list(map(files.eraser, was)) != now:
                raise ConfigError(
                    f"Requests of {one.path.stem} have several tags that begin with '{prefix}', and the pseudonym "
                    "would change which one counts. That would move cost between two values, so nothing was erased. "
                    "Close that month first, or take the `gateway_tag` out of the dimension."
                )


def _matches(name: str, pattern: str) -> tuple[bool, bool]:
    """Some fields are matched in any case."""
    return fnmatchcase(name, pattern), fnmatchcase(name.lower(), pattern.lower())


def _patterns(workspace: Workspace) -> Iterator[tuple[str, str]]:
    """Yields the wildcards by which any month is still worked out, with their places."""
    paths = [workspace.root / SETTINGS_FILE, workspace.pricing_dir / "hardware.yaml"]
    for closed in DataFolder(workspace).closed_months().values():
        if not closed.expired.exists():
            paths.append(closed.restatement if closed.restatement.exists() else closed.folder / SETTINGS)
    for path in filter(Path.exists, paths):
        for keys, node in scalars(root) if (root := compose(path)) else []:
            # The prefix of a tag works like a wildcard.
            pattern = f"{node.value}*" if keys[-1:] == ("gateway_tag",) else node.value
            if re.search(r"[*?[]", pattern) and not any(map(_NO_PATTERNS.fullmatch, keys)):
                yield f"{path}, line {node.start_mark.line + 1}", pattern
