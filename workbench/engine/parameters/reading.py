"""From the Lisp values in a model's text to checked parameters."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from math import inf
from typing import Any, TypeVar, get_args

from workbench.engine.parameters import ChunkParameters, Parameters, RuleParameters
from workbench.engine.parameters.declaration import ParameterGroup
from workbench.errors import SettingError, suggest
from workbench.language.values import LARGEST_FLOAT, TRUE, Text, Value, listed, spell
from workbench.settings import validate

G = TypeVar("G", bound=ParameterGroup)

_COMMANDS: dict[str, type[ParameterGroup]] = {
    "SGP": Parameters,
    "SPP": RuleParameters,
    "SDP": ChunkParameters,
}
_GROWING_LISTS = ("do_not_harvest", "do_not_query")
_BUFFER_LISTS = (*_GROWING_LISTS, "ignore_buffers")

# These add reports to ACT-R's trace, which we show in other ways.
_REPORTS = frozenset("act cst crt ult blt".split())
# These concern ACT-R's display, its records or its speed, and never a result.
NO_EFFECT = _REPORTS | frozenset(
    """trace-filter sact sblt cmdt ncnar show-focus use-tree style-warnings stable-loc-names
    delete-visicon-chunks cache-sim-hook-results bold-exp bold-inc bold-negative bold-param-mode
    bold-positive bold-scale bold-settle neg-bold-exp neg-bold-scale point-predict
    save-buffer-trace traced-buffers buffer-trace buffer-trace-step save-p-history save-dm-history
    save-audicon-history save-visicon-history vwt""".split()
)
# These would change results, so a model may only leave them at ACT-R's default.
UNSUPPORTED: dict[str, Value] = dict.fromkeys(
    """activation-offsets declarative-stuffing short-copy-names cia
    rir cbct blend-all-slots min-bl mag->value process-cursor force-visual-commands
    break similarities sjis add-production-hook aural-encoding-hook aural-loc-hook bl-hook
    chunk-add-hook chunk-merge-hook conflict-set-hook dcsc-hook noise-hook partial-matching-hook
    ppm-hook retrieval-request-hook retrieval-set-hook retrieved-chunk-hook reward-notify-hook
    spreading-hook visual-encoding-hook w-hook""".split()
) | dict.fromkeys(["dcnn", "optimize-visual", "tracking-clear"], TRUE)
_REMEDIES = {"similarities": "Use set-similarities.", "sjis": "Use add-sji."}


def parameter_name(field: str) -> str:
    return ":" + field.replace("_", "-")


def check_parameter(command: str, name: str, value: Value, buffers: Collection[str]) -> str | None:
    """Return a warning if the parameter is unknown, and raise `SettingError` if it is wrong."""
    kind = _COMMANDS[command]
    word = name.lower().removeprefix(":")
    if _field(name) in kind.model_fields or (command == "SGP" and _source(name) in buffers):
        _check_value(kind, name, value)
        if _field(name) in _BUFFER_LISTS and (unknown := set(listed(value)) - set(buffers)):
            raise SettingError(name, f"{spell(unknown.pop())} is not a buffer. Name one.")
    elif word in UNSUPPORTED:
        if value != UNSUPPORTED.get(word):
            remedy = _REMEDIES.get(word, "Remove it.")
            raise SettingError(name, f"This parameter is not supported. {remedy}")
    elif command == "SGP" and word == "trace-filter" and value is not None:
        return "The trace is not filtered here; the run is the same. Use :trace-detail."
    elif command == "SGP" and word in _REPORTS and value is not None:
        return f"The report of {name.lower()} is not printed here; the run is the same. Remove it."
    elif command != "SGP" or word not in NO_EFFECT:
        remedy = suggest(name, map(parameter_name, kind.model_fields), "Remove it.")
        return f"{name.lower()} is not a known parameter and is ignored. {remedy}"
    return None


def _check_value(kind: type[ParameterGroup], name: str, value: Value) -> None:
    try:
        updated(kind(), {name: value})
    except SettingError as error:
        rule = error.problem.partition(", not ")[0].removesuffix(".")
        rule = rule.replace("a valid boolean", "t or nil").replace("valid tuple", "list")
        raise SettingError(name, f"{rule}, not {spell(value):.60}.") from None


def updated(params: G, values: Mapping[str, Value]) -> G:
    """Apply one command's values. `model_fields_set` tells which were ever given."""
    fields = type(params).model_fields
    raw: dict[str, Any] = {name: getattr(params, name) for name in params.model_fields_set}
    for name, value in values.items():
        field = _field(name)
        if field in _BUFFER_LISTS:
            so_far = raw.get(field, fields[field].default) if field in _GROWING_LISTS else ()
            raw[field] = (*so_far, *listed(value)) if value else ()
        elif field in fields:
            kind = fields[field].annotation
            is_switch = kind is bool or (
                bool in get_args(kind) and type(None) not in get_args(kind)
            )
            raw[field] = False if value is None and is_switch else _plain(value)
        elif (buffer := _source(name)) and "sources" in fields:
            raw["sources"] = raw.get("sources", fields["sources"].default) | {buffer: _plain(value)}
    return validate(type(params), raw)


def to_lisp(value: Any) -> Value:
    """The inverse of reading a parameter."""
    if isinstance(value, bool):
        return TRUE if value else None
    return value.upper() if isinstance(value, str) else value


def _field(name: str) -> str:
    is_parameter = name.startswith(":") and name != ":SOURCES"
    return name[1:].lower().replace("-", "_") if is_parameter else ""


def _source(name: str) -> str | None:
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
