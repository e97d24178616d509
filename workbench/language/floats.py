"""Rounding to Lisp's 32-bit floats."""

import struct
from math import floor
from typing import Final

LARGEST_FLOAT: Final = 3.4028235e38

_FLOAT32: Final = struct.Struct("f")


def widen(number: float) -> float:
    """Return the exact value of the nearest 32-bit float."""
    if 1e-37 < abs(number) < 1e38:  # Veltkamp's splitting keeps the first 24 bits, rounded.
        shifted = float(number) * 536870913.0  # 2**29 + 1
        return shifted - (shifted - float(number))
    return _FLOAT32.unpack(_FLOAT32.pack(number))[0]


def single(number: float) -> float:
    """Round to a 32-bit float, as Lisp does, and return its shortest decimal form."""
    if not abs(number) <= LARGEST_FLOAT:
        raise OverflowError("the number is too large")
    if (exact := widen(number)) == 0.0:
        return exact
    nudged = exact * (1 + 1e-14)  # Lisp rounds a final 5 up.
    if 1e-4 <= abs(exact) < 1e6:  # Arithmetic is far quicker than printing, and exact here.
        scale = 1.0
        while abs(exact) * scale < 1e5:
            scale *= 10.0
        for _ in range(4):  # From six digits to nine.
            if widen(short := float(floor(nudged * scale + 0.5)) / scale) == exact:
                return short
            scale *= 10.0
    for pattern in ("%.6g", "%.7g", "%.8g"):
        if widen(short := float(pattern % nudged)) == exact:
            return short
    return float(f"{nudged:.9g}")
