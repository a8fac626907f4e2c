"""A close keeps the numbers in its settings as they were typed, so every later release must still read them."""

import pytest

from finops.config.fields import yaml_number
from finops.config.settings import Settings
from finops.config.spelling import parse_number
from finops.config.yaml_file import read_yaml

SETTINGS = """
organisation: Test
clusters: [{{name: c1, slurm: {{files: sacct}}}}]
rate_card:
  - class: box
    gpu: {}
"""


@pytest.mark.parametrize(
    ("typed", "number"),
    [("2.50,", 2.5), ("0.125,", 0.125), ("150,00,000", 15_000_000), ("1.50.000,25", 150_000.25)],
)
def test_a_comma_at_the_end_and_uneven_groups_are_read(tmp_path, typed, number):
    (path := tmp_path / "finops.yaml").write_text(SETTINGS.format(typed))
    assert read_yaml(path, Settings, is_frozen=True).rate_card[0].gpu == number


def test_a_mark_that_separates_groups_is_no_decimal_mark():
    with pytest.raises(ValueError, match="not a number"):
        parse_number("150,00,000,50")


def test_a_comma_after_three_places_could_be_the_decimal_mark():
    with pytest.raises(ValueError, match="could be a decimal or a thousands separator"):
        yaml_number("2.500,")
