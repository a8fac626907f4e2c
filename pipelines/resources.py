"""Gives the assets a workspace and the run's options, and turns their errors into Dagster's failures."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

import dagster as dg
from pydantic import Field

from finops.common.errors import SourceError
from finops.common.failures import as_finops_error
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace, workspace_dir
from finops.publish.custom.tables import CustomTableError
from pipelines.names import Names
from pipelines.order import require_order

_CURES = {
    "add --allow-gaps": "set `allow_gaps: true` on the resource `workspace`",
    "Add --allow-gaps": "Set `allow_gaps: true` on the resource `workspace`",
    "with --offline": "with `offline: true` on the resource `workspace`",
    "without --offline": "without `offline: true` on the resource `workspace`",
    "--replace-inputs`": "--replace-inputs`, or with `replace_inputs: true` on the resource `workspace`",
}
"""The library's messages name the flags of `finops run`. Under Dagster they name the settings that do the same."""


class WorkspaceResource(dg.ConfigurableResource[Workspace]):
    """The workspace is read anew for each step, so that an edited price book needs no reload."""

    names: ClassVar[Names]
    path: str
    offline: bool = Field(default=False, description="Use stored inputs only.")
    replace_inputs: bool = Field(default=False, description="Discard the days' stored inputs for the new fetch.")
    allow_gaps: bool = Field(default=False, description="Book a day with no good hour to __unobserved__.")

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        """Dagster calls it before any step of a run."""
        selection = context.run and context.run.asset_selection
        with as_failure(self.names):
            require_order({name for name in map(self.names.asset, selection or ()) if name})

    @property
    def root(self) -> Path:
        return workspace_dir(Path(self.path) if self.path else None)

    @property
    def options(self) -> RunOptions:
        return RunOptions(self.offline, self.replace_inputs, self.allow_gaps)

    @contextmanager
    def opened(self) -> Iterator[Workspace]:
        with as_failure(self.names):
            yield Workspace.open(self.root)


def resource_for(root: Path, given: Names) -> WorkspaceResource:
    class OneWorkspace(WorkspaceResource):
        names: ClassVar[Names] = given
        # A run's config replaces all of a resource's values, so only a default outlasts one that gives another alone.
        path: str = Field(default=str(root), description="The folder with finops.yaml.")

    return OneWorkspace(path=str(root))


def workspace_of(context: dg.AssetExecutionContext | dg.OpExecutionContext, names: Names) -> WorkspaceResource:
    workspace: WorkspaceResource = getattr(context.resources, names.resource)
    return workspace


@contextmanager
def as_failure(names: Names) -> Iterator[None]:
    """A failure inside reaches Dagster as its one clear message, without causes that could quote a source."""
    try:
        yield
    except Exception as error:
        failure = as_finops_error(error)
    else:
        return
    metadata: dict[str, int | str] = {"exit_code": failure.exit_code, "in_source": isinstance(failure, SourceError)}
    if isinstance(failure, CustomTableError):
        metadata["files"] = "; ".join(failure.places)
    message = str(failure)
    for flag, setting in _CURES.items():
        message = message.replace(flag, setting.replace("`workspace`", f"`{names.resource}`"))
    raise dg.Failure(message, metadata=metadata, allow_retries=False) from None


def has_failed_source(failures: Sequence[dg.DagsterEvent]) -> bool:
    ours = (event.step_failure_data.user_failure_data for event in failures)
    return any(failure and failure.metadata.get("in_source") == dg.MetadataValue.bool(True) for failure in ours)
