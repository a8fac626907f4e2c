"""Works out the total cost of one node, and sets it against renting."""

from finops.common.days import month_name
from finops.config.workspace import Workspace
from finops.planning.case import Case
from finops.planning.offers import Offer, by_price, why_no_offer
from finops.planning.scenario import Year, price_years
from finops.planning.token_costs import per_1m_tokens, token_costs
from finops.planning.verdict import verdict
from finops.views.planning.apis import against_apis
from finops.views.planning.references import Reference, is_of_card, read_references
from finops.views.planning.rows import Row

UTILISATIONS = (0.3, 0.5, 0.7, 0.8, 1.0)


class AtUtilisation(Row, frozen=True):
    utilisation: float
    cost_per_gpu_hour: float


class TotalCost:
    def __init__(self, workspace: Workspace, case: Case, *, use_samples: bool) -> None:
        [year], use = price_years(workspace, [case.scenario], case.day), case.measured.use
        node = workspace.price_book.hardware.classes[case.node_class]
        self.class_, self.site, self.currency = case.node_class, case.site, workspace.settings.currency
        self.yearly_cost, self.yearly_lines, self.to_pay_back = year.total, year.lines, year.written_off
        self.cost_per_node_hour, self.cost_per_gpu_hour = year.total / year.available_hours, year.cost_per_gpu_hour()
        self.utilisation, self.measured_utilisation = case.scenario.utilisation, case.today
        self.cost_per_1m_tokens = case.tokens_per_second and per_1m_tokens(year, case.tokens_per_second)
        self.token_costs = token_costs(case, year)
        self.by_utilisation = [AtUtilisation(share, year.cost_per_gpu_hour(share)) for share in UTILISATIONS]
        month = use and {"days": use.days, "cost": use.cost, "held_gpu_hours": use.held_hours}
        self.measured_month = {"month": case.measured.month, **month} if month else None
        references, self.reference_prices = read_references(workspace, case.day)
        self.rented_left_out = {
            one.node_class: why for one in case.measured.rents if (why := why_no_offer(one, node.gpu_model))
        }
        listed = [one for one in references if is_of_card(one, node.gpu_model or "")]
        self.cloud_price, self.uses_samples = case.cloud_price, use_samples
        self.renting = self._offers(case, year, listed)
        given = self.given
        self.break_even_utilisation = given.break_even_utilisation if given else None
        self.breaks_even = given.breaks_even if given else None
        self.payback_months = given.payback_months if given else None
        self.pays_back_in_use = given.pays_back_in_use if given else None
        cards = node.gpu_model or f"{case.node_class}, which names no GPU model"
        self.verdict = verdict(case, self.deciding, self.renting, self.cost_per_gpu_hour, self.currency, cards)
        self.apis, self.assumptions = against_apis(case.measured.models, references), case.assumptions
        self.capex_left_out = [name for name, line in node.capex.items() if line.since]

    def _offers(self, case: Case, year: Year, listed: list[Reference]) -> list[Offer]:
        def offer(one: Reference, price: float) -> Offer:
            return Offer(one, price, year, case.measured.use, is_judged=self.uses_samples or not one.is_sample)

        offers = [offer(Reference("The price given"), case.cloud_price)] if case.cloud_price else []
        for rent in (one for one in case.measured.rents if one.node_class not in self.rented_left_out):
            name = f"Paid for {rent.node_class} at {rent.provider} in {month_name(rent.month)}"
            offers.append(offer(Reference(name), rent.gpu_hour))
            offers[-1].paid = rent
        return offers + [offer(one, one.gpu_hour) for one in listed if one.gpu_hour]

    @property
    def given(self) -> Offer | None:
        return self.renting[0] if self.cloud_price else None

    @property
    def deciding(self) -> list[Offer]:
        """This is the price that was given, or else all offers that are judged, with the cheapest first."""
        return [self.given] if self.given else by_price([one for one in self.renting if one.cheaper])
