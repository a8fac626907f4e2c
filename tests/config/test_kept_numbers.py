"""A close keeps the numbers in its settings as they were typed, so every later release must still read them."""

import pytest

from finops.common.errors import ConfigError
from finops.config.price_book import read_price_book
from finops.config.settings import Settings
from finops.config.yaml_file import read_yaml

SETTINGS = """
organisation: Test
clusters: [{{name: c1, slurm: {{files: sacct}}}}]
rate_card:
  - class: box
    gpu: {}
"""


def rate(tmp_path, typed, *, is_frozen):
    (path := tmp_path / "finops.yaml").write_text(SETTINGS.format(typed))
    return read_yaml(path, Settings, is_frozen=is_frozen).rate_card[0].gpu


@pytest.mark.parametrize(
    ("typed", "number"),
    [("2.50,", 2.5), ("150,00,000", 15e6), ("1.50.000,25", 150_000.25), ("1,20.000.000", 120e6), ("2.500,", 2500)],
)
def test_a_closed_month_reads_odd_spellings_as_it_was_charged(tmp_path, typed, number):
    assert rate(tmp_path, typed, is_frozen=True) == number


def test_a_comma_after_three_places_is_refused_in_the_live_settings(tmp_path):
    with pytest.raises(ConfigError, match="could be a decimal or a thousands separator"):
        rate(tmp_path, "2.500,", is_frozen=False)


def test_the_price_book_keeps_the_same_rule(estate):
    estate.hardware["classes"]["box"]["ram_gib"] = "1.024,"
    estate.write()
    folder, settings = estate.root / "pricing", read_yaml(estate.root / "finops.yaml", Settings)
    assert read_price_book(folder, settings, is_frozen=True).hardware.classes["box"].ram_gib == 1024
    with pytest.raises(ConfigError, match="could be a decimal or a thousands separator"):
        read_price_book(folder, settings)
