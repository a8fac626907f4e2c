"""The Dagster side of finops. `pipelines.definitions.defs` is the only public name."""

import warnings

warnings.filterwarnings("ignore", message="Parameter `backfill_policy` .* is currently in beta")
