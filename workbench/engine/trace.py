"""The lines that a run prints."""

from typing import NamedTuple

LOW, MEDIUM, HIGH = 1, 2, 3
DETAIL = {"low": LOW, "medium": MEDIUM, "high": HIGH}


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
