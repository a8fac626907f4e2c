"""A company's own definitions, which use our plain names and have monthly partitions."""

import dagster as dg

MONTHS = dg.MonthlyPartitionsDefinition("2026-01-01")


class NoStorage(dg.IOManager):
    def handle_output(self, context, obj):
        raise AssertionError("Nothing may be handed to the company's storage.")

    def load_input(self, context):
        raise AssertionError("Nothing may be asked of the company's storage.")


@dg.asset(partitions_def=MONTHS, group_name="cost")
def ledger(workspace: dg.ResourceParam[str]) -> None:
    assert workspace == "theirs"


@dg.asset(deps=[ledger, ["finops", "team_cost"], ["finops", "custom", "shares"]], key_prefix="finops")
def margin() -> None:
    pass


@dg.asset_check(asset=["finops", "team_cost"])
def is_small():
    return dg.AssetCheckResult(passed=True)


@dg.op
def published():
    raise ValueError("The company's own failure.")


@dg.job
def send():
    published()


nightly = dg.define_asset_job("nightly", [ledger, margin])


@dg.schedule(job=nightly, cron_schedule="* * * * *", default_status=dg.DefaultScheduleStatus.RUNNING)
def nightly_schedule():
    return dg.RunRequest(partition_key="2026-03-01")


theirs = dg.Definitions(
    assets=[ledger, margin],
    asset_checks=[is_small],
    jobs=[nightly, send],
    schedules=[nightly_schedule],
    resources={"workspace": "theirs", "io_manager": NoStorage()},
    executor=dg.in_process_executor,
)
