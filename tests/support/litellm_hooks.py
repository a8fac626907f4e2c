"""LiteLLM's proxy loads this: a key is its team's name, and each call's record goes to a file."""

import json
from pathlib import Path

from litellm.integrations.custom_logger import CustomLogger
from litellm.proxy._types import UserAPIKeyAuth


async def auth(request, api_key):
    team = api_key.removeprefix("sk-")
    return UserAPIKeyAuth(api_key=api_key, team_id=team, team_alias=team)


class Recorder(CustomLogger):
    async def async_log_success_event(self, kwargs, response_obj, start_time, end_time):
        with Path("calls.jsonl").open("a") as log:
            log.write(json.dumps(kwargs["standard_logging_object"], default=str) + "\n")

    async_log_failure_event = async_log_success_event


recorder = Recorder()
