"""How much statements list. Beyond a limit the smaller rows are summed, before they leave DuckDB."""

from dataclasses import asdict, dataclass

from finops.engine.database import Engine
from finops.schema.charges import COST_COLUMNS, SECTIONS


@dataclass(frozen=True)
class Listing:
    team_lines: int = 50_000
    """Of a section. A workbook with that many still fits a mail."""
    other_lines: int = 600
    changes: int = 100
    job_lines: int = 600
    """Each of Slurm's jobs is an item of its own, known by its number, and there is no end to them."""
    page_lines: int = 24
    page_values: int = 8
    """Of a dimension."""
    only: tuple[str, ...] = ()
    """A scope, and the names of the only subjects whose lines are wanted."""

    def provide(self, engine: Engine) -> None:
        """A relation is built once, so one listing holds for all that a report reads."""
        row = asdict(self) | {"sections": list(SECTIONS), "cost_columns": list(COST_COLUMNS)}
        scope, *subjects = row.pop("only") or [None]
        engine.provide_rows({"listing": [row | {"only_scope": scope, "only_subjects": subjects}]})
