"""Opens a workspace, which is a folder with finops.yaml and a price book."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from finops.common.errors import ConfigError
from finops.config.fields import KeyedError, nearest
from finops.config.hardware import Hardware
from finops.config.price_book import PriceBook, read_price_book
from finops.config.rates import check_classes
from finops.config.settings import Settings
from finops.config.yaml_file import located, read_yaml

SETTINGS_FILE = "finops.yaml"


def workspace_dir(given: Path | None = None) -> Path:
    return (given or Path(os.environ.get("FINOPS_WORKSPACE") or ".")).expanduser().absolute()


def _check_covers(settings: Settings, hardware: Hardware) -> None:
    rented = hardware.rented_classes
    for number, bill in enumerate(settings.bills):
        for at, cover in enumerate(bill.covers):
            for name in (name for name in cover.rented if name not in rented):
                cure = nearest(name, rented) if rented else "Add one with `price_per_hour`."
                problem = f"'{name}' is no rented class in hardware.yaml. {cure}"
                raise KeyedError(("bills", number, "covers", at, "rented"), problem)


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    is_frozen: bool = False
    """A frozen workspace is the copy that a close has kept."""

    @classmethod
    def open(cls, given: Path | None = None) -> "Workspace":
        root = workspace_dir(given)
        if not (root / SETTINGS_FILE).is_file():
            raise ConfigError(
                f"{root} has no {SETTINGS_FILE}. Go to a workspace, name one with --workspace or FINOPS_WORKSPACE, "
                "or start one with `finops init`."
            )
        workspace = cls(root, read_yaml(root / SETTINGS_FILE, Settings))
        if "?" in str(workspace.data_dir):
            raise ConfigError(
                f"DuckDB cannot write below a '?', as in {workspace.data_dir}. Rename it, or set data_dir."
            )
        return workspace

    def path(self, configured: str) -> Path:
        return self.root / Path(configured).expanduser()

    @cached_property
    def price_book(self) -> PriceBook:
        try:
            return self._checked_book()
        except KeyedError as fault:
            raise located(self.root / SETTINGS_FILE, fault) from None

    def _checked_book(self, hardware: Hardware | None = None) -> PriceBook:
        book = read_price_book(self.pricing_dir, self.settings, is_frozen=self.is_frozen, hardware=hardware)
        check_classes(self.settings.rate_card, self.settings.reservations, book.hardware)
        _check_covers(self.settings, book.hardware)
        return book

    @cached_property
    def hides_jobs(self) -> dict[str, bool]:
        """Remembers whether each cluster's Slurm hides other users' jobs. Each run opens the workspace anew."""
        return {}

    def with_settings(self, **changes: object) -> "Workspace":
        """Returns the same workspace and price book under other settings."""
        changed = Workspace(self.root, self.settings.model_copy(update=changes), self.is_frozen)
        vars(changed)["price_book"] = self.price_book
        return changed

    def edited(self, settings: Settings, hardware: Hardware) -> "Workspace":
        """Returns the workspace as if its two files held these. A setting that the hardware lacks is a KeyedError."""
        changed = Workspace(self.root, settings)
        vars(changed)["price_book"] = changed._checked_book(hardware)
        return changed

    def without_adjustments(self) -> "Workspace":
        changed = self.with_settings()
        vars(changed)["price_book"] = replace(self.price_book, adjustments=[])
        return changed

    @property
    def pricing_dir(self) -> Path:
        return self.path(self.settings.pricing)

    @property
    def data_dir(self) -> Path:
        return self.path(self.settings.data_dir)

    @property
    def exports_dir(self) -> Path:
        return self.path(self.settings.exports_dir)

    @property
    def metrics_path(self) -> Path:
        return self.path(self.settings.metrics_file) if self.settings.metrics_file else self.data_dir / "finops.prom"

    @property
    def warehouse_path(self) -> Path:
        return self.data_dir / "finops.duckdb"
