"""The lines and changes that statements list. Beyond a limit the smaller ones are summed, before they leave DuckDB."""

from collections import defaultdict
from dataclasses import dataclass

from finops.engine.database import Engine, Rows
from finops.views.report import Subject

PAGE_LINES = 24
"""Of a section. No more jobs than that can be on a page, so only so many are folded."""

# $1 to $4 are the limits of Listing. $5 and $6 name the only subject, or are null.
_LINES = """
    with lines as not materialized (
        from statement_line where $5::varchar is null or (scope = $5 and subject = $6)
    ), items as (
        select scope, subject, section, kind, item, sum(abs(cost)) as weight, count(*) as lines from lines group by all
    ), listed as (
        select scope, subject, kind, item, section = 'pods' and regexp_matches(item, '/[0-9]+$') as is_job from items
        qualify sum(lines) over (
            partition by scope, subject, section, is_job order by weight desc, item, kind rows unbounded preceding
        ) - lines < if(is_job, $3, if(scope = 'team', $1, $2))
    ), ranked as (
        select lines.*, listed.item is not null as is_listed,
            if(section = 'pods' and is_folded and place <= $4, job, null) as job
        from lines left join workload_job using (scope, subject, item)
        left join listed using (scope, subject, kind, item)
    )
    select scope, subject, section, kind,
        case
            when is_listed then ranked.item
            else coalesce(job, if(section = 'pods' and contains(ranked.item, '/'), split_part(ranked.item, '/', 1), ''))
        end as item,
        resource, unit, if(is_listed, ranked.rules, null) as rules,
        sum(quantity) as quantity, as_price(sum(cost) / nullif(sum(quantity), 0)) as rate, sum(cost) as cost,
        sum(estimated_cost) as estimated_cost, job, count(*) filter (where not is_listed) as summed
    from ranked group by all
    order by all
"""
_CHANGES = """
    with ranked as (
        select *,
            row_number() over (partition by scope, subject order by abs(cost - earlier_cost) desc, kind, item)
                <= $1 or kind in (select kind from charge_kind where focus_class is not null) as is_listed
        from subject_change where $2::varchar is null or (scope = $2 and subject = $3)
    )
    select * exclude (is_listed), 0 as summed from ranked where is_listed
    union all by name
    select scope, subject, sum(columns('^(earlier_cost|cost|volume|price|rules)$')), count(*) as summed
    from ranked where not is_listed group by all
    order by all
"""


@dataclass(frozen=True)
class Listing:
    """A row's `summed` is the number of smaller rows that it stands for, and 0 if it is only itself."""

    team_lines: int = 50_000
    """Of a section. A workbook with that many still fits a mail."""
    other_lines: int = 600
    changes: int = 100
    job_lines: int = 600
    """Each of Slurm's jobs is an item of its own, known by its number, and there is no end to them."""
    only: Subject | None = None

    def read_lines(self, engine: Engine) -> dict[Subject, Rows]:
        """A line's `job` is that of which it is a run, or a sum of runs."""
        engine.build("statement_line", "workload_job")
        return self._by_subject(engine, _LINES, self.team_lines, self.other_lines, self.job_lines, PAGE_LINES)

    def read_changes(self, engine: Engine) -> dict[Subject, Rows]:
        """Corrections are never summed with the rest."""
        engine.build("subject_change")
        return self._by_subject(engine, _CHANGES, self.changes)

    def _by_subject(self, engine: Engine, query: str, *limits: int) -> dict[Subject, Rows]:
        grouped = defaultdict(list)
        for row in engine.rows(query, *limits, *(self.only or (None, None))):
            grouped[row["scope"], row["subject"]].append(row)
        return grouped


def count_of(rows: Rows) -> int:
    return sum(row["summed"] or 1 for row in rows)
