"""The list of modules, and the buffers, chunks and parameters that they declare between them."""

from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches

from workbench.engine.audio.module import Audio
from workbench.engine.commands import COMMANDS
from workbench.engine.declarative.blending import Blending
from workbench.engine.declarative.parameters import ChunkParameters
from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.goal import Goal
from workbench.engine.imaginal import Imaginal
from workbench.engine.module import Module, constants, slots
from workbench.engine.motor.module import Motor
from workbench.engine.parameters import (
    BUFFER_LISTS,
    GROWING_LISTS,
    GeneralParameters,
    ParameterGroup,
    field_name,
    parameter_name,
    source_buffer,
    updated,
)
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.parameters import RuleParameters
from workbench.engine.speech import Speech
from workbench.engine.temporal import Temporal
from workbench.engine.vision.module import Vision
from workbench.errors import SettingError
from workbench.language.architecture import HOOKS, SAME_RUN, Architecture
from workbench.language.values import TRUE, Value, listed, spell

# A module comes after any that it uses.
MODULES: tuple[type[Module], ...] = (
    Goal, Declarative, Blending, Imaginal, Vision, Motor, Audio, Speech, Temporal, Procedural,
)  # fmt: skip

# The parameters of `sgp`, under the headings of the forms and the manual.
GROUPS: dict[str, type[ParameterGroup]] = {"General": GeneralParameters} | {
    title: group for module in MODULES for title, group in module.PARAMETERS.items()
}


class Parameters(*GROUPS.values()):  # type: ignore[misc]
    """Everything that `sgp` sets. `:visual-num-finsts` is the attribute `visual_num_finsts`."""


_COMMANDS: dict[str, type[ParameterGroup]] = {
    "SGP": Parameters,
    "SPP": RuleParameters,
    "SDP": ChunkParameters,
}

# These only change the trace, so a value that we lack is no reason to refuse a model.
_OF_THE_TRACE = frozenset("act sact cst crt ult blt trace-filter".split())
# These concern ACT-R's display, its records or its speed, and never a result.
NO_EFFECT = frozenset(
    """sblt cmdt show-focus use-tree style-warnings stable-loc-names
    bold-exp bold-inc bold-negative bold-param-mode bold-positive bold-scale bold-settle
    neg-bold-exp neg-bold-scale point-predict
    save-buffer-trace traced-buffers buffer-trace buffer-trace-step save-p-history save-dm-history
    save-audicon-history save-visicon-history vwt""".split()
)
# These would change results, so a model may only leave them at ACT-R's default.
UNSUPPORTED: dict[str, Value] = dict.fromkeys(
    """declarative-stuffing short-copy-names cia rir cbct blend-all-slots min-bl mag->value
    process-cursor force-visual-commands break similarities sjis aural-encoding-hook
    aural-loc-hook dcsc-hook blending-request-hook blending-result-hook
    blending-set-hook""".split()
) | {"dcnn": TRUE, "optimize-visual": TRUE, "value->mag": "IDENTITY"}
_PYACTR_NAMES = {
    "subsymbolic": ":esc", "rule-firing": ":dat", "latency-factor": ":lf",
    "latency-exponent": ":le", "decay": ":bll", "baselevel-learning": ":bll",
    "optimized-learning": ":ol", "instantaneous-noise": ":ans", "retrieval-threshold": ":rt",
    "buffer-spreading-activation": ":ga or :imaginal-activation", "strength-of-association": ":mas",
    "partial-matching": ":mp", "mismatch-penalty": ":mp", "activation-trace": ":act",
    "utility-noise": ":egs", "utility-learning": ":ul", "utility-alpha": ":alpha",
    "strict-harvesting": ":do-not-harvest", "production-compilation": ":epl",
    "automatic-visual-search": ":auto-attend", "motor-prepared": ":motor-feature-prep-time",
    "finst": ":declarative-num-finsts or :visual-num-finsts",
} | dict.fromkeys(
    """spreading-activation-restricted association-only-from-chunks emma emma-noise
    emma-landing-site-noise eye-mvt-angle-parameter eye-mvt-scaling-parameter""".split(), ""
)  # fmt: skip
_REMEDIES = {"similarities": "Use set-similarities.", "sjis": "Use add-sji."}


