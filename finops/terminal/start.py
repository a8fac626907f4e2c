"""`finops init` and `finops demo`."""

import shlex
from pathlib import Path

from finops.common.days import days_between, month_of
from finops.common.run_options import RunOptions
from finops.config.workspace import SETTINGS_FILE, Workspace, workspace_dir
from finops.render.text import console
from finops.starter.workspace import write_starter


def start_workspace(folder: Path | None) -> None:
    root = workspace_dir(folder)
    written = write_starter(root)
    console().print(
        f"Wrote {', '.join(written)} in {root}\n\n"
        f"1. Put your cluster's addresses in {SETTINGS_FILE}.\n"
        "2. Replace the sample figures in pricing/hardware.yaml and list your nodes in pricing/nodes.csv.\n"
        "3. Check the prices with `finops price` and the sources with `finops doctor`.\n"
        "4. `finops run`\n\n"
        "In another folder, `finops init --prometheus URL` or `--slurm` drafts all but the prices from your cluster."
    )


def run_demo(folder: Path, seed: int) -> None:
    print(f"Writing a synthetic estate to {folder}. Its nodes, prices, teams and traffic are all made up.", flush=True)
    from finops.demo.estate import FIRST_DAY, LAST_DAY
    from finops.demo.workspace import write_demo, write_late_log
    from finops.pipeline.previews import preview_close
    from finops.pipeline.run import price_days, publish_months
    from finops.store.data_folder import DataFolder
    from finops.terminal.run import shown_progress
    from finops.terminal.summary import print_summary

    write_demo(folder, seed)
    workspace, options = Workspace.open(folder), RunOptions()
    days, month = days_between(FIRST_DAY, LAST_DAY), month_of(FIRST_DAY)
    with shown_progress(workspace, days) as advance:
        price_days(workspace, days, options, advance)
        print(f"Closing {month}", flush=True)
        with DataFolder(workspace).lock(), preview_close(workspace, month) as prepared:
            prepared.refuse_unless(allow_gaps=False, accept_findings=False)
            prepared.freeze()
        print("A gateway log arrives late", flush=True)
        price_days(workspace, [write_late_log(folder, seed)], options)
        publish_months(workspace, options, advance)
    print_summary(workspace, [month], "These figures are synthetic.")
    print(f"Portal:   finops serve --workspace {shlex.quote(str(folder))}, then open the address that it prints")
