"""Declares every view but `cost`, whose columns the viewer chooses. A page shows its views in this order."""

from finops.views.declared import budgets, capacity, charges, jobs, quality, tokens
from finops.views.view import Row

VIEWS = {
    row.view.name: row.view
    for module in (charges, quality, capacity, jobs, tokens, budgets)
    for row in vars(module).values()
    if isinstance(row, type) and issubclass(row, Row) and "view" in vars(row)
}
