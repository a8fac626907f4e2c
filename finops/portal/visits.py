"""Gives a handler its viewer. Every route that shows anything depends on `Visiting`."""

from collections import Counter
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Annotated

import anyio
from fastapi import Depends, Request

from finops.views.question import OnPage
from finops.views.reader import Visit
from finops.views.refusal import RefusalError

_SINGLE = {"search", *(one.alias or name for name, one in OnPage.model_fields.items())}


async def _visiting(request: Request) -> AsyncIterator[Visit]:
    state = request.app.state
    identity = await state.sign_in.identify(request)
    async with state.download_turns if request.url.path.startswith("/download/") else state.turns:
        visit = await anyio.to_thread.run_sync(state.site.visit, identity)
        # FastAPI would take the last, and ignore the others.
        given = Counter(name for name, value in request.query_params.multi_items() if value and name in _SINGLE)
        if max(given.values(), default=0) > 1:
            raise RefusalError(HTTPStatus.BAD_REQUEST, "Only `by` and the filters may be given more than once.")
        yield visit


Visiting = Annotated[Visit, Depends(_visiting, scope="function")]
