"""Where a closed month is posted: the `journal` of finops.yaml."""

from typing import Any

from pydantic import create_model

from finops.config.fields import Section, Text
from finops.schema.charges import DEBIT_ACCOUNTS, PARTS

_DEFAULTS: dict[str, Any] = {name: (Text, account.default) for name, account in (DEBIT_ACCOUNTS | PARTS).items()}
Accounts = create_model("Accounts", __base__=Section, **_DEFAULTS)


class Bearers(Section):
    """For each pseudo-team, a team or a cost centre. By default, whoever runs the cluster."""

    idle: Text | None = None
    unowned: Text | None = None
    unobserved: Text | None = None
    recovery: Text | None = None


class Journal(Section):
    cost_centre: Text = "gpu-cluster"
    """Of whoever runs the cluster, and is credited."""
    accounts: Accounts = Accounts()
    borne_by: Bearers = Bearers()
