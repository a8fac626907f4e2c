"""The checks that stand between the ledger and publishing."""

import dagster as dg

from finops.model.ledgers import failed_check, violations
from finops.model.settle import settled
from pipelines.assets import ledger
from pipelines.resources import WorkspaceResource

_CHECKS = {
    "money_is_conserved": (
        "money_violation",
        "Each day adds up to the price book, external spend and adjustments, in every table.",
    ),
    "focus_rules_hold": ("focus_violation", "The FOCUS rows keep the rules of the specification."),
}


def _blocking_check(name: str, relation: str, description: str) -> dg.AssetChecksDefinition:
    @dg.asset_check(asset=ledger, name=name, description=description, blocking=True)
    def check(workspace: WorkspaceResource) -> dg.AssetCheckResult:
        with workspace.opened() as opened:
            found = violations(settled(opened), relation)
        return dg.AssetCheckResult(
            passed=not found,
            description=str(failed_check(relation, found)) if found else None,
            metadata={"violations": found},
        )

    return check


blocking_checks = [_blocking_check(name, *details) for name, details in _CHECKS.items()]
