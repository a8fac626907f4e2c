"""Asks DuckDB's parser about a query that a user wrote. Nothing is bound or run."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import duckdb

from finops.engine.parser import syntax_tree

_ONE_QUERY = "a file must hold one query that only reads. Keep the `select`, and use `with` for its steps."
_AFTER_A_PIVOT = {b")", b";", b"union", b"except", b"intersect"}


class QueryError(Exception):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


class _Token(NamedTuple):
    start: int
    text: bytes
    depth: int
    """A bracket has the depth of what it encloses."""


class UserQuery:
    """DuckDB counts places in bytes, so the text is kept as bytes."""

    def __init__(self, sql: str) -> None:
        self._text = sql.encode()
        self._words: list[_Token] = []
        self._comments: list[_Token] = []
        starts, depth = duckdb.tokenize(sql), 0
        for (start, kind), (end, _) in zip(starts, [*starts[1:], (len(self._text), None)], strict=False):
            if kind.name == "comment":
                self._comments.append(_Token(start, self._text[start:end], depth))
                continue
            word = self._text[start:end].strip().lower()
            depth += word == b"("
            self._words.append(_Token(start, word, depth))
            depth -= word == b")"

    def line_at(self, place: int | None = None) -> int:
        """Without a place, it is the line on which the query begins."""
        first, last = self._words[0].start if self._words else 0, len(self._text.rstrip())
        return self._text.count(b"\n", 0, min(max(place or 0, first), last)) + 1

    @property
    def first_comment(self) -> str:
        """Lines that begin with `--` and follow each other are one comment."""
        text = self._text[self._comments[0].start :].decode() if self._comments else ""
        if text.startswith("--"):
            lines = takewhile(lambda line: line.startswith("--"), map(str.strip, text.split("\n")))
            return " ".join(" ".join(line.strip("-") for line in lines).split())
        block = self._comments[0].text.decode().strip()[2:-2].strip("*") if text else ""
        return " ".join(re.sub(r"(?m)^\s*\*", "", block).split())

    @property
    def body(self) -> str:
        """Returns the query without its semicolons. Every other byte keeps its place."""
        return self._with({word: b"" for word in self._words if word.text == b";"})

    def tables(self) -> dict[tuple[str, ...], int]:
        """Returns the parts of each name that it reads, with the line. Fails unless it is one query."""
        parsed, tree = self, syntax_tree(self._text.decode())
        if tree.get("error_type") == "parser":
            place = int(tree.get("position", 0))
            raise QueryError(self.line_at(place), f"{tree['error_message']}. Mend the SQL, in DuckDB's dialect.")
        words = [word for word in self._words if word.text != b";"]
        if not words:
            raise QueryError(1, "there is no query. Write one, or remove the file.")
        for end in (word for word in self._words if word.text == b";" and words[0] < word < words[-1]):
            raise QueryError(self.line_at(next(word.start for word in words if word > end)), _ONE_QUERY)
        if tree["error"] and (pivots := self._pivots_as_selects()):
            parsed = UserQuery(self._with(pivots))
            tree = syntax_tree(parsed._text.decode())
        if tree.get("error_type") == "parser":
            raise QueryError(self.line_at(), "this pivot cannot be followed. List each column's values with `in (…)`.")
        if tree["error"]:
            raise QueryError(self.line_at(), _ONE_QUERY)
        return dict(reversed(list(parsed._read_by(tree, frozenset()))))

    def _read_by(self, node: Any, steps: frozenset[str]) -> Iterator[tuple[tuple[str, ...], int]]:
        """A step of a `with` hides a table from the later steps and the rest of its own query."""
        if isinstance(node, dict):
            kind, place = node.get("type"), node.get("query_location")
            for step in node.get("cte_map", {}).get("map", []):
                yield from self._read_by(step["value"], steps)
                steps |= {step["key"].lower()}
            if kind == "RECURSIVE_CTE_NODE":
                yield from self._read_by(node["left"], steps)
                yield from self._read_by(node["right"], steps | {node["cte_name"].lower()})
                return
            if kind == "BASE_TABLE":
                path = tuple(part.lower() for part in node["qualified_name"]["path"])
                if path[0] != "recurring" and not (len(path) == 1 and path[0] in steps):
                    yield path, self.line_at(place)
            elif kind == "TABLE_FUNCTION" and node["function"].get("function_name") in ("query", "query_table"):
                raise QueryError(self.line_at(place), "a table's name is given as a text. Write it after `from`.")
            elif str(kind).endswith("_QUERY_NODE"):
                raise QueryError(self.line_at(), _ONE_QUERY)
            node = [child for key, child in node.items() if key != "cte_map"]
        for child in node if isinstance(node, list) else ():
            yield from self._read_by(child, steps)

    def _pivots_as_selects(self) -> dict[_Token, bytes]:
        """The parser shows no pivot whose columns come from the rows. `from t select a, b` reads the same tables."""
        changes: dict[_Token, bytes] = {}
        for at, pivot in enumerate(self._words):
            if pivot.text not in (b"pivot", b"pivot_wider"):
                continue
            rest = self._words[at + 1 :]
            # The standard's form, as in `t pivot (sum(b) for a in (1, 2))`, lists its columns.
            after = next((place for place, word in enumerate(rest) if word.depth <= pivot.depth), len(rest))
            if any(word.text == b"for" and word.depth == pivot.depth + 1 for word in rest[:after]):
                continue
            own = [word for word in rest if word.depth == pivot.depth]
            own = list(takewhile(lambda word: word.text not in _AFTER_A_PIVOT, own))
            # Any earlier `on` or `using` belongs to a join.
            if on := max((word for word in own if word.text == b"on"), default=None):
                changes |= {pivot: b"from", on: b" select "}
                changes |= {word: b"," for word in own if word.text == b"using" and word > on}
        return changes

    def _with(self, changes: dict[_Token, bytes]) -> str:
        text = self._text
        for word in sorted(changes, reverse=True):
            text = text[: word.start] + changes[word].ljust(len(word.text)) + text[word.start + len(word.text) :]
        return text.decode()
