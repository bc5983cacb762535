import pytest

from hfsweep.report.privacy import masked_error, shareable_command


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (
            "ValueError: could not convert to float: 'O Neil, 1954'",
            "ValueError: could not convert to float: …",
        ),
        ("KeyError: 'age'", "KeyError: 'age'"),
        ("ValueError: bad row [63.  1. 145.\n 233.]", "ValueError: bad row …"),
        ("ValueError: bad row {'age': 63}", "ValueError: bad row …"),
        ("ValueError: 7.25 on 2020-03-01 isn't a float64", "ValueError: … on … isn't a float64"),
        ("OSError: no /home/ann/ward7/x.csv or C:\\ann\\x.csv", "OSError: no … or …"),
        (
            "ValueError: expected a table, got:\n   age name\n0   63  Ann",
            "ValueError: expected a table, got:",
        ),
        ('ValueError: unknown level "Ann', "ValueError: unknown level …"),
    ],
)
def test_errors_lose_what_could_be_a_patients(error, shown):
    assert masked_error(error, {"age"}) == shown


def test_a_long_error_is_cut():
    assert len(masked_error("word " * 100_000, set())) < 300


def test_a_command_loses_its_absolute_folders():
    command = "hfsweep run '/home/ann/ward 7/my sweep.yaml' --out s3://secret/runs/a --seeds 2 sweeps/b.yaml"
    assert shareable_command(command) == "hfsweep run 'my sweep.yaml' --out a --seeds 2 sweeps/b.yaml"
