"""Declares finops.yaml as a whole, and checks its sections against each other."""

import re
from collections.abc import Sequence
from datetime import date
from fnmatch import fnmatchcase
from itertools import combinations, permutations
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from finops.common.days import DAY, today
from finops.config.bills import Bill
from finops.config.delivery import Delivery
from finops.config.dimensions import Dimensions
from finops.config.fields import (
    Cron,
    Currency,
    Day,
    KeyedError,
    OneOrMany,
    Section,
    Text,
    check,
    matching,
    nearest,
    repeated,
)
from finops.config.journal import Journal
from finops.config.meters import Meter
from finops.config.operation import S3, Celery
from finops.config.portal import Portal
from finops.config.postgres import Postgres
from finops.config.rates import Rate, Reservation
from finops.config.rules import BillSelector, ExternalModel, Model, Policy, SharedPool, team_key
from finops.config.slurm import TimeZone
from finops.config.sources import Cluster, Gateway, Prometheus
from finops.config.spreadsheet import Spelling
from finops.config.teams import Teams

FocusVersion = Literal["1.0", "1.2", "1.3", "1.4"]
_SIZE = matching(r"\d+(\.\d+)? ?[MGT]i?B", "'{text}' is not a size. Write it as 1GiB or 800MB")


def _month_number(value: object) -> object:
    if not re.fullmatch("0?[1-9]|1[0-2]", str(value).strip()):
        raise ValueError(f"'{value}' is no month. Give its number, as 4 for April")
    return value


class Schedule(Section):
    cron: Cron = "30 2 * * *"
    lookback_days: int = Field(default=3, ge=1, le=366)


class OfficeHours(Section):
    """Office hours apply from Monday to Friday."""

    since: int = Field(default=7, alias="from", ge=0, le=23)
    until: int = Field(default=19, ge=1, le=24)
    timezone: TimeZone = "UTC"

    @check
    def _in_order(self) -> None:
        if self.until <= self.since:
            raise KeyedError("until", "must be a later hour than `from`")


class Waste(Section):
    idle_below: float = Field(default=0.1, gt=0, lt=1)
    idle_minutes: float = Field(default=15, ge=1, le=1440)
    office_hours: OfficeHours = OfficeHours()


