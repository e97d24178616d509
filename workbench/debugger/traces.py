"""Questions about whole traces: where two first differ, and which rule follows which."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import NamedTuple

from workbench.errors import FileError
from workbench.files import read_text

START = ""  # What the first rule follows.


class Difference(NamedTuple):
    line: int  # From 0.
    first: str | None  # None if that trace has ended.
    second: str | None

    def __str__(self) -> str:
        lines = (f"{mark} {text or '(ended)'}" for mark, text in zip("<>", self[1:], strict=True))
        return "\n".join([f"The traces first differ at line {self.line + 1:,}:", *lines])


def first_difference(first: Iterable[object], second: Iterable[object]) -> Difference | None:
    """Find the first line at which two traces differ. Spacing and letter case do not count.

    Parameters
    ----------
    first, second
        The traces, as lines from `run_model` or as text.

    Returns
    -------
    Difference or None
        The place with both lines, or None if the traces are the same.

    Examples
    --------
    >>> fast, slow = (workbench.run_model("fan-effect", 2, lf=lf) for lf in (0.5, 0.7))
    >>> workbench.first_difference(fast, fast), bool(workbench.first_difference(fast, slow))
    (None, True)
    """
    for number, (a, b) in enumerate(zip_longest(first, second)):
        if a != b and (a is None or b is None or _words(a) != _words(b)):
            return Difference(number, *(None if line is None else str(line) for line in (a, b)))
    return None


def _words(line: object) -> list[str]:
    return str(line).lower().split()


def read_trace(path: str | Path) -> list[str]:
    """Return the lines of a saved trace, ours or ACT-R's, without the blank ones."""
    lines = [line for line in read_text(Path(path)).splitlines() if line.strip()]
    if not lines:
        raise FileError(path, "This trace is empty. Choose another file.")
    return lines


def transitions(firings: Sequence[str]) -> Counter[tuple[str, str]]:
    """Count how often each rule followed each other.

    Parameters
    ----------
    firings
        Rules' names in order, as from a debugger's `recording.firings()`.

    Returns
    -------
    collections.Counter
        By pair of rules, in the order of first occurrence. The first rule follows "".

    Examples
    --------
    >>> workbench.transitions(["ask", "answer", "ask", "answer"])["ask", "answer"]
    2
    """
    pairs = Counter(pairwise([START, *firings]))
    return Counter({(a.lower(), b.lower()): count for (a, b), count in pairs.items()})
