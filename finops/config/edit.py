"""Reads the file of a what-if, and gives the settings and the price book as they would be with it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from finops.common.errors import ConfigError, FinopsError
from finops.config.amounts import spell_out_signs
from finops.config.fields import KeyedError, nearest, sentence
from finops.config.hardware import Hardware
from finops.config.merging import Keys, Merger
from finops.config.settings import Settings
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.config.yaml_file import located, read_content, scalars, validated


def _keys_of(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


class Edit:
    """An edit has top-level keys of finops.yaml and hardware.yaml. It is for the days from `first` to `last`."""

    def __init__(self, path: Path, workspace: Workspace, first: date, last: date) -> None:
        if path.is_dir() or not path.exists():
            raise ConfigError(
                f"{path} is no file. Write the keys that differ into one, as `policy: {{idle: separate}}`."
            )
        self.path, self._present, self._book = path, workspace, workspace.price_book
        self._root: yaml.Node | None = None
        self.content: dict[str, Any] = read_content(path, self._prepare)
        self._leaves: list[tuple[Keys, yaml.ScalarNode]] = list(scalars(self._root)) if self._root else []
        if not isinstance(self.content, dict):
            raise self.error((), f"must have keys of {SETTINGS_FILE} or hardware.yaml, as `policy: {{idle: separate}}`")
        known = [*_keys_of(Settings), *_keys_of(Hardware)]
        for key in (str(key) for key in self.content if key not in known):
            raise self.error((key,), f"unknown key '{key}'. {nearest(key, known)}")
        empty = [keys for keys, node in self._leaves if not node.value and node.tag.endswith(":null")]
        self._merger = Merger(empty, first, last)

    def _prepare(self, root: yaml.Node) -> None:
        self._root = root
        spell_out_signs(root, self.path, self._book.currency, self._book.hardware.exchange_rates)

    def settings(self, present: dict[str, Any], keys: list[str], *, is_frozen: bool = False) -> Settings:
        """Applies those of the edit's keys to the content of a settings file. A fault is a KeyedError."""
        return validated(self._merged(present, keys), Settings, is_frozen=is_frozen)

    def workspace(self, present: dict[str, Any]) -> Workspace:
        """Applies all of the edit to the content of finops.yaml and to hardware.yaml. A fault is a KeyedError."""
        path, settings = self._book.hardware_path, self.settings(present, _keys_of(Settings))
        prices = read_content(path, partial(spell_out_signs, path=path, currency=self._book.currency))
        hardware = validated(self._merged(prices, _keys_of(Hardware)), Hardware)
        with self.blamed():
            return self._present.edited(settings, hardware)

    def _merged(self, present: dict[str, Any], keys: list[str]) -> Any:
        return self._merger.merged(present, {key: value for key, value in self.content.items() if key in keys})

    def require_removals(self) -> None:
        """Call it once the edit has been applied to all settings that it is for."""
        for keys in (keys for keys, was_there in self._merger.removed.items() if not was_there):
            raise self.error(keys, "is not set, so null removes nothing. Mend the name, or take it out")

    def error(self, steps: tuple[str | int, ...], problem: str) -> ConfigError:
        return located(self.path, KeyedError(steps, problem), self._root)

    @contextmanager
    def checked(self, about: str = "") -> Iterator[None]:
        """Gives a KeyedError of the block its place in the file. `about` says which settings the edit was put on."""
        try:
            yield
        except KeyedError as fault:
            keys = tuple(step for step in fault.steps if isinstance(step, str))
            if keys and keys[0] not in self.content:
                path = self._book.hardware_path if keys[0] in _keys_of(Hardware) else self._present.root / SETTINGS_FILE
                raise self._consequence(located(path, fault)) from None
            is_incomplete = re.search("is required|needs", str(fault))
            hints = [hint for new, hint in self._merger.new_names.items() if is_incomplete and keys[: len(new)] == new]
            more = " ".join(filter(None, [*hints, about]))
            raise ConfigError(f"{self.error(fault.steps, str(fault))} {more}".strip()) from None

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """The block works without the edit. So if it is refused now, the edit is the cause."""
        try:
            yield
        except FinopsError as failure:
            if type(failure) not in (FinopsError, ConfigError):
                raise
            raise self._consequence(failure) from None

    def _consequence(self, failure: FinopsError) -> ConfigError:
        """The failure names another file. Its place in this one is the value that shares the most words with it."""
        said = set(re.findall(r"[\w-]+", str(failure)))

        def shared(leaf: tuple[Keys, yaml.ScalarNode]) -> int:
            return len(said.intersection([*leaf[0], *leaf[1].value.split()]))

        keys = max(self._leaves, key=shared)[0] if self._leaves else ()
        return self.error(keys, f"with this, {sentence(str(failure))}")
