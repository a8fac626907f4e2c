"""Runs finops under Dagster. Only `definitions_for`, `pipelines.definitions.defs` and `pipelines.worker` are public."""

import logging
import os
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dagster import Definitions

__all__ = ["definitions_for"]

warnings.filterwarnings("ignore", message="Parameter `backfill_policy` .* is currently in beta")


def definitions_for(workspace: str | os.PathLike[str], key_prefix: str = "finops") -> "Definitions":
    """Returns the definitions of the workspace in that folder, to merge with others by `Definitions.merge`.

    Each asset's key begins with `key_prefix`, and so does the name of each job, schedule, sensor and resource.
    """
    from finops.common.errors import ConfigError
    from finops.config.workspace import SETTINGS_FILE, Workspace, workspace_dir
    from pipelines import graph

    if not (isinstance(key_prefix, str) and re.fullmatch("[A-Za-z][A-Za-z0-9_]*", key_prefix)):
        raise ConfigError(f"key_prefix is {key_prefix!r}. Write it as a letter and then letters, digits or '_'.")
    root = workspace_dir(Path(workspace))
    if not (root / SETTINGS_FILE).is_file():
        raise ConfigError(f"{root} has no {SETTINGS_FILE}. Give definitions_for the folder of a workspace.")
    try:
        return graph.definitions_for(root, Workspace.open(root), key_prefix)
    except ConfigError as error:
        # Every run of the code location loads this, so a slip in our settings must not stop the others' runs.
        logging.getLogger(__name__).error("%s Mend that, and reload the definitions.", error)
        return graph.definitions_for(root, None, key_prefix)
