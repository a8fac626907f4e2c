"""Reads an API's traffic, and the load on the self-hosted model that could take it."""

from collections import defaultdict
from datetime import date

from finops.common.days import month_name
from finops.common.errors import ConfigError, listing
from finops.config.fields import nearest
from finops.config.rules import Model
from finops.config.settings import Settings
from finops.planning.api_prices import ByKind, tokens_of
from finops.views.report import Report


def weights_of(model: Model) -> ByKind:
    return ByKind(model.weights.input, model.weights.cached, model.weights.output)


class Traffic:
    """Covers the month of the report. Models have the weights and prices of today's settings."""

    def __init__(self, report: Report, settings: Settings, api: str, target: str) -> None:
        entries = sorted(settings.models, key=lambda one: (one.applies_on(settings.present_day), one.since))
        models = {one.name: one for one in entries}
        self.target = models[target]
        # The host's pods serve the target. The two differ only if the target is an adapter.
        self.host = models[self.target.served_by or target]
        family = {name: one for name, one in models.items() if self.host.name in (name, one.served_by)}
        self.month, self.days = report.month, [row["day"] for row in report.read("day_run")]
        # Of today, only the hours that were over count.
        self.hours: int = report.periods[report.month]["hours_run"]
        tokens = report.monthly("token_cost", "day")
        self.calls = [row for row in tokens if row["model"] == api]
        if not any(sum(tokens_of(row)) for row in self.calls):
            called = sorted({row["model"] for row in tokens if row["hosting"] == "external"} - {api})
            raise ConfigError(
                f"No tokens of {api} were logged in {month_name(self.month)}, so there is nothing to move. "
                f"Choose another --month, or one of the other APIs that were called: {listing(called)}."
            )
        # These are the weighted tokens that the host's pods serve already.
        self.hosted_by_day: dict[date, float] = defaultdict(float)
        for row in (row for row in tokens if row["model"] in family):
            self.hosted_by_day[row["day"]] += tokens_of(row).times(weights_of(family[row["model"]]))
        self.hosted_costs = [row for row in report.monthly("model_cost") if row["model"] in family]
        self.gpu_days = [row for row in report.read("model_gpu_day") if row["model"] == self.host.name]
        self.spare_days = report.read("class_spare_day")
        logs = [row for row in report.monthly("coverage", "day") if row["kind"] == "gateway"]
        self.log_gaps = sorted({row["day"] for row in logs if row["status"] != "complete"})


def check_names(settings: Settings, api: str, target: str) -> None:
    external, hosted = {one.name for one in settings.external_models}, {one.name for one in settings.models}
    if api in hosted and target in external:
        raise ConfigError(f"Name the API first, and then the self-hosted model: finops plan move {target} {api}")
    for name, key, valid in ((api, "external_models", external), (target, "models", hosted)):
        if name not in valid:
            raise ConfigError(f"'{name}' is not under `{key}` in finops.yaml. {nearest(name, valid)}")
