"""A cluster's `slurm` in finops.yaml says where its accounting comes from."""

from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator

from finops.config.fields import KeyedError, OneOrMany, PositiveNumber, Section, Text, as_list, check, matching, nearest


def _arguments(command: Any) -> Any:
    # The value is never repeated: it may hold a secret.
    if isinstance(command, str) and len(command.split()) > 1:
        raise ValueError("is never given to a shell. Write it as a list, such as [ssh, login, sacct]")
    if any("\0" in str(word) for word in as_list(command)):
        raise ValueError("must hold no NUL character")
    return as_list(command)


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        hint = nearest(name, available_timezones())
        hint = hint if hint.startswith("Did") else "Give a name such as Europe/Madrid."
        raise ValueError(f"'{name}' is no time zone. {hint}") from None
    return name


def _column_names(columns: Any) -> Any:
    """They may be copied from sacct's --format, where commas separate them and a width may follow a name."""
    return [name.partition("%")[0].strip() for one in as_list(columns) for name in str(one).split(",")]


_CLUSTER_CURE = "must be a name from `sacctmgr show cluster`: letters, digits, '.', '-' and '_'"
# ssh hands the name to the shell at the other end.
_ClusterName = Annotated[str, matching(r"(?a)\w[\w.-]*", _CLUSTER_CURE)]
TimeZone = Annotated[Text, AfterValidator(_zone)]
Command = Annotated[list[Text], BeforeValidator(_arguments)]


class Slurm(Section):
    files: OneOrMany[Text] = []
    columns: Annotated[list[Text], BeforeValidator(_column_names)] = []
    command: Command = []
    timezone: TimeZone | None = None
    cluster: _ClusterName | None = None
    account_files: OneOrMany[Text] = []
    account_command: Command = []
    event_files: OneOrMany[Text] = []
    reservation_files: OneOrMany[Text] = []
    gpus_tracked: bool = False
    timeout_seconds: PositiveNumber = 600

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or "UTC")

    @property
    def other_files(self) -> list[str]:
        """Returns the patterns of the saved answers of sacctmgr."""
        return self.account_files + self.event_files + self.reservation_files

    @property
    def place(self) -> str:
        return f"the files {', '.join(self.files)}" if self.files else "slurm.command"

    @check
    def _one_place(self) -> None:
        if bool(self.files) == bool(self.command):
            raise ValueError("give exactly one of files, command")
        if self.columns and self.command:
            raise KeyedError("columns", "is for files without a header. The command is asked for one, so remove this")
        if self.account_files and self.account_command:
            raise ValueError("give at most one of account_files, account_command")
