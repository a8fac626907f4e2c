"""Declares the failures that a user can mend. Each message names the place and the cure."""


class FinopsError(Exception):
    """A source, a check or the disk failed."""

    exit_code = 1


class SourceError(FinopsError):
    """A server or a saved file could not be read."""


class ConfigError(FinopsError):
    """The command or the configuration is wrong."""

    exit_code = 2


class RunInterruptedError(FinopsError):
    def __init__(self) -> None:
        super().__init__("The run was interrupted. What was stored and published is whole; run it again.")


class UpstreamChangedError(FinopsError):
    """The runner starts again from the new state, so a user seldom sees this."""

    def __init__(self) -> None:
        super().__init__("Another run changed the stored data while this one was reading it. Try again.")


def combined(failures: list[FinopsError], otherwise: type[FinopsError] = FinopsError) -> FinopsError:
    """Returns one error that says each message once. It is a ConfigError if any of them is."""
    kind = ConfigError if any(isinstance(one, ConfigError) for one in failures) else otherwise
    return kind("\n".join(dict.fromkeys(map(str, failures))))


def listing(names: list[str], most: int = 8) -> str:
    """Joins names for a message, and cuts the list short when there are many."""
    shown = ", ".join(names[:most]) or "none"
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
