"""A request that cannot be answered."""

from http import HTTPStatus


class RefusalError(Exception):
    """Its message is shown to the viewer, so it repeats nothing from the request and names no team."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status
