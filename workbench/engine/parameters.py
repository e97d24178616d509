"""How a parameter is declared and read from Lisp, and the parameters that belong to no module."""

from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import ConfigDict, Field

from workbench.language.values import LARGEST_FLOAT, TRUE, Text, Value, listed
from workbench.settings import Bounds, Settings, setting, validate

LARGEST = 1e6

Count = Annotated[int, Field(ge=1, le=10**6)]
Delay = Annotated[float, Field(ge=0, le=LARGEST)]
Seed = tuple[Annotated[int, Field(ge=0, lt=2**64)], Annotated[int, Field(ge=0, le=10**9)]]

GROWING_LISTS = ("do_not_harvest", "do_not_query")
BUFFER_LISTS = (*GROWING_LISTS, "ignore_buffers")


class ParameterGroup(Settings):
    """The field `visual_num_finsts` is the parameter `:visual-num-finsts`."""

    model_config = ConfigDict(strict=True)  # Or `t` would pass for the number 1.


def seconds(default: float, title: str, description: str, usual: Bounds = None) -> Any:
    """Declare a parameter that is a duration."""
    return setting(default, title, description, "s", usual, ge=0, le=LARGEST)


def span(default: float, title: str, description: str) -> Any:
    """Declare a duration that ACT-R does not allow to be 0."""
    return setting(default, title, description, "s", gt=0, le=LARGEST)


def number(
    default: float | None, title: str, description: str, usual: Bounds = None, **limits: float
) -> Any:
    """Declare a parameter that is a number. `limits` are `ge`, `gt`, `le` and `lt`."""
    lowest = {} if "gt" in limits else {"ge": -LARGEST}
    highest = {} if "lt" in limits else {"le": LARGEST}
    return setting(default, title, description, "", usual, **(lowest | highest | limits))


G = TypeVar("G", bound=ParameterGroup)


class GeneralParameters(ParameterGroup):
    esc: bool = setting(False, "Subsymbolic level", "Use activations, noise and learning.")
    er: bool = setting(False, "Random ties", "Break ties between rules or chunks at random.")
    seed: Seed | None = setting(None, "Seed", "The seed and the number of draws to skip.")
    randomize_time: bool | Count = setting(
        False, "Timing noise", "With n, perceptual and motor times vary by 1/n. t means 3."
    )
    v: bool = setting(True, "Trace", "Print the trace.")
    trace_detail: Literal["low", "medium", "high"] = setting(
        "medium", "Trace detail", "Which events the trace shows."
    )
    trace_filter: Literal["production-firing-only"] | None = setting(
        None, "Trace filter", "Show no event but the firing of rules."
    )
    ncnar: bool = setting(
        True, "Normalise names", "With nil, ACT-R prints a merged chunk's old name. We never do."
    )
    model_warnings: bool = setting(True, "Warnings", "Show warnings in the trace.")

    @property
    def time_spread(self) -> int:
        """:randomize-time as a number, which is 0 when it is off."""
        return 3 if self.randomize_time is True else int(self.randomize_time)


def parameter_name(field: str) -> str:
    """Return the name that a field has in a model: `:visual-num-finsts`."""
    return ":" + field.replace("_", "-")


def updated(params: G, values: Mapping[str, Value]) -> G:
    """Apply one command's values. `model_fields_set` tells which were ever given."""
    fields = type(params).model_fields
    raw: dict[str, Any] = {name: getattr(params, name) for name in params.model_fields_set}
    for name, value in values.items():
        field = field_name(name)
        if field in BUFFER_LISTS:
            so_far = raw.get(field, fields[field].default) if field in GROWING_LISTS else ()
            raw[field] = _edited(so_far, listed(value) or (None,))
        elif field in fields:
            kind = fields[field].annotation
            is_switch = kind is bool or (
                bool in get_args(kind) and type(None) not in get_args(kind)
            )
            raw[field] = False if value is None and is_switch else _plain(value)
        elif (buffer := source_buffer(name)) and "sources" in fields:
            raw["sources"] = raw.get("sources", fields["sources"].default) | {buffer: _plain(value)}
    return validate(type(params), raw)


def _edited(buffers: tuple[Value, ...], words: tuple[Value, ...]) -> tuple[Value, ...]:
    """Add each word to a list, except that nil empties it and `:remove` takes the next one out."""
    for before, word in zip((None, *words), words, strict=False):
        if word is None or before == ":REMOVE":
            buffers = tuple(buffer for buffer in buffers if word not in (None, buffer))
        elif word != ":REMOVE":
            buffers += (word,)
    return buffers


def to_lisp(value: Any) -> Value:
    """Return a parameter's value as the model's text would write it."""
    if isinstance(value, bool):
        return TRUE if value else None
    return value.upper() if isinstance(value, str) else value


def field_name(name: str) -> str:
    """Return the field for a name such as `:LF`, or "" if it cannot name one."""
    is_parameter = name.startswith(":") and name != ":SOURCES"
    return name[1:].lower().replace("-", "_") if is_parameter else ""


def source_buffer(name: str) -> str | None:
    """Return the buffer whose source activation a parameter such as `:GA` sets."""
    if name.endswith("-ACTIVATION") and name != ":GOAL-ACTIVATION":
        return name[1:].removesuffix("-ACTIVATION")
    return "GOAL" if name == ":GA" else None


def _plain(value: Value) -> Any:
    match value:
        case "T":
            return True
        case str():
            return value.lower()
        case Text():
            return value.spelling
        case Fraction():
            return float(value) if abs(value) < LARGEST_FLOAT else inf
        case tuple():
            return tuple(map(_plain, value))
    return value
