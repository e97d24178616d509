"""Which rule follows which."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

START = ""  # What the first rule follows.


def transitions(firings: Sequence[str]) -> Counter[tuple[str, str]]:
    """How often each rule followed each other, in the order of first occurrence."""
    pairs = Counter(pairwise([START, *firings]))
    return Counter({(a.lower(), b.lower()): count for (a, b), count in pairs.items()})
