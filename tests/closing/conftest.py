"""The estate of `month_end` with its days priced, for tests that change no source and so need not fetch or measure."""

import pytest

from tests.support.month_end import APRIL, MARCH, month_end, price


def both_days_priced(root):
    return price(month_end(root, "settled"), MARCH, APRIL)


def march_alone_priced(root):
    return price(month_end(root, "settled"), MARCH)


@pytest.fixture
def priced(built_once, tmp_path):
    return built_once(both_days_priced).copy_to(tmp_path / "priced")


@pytest.fixture
def march_priced(built_once, tmp_path):
    return built_once(march_alone_priced).copy_to(tmp_path / "priced")
