"""Reads the figures back out of the pages, and sets each against its own query on the published tables."""

import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal
from urllib.parse import unquote

import duckdb
import openpyxl
from bs4 import BeautifulSoup

CENT = 0.01001
PSEUDO_TEAMS = ("__idle__", "__unowned__", "__unobserved__", "__recovery__")
OUTLOOK = ("budget", "forecast", "forecast_low", "forecast_high", "year_budget", "year_cost", "year_forecast")


def soup(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def number(text):
    return Decimal(text.split()[0].replace(",", ""))


def figures(page):
    return {node["data-figure"]: number(node.text) for node in page.select("[data-figure]")}


def rows(page, table):
    """The cells after the first, by the row's key."""

    def cells(row):
        spanned = [""] * (int(row.td.get("colspan", 1)) - 1)
        return spanned + [cell.text.strip() for cell in row.select("td")[1:]]

    return {row["data-key"]: cells(row) for row in page.select(f"#{table} tr[data-key]")}


class Audit:
    def __init__(self, connection, month):
        self.connection, self.month, self.checked = connection, month, 0
        self.first = date.fromisoformat(f"{month}-01")
        self.in_month = f"date_trunc('month', day) = '{self.first}'"

    def all(self, sql):
        return self.connection.execute(sql).fetchall()

    def value(self, sql):
        return self.all(sql)[0][0]

    def same(self, shown, expected):
        """To the last place printed; in cents, lines may move by one so that they add up."""
        self.checked += 1
        if not str(shown).strip() or shown == "unknown":
            assert not expected
            return
        shown = number(str(shown))
        places = -shown.as_tuple().exponent
        assert abs(float(shown) - float(expected)) <= (CENT if places == 2 else 0.5001 * 10**-places), (shown, expected)

    def table(self, page, name, sql, *, whole=True):
        shown, expected = rows(page, name), {row[0]: row[1:] for row in self.all(sql)}
        assert set(shown) == set(expected) if whole else set(shown) - {"rest"} <= set(expected)
        for key in set(shown) - {"rest"}:
            for cell, value in zip(shown[key], expected[key], strict=True):
                assert cell == value if isinstance(value, str) else self.same(cell, value) is None

    def earlier(self, where):
        """Last month without its corrections, scaled to as many days unless both months are whole."""
        before = (self.first - timedelta(days=1)).replace(day=1)
        runs = self.all(
            "select days_run, day(last_day(month)) from periods "
            f"where month between '{before}' and '{self.first}' order by month"
        )
        scale = 1 if all(run == length for run, length in runs) else runs[-1][0] / runs[0][0]
        cost = self.value(
            "select coalesce(sum(total_cost - correction_cost), 0) from namespace_cost "
            f"where {where} and date_trunc('month', day) = '{before}'"
        )
        return float(cost) * scale

    def cash_idle(self, where):
        rented = "idle_cost join node_price using (day, cluster, node, resource) where is_rented"
        return (
            f"select (select coalesce(sum(hours * unit_price), 0) from {rented} and {self.in_month} and {where}) + ("
            f"select coalesce(sum(cost), 0) from (from bill_lines where team = '__idle__') "
            f"where {self.in_month} and {where})"
        )

    def freeable(self, where):
        """A piece of advice is worth no more than its workload left unused, or for a model did not show to be used."""
        return f"""
            select rank::varchar, least(waste.gpu_hours, sum(spare)), least(waste.cost, sum(spare * unit_price)) as cost
            from (from waste where month = '{self.first}' and {where}) as waste
            join (from workload_cost where {self.in_month}) using (team, cluster, namespace, workload),
                (select unused_hours + if(kind like 'model%', unmeasured_hours, 0) as spare)
            where resource = if(kind like '%request', kind[:3], 'gpu') group by rank, waste.gpu_hours, waste.cost
        """

    def advice(self, page, where, shown):
        self.table(page, "advice", self.freeable(where), whole=False)
        total = sum(number(cells[-1]) for cells in rows(page, "advice").values())
        assert shown.pop("advice", total) == total <= shown.get("unused", 0) + shown.pop("advice_unmeasured", 0)

    def anomalies(self, page, where):
        query = (
            "select concat_ws(' ', day, scope, name), expected_cost, cost "
            f"from anomalies where {self.in_month} and {where}"
        )
        self.table(page, "anomalies", query, whole=False)

    def statement(self, page, where, team):
        here, shown = f"{where} and {self.in_month}", figures(page)
        total = float(self.value(f"select sum(total_cost) from namespace_cost where {here}"))
        spread = float(self.value(f"select coalesce(sum(cost), 0) from ledger where {here} and kind like '%Charge'"))
        unused = f"select coalesce(sum(cost), 0) from idle_cost where {here} and kind = 'reserved_unused'"
        budget = f"from budget_status where {where} and month = '{self.first}'"
        tokens = f"from ledger where {here} and kind like '%Tokens'"
        in_tokens = (
            f"select sum(paid.cost / token_cost.cost * unused_cost) from (select * {tokens}) as paid "
            "join token_cost using (day, model, team) where token_cost.cost <> 0"
        )
        queries = {
            "unused": unused,
            "unused_share": f"select 100 * ({unused}) / sum(cost) from workload_cost where {here}",
            "per_1m": f"select sum(cost) / sum(quantity) {tokens}",
            "budget_used": f"select 100 * budget_used {budget}",
            "first_advice": f"select max(cost) from ({self.freeable(where)})",
            "earlier_corrections": (
                f"select sum(correction_cost) from namespace_cost where {where} "
                f"and day = date '{self.first}' - interval 1 month"
            ),
            "unused_in_tokens": in_tokens,
            "unused_in_tokens_share": f"select 100 * ({in_tokens}) / (select sum(cost) {tokens} and kind like 'Self%')",
            "year_budget_used": f"select 100 * year_budget_used {budget}",
            "cash_idle": self.cash_idle(where),
            "unpriced": f"select sum(unpriced_tokens) from token_cost where {here}",
        } | {name: f"select {name} {budget}" for name in OUTLOOK}
        if "earlier" in shown:
            earlier = self.earlier(where)
            self.same(shown["earlier"], earlier)
            corrections = shown.pop("corrections", 0)
            booked = self.value(f"select sum(correction_cost) from namespace_cost where {here}")
            assert abs(corrections - booked) < 0.02
            assert shown.pop("compared", shown["total"]) == shown["total"] - corrections
            assert (
                shown["total"] - corrections - shown.pop("earlier")
                == shown.pop("change")
                == sum(shown.pop(part, 0) for part in ("volume", "price", "rules"))
            )
            if "change_share" in shown:
                assert abs(float(shown.pop("change_share")) - 100 * (total - float(booked) - earlier) / earlier) < 1
        self.same(shown["total"], total)
        adjusted = shown.pop("adjusted", 0)
        booked = f"select sum(adjustment_cost + correction_cost) from namespace_cost where {here}"
        assert abs(adjusted - self.value(booked)) < 0.03
        self.advice(page, where, shown)
        if team in PSEUDO_TEAMS:
            assert not re.search(r"(?i)\byour?\b", page.body.get_text(" "))
        else:
            by_others = shown.pop("unused_by_others", 0)
            assert by_others <= shown.get("unused_in_tokens", 0)
            assert shown.pop("controlled") + shown["spread"] + by_others + adjusted == shown["total"]
            assert abs(float(shown.pop("spread")) - spread) < 0.03
        self.dimensions(page, where, shown["total"])
        self.bill(page, here, shown.pop("total"))
        for name, value in shown.items():
            self.same(value, self.value(queries[name]))
        uncertainties = {
            "Charges": f"select sum(cost) {tokens} and is_estimated",
            "Held": f"select sum(unmeasured_hours * unit_price) from workload_cost where {here}",
            "Time-sliced": f"select sum(cost) from workload_cost where {here} and is_estimated",
        }
        for key, [amount] in rows(page, "doubts").items():
            self.same(amount, self.value(uncertainties[key]))
        if team:
            volume = "sum(input_tokens + output_tokens) / 1e6"
            self.table(
                page,
                "models",
                (
                    f"select model, sum(requests), {volume}, sum(cost) / ({volume})"
                    f"{', sum(unused_cost)' if 'unused_in_tokens' in shown else ''} "
                    f"from token_cost where {here} group by 1"
                ),
            )
            self.anomalies(page, f"name = '{team}'")

    def parts(self, path, team):
        """Returns the page of the team's parts of namespaces, if it has one."""
        costs = self.all(
            "select cluster || '/' || namespace, sum(total_cost) from namespace_cost "
            f"where team = '{team}' and {self.in_month} and namespace <> '__none__' group by 1"
        )
        if not costs:
            return []
        page, parts = soup(path), soup(path.with_name("namespaces.html"))
        assert sum(number(cells[-1]) for cells in rows(page, "parts").values()) == figures(page)["total"]
        assert len(parts.select("section")) == len(costs)
        for link in page.select("#parts a[href*='#']"):
            row, part = link.find_parent("tr"), parts.find(id=link["href"].partition("#")[2])
            amounts = [number(line.select("td")[-1].text) for line in part.select("tbody tr")]
            assert (part.h2.text, sum(amounts)) == (link.text, number(row.select("td")[-1].text))
            self.same(sum(amounts), dict(costs)[row["data-key"]])
        return [path.with_name("namespaces.html")]

    def dimensions(self, page, where, total):
        for table in page.select("table[data-dimension]"):
            tagged = f"from tagged_cost where {self.in_month} and {where}"
            costs = dict(self.all(f"select tags['{table['data-dimension']}'], sum(cost) {tagged} group by 1"))
            for row in table.select("tr[data-key]"):
                self.same(row.select("td")[1].text, costs[row["data-key"]])
            assert sum(number(row.select("td")[1].text) for row in table.select("tbody tr")) == total

    def tree(self, page, total):
        """Each row is the sum of those one step below it."""
        below = defaultdict(Decimal)
        for row in reversed(page.select("#tree tbody tr")):
            depth, amount = int(row["data-depth"]), number(row.select("td")[-1].text)
            assert below.pop(depth + 1, amount) == amount
            below[depth] += amount
        assert below == {1: total}

    def department(self, path, name):
        page = soup(path)
        shown, budget = figures(page), f"from budget_status where team = '{name}' and month = '{self.first}'"
        total = shown.pop("total")
        cost = self.value(f"select sum(total_cost) from rollup_cost where team = '{name}' and {self.in_month}")
        assert abs(total - cost) < 0.03
        self.tree(page, total)
        inside = f"(day, team) in (select (day, team) from team_tree where ancestor = '{name}')"
        self.dimensions(page, inside, total)
        assert sum(number(cells[-1]) for cells in rows(page, "kinds").values()) == total
        if "change" in shown:
            assert abs(float(total - shown["change"] - shown.get("corrections", 0)) - self.earlier(inside)) < 0.03
        if "year_cost" in shown:
            # It is the earlier months in cents, and the page's own total.
            self.same(shown.pop("year_cost") - total, self.value(f"select year_cost - cost {budget}"))
        for figure in set(shown) & set(OUTLOOK):
            self.same(shown[figure], self.value(f"select {figure} {budget}"))
        book = openpyxl.load_workbook(path.with_suffix(".xlsx"))
        for sheet, column in (("Teams", 3), ("Kinds", 2)):
            assert sum(Decimal(str(row[column])) for row in list(book[sheet].values)[1:]) == total
        return total

    def bill(self, page, here, total):
        jobs = {row["data-key"].split()[1] for row in page.select("#bill tr[data-key*='* ']")}
        listed = [key.split()[1] for key in rows(page, "bill") if key.startswith("Allocated ")]
        name = "namespace || '/' || workload"
        folds = "".join(f"when {name} glob '{job}' and {name} not in {listed} then '{job}' " for job in sorted(jobs))
        item = (
            f"case {folds}when kind = 'Allocated' then {name} else "
            "coalesce(strftime(original_day, '%B %Y'), description, node_class, reserved_class, model, pool, '') end"
        )
        key = f"concat_ws(' ', kind, {item}, if(quantity is null, 'None', resource))"
        source = f"ledger left join node_price using (day, cluster, node, resource) where {here}"
        lines = (
            f"select {key}, sum(quantity), sum(ledger.cost) / sum(quantity), sum(ledger.cost) from {source} group by 1"
        )
        self.table(page, "bill", lines, whole=False)
        for reasons in page.select("#bill .reasons"):
            amount = number(reasons.find_parent("tr").select("td")[-1].text)
            assert sum(number(part.text) for part in reasons.select("data")) == amount
        subtotals = []
        for section in page.select("#bill tbody"):
            subtotals.append(number(section.select_one("[data-subtotal]").text))
            assert sum(number(row.select("td")[-1].text) for row in section.select("tr[data-key]")) == subtotals[-1]
        assert sum(subtotals) == total

    def workbook(self, path, where, total):
        book = openpyxl.load_workbook(path)
        lines, days = (list(book[name].iter_rows(min_row=2, values_only=True)) for name in ("Lines", "Days"))
        assert sum(Decimal(str(line[-1])) for line in lines) == total
        assert all(abs(quantity * rate - amount) <= CENT for *_, quantity, _, rate, amount in lines if quantity)
        costs = defaultdict(int, self.all(f"select day, sum(total_cost) from namespace_cost where {where} group by 1"))
        for day, cost in days:
            self.same(f"{cost:.6f}", costs[day.date()])

    def overview(self, page):
        def total(where):
            return f"select coalesce(sum(total_cost), 0) from team_cost where {self.in_month} and {where}"

        def idle(kind):
            return f"select coalesce(sum(cost), 0) from idle_cost where {self.in_month} and kind = '{kind}'"

        worst = (
            f"select team from idle_cost where {self.in_month} "
            "and kind <> 'unallocated' group by 1 order by sum(cost) desc limit 1"
        )
        queries = {
            "total": total("true"),
            "unowned": total("team = '__unowned__'"),
            "unallocated": idle("unallocated"),
            "unused": idle("reserved_unused"),
        }
        queries["idle"] = f"select sum(cost) from idle_cost where {self.in_month}"
        queries |= {f"{name}_share": f"select 100 * ({query}) / ({total('true')})" for name, query in queries.items()}
        queries |= {
            "cash_idle": self.cash_idle("true"),
            "reserved": f"select -sum(reservation_cost) from team_cost where {self.in_month} and team = '__idle__'",
            "unused_in_tokens": f"select sum(unused_cost) from token_cost where {self.in_month}",
            "recovery": f"select sum(difference + idle_spread) from recovery where has_rate and month = '{self.first}'",
        }
        queries["most_unused"] = f"{idle('reserved_unused')} and team = ({worst})"
        queries["most_unused_share"] = (
            f"select 100 * ({queries['most_unused']}) / sum(cost) "
            f"from workload_cost where {self.in_month} and team = ({worst})"
        )
        in_namespace = f"select coalesce(sum(total_cost), 0) from namespace_cost where {self.in_month} and namespace"
        queries["in_namespaces_share"] = f"select 100 * ({in_namespace} <> '__none__') / ({total('true')})"
        shown = figures(page)
        self.advice(page, "true", shown)
        assert shown.pop("idle") == shown["unallocated"] + shown["unused"]
        listed = sum(number(item.span.text) for item in page.select("#namespaces li"))
        assert shown.pop("in_namespaces") == listed == shown["total"] - shown.pop("in_no_namespace", 0)
        for name, value in shown.items():
            self.same(value, self.value(queries[name]))
        assert sum(number(cells[-1]) for cells in rows(page, "teams").values()) == shown["total"]
        assert sum(number(cells[-1]) for cells in rows(page, "idle").values()) == shown["unallocated"] + shown["unused"]
        assert sum(number(cells[-1]) for cells in rows(page, "unowned").values()) == shown["unowned"]
        self.dimensions(page, "true", shown["total"])
        if page.select("#tree"):
            self.tree(page, shown["total"])
        tokens = "(input_tokens + output_tokens) / 1e6, serving_cost, cost_per_1m_tokens, loaded_cost_per_1m_tokens"
        self.table(page, "models", f"select model, {tokens} from model_cost where month = '{self.first}'")
        by_class = (
            f"from idle_cost join node_price using (day, cluster, node, resource) where {self.in_month} group by all"
        )
        self.table(
            page,
            "idle",
            (
                "select team || ' ' || node_class, node_class, sum(hours * "
                f"(resource = 'gpu')::int), sum(idle_cost.cost) {by_class}"
            ),
            whole=False,
        )
        self.table(
            page,
            "coverage",
            (
                "select source, count_if(hours_seen < 24), 100 * avg(share_seen) "
                f"from coverage where {self.in_month} group by 1"
            ),
        )
        self.table(
            page,
            "findings",
            f"select code, count(distinct day), sum(amount) from findings where {self.in_month} group by 1",
        )
        self.anomalies(page, "true")
        parts = (
            "select sum(depreciation_cost), sum(energy_cost), sum(opex_cost), sum(site_opex_cost) "
            f"from node_price where {self.in_month}"
        )
        signs = {
            "true": 1,
            "team = '__idle__'": -1,
            "team = '__unowned__'": -1,
            "team = '__unobserved__'": -1,
            "team = '__recovery__'": -1,
            "team[:2] <> '__'": 1,
        }
        if "__recovery__" not in rows(page, "teams"):
            del signs["team = '__recovery__'"]
        capital = self.value(f"select sum(capital_cost) from node_price where {self.in_month}")
        external = self.value(f"select sum(external_token_cost) from team_cost where {self.in_month}")
        booked = self.all(f"select sum(adjustment_cost), sum(correction_cost) from team_cost where {self.in_month}")[0]
        rent = self.value(f"select sum(rental_cost) from node_price where {self.in_month}")
        bills, true_ups = (
            self.value(f"select sum(cost) from ledger where {self.in_month} and kind like '{kinds}'")
            for kinds in ("Bill%", "%TrueUp")
        )
        if sources := rows(page, "sources"):
            assert sum(number(cells[-1]) for cells in sources.values()) == shown["total"]
        for bill, cells in rows(page, "bills").items():
            assert sum(map(number, cells[:-1])) == number(cells[-1])
            billed = f"select sum(billed_cost) from bill_lines where {self.in_month} and bill = '{bill}'"
            self.same(cells[-1], self.value(billed))
        self.chart(
            page,
            "bridge",
            [
                *self.all(parts)[0],
                *filter(None, [capital, rent]),
                external,
                *filter(None, [bills, true_ups, *booked]),
                *(sign * self.value(total(where)) for where, sign in signs.items()),
            ],
        )
        unused = f"select sum(unused_hours * unit_price) from workload_cost where {self.in_month}"
        self.chart(page, "team-chart", [number(cells[-1]) for cells in rows(page, "teams").values()])
        self.chart(page, "use-chart", [row[0] for row in self.all(f"{unused} group by team order by 1 desc")])
        self.chart(
            page,
            "model-chart",
            [number(cells[-1]) for cells in rows(page, "models").values() if cells[-1] != "unknown"],
        )
        self.chart(
            page,
            "class-chart",
            [row[1] for row in self.all(f"select node_class, sum(idle_cost.cost) {by_class} order by 2 desc")],
            slack=0.03,
        )
        busy = f"""
            select capacity_hours - coalesce(unmeasured, 0) - coalesce(blind, 0) as known,
                if(known >= capacity_hours / 2, 100 * coalesce(used, 0) / known, null)
            from node_price
            left join (select day, node, resource, sum(used_hours) as used, sum(unmeasured_hours) as unmeasured
                from workload_cost group by all)
                using (day, node, resource)
            left join (select day, node, resource, quantity as blind from ledger where kind = 'Unobserved')
                using (day, node, resource)
            where resource = 'gpu' and {self.in_month} order by node, day
        """
        self.chart(page, "heat", [row[1] for row in self.all(busy)])

    def model(self, path, name):
        cells = soup(path).select("td:nth-of-type(2)")
        shown = {cell.parent.td.text.strip(): cell.text.strip() for cell in cells}
        prices = {
            "1M tokens": "cost_per_1m_tokens",
            "1M tokens, loaded": "loaded_cost_per_1m_tokens",
            "1M tokens at capacity": "cost_per_1m_at_capacity",
            "1M output tokens": "output_price_per_1m",
        }
        query = f"select quantity, {', '.join(prices.values())} from model_cost where model = ? and month = ?"
        [(quantity, *values)] = self.connection.execute(query, [name, self.first]).fetchall()
        for label, value in zip(prices, values, strict=True) if quantity is None else []:
            if value is None:
                assert shown[label] == "unknown"
            else:
                self.same(shown[label].removeprefix("at most "), value)

    def chart(self, page, name, expected, slack=None):
        labels = [text.text for text in page.select(f"#{name} .value") if text.text]
        for label, value in zip(labels, expected, strict=True):
            if value is None:
                assert label == "?"
            elif slack:
                assert abs(number(label) - value) < slack
            else:
                self.same(label, value)


def links_of(path):
    """Each link's text, by the file that it leads to."""
    found = {}
    for link in soup(path).select("a"):
        target, _, anchor = link["href"].partition("#")
        target = (path.parent / unquote(target)).resolve() if target else path
        assert not anchor or soup(target).find(id=anchor), link
        found[target] = link.text
    return found


def assert_links_stay_with_their_owner(exports):
    """No link is dead, every page can be reached, and a team's or a namespace's lead only to its own folders."""

    def owner(path):
        return [unquote(part) for part in path.relative_to(exports).parts[1:-1]]

    pages = [exports / "index.html"]
    for path in pages:
        for target in links_of(path):
            assert target.is_file(), (path, target)
            assert path.stem in ("department", "model") or owner(path) in ([], owner(target)), (path, target)
            if target.suffix == ".html" and target not in pages:
                pages.append(target)
    copies = {path for path in exports.rglob("showback.html") if not list(path.parent.glob("s*.xlsx"))}
    assert set(exports.rglob("*.html")) - set(pages) <= copies


def assert_pages_equal_tables(estate):
    """Follows the overview's links. Returns how many figures were compared."""
    checked = 0
    assert_links_stay_with_their_owner(estate.root / "focus_exports")
    with duckdb.connect(estate.root / "data/finops.duckdb", read_only=True) as connection:
        for folder in sorted(estate.root.glob("focus_exports/20*")):
            audit, overview = Audit(connection, folder.name), soup(folder / "index.html")
            audit.overview(overview)
            followed = set()
            for row in overview.select("#teams tr[data-key]"):
                path, team = folder / unquote(row.a["href"]), row["data-key"]
                shown = figures(page := soup(path))
                audit.statement(page, f"team = '{team}'", team)
                audit.workbook(path.with_suffix(".xlsx"), f"team = '{team}'", shown["total"])
                listed = [number(cell.text) for cell in row.select("td")[1:] if cell.text.strip() not in ("", "0")]
                spread = page.select_one("#spread [data-subtotal]")
                shown["spread"] = number(spread.text) if spread else 0
                names = ("change", "spread", "unused_in_tokens", "budget", "forecast", "total")
                assert listed == [shown[name] for name in names if name in shown]
                followed |= {path, *audit.parts(path, team)}
            for path in {
                folder / unquote(link["href"]) for link in overview.select("#tree a[href$='department.html']")
            }:
                audit.department(path, unquote(path.parent.name))
                followed.add(path)
            for item in overview.select("#namespaces li"):
                path, (cluster, namespace) = folder / unquote(item.a["href"]), item.a.text.split("/")
                page = soup(path)
                assert figures(page)["total"] == number(item.span.text)
                audit.statement(page, where := f"cluster = '{cluster}' and namespace = '{namespace}'", None)
                audit.workbook(path.with_name("statement.xlsx"), where, number(item.span.text))
                followed.add(path)
            for link in overview.select("a[href$='/model.html']"):
                audit.model(path := folder / unquote(link["href"]), link.text)
                followed.add(path)
            assert followed == set(folder.glob("*/**/*.html"))
            checked += audit.checked
    return checked