class Settings(Section):
    organisation: Text
    currency: Currency = "EUR"
    pricing: Text = "pricing"
    data_dir: Text = "data"
    exports_dir: Text = "focus_exports"
    start: Day | None = None
    until: Day | None = None
    fiscal_year_start: Annotated[int, BeforeValidator(_month_number)] = 1
    schedule: Schedule = Schedule()
    focus_version: FocusVersion = "1.3"
    memory_limit: Annotated[str, _SIZE] = "1GiB"
    spreadsheets: Spelling = Spelling()
    dimensions: Dimensions = []
    depreciation: Literal["daily", "monthly"] = "daily"
    energy: Literal["rated", "measured"] = "rated"
    waste: Waste = Waste()
    delivery: Delivery = Delivery()
    s3: S3 | None = None
    postgres: Postgres | None = None
    celery: Celery | None = None
    portal: Portal | None = None
    metrics_file: Text | None = None
    journal: Journal = Journal()
    keep_inputs_days: int | None = Field(default=None, ge=1)
    clusters: list[Cluster] = Field(min_length=1)
    gateways: list[Gateway] = []
    bills: list[Bill] = []
    meters: list[Meter] = []
    teams: Teams = Teams()
    models: list[Model] = []
    external_models: list[ExternalModel] = []
    policy: OneOrMany[Policy] = []
    rate_card: OneOrMany[Rate] = []
    reservations: OneOrMany[Reservation] = []

    def accounts_for(self, day: date) -> bool:
        return (self.start or date.min) <= day < (self.until or date.max)

    @property
    def present_day(self) -> date:
        """Returns today, or the last day that is accounted for if that is earlier."""
        return min(today(), (self.until or date.max) - DAY)

    @property
    def slurm_fields(self) -> set[str]:
        """Returns the private fields of jobs that a dimension asks for."""
        return {one.slurm_field for one in self.dimensions if one.slurm_field}

    def policy_on(self, day: date) -> Policy:
        return next((policy for policy in self.policy if policy.applies_on(day)), Policy())

    def prometheus_of(self, meter: Meter) -> Prometheus:
        """Returns the server for a meter's query. The meter need not name its cluster if only one has a server."""
        servers = {one.name: one.prometheus for one in self.clusters if one.prometheus and one.prometheus.url}
        if not servers:
            raise ValueError("no cluster has a `prometheus` with a `url`. Add one, or give the meter `files`")
        name = meter.cluster or (next(iter(servers)) if len(servers) == 1 else "")
        if name not in servers:
            raise ValueError(f"must name a cluster whose `prometheus` has a `url`. {nearest(name, servers)}")
        return servers[name]

    def bill_selectors(self, bill: Bill) -> list[BillSelector]:
        """Returns every selector that is matched against the bill's rows."""
        rules = [rule for rule in self.teams.rules if rule.subject == "bill" and _is_named(bill.name, rule.bill)]
        return [*rules, *bill.selectors]

    def bill_tag_keys(self, bill: Bill) -> set[str]:
        """Returns the only tags of the bill's rows that may be stored."""
        named = {key for selector in self.bill_selectors(bill) for key in selector.bill_tags}
        return {self.teams.label, *named, *(one.bill_tag for one in self.dimensions if one.bill_tag)}

    @check
    def _names_are_unique(self) -> None:
        for key, sources in (("clusters", self.clusters), ("gateways", self.gateways), ("bills", self.bills)):
            if name := repeated(source.name.lower() for source in sources):
                raise KeyedError(key, f"two are named '{name}'. Give each its own name")
        _one_entry_at_a_time("models", [*self.models, *self.external_models])
        for policy in self.policy:
            _one_entry_at_a_time("policy", policy.shared)
        if any(one.overlaps(other) for one, other in combinations(self.policy, 2)):
            raise KeyedError("policy", "two policies apply on the same day. End the earlier one with `until`")
        if both := {model.name for model in self.models} & {model.name for model in self.external_models}:
            raise KeyedError("external_models", f"'{min(both)}' is also self-hosted. Give each its own name")
        if self.start and self.until and self.until <= self.start:
            raise KeyedError("until", "must be after `start`")

    @check
    def _one_unit_a_month(self) -> None:
        for one, later in permutations(self.models, 2):
            follows = one.name == later.name and one.since < later.since
            if follows and one.unit != later.unit and one.until > later.since.replace(day=1):
                problem = f"{one.name} changes its unit on {later.since}, and a month has one rate"
                raise KeyedError("models", f"{problem}. Change it on the first of a month")

    @check
    def _references_exist(self) -> None:
        hosts = {model.name for model in self.models if model.pods}
        for model in self.models:
            if model.served_by and model.served_by not in hosts:
                problem = f"{model.name} is served_by '{model.served_by}', which is no model with pods."
                raise KeyedError("models", f"{problem} {nearest(model.served_by, hosts)}")
        clusters = [cluster.name for cluster in self.clusters]
        for rule in self.teams.rules:
            if rule.book_to and rule.book_to.cluster not in clusters:
                problem = f"a rule for {rule.team} books to the unknown cluster '{rule.book_to.cluster}'."
                raise KeyedError("teams", f"{problem} {nearest(rule.book_to.cluster, clusters)}")

    @check
    def _bills_are_known(self) -> None:
        names = [bill.name for bill in self.bills]
        for number, rule in enumerate(self.teams.rules):
            for pattern in (one for one in rule.bill or [] if not any(_is_named(name, [one]) for name in names)):
                cure = nearest(pattern, names) if names else "Add it, or remove the rule."
                raise KeyedError(("teams", "rules", number, "bill"), f"'{pattern}' is not under `bills`. {cure}")
        for number, bill in enumerate(self.bills):
            if any(place.startswith("s3://") for place in bill.files) and not (bill.s3 or self.s3):
                cure = "Add `s3: {endpoint: …, access_key_env: …, secret_key_env: …}` to the bill"
                raise KeyedError(("bills", number, "files"), f"is on S3, and nothing names the server. {cure}")

    @check
    def _meters_can_be_read(self) -> None:
        for number, meter in enumerate(self.meters):
            if any(one.service == meter.service and one.overlaps(meter) for one in self.meters[:number]):
                problem = f"{meter.service} has two meters on the same day. Remove one, or end the first with `until`"
                raise KeyedError(("meters", number, "service"), problem)
            try:
                if meter.promql:
                    self.prometheus_of(meter)
            except ValueError as fault:
                raise KeyedError(("meters", number, "cluster"), str(fault)) from None

    @check
    def _rules_name_meters(self) -> None:
        names = [meter.service for meter in self.meters]
        for number, rule in enumerate(self.teams.rules):
            for pattern in (one for one in rule.meter or [] if not any(_is_named(name, [one]) for name in names)):
                cure = nearest(pattern, names) if names else "Add it, or remove the rule."
                raise KeyedError(("teams", "rules", number, "meter"), f"'{pattern}' is not under `meters`. {cure}")
            for name in (name for name in rule.service or [] if name in names and not rule.bill):
                problem = f"matches rows of bills, and {name} has a meter. Write `meter: {name}`, or name the `bill`"
                raise KeyedError(("teams", "rules", number, "service"), problem)

    @check
    def _each_estimate_is_covered_once(self) -> None:
        external = {model.name for model in self.external_models}
        covered: list[tuple[Bill, tuple[str, str]]] = []
        for number, bill in enumerate(self.bills):
            for at, cover in enumerate(bill.covers):
                key = "models" if cover.models else "rented"
                place = "bills", number, "covers", at, key
                for name in (name for name in cover.models if name not in external):
                    cure = nearest(name, external) if external else "Add it there."
                    raise KeyedError(place, f"'{name}' is not under external_models. {cure}")
                for name in dict.fromkeys(cover.models or cover.rented):
                    for other in (other for other, what in covered if what == (key, name) and other.overlaps(bill)):
                        raise KeyedError(
                            place,
                            f"the bill {other.name} covers {name} already, so its estimate would be taken off twice. "
                            f"Give each bill its own {'model' if cover.models else 'class'}, or end one with `until`",
                        )
                    covered.append((bill, (key, name)))

    @check
    def _one_rate_at_a_time(self) -> None:
        starts = [(rate.name, rate.since) for rate in self.rate_card]
        for number, start in enumerate(starts):
            if start in starts[:number]:
                problem = f"{start[0]} has two entries that begin on the same day."
                raise KeyedError(("rate_card", number), f"{problem} Merge them, or give one a later `from`")

    @check
    def _reservations_can_be_charged(self) -> None:
        clusters = [cluster.name for cluster in self.clusters]
        for number, one in enumerate(self.reservations):
            if one.cluster and one.cluster not in clusters:
                problem = f"'{one.cluster}' is not under `clusters`. {nearest(one.cluster, clusters)}"
                raise KeyedError(("reservations", number, "cluster"), problem)
            known = {*map(team_key, [*self.teams.aliases, *self.teams.directory]), *self.teams.directory_on(one.since)}
            if self.teams.only_listed and team_key(one.team) not in known:
                problem = f"'{one.team}' is not in teams.directory, as only_listed requires. {nearest(one.team, known)}"
                raise KeyedError(("reservations", number, "team"), problem)


def _is_named(name: str, globs: list[str] | None) -> bool:
    return not globs or any(fnmatchcase(name.lower(), pattern.lower()) for pattern in globs)


def _one_entry_at_a_time(key: str, entries: Sequence[Model | ExternalModel | SharedPool]) -> None:
    for one, other in combinations(entries, 2):
        if one.name == other.name and one.overlaps(other):
            raise KeyedError(key, f"two entries are named '{one.name}'. Rename one, or end the first with `until`")
