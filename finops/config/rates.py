"""Declares the `rate_card` and the `reservations` of finops.yaml."""

from datetime import date

from pydantic import Field

from finops.config.fields import Dated, Globs, KeyedError, Number, PositiveNumber, Text, check, nearest
from finops.config.hardware import Hardware
from finops.config.rules import Name


class Rate(Dated):
    """The rates are per card-hour, core-hour and GiB-hour."""

    node_class: Text = Field(alias="class")
    gpu: Number | None = Field(default=None, le=1e9)
    cpu: Number | None = Field(default=None, le=1e9)
    ram: Number | None = Field(default=None, le=1e9)
    storage: Number | None = Field(default=None, le=1e9)
    labels: dict[str, Globs] = {}
    """With these, it is the rate of one service level."""

    @property
    def name(self) -> str:
        """Entries of one name follow each other in time."""
        labels = (f"{key}: {' or '.join(sorted(globs))}" for key, globs in sorted(self.labels.items()))
        return ", ".join([self.node_class, *labels])

    @property
    def by_resource(self) -> dict[str, float]:
        return self.model_dump(include={"gpu", "cpu", "ram", "storage"}, exclude_none=True)

    @check
    def _has_a_rate(self) -> None:
        if not self.by_resource:
            raise ValueError("sets no rate. Add gpu, cpu or ram; to go back to cost, give the entry before it `until`")


def all_rates_on(card: list[Rate], day: date) -> list[Rate]:
    """Of the entries of one name that apply on the day, the one that began last counts."""
    applying = [rate for rate in card if rate.applies_on(day)]
    latest = {rate.name: rate for rate in sorted(applying, key=lambda rate: rate.since)}
    return [rate for rate in applying if rate is latest[rate.name]]


def rates_on(card: list[Rate], day: date) -> list[Rate]:
    """Returns each class's own rate."""
    return [rate for rate in all_rates_on(card, day) if not rate.labels]


def level_rates_on(card: list[Rate], day: date) -> list[Rate]:
    """The first that matches wins: the one with most labels, and else the one that is listed first."""
    return sorted((rate for rate in all_rates_on(card, day) if rate.labels), key=lambda rate: -len(rate.labels))


class Reservation(Dated):
    team: Name
    node_class: Text = Field(alias="class")
    gpus: PositiveNumber = Field(le=1e6)
    cluster: Text | None = None


def check_classes(card: list[Rate], reservations: list[Reservation], hardware: Hardware) -> None:
    offered = {name: ["gpu"] * bool(one.gpus) + ["cpu", "ram"] for name, one in hardware.all_classes.items()}
    offered |= {name: ["storage"] for name in hardware.storage}
    asked = [("rate_card", number, one.node_class, [*one.by_resource]) for number, one in enumerate(card)]
    asked += [("reservations", number, one.node_class, ["gpu"]) for number, one in enumerate(reservations)]
    for key, number, name, resources in asked:
        if name in hardware.services:
            raise KeyedError((key, number, "class"), f"{name} is a service, which is charged at cost. Remove this.")
        if name not in offered:
            raise KeyedError((key, number, "class"), f"hardware.yaml has no class '{name}'. {nearest(name, offered)}")
        for resource in (one for one in resources if one not in offered[name]):
            problem = f"{name} has no {resource}, only {' and '.join(offered[name])}."
            raise KeyedError((key, number, resource), f"{problem} Name another class, or remove this.")
