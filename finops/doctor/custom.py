"""The doctor checks the queries in the workspace's `sql/`, without running them."""

from collections.abc import Iterator

from finops.config.workspace import Workspace
from finops.doctor.advice import Advice
from finops.publish.custom.files import read_queries
from finops.publish.custom.tables import last_outcome


def check_queries(workspace: Workspace) -> Iterator[Advice]:
    queries = read_queries(workspace.root)
    yield from (Advice("fail", str(fault)) for fault in queries.faults)
    for fault in [] if queries.faults else last_outcome(workspace).faults:
        yield Advice("warn", f"At the last run, {fault}")
    if queries.unread:
        yield Advice("warn", queries.warning)
    if queries.by_name and not queries.faults:
        yield Advice("ok", f"sql/: {len(queries.by_name)} of your own queries can be read.")
