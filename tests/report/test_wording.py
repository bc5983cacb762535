import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hfsweep.report.wording import with_bounds


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ((-0.003, -0.0044, 0.0016), ("−0.003", "−0.004 to +0.002")),
        ((-0.003, -0.0058, -0.0002), ("−0.0030", "−0.0058 to −0.0002")),
        ((0, 0, 0), ("0.000", "0.000 to 0.000")),
        ((0.2, None, None), ("+0.200", "")),
    ],
)
def test_a_difference_and_its_bounds_read_alike(figures, expected):
    assert with_bounds(*figures, sign="+") == expected


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.integers(-5000, 5000), min_size=3, max_size=3), st.sampled_from([1e-4, 1e-6]))
def test_printing_keeps_the_order_and_the_signs_of_the_bounds(steps, unit):
    low, value, high = (step * unit for step in sorted(steps))
    text, bounds = with_bounds(value, low, high, sign="+")
    texts = [text, *bounds.split(" to ")]
    shown, shown_low, shown_high = (float(each.replace("−", "-")) for each in texts)
    assert len({len(each.partition(".")[2]) for each in texts}) == 1
    assert shown_low <= shown <= shown_high
    assert (shown_low > 0, shown_high < 0) == (low > 0, high < 0)
