import pytest

from tests.support.estate import near
from tests.support.slurm import job, use_slurm

pytestmark = pytest.mark.on_demand


def test_x(estate):
    use_slurm(estate, job(1))
    estate.run()
    print(estate.sql("select * from findings"))
    assert estate.teams() == near({"physics": 12, "__idle__": 132})
