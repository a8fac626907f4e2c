"""Settles every input of a plan for one node, and says where each came from."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from finops.common.days import month_name
from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.planning.answers import Assumption, capacity_origin, percent
from finops.planning.options import choose, option_name, refuse_rented, typed_amount, typed_number, typed_value
from finops.planning.scenario import OCCASIONAL, from_price_book
from finops.views.planning.measured import measure


class Case:
    def __init__(self, workspace: Workspace, options: Mapping[str, str], day: date | None = None) -> None:
        """`options` has the flags of `finops plan tco` as they were typed. The node is bought on `day`."""
        book, typed, self.day = workspace.price_book, dict(options), day or workspace.settings.present_day
        node_class, site, month = (typed.pop(name, None) for name in ("node_class", "site", "month"))
        cure = "Name a class with capex, or add one: `plan tco` sets the rent beside it."
        refuse_rented(book.hardware, node_class, f"there is nothing to buy. {cure}")
        with_gpus = [name for name, one in book.hardware.classes.items() if one.gpus or "gpus" in typed]
        if node_class in set(book.hardware.classes) - set(with_gpus):
            raise ConfigError(f"--class: {node_class} has no GPUs. Choose from: {', '.join(with_gpus)}.")
        self.node_class = choose("--class", node_class, with_gpus)
        self.site = choose("--site", site, list(book.hardware.sites))
        self.scenario = from_price_book(workspace, self.node_class, self.site, self.day)
        self.measured = measure(workspace, month, node_class=self.node_class, site=self.site)
        self.origins = dict.fromkeys(asdict(self.scenario), f"the price book on {self.day}")
        self.origins |= {"availability": "the default"} | {name: option_name(name) for name in typed}
        speed, price = typed.pop("tokens_per_second", None), typed.pop("cloud_price", None)
        # Capex comes first, as the residual value may be a share of it.
        for name in sorted(typed, key=lambda name: name != "capex"):
            change: dict[str, Any] = {name: typed_value(book, self.day, name, typed[name], self.scenario.capex)}
            self.scenario = replace(self.scenario, **change)
        self.tokens_per_second = float(typed_number("tokens_per_second", speed)) if speed else None
        self.month = self.measured.month and month_name(self.measured.month)
        supply = self.measured.supply
        self.down_share = supply.down_share if supply and "availability" not in typed and supply.down_share < 1 else 0
        if self.down_share:
            self.scenario = replace(self.scenario, availability=1 - self.down_share)
            self.origins["availability"] = f"measured: share of GPU time not down in {self.month}"
        self._fill_in_measured(is_given="utilisation" in typed)
        self.cloud_price = typed_amount(book, self.day, "cloud_price", price) if price else None
        if self.cloud_price == 0:
            raise ConfigError("--cloud-price: give a price per GPU-hour above 0.")

    def _fill_in_measured(self, *, is_given: bool) -> None:
        use, model = self.measured.use, self.measured.throughput
        busy, held = (use.busy_share, use.held_share) if use else (None, None)
        basis, supply = "held" if busy is None else "busy", self.measured.supply
        # Work that was still waiting would have held cards too, as far as any were up.
        more = 1 + supply.unstarted_hours / supply.held_hours if supply and supply.held_hours else 1
        if held and more > 1:
            more = max(min(more, self.scenario.availability / held), 1)
            busy, held = busy and busy * more, held * more
        self.gpu_time = "GPU time" if self.scenario.availability == 1 else "available GPU time"
        self.basis = "given" if is_given else basis
        # What was measured is a share of all hours, and utilisation one of the available hours.
        self.today, self.held = (
            min(share / self.scenario.availability, 1) if share else None
            for share in (held if busy is None else busy, held)
        )
        if not is_given:
            if not self.today:
                place = f"{self.node_class} at {self.site}"
                raise ConfigError(f"No use of {place} has been measured. Give --utilisation, as 0.7 or 70%.")
            self.scenario = replace(self.scenario, utilisation=self.today)
            self.origins["utilisation"] = f"measured: share of {self.gpu_time} {basis} in {self.month}"
            self.origins["utilisation"] += ", with the work still waiting" * (more > 1)
        if model and model.at_capacity and not self.tokens_per_second:
            self.tokens_per_second = model.at_capacity
            origin = capacity_origin(model.model, self.month, model.capacity_basis)
            mix = f"{percent(model.capacity_cached_share)} cached, {percent(model.capacity_output_share)} output"
            self.origins["tokens_per_second"] = f"{origin}, of all tokens at that hour's mix ({mix})"
        elif model and not self.tokens_per_second:
            self.tokens_per_second = model.per_held_gpu if busy is None else model.per_busy_gpu
            origin = f"measured: {model.model} per {basis} GPU in {self.month}, input and output"
            self.origins["tokens_per_second"] = origin

    @property
    def assumptions(self) -> list[Assumption]:
        values = asdict(self.scenario) | {"tokens_per_second": self.tokens_per_second, "cloud_price": self.cloud_price}
        return [
            Assumption(name, value, self.origins[name])
            for name, value in values.items()
            if value or (value is not None and name not in OCCASIONAL)
        ]
