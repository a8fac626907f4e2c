"""Leads from the planned cost of 1M tokens to what the class's main model cost, one cause at a time."""

from finops.common.figures import figure
from finops.planning.answers import percent
from finops.planning.case import Case
from finops.planning.scenario import Year
from finops.views.planning.rows import Row

PLANNED = "Planned cost of 1M tokens"


class TokenCost(Row, frozen=True):
    name: str
    cost_per_1m_tokens: float | None
    why: str


def per_1m_tokens(year: Year, tokens_per_second: float, utilisation: float | None = None) -> float:
    return year.cost_per_gpu_hour(utilisation) * 1e6 / (tokens_per_second * 3600)


def token_costs(case: Case, year: Year) -> list[TokenCost]:
    if not ((model := case.measured.throughput) and (speed := case.tokens_per_second)):
        return []
    name, share = model.model, case.scenario.utilisation
    plan = f"A new node's GPU serves {figure(speed, 0)} tokens a second for {percent(share)} of the time."
    pace = f"That is a mean of {figure(speed * share, 0)}. On the GPUs that it held, {name} served "
    pace += f"{figure(model.per_held_gpu, 0)}."
    hour = f"An hour of the new node costs {figure(year.cost_per_gpu_hour(1), 3)} a GPU. What {name} held cost "
    hour += f"{figure(model.cost_per_held_gpu_hour, 3)} a GPU-hour. Reports show this figure."
    loaded = "It adds the model's part of idle capacity and shared services. This is the one to set against an API."
    return [
        TokenCost(PLANNED, per_1m_tokens(year, speed), plan),
        TokenCost(f"Planned cost at the pace of {name}", per_1m_tokens(year, model.per_held_gpu, 1), pace),
        TokenCost(f"Cost of {name} in {case.month}", model.cost_per_1m_tokens, hour),
        TokenCost(f"Loaded cost of {name} in {case.month}", model.loaded_cost_per_1m_tokens, loaded),
    ]
