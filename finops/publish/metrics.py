"""Gives the latest month as a Prometheus text file, for node_exporter's textfile collector."""

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from finops.common.days import now
from finops.common.figures import printable
from finops.engine.database import Rows
from finops.views.report import Report

_BUDGET_GAUGES = {
    "forecast_cost": ("forecast", "Forecast for the whole month."),
    "budget": ("budget", "The month's budget."),
    "budget_used_ratio": ("budget_used", "Cost so far over the budget."),
    "year_cost": ("year_cost", "Cost of the fiscal year so far, if it has a budget."),
    "year_forecast_cost": ("year_forecast", "Forecast for the whole fiscal year, if it has a budget."),
    "year_budget": ("year_budget", "The fiscal year's budget."),
    "year_budget_used_ratio": ("year_budget_used", "The fiscal year's cost so far over its budget."),
}
_RECOVERY_GAUGES = {
    "cost": "What a class with a rate cost in the latest month so far.",
    "charged": "What teams were charged for its held hours and reservations.",
    "balance": "Charged, plus its idle that policy spread, less cost. Negative if it is under-recovered.",
}


def metrics_text(report: Report, currency: str) -> bytes:
    report.cover_month(report.latest_month)
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, rows: Rows, value: str, *labels: str) -> None:
        """An unknown value has no sample, and rows that share their labels are added up."""
        metric = Gauge(f"finops_{name}", meaning, labels, registry=registry)
        for row in (row for row in rows if row[value] is not None):
            names = [printable(row.get(label, currency)) for label in labels]
            (metric.labels(*names) if labels else metric).inc(round(float(row[value]), 6))

    budgets, models = report.monthly("budget_status"), report.monthly("model_cost")
    last_day = report.engine.rows("select max(day) as day, epoch(max(day) + 1) as ends from coverage")
    teams, idle = report.read("team_summary"), report.read("idle_summary")
    gauge("team_cost", "Cost of the latest month so far.", teams, "total_cost", "team", "currency")
    # A department's figures include its teams', so they have gauges of their own, and a sum over teams stays right.
    rollups = [row | {"department": row["team"]} for row in report.monthly("rollup_cost", "day")]
    rollups = [row for row in rollups if row["team"] in report.departments]
    meaning = "Cost of the latest month so far, with the teams below."
    gauge("department_cost", meaning, rollups, "total_cost", "department", "currency")
    for who, is_department in {"team": False, "department": True}.items():
        rows = [row | {who: row["team"]} for row in budgets if row["is_department"] == is_department]
        for name, (column, meaning) in _BUDGET_GAUGES.items():
            gauge(f"{who}_{name}", meaning, rows, column, who, *([] if name.endswith("ratio") else ["currency"]))
    years = [row for row in budgets if row["year_budget"] is not None][:1]
    gauge("year_days_run", "The days that the fiscal year's costs cover.", years, "year_days_run", "year_start")
    rated = report.read("class_recovery")
    for column, meaning in _RECOVERY_GAUGES.items():
        gauge(f"recovery_{column}", meaning, rated, column, "class", "currency")
    gauge("idle_cost", "Idle cost of the latest month so far.", idle, "cost", "kind", "team", "currency")
    for name, column in {"model": "cost_per_1m_tokens", "model_loaded": "loaded_cost_per_1m_tokens"}.items():
        gauge(f"{name}_cost_per_1m_tokens", f"model_cost.{column}.", models, column, "model", "hosting", "currency")
    coverage = report.engine.rows("from coverage where day = ?", last_day[0]["day"])
    gauge("source_coverage_ratio", "Share of the last day run that the source saw.", coverage, "share_seen", "source")
    findings = [row | {"subjects": len(row["subjects"])} for row in report.read("finding_summary")]
    gauge("findings", "Subjects with a finding in the latest month.", findings, "subjects", "severity", "code")
    period = report.periods[report.month] | {"month": report.month, "one": 1}
    gauge("month_info", "The month that the costs are for.", [period], "one", "month", "status")
    gauge("data_end_timestamp_seconds", "The end of the last day run.", last_day, "ends")
    gauge("last_success_timestamp_seconds", "When a run last succeeded.", [{"at": int(now().timestamp())}], "at")
    return generate_latest(registry)
