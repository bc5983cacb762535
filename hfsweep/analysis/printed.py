"""A figure as a paper prints it, and the exact values that could stand behind it."""

from decimal import Decimal
from typing import NamedTuple

# Half a unit for rounding, and a little more for rounding twice: 81.1448, then 81.145, then 81.15.
ROUNDING = 0.55
FLOAT_ERROR = 1e-12


class Printed(NamedTuple):
    value: float
    unit: float  # of the last digit

    @classmethod
    def parse(cls, text: str) -> "Printed":
        """Read "90.16%" or "0.904"."""
        text = text.strip()
        number = Decimal(text.removesuffix("%")).scaleb(-2 if text.endswith("%") else 0)
        return cls(float(number), 10.0 ** int(number.as_tuple().exponent))

    # Truncation moves a value towards zero by up to a whole unit.
    @property
    def low(self) -> float:
        return self.value - self.unit * (1 if self.value <= 0 else ROUNDING) - FLOAT_ERROR

    @property
    def high(self) -> float:
        return self.value + self.unit * (1 if self.value >= 0 else ROUNDING) + FLOAT_ERROR


def written_like(printed: str, value: float) -> str:
    """`value` in the notation of `printed`, with one more digit."""
    digits = len(printed.removesuffix("%").strip().partition(".")[2]) + 1
    return f"{value:.{digits}{'%' if printed.endswith('%') else 'f'}}"
