"""The lines that a run prints."""

from decimal import Decimal
from typing import Final, NamedTuple, SupportsFloat

from workbench.language.values import single

LOW: Final = 1
MEDIUM: Final = 2
HIGH: Final = 3
DETAIL: Final = {"low": LOW, "medium": MEDIUM, "high": HIGH}


def positional(number: SupportsFloat) -> str:
    """Print a number as ACT-R's reports do: with the digits of 32 bits, and with no exponent."""
    digits = f"{Decimal(repr(single(float(number)))):f}"
    return digits if "." in digits else f"{digits}.0"


class TraceLine(NamedTuple):
    """An event, or with no `module`, a warning or the model's own output."""

    time_ms: int
    module: str
    text: str

    def __str__(self) -> str:
        time_ms, module, text = self
        return (
            f"{time_ms // 1000:6d}.{time_ms % 1000:03d}   {module:<22} {text}" if module else text
        )
