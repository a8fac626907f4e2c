"""Where a closed month is posted: the `journal` of finops.yaml."""

from finops.config.fields import Section, Text


class Accounts(Section):
    """Teams are debited on `charge`. Each part of the cost is credited on its own account."""

    charge: Text = "gpu-chargeback"
    depreciation: Text = "recovery-depreciation"
    energy: Text = "recovery-energy"
    opex: Text = "recovery-opex"
    external: Text = "recovery-external-apis"
    other: Text = "recovery-other"


class Bearers(Section):
    """For each pseudo-team, a team or a cost centre. By default, whoever runs the cluster."""

    idle: Text | None = None
    unowned: Text | None = None
    unobserved: Text | None = None


class Journal(Section):
    cost_centre: Text = "gpu-cluster"
    """Of whoever runs the cluster, and is credited."""
    accounts: Accounts = Accounts()
    borne_by: Bearers = Bearers()
