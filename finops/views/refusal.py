"""A request that cannot be answered."""

from http import HTTPStatus

from finops.common.errors import ConfigError


class RefusalError(ConfigError):
    """Its message is shown to the viewer, so it repeats nothing from the request and names no other team."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
