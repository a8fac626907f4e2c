"""What nodes' health and waiting pods add to the large night, and `finops now` on its last hour."""

import json
import os
import re
import tempfile
from pathlib import Path

from benchmarks.large_estate import Size
from benchmarks.large_night import NIGHT, Run, estate, folder_and_runs, median, run_days, show, timed
from finops.common.days import DAY, midnight


def now(root: Path) -> Run:
    """Each file is dated at the end of its hour, as when a job saves them hour by hour."""
    for path in root.glob("in/*/*/*"):
        saved_at = midnight(NIGHT).timestamp() + 3600 * (int(re.findall(r"\d+", path.name)[0]) + 1) + 60
        os.utime(path, (saved_at, saved_at))
    settings = json.loads((root / "finops.yaml").read_text()) | {"until": str(NIGHT + DAY)}
    (root / "finops.yaml").write_text(json.dumps(settings))
    return timed("finops", "now", "--workspace", root)


def main() -> None:
    arguments = folder_and_runs(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        folder, plain, full, hours = arguments.folder or Path(temporary), [], [], []
        for _ in range(arguments.runs):
            plain.append(run_days(estate(folder / "night", Size()), NIGHT, NIGHT))
            full.append(run_days(estate(folder / "states", Size(has_states=True)), NIGHT, NIGHT))
            hours.append(now(folder / "states"))
        show("A large night", night := median(plain))
        for measure, runs in (("With health and waiting", full), ("finops now", hours)):
            show(measure, median(runs), f"{median(runs).seconds / night.seconds:.2f} × that")


if __name__ == "__main__":
    main()
