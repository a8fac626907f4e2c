"""Hands the steps of a run to Celery workers. Celery itself is imported only when such a run starts."""

import dagster as dg

from finops.common.errors import FinopsError
from finops.config.operation import Celery


class CannotStartError(dg.DagsterError):
    """Dagster records only its own kind of error as the reason why a run did not start."""


def executor_for(settings: Celery) -> dg.ExecutorDefinition:
    # It has no run config, which Dagster would store and show, so the broker's address cannot get there.
    @dg.executor(name="celery", requirements=dg.multiple_process_executor_requirements())
    def celery(_: dg.InitExecutorContext) -> dg.Executor:
        try:
            from pipelines.broker import check_broker, configured_executor

            check_broker(settings)
            return configured_executor(settings)
        except ImportError:
            problem = "`celery` in finops.yaml needs dagster-celery and redis. Install finops with the extra `celery`."
        except FinopsError as error:
            problem = str(error)
        raise CannotStartError(problem)

    return celery
