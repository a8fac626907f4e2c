"""The latest month as a Prometheus text file, for node_exporter's textfile collector."""

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from finops.common.days import now
from finops.common.figures import printable
from finops.engine.database import Rows
from finops.showback.report import Report


def metrics_text(report: Report, currency: str) -> bytes:
    report.cover_month(report.latest_month)
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, rows: Rows, value: str, *labels: str) -> None:
        """An unknown value has no sample, and rows that share their labels are added up."""
        metric = Gauge(f"finops_{name}", meaning, labels, registry=registry)
        for row in (row for row in rows if row[value] is not None):
            names = [printable(row.get(label, currency)) for label in labels]
            (metric.labels(*names) if labels else metric).inc(round(float(row[value]), 6))

    budgets, models, period = (
        report.monthly("budget_status"),
        report.monthly("model_cost"),
        report.periods[report.month],
    )
    last_day = report.engine.rows("select max(day) as day, epoch(max(day) + 1) as ends from coverage")
    gauge(
        "team_cost", "Cost of the latest month so far.", report.read("team_summary"), "total_cost", "team", "currency"
    )
    gauge("team_forecast_cost", "Forecast for the whole month.", budgets, "forecast", "team", "currency")
    gauge("team_budget", "The month's budget.", budgets, "budget", "team", "currency")
    gauge("team_budget_used_ratio", "Cost so far over the budget.", budgets, "budget_used", "team")
    gauge(
        "idle_cost",
        "Idle cost of the latest month so far.",
        report.read("idle_summary"),
        "cost",
        "kind",
        "team",
        "currency",
    )
    for name, column in {"model": "cost_per_1m_tokens", "model_loaded": "loaded_cost_per_1m_tokens"}.items():
        gauge(f"{name}_cost_per_1m_tokens", f"model_cost.{column}.", models, column, "model", "hosting", "currency")
    coverage = report.engine.rows("from coverage where day = ?", last_day[0]["day"])
    gauge("source_coverage_ratio", "Share of the last day run that the source saw.", coverage, "share_seen", "source")
    findings = [row | {"subjects": len(row["subjects"])} for row in report.read("finding_summary")]
    gauge("findings", "Subjects with a finding in the latest month.", findings, "subjects", "severity", "code")
    gauge(
        "month_info",
        "The month that the costs are for.",
        [period | {"month": report.month, "one": 1}],
        "one",
        "month",
        "status",
    )
    gauge("data_end_timestamp_seconds", "The end of the last day run.", last_day, "ends")
    gauge("last_success_timestamp_seconds", "When a run last succeeded.", [{"at": int(now().timestamp())}], "at")
    return generate_latest(registry)
