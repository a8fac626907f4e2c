"""Reads the queries in the workspace's `sql/`, and finds what each one reads. No file's fault is raised."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

from finops import schema
from finops.common.decoding import decode_text
from finops.common.errors import listing
from finops.common.figures import printable
from finops.config.fields import nearest
from finops.engine.user_query import QueryError, UserQuery
from finops.schema import CUSTOM

FOLDER = "sql"
_LONGEST_NAME = 56
"""With `custom_` before it, this is the longest name that PostgreSQL keeps whole."""
_MOST_BYTES = 2**20


@dataclass(frozen=True)
class Query:
    file: str
    sql: str = ""
    description: str = ""
    published: list[str] = field(default_factory=list)
    """It reads these published tables."""
    custom: dict[str, int] = field(default_factory=dict)
    """It reads these other files' tables, each first on that line."""


@dataclass(frozen=True)
class Fault:
    place: str
    problem: str

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.problem}")


@dataclass
class Queries:
    by_name: dict[str, Query] = field(default_factory=dict)
    """Each comes after those that it reads. One with a fault has no `sql`."""
    faults: list[Fault] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    @property
    def warning(self) -> str:
        names = printable(listing(self.unread))
        return f"Not read as a query: {names}. Such a file's name ends in .sql, and no part of it begins with a dot."


def read_queries(root: Path) -> Queries:
    found = Queries()
    # A checkout of finops may serve as a workspace, and its sql/ holds our own rules.
    if os.path.lexists(root / FOLDER) and not (root / "finops" / "engine" / "catalog.py").exists():
        files = _files_by_name(root, found)
        queries = {name: _query(root, name, files, found.faults) for name in sorted(files)}
        found.by_name = _in_order(queries, found.faults)
    return found


def _files_by_name(root: Path, found: Queries) -> dict[str, list[str]]:
    def unreadable(error: OSError) -> None:
        place = Path(error.filename).relative_to(root).as_posix()
        found.faults.append(Fault(place, f"{error.strerror}. It must be a folder that finops may read."))

    files = defaultdict(list)
    for parent, folders, names in os.walk(root / FOLDER, onerror=unreadable, followlinks=True):
        # Kubernetes keeps the files of a ConfigMap in folders such as ..data, and links to them.
        folders[:] = sorted(name for name in folders if name != ".git" and not name.startswith(".."))
        for path in (Path(parent, name).relative_to(root) for name in sorted(names)):
            file, name = os.fsencode(path.as_posix()).decode(errors="replace"), path.stem.lower()
            if path.suffix.lower() != ".sql" or "/." in file:
                is_no_query = path.suffix.lower() == ".md" or (path.name[0] == "." and ".sql" not in path.suffixes)
                found.unread += [] if is_no_query else [file]
            elif re.fullmatch(rf"[a-z0-9_]{{1,{_LONGEST_NAME}}}", name):
                files[name].append(file)
            else:
                better = re.sub("[^a-z0-9]+", "_", name).strip("_")[:_LONGEST_NAME] or "my_table"
                rule = f"a table's name has up to {_LONGEST_NAME} of a to z, digits and '_'"
                found.faults.append(Fault(file, f"{rule}. Rename the file, as to {better}.sql."))
    return files


def _query(root: Path, name: str, files: dict[str, list[str]], faults: list[Fault]) -> Query:
    file, *others = files[name]
    if others:
        faults.append(Fault(listing(files[name]), f"each would be the table {CUSTOM}.{name}. Rename all but one."))
    elif name in schema.tables():
        faults.append(Fault(file, f"{name} is a published table. Rename the file, as to my_{name}.sql."))
    else:
        try:
            return _parsed(file, UserQuery(_text(root / file)), set(files))
        except QueryError as error:
            faults.append(Fault(f"{file}, line {error.line}", str(error)))
        except RecursionError:
            faults.append(Fault(f"{file}, line 1", "the query is nested too deeply. Divide it over several files."))
        except OSError as error:
            faults.append(Fault(file, f"{error.strerror}. Let finops read it, or remove it."))
    return Query(file)


def _text(path: Path) -> str:
    if path.stat().st_size > _MOST_BYTES or not path.is_file():
        raise QueryError(1, "a query must be a plain file of at most 1 MiB. Divide it over several files.")
    text = re.sub("\r\n?", "\n", decode_text(path.read_bytes()))
    if "\0" in text:
        raise QueryError(1, "this is not plain text. Save it as UTF-8.")
    return text


def _parsed(file: str, query: UserQuery, names: set[str]) -> Query:
    """A name is looked up as `finops query` does it: among the published tables, and then among the files."""
    published, custom = set(), {}
    for path, line in query.tables().items():
        *within, name = path[1:] if path[:-1] and path[0] == "finops" else path
        if name in schema.tables() and within in ([], ["main"]):
            published.add(name)
        elif name in names and within in ([], [CUSTOM]):
            custom[name] = line
        else:
            cure = nearest(name, names if within == [CUSTOM] else {*names, *schema.tables()})
            what = f"{'.'.join(path)} is neither a published table nor a query in {FOLDER}/"
            raise QueryError(line, f"{what}, and nothing else can be read. {cure}")
    return Query(file, query.body, query.first_comment, sorted(published), dict(sorted(custom.items())))


def _in_order(queries: dict[str, Query], faults: list[Fault]) -> dict[str, Query]:
    while True:
        try:
            order = TopologicalSorter({name: query.custom for name, query in queries.items()}).static_order()
            return {name: queries[name] for name in order}
        except CycleError as error:
            circle = error.args[1][::-1]
        steps = [(queries[name], other) for name, other in pairwise(circle)]
        places = "; ".join(f"{query.file}, line {query.custom[other]}" for query, other in steps)
        faults.append(Fault(places, f"{' reads '.join(circle)}, which is a circle. Take one of these reads out."))
        queries = queries | {name: Query(queries[name].file, published=queries[name].published) for name in circle}
