"""The workspace as the portal knows it. It follows the warehouse and the settings as they are replaced."""

import logging
import tempfile
import threading
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Generic, TypeVar
from uuid import uuid4

import duckdb

from finops.common.errors import ConfigError, FinopsError
from finops.config.portal import Portal
from finops.config.settings import Settings
from finops.config.workspace import SETTINGS_FILE, Workspace
from finops.engine.instance import Instance
from finops.views.access import Grants, Identity
from finops.views.reader import Visit
from finops.views.refusal import RefusalError
from finops.views.warehouse import Warehouse

T = TypeVar("T")
_LONGEST_REQUEST_SECONDS = 300
_log = logging.getLogger(__name__)


class _Followed(Generic[T]):
    """What was read from a file, until another takes its place. A fault is logged, as it may name any team."""

    def __init__(self, notice: str) -> None:
        self._notice = f"{notice} The server's log says why."
        self._lock = threading.Lock()
        self._held: tuple[object, T] | None = None

    def current(self, path: Path, read: Callable[[], T]) -> T:
        with self._lock:
            try:
                found = path.stat()
                stamp = path, found.st_ino, found.st_size, found.st_mtime_ns
                if not self._held or self._held[0] != stamp:
                    self._held = stamp, read()
            except (FinopsError, OSError, duckdb.Error) as fault:
                is_absent = isinstance(fault, FileNotFoundError) and path.suffix == ".duckdb"
                _log.warning(f"{path} does not exist yet. `finops run` writes it." if is_absent else str(fault))
                raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, self._notice) from None
            return self._held[1]


class Site:
    def __init__(self, workspace: Workspace, *, signs_in: bool = True) -> None:
        self.started_with, self._signs_in = workspace, signs_in
        self._scratch = tempfile.TemporaryDirectory(prefix="finops-portal-")
        self._settings = _Followed[tuple[Workspace, Grants]]("The settings cannot be used.")
        self._warehouse = _Followed[Warehouse]("There are no figures to show yet.")
        self._instance: Instance | None = None

    def visit(self, identity: Identity | None) -> Visit:
        workspace, grants = self._current_settings()
        # Whoever no team lists is told so, also while there are no figures.
        grants.of(identity)
        return Visit.of(workspace, self._current(workspace), grants, identity)

    def sees_all(self, identity: Identity | None) -> bool:
        """Refuses whom no team lists. It needs no warehouse."""
        return self._current_settings()[1].of(identity) is None

    def settings(self) -> Settings:
        return self._current_settings()[0].settings

    def close(self) -> None:
        self._scratch.cleanup()

    def _current_settings(self) -> tuple[Workspace, Grants]:
        return self._settings.current(self.started_with.root / SETTINGS_FILE, self._read_settings)

    def _current(self, workspace: Workspace) -> Warehouse:
        def opened() -> Warehouse:
            spill = Path(self._scratch.name, uuid4().hex)
            instance = Instance(workspace.settings.memory_limit, spill)
            warehouse = Warehouse.of_file(workspace.warehouse_path, instance, spill)
            if self._instance:
                # The earlier one gives its memory and its file back, once the requests that began on it have ended.
                closing = threading.Timer(_LONGEST_REQUEST_SECONDS, self._instance.close)
                closing.daemon = True
                closing.start()
            self._instance = instance
            return warehouse

        return self._warehouse.current(workspace.warehouse_path, opened)

    def _read_settings(self) -> tuple[Workspace, Grants]:
        def way_in(portal: Portal | None) -> object:
            return portal and portal.model_dump(exclude={"admins"})

        workspace = Workspace.open(self.started_with.root)
        if self._signs_in and way_in(workspace.settings.portal) != way_in(self.started_with.settings.portal):
            raise ConfigError(f"`portal` in {SETTINGS_FILE} now signs people in another way. Restart `finops serve`.")
        return workspace, Grants(workspace.settings)
