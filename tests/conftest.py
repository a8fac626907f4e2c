import os
import shutil
from pathlib import Path

import pytest

from tests.estate import Estate

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
TOOLS = Path(os.environ.get("FINOPS_TOOLS", ROOT / ".tools"))

if "PYTEST_XDIST_WORKER" in os.environ:
    # .ci/run preloads an allocator for the tests themselves. The programs that they start keep their own.
    os.environ.pop("LD_PRELOAD", None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything, so a skip there means that something is not being tested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in ("FINOPS_WORKSPACE", "FINOPS_DEBUG", "DAGSTER_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def estate(tmp_path, request):
    return Estate(tmp_path / "workspace", has_exports=not request.node.get_closest_marker("tables_only"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference folder ../shared is not here")
    return SHARED


@pytest.fixture
def example(shared, tmp_path):
    def copy(name):
        folder = shutil.copytree(shared / "examples" / name, tmp_path / name, copy_function=shutil.copyfile)
        for path in [folder, *folder.rglob("*/")]:
            path.chmod(0o755)
        return Estate.existing(folder)

    return copy


def program(name, folder=None):
    found = shutil.which(name, path=folder)
    if not found:
        pytest.skip(f"{name} is not installed; .ci/run shows how to get it")
    return found


def tool_environment(name):
    """A tool that needs a Python environment of its own. `make tools` builds them."""
    folder = TOOLS / name / "bin"
    if not (folder / "python").exists():
        pytest.skip(f"the {name} environment is missing; `make tools` builds it")
    return folder