def check_parameter(command: str, name: str, value: Value, buffers: Collection[str]) -> str | None:
    """Return a warning if the parameter is unknown, and raise `SettingError` if it is wrong."""
    kind = _COMMANDS[command]
    word = name.lower().removeprefix(":")
    if command == "SGP" and word in _OF_THE_TRACE:
        return _check_trace_setting(name, value)
    if ("_" not in name and field_name(name) in kind.model_fields) or (
        command == "SGP" and source_buffer(name) in buffers
    ):
        _check_value(kind, name, value)
        if field_name(name) in BUFFER_LISTS:
            _check_buffers(name, value, buffers)
    elif name in HOOKS:
        raise SettingError(
            name, "A hook is set only as the model loads. Put it in the model's sgp."
        )
    elif word in UNSUPPORTED:
        if value != UNSUPPORTED.get(word):
            remedy = _REMEDIES.get(word, "Remove it.")
            raise SettingError(name, f"This parameter is not supported. {remedy}")
    elif command != "SGP" or word not in NO_EFFECT:
        remedy = meant_parameter(name, kind) or "Remove it."
        return f"{name.lower()} is not a known parameter and is ignored. {remedy}"
    return None


def _check_trace_setting(name: str, value: Value) -> str | None:
    with suppress(SettingError):
        if (
            value is None
            or field_name(name) in updated(Parameters(), {name: value}).model_fields_set
        ):
            return None
    return (
        f"{name.lower()} {spell(value):.40} does not change the trace here; {SAME_RUN}. Remove it."
    )


def meant_parameter(name: str, kind: type[ParameterGroup] = Parameters, slips: bool = True) -> str:
    """Return a remedy for a name that is pyactr's, a parameter's title or a slip, or else ""."""
    word = name.lower().removeprefix(":").replace("_", "-")
    if kind is Parameters and word in _PYACTR_NAMES:
        own = _PYACTR_NAMES[word]
        return f"That is pyactr's name. {f'Write {own}.' if own else 'There is none for it here.'}"
    names = {
        spelling: ":ga" if field == "sources" else parameter_name(field)
        for field, info in kind.model_fields.items()
        for spelling in (str(info.title).lower().replace(" ", "-"), field.replace("_", "-"))
    }
    close = get_close_matches(word, names, 1, 1 if not slips else 0.75 if len(word) > 4 else 0.5)
    return f"Did you mean {names[close[0]]}?" if close else ""


def _check_buffers(name: str, value: Value, buffers: Collection[str]) -> None:
    names = listed(value)
    if field_name(name) in GROWING_LISTS and isinstance(value, tuple):
        if len(value) != 2 or value[0] != ":REMOVE":
            problem = "ACT-R takes one buffer at a time, or (:remove buffer)."
            raise SettingError(name, f"{problem} Repeat {name.lower()} for each.")
        names = value[1:]
    if unknown := set(names) - set(buffers):
        raise SettingError(name, f"{spell(unknown.pop())} is not a buffer. Name one.")


def _check_value(kind: type[ParameterGroup], name: str, value: Value) -> None:
    try:
        updated(kind(), {name: value})
    except SettingError as error:
        rule = error.problem.partition(", not ")[0].removesuffix(".")
        rule = rule.replace("a valid boolean", "t or nil").replace("valid tuple", "list")
        raise SettingError(name, f"{rule}, not {spell(value):.60}.") from None


ARCHITECTURE = Architecture(
    buffers={name: kind for module in MODULES for name, kind in module.BUFFERS.items()},
    chunk_types={
        "CHUNK": {},
        "CONSTANT-CHUNKS": slots("name"),
        "CLEAR": slots(clear=TRUE),
        "QUERY-SLOTS": slots("state buffer error"),
        "VISION-COMMAND": slots("cmd"),
    }
    | {name: chunk for module in MODULES for name, chunk in module.CHUNK_TYPES.items()},
    chunks=constants("free busy error empty full failure requested unrequested")
    | {"CLEAR": {"CLEAR": TRUE}}
    | {name: chunk for module in MODULES for name, chunk in module.CHUNKS.items()},
    check_parameter=check_parameter,
    run_commands=COMMANDS,
)
