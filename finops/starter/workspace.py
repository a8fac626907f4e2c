"""The files of a new workspace."""

from pathlib import Path

from finops.common.bundled import SAMPLE_PRICING_DIR
from finops.common.days import DAY, today
from finops.common.errors import ConfigError
from finops.config.workspace import SETTINGS_FILE

DAGSTER_FILES = {
    "workspace.yaml": (
        "# Lets `dagster dev` find the pipeline from this folder.\n"
        "load_from:\n  - python_module: {module_name: pipelines.definitions, location_name: finops}\n"
    ),
    "dagster.yaml": "# Dagster reports usage to its makers unless told not to.\ntelemetry: {enabled: false}\n",
}


def write_starter(root: Path) -> list[str]:
    """Returns the files written. Nothing is overwritten."""
    if (root / SETTINGS_FILE).exists():
        raise ConfigError(f"{root / SETTINGS_FILE} exists already. Edit it, or name another folder.")
    settings = Path(__file__).with_name("finops.yaml").read_text("utf-8").replace("START_DAY", str(today() - DAY))
    pricing = {
        f"pricing/{name}": (SAMPLE_PRICING_DIR / name).read_text("utf-8")
        for name in ("hardware.yaml", "nodes.csv", "reference_prices.csv")
    }
    if (root / "pricing/nodes.xlsx").exists():
        del pricing["pricing/nodes.csv"]
    files = {
        name: text
        for name, text in {SETTINGS_FILE: settings, **pricing, **DAGSTER_FILES}.items()
        if not (root / name).exists()
    }
    write_files(root, files)
    return list(files)


def write_files(root: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
