"""The views of how runs ended, and of the work that waited."""

from decimal import Decimal

from finops.views.declared.columns import main_cost, named
from finops.views.keys import NAMESPACE, OF_PLACES, OF_RUNS, OUTCOME, TEAM, WORKLOAD
from finops.views.view import Row, View, column, minor, summed
from finops.views.wording import minute_text, size_text


class Outcome(Row):
    """A run is a Slurm allocation, or a pod that holds GPUs or belongs to a Job. One that timed out or was preempted
    may have saved its work. The outcome is unknown where no source says how it ended."""

    view = View("outcomes", "How runs ended", "outcome_summary", "cost desc", OF_RUNS, ["/jobs"])
    outcome: str = named(OUTCOME)
    team: str = named(TEAM, is_minor=True)
    runs: int = summed("Runs", "count", about="How many runs ended so.")
    gpu_hours: Decimal = summed("GPU-hours", "quantity")
    core_hours: Decimal = summed("Core-hours", "quantity")
    waived_cost: Decimal = summed("Refunded", "change", is_occasional=True)
    cost: Decimal = main_cost(about="What the runs held, before any refund and without volumes.")


class Wait(Row):
    """Work that could have run on GPUs and did not. Held and dependent jobs do not wait. A source that cannot show
    waiting has no rows here."""

    view = View("waits", "What waited for GPUs", "wait_summary", "waiting_gpu_hours desc", OF_PLACES, ["/jobs"])
    team: str = named(TEAM)
    gpus: Decimal | None = column("GPUs a job", "quantity", worded=lambda row, _: size_text(row.gpus))
    days: int = minor("Days", "count", about="The days on which such work waited.")
    most_jobs: int | None = minor("Most jobs in a day", "count", about="The most jobs that waited on one day.")
    waiting_gpu_hours: Decimal = summed(
        "GPU-hours waited for", "quantity", is_minor=False, about="Cards × the hours waited."
    )


class Queue(Row):
    """The quota of each queue in GPU-hours, what it admitted, and what it kept waiting."""

    view = View("queues", "Queues", "queue_summary", "queue", (), ["/jobs"], is_occasional=True, is_for_admins=True)
    queue: str = column("Queue")
    cluster: str = minor("Cluster")
    scheduler: str = column()
    nominal_gpu_hours: Decimal | None = minor("Quota", "quantity")
    used_gpu_hours: Decimal | None = column("Admitted", "quantity")
    borrowed_gpu_hours: Decimal | None = minor("Borrowed", "quantity")
    pending_gpu_hours: Decimal | None = minor("Pending", "quantity", is_occasional=True)
    pending_job_hours: Decimal | None = minor("Pending job-hours", "quantity", is_occasional=True)


class Run(Row):
    """Up to 200 for each team, with what they held in this period. The table job_cost has them all."""

    view = View(
        "runs", "The dearest runs", "dearest_run", "cost desc", OF_RUNS, ["/jobs", "/explain"], is_occasional=True
    )
    workload: str = named(WORKLOAD)
    namespace: str = named(NAMESPACE, is_minor=True)
    cluster: str = column()
    team: str = named(TEAM, is_minor=True)
    run: str = column()
    outcome: str = named(OUTCOME)
    started_at: str = minor("Started", worded=lambda row, _: minute_text(row.started_at))
    ended_at: str | None = column()
    waited_hours: float | None = minor(
        "Hours waited", "quantity", may_be_unknown=True, about="How long it waited for its start."
    )
    gpu_hours: Decimal = minor("GPU-hours", "quantity")
    cost: Decimal = column("Cost", "money", about="What the run held, before any refund and without volumes.")
