"""Finds and replaces a name in any table, by the types of its columns alone."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow.parquet as pq

from finops.common.person_name import Eraser
from finops.engine.database import Engine, quote_name, quote_text, scan
from finops.store.atomic import replacing


def _texts(engine: Engine, source: str) -> Iterator[tuple[str, str, str]]:
    """Yields the name and type of each column that has text, and SQL for that text. A list or a map becomes JSON."""
    for column, kind, *_ in engine.execute(f"describe from {source}").fetchall():
        if kind == "VARCHAR":
            yield column, kind, quote_name(column)
        elif "VARCHAR" in kind or "JSON" in kind:
            yield column, kind, f"cast(to_json({quote_name(column)}) as varchar)"


def matching_values(engine: Engine, source: str, pattern: str) -> list[tuple[str, str]]:
    """Returns each column's distinct texts that match."""
    texts = {column: text for column, _, text in _texts(engine, source)}
    query = f"""
        select distinct * from (
            select unnest([{", ".join(map(quote_text, texts))}]), unnest([{", ".join(texts.values())}]) as text
            from {source} where {" or ".join(f"regexp_matches({text}, $1)" for text in texts.values())}
        ) where regexp_matches(text, $1)
    """
    return engine.execute(query, pattern).fetchall() if texts else []


def distinct_text(engine: Engine, source: str) -> str:
    """Returns each text once. Sets of labels are taken apart, as they have most of their keys and values in common."""
    parts = [f"select distinct {text} as text from {source}" for _, _, text in _texts(engine, source)]
    pieces = f"""select distinct unnest(string_split(text, '"')) as piece from ({" union all ".join(parts)})"""
    # Most are ids and numbers, and no name that can be erased looks like one.
    query = f"from ({pieces}) where not regexp_full_match(piece, '[-0-9a-f]*')"
    return "\n".join(text for (text,) in engine.execute(query).fetchall()) if parts else ""


def replaced_rows(engine: Engine, source: str, pattern: str, replace: Callable[[str], str]) -> str | None:
    """Returns a query for the rows with each matching text replaced, or None if none changes. Run it at once."""
    changed = [(column, old, replace(old)) for column, old in matching_values(engine, source, pattern)]
    if not (new := {old: new for _, old, new in changed if new != old}):
        return None
    # A join would lose the order of the rows.
    engine.set_variables(erased_pattern=pattern, erased_from=[*new], erased_to=[*new.values()])
    columns = []
    for column, kind, text in _texts(engine, source):
        value = f"getvariable('erased_to')[list_position(getvariable('erased_from'), {text})]"
        value = value if kind == "VARCHAR" else f"cast(cast({value} as json) as {kind})"
        value = f"case when regexp_matches({text}, getvariable('erased_pattern')) then {value} end"
        if any(column == other for other, *_ in changed):
            columns.append(f"coalesce({value}, {quote_name(column)}) as {quote_name(column)}")
    return f"select * replace ({', '.join(columns)}) from {source}"


def parquet_notes(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        notes = pq.read_metadata(file).metadata or {}
    return {key.decode(): value.decode() for key, value in notes.items() if key != b"ARROW:schema"}


def erase_parquet(engine: Engine, eraser: Eraser, path: Path, to: Path, *, bulk: bool = False) -> int | None:
    """Writes the file `to`, which may be `path`, and returns its rows. It writes nothing if nothing would change."""
    notes = parquet_notes(path)
    query = replaced_rows(engine, scan([path]), eraser.anywhere, eraser)
    if not query and not any(map(eraser.changes, notes.values())):
        return None
    with replacing(to) as draft:
        erased = {key: eraser(value) for key, value in notes.items()}
        return engine.write(query or f"from {scan([path])}", draft, erased, bulk=bulk)
