import gc
import os
import pickle
import shutil
from functools import partial
from pathlib import Path

import pytest
from filelock import FileLock

from finops.common import days
from finops.engine.catalog import RELATIONS, Relation
from finops.stages import code
from tests.support.estate import Estate, moment
from tests.support.month_end import march_closed
from tests.support.turns import fixtures_of, parameters_of, run_in_turns

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
NO_SHARED = "the reference folder ../shared is not here"
TOOLS = Path(os.environ.get("FINOPS_TOOLS", ROOT / ".tools"))

# Dozens of programs are started, and each would compile the package anew and spin up idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# As the command does.
gc.set_threshold(200_000)


_FAILURE = pytest.StashKey()


def _depth_of(item):
    depths = (mark.name for mark in item.iter_markers() if mark.name in ("on_demand", "settled", "published"))
    return next(depths, "published")


def _takes_turns(item):
    return (
        item.get_closest_marker("shared_range") is not None
        and _depth_of(item) == "on_demand"
        and {"estate"} <= fixtures_of(item) <= {"estate", "tmp_path", "shared"}
    )


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in filter(_takes_turns, items):
        item.add_marker(pytest.mark.xdist_group(item.module.__name__))
    items.sort(key=lambda item: not item.get_closest_marker("early"))
    # No collection need look at the modules and the tests again.
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs the tests of a file that take turns when the first is called. `tests/support/turns.py` says why."""
    if not _takes_turns(pyfuncitem):
        return None
    if _FAILURE not in pyfuncitem.stash:
        items = [one for one in pyfuncitem.session.items if one.path == pyfuncitem.path and _takes_turns(one)]
        folders = pyfuncitem.funcargs["tmp_path_factory"]
        failures = run_in_turns(partial(_call, item, folders.mktemp(item.originalname[:30])) for item in items)
        for item, failure in zip(items, failures, strict=True):
            item.stash[_FAILURE] = failure
    if (failure := pyfuncitem.stash[_FAILURE]) is not None:
        raise failure
    return True


def _call(item, folder):
    estate = Estate(folder / "workspace", "on_demand")
    fixtures = {"estate": estate, "tmp_path": folder, "shared": SHARED}
    try:
        item.function(**parameters_of(item), **{name: fixtures[name] for name in fixtures_of(item)})
    finally:
        estate.release()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs everything but the third-party samples, so any other skip there means that something is untested."""
    report = yield
    if report.skipped and os.environ.get("CI") and NO_SHARED not in report.longrepr[2]:
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in ("FINOPS_WORKSPACE", "FINOPS_DEBUG", "DAGSTER_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def estate(tmp_path, request):
    estate = Estate(tmp_path / "workspace", _depth_of(request.node))
    yield estate
    estate.release()


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """Returns the estate that `make(root)` builds. All workers share it, so copy it before changing anything."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(make):
        saved = base / f"{make.__name__}.pickle"
        with FileLock(saved.with_suffix(".lock")):
            if not saved.exists():
                saved.write_bytes(pickle.dumps(make(base / make.__name__)))
        return pickle.loads(saved.read_bytes())

    return get


def one_job(root):
    estate = Estate(root)
    estate.pod("job", gpus=1, team="a")
    return estate.run()


@pytest.fixture
def ran(built_once, tmp_path):
    """One day, published: `a` holds a GPU for 24, and 120 is idle."""
    return built_once(one_job).copy_to(tmp_path / "ran")


@pytest.fixture
def closed(built_once, tmp_path):
    """The estate of `month_end`, with March closed."""
    return built_once(march_closed).copy_to(tmp_path / "closed")


@pytest.fixture
def clock(monkeypatch):
    """Sets the time by which days and hours are over."""
    return lambda moment: monkeypatch.setattr(days, "now", lambda: moment)


@pytest.fixture
def late_clock(clock):
    """Sets the clock after the days of the random estates, as a run prices only the finished hours of today."""
    clock(moment(0, "2028-06-01"))


@pytest.fixture
def edit_sql(monkeypatch):
    def replace(name, old, new):
        relation = RELATIONS[name]
        assert old in relation.sql
        monkeypatch.setitem(RELATIONS, name, Relation(relation.path, relation.sql.replace(old, new)))
        monkeypatch.setattr(code, "_DIGEST", code.code_digest() + new)

    return replace


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(NO_SHARED)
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
