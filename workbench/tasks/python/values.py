"""Values on their way between a Python task and a model."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from workbench.language.values import TRUE, Text, Value, single


class Symbol(str):
    """A bare word of the model, such as a chunk's name. Any other `str` is a Lisp string."""


def to_python(value: Value) -> Any:
    match value:
        case Text():
            return value.spelling
        case str():
            return True if value == TRUE else Symbol(value.lower())
        case tuple():
            return [to_python(item) for item in value]
    return value


def to_model(value: Any) -> Value:
    match value:
        case None | bool() | np.bool_():
            return TRUE if value else None
        case Symbol():
            return None if value.upper() == "NIL" else value.upper()
        case str():
            return Text(value)
        case Integral():
            return int(value)
        case Real():
            return single(float(value))
        case list() | tuple():
            return tuple(map(to_model, value)) or None
    raise TypeError(f"A model cannot hold {value!r:.60}. Give it text, a number or a list.")


def to_cell(value: Any) -> str | int | float | None:
    """As a trial table holds it. True and False are 1 and 0, so that their mean is a share."""
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if isinstance(value, Real):
        return float(value) if np.isfinite(float(value)) else None
    return None if value is None else str(value)
