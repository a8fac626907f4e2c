import pytest

from tests.support.portal import organisation, serving_portal, viewer
from tests.support.sign_in import staged


@pytest.fixture(scope="session")
def published(built_once):
    return built_once(organisation)


@pytest.fixture(scope="session")
def portal(published):
    with serving_portal(published.root) as url:
        yield url


@pytest.fixture(scope="session")
def admin(portal):
    return viewer(portal, "finance")


@pytest.fixture
def own(published, tmp_path):
    """A copy to change."""
    return published.copy_to(tmp_path / "own")


@pytest.fixture(scope="module")
def stage(published, tmp_path_factory):
    with staged(published, tmp_path_factory.mktemp("sign-in")) as found:
        yield found
