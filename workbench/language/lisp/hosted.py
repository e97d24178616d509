"""The functions that ask something of the model: its time, its random stream, its trace."""

from collections.abc import Callable

from workbench.language.lisp.formatting import LispError, format_text
from workbench.language.lisp.lists import truth
from workbench.language.lisp.state import Host
from workbench.language.values import TRUE, Text, Value, show, single

# ACT-R's macros, whose arguments are not evaluated.
MACROS = frozenset(
    """P P* DEFINE-P CHUNK-TYPE ADD-DM DEFINE-CHUNKS MOD-CHUNK GOAL-FOCUS MOD-FOCUS SGP SPP SDP
    PDISABLE PENABLE SET-BASE-LEVELS SET-SIMILARITIES ADD-SJI SET-VISLOC-DEFAULT SET-AUDLOC-DEFAULT
    DECLARE-BUFFER-USAGE CHUNK-SLOT-VALUE SET-CHUNK-SLOT-VALUE CHUNK-P NEW-NAME""".split()
)


def _trigger_reward(host: Host, reward: Value) -> Value:
    host.trigger_reward(reward)
    return TRUE


def _format(host: Host, destination: Value, control: Text, *values: Value) -> Value:
    text = format_text(control.spelling, values, host.state.spend)
    host.state.spend((len(control) + len(text)) // 4)
    if destination is None:
        return Text(text)
    host.output(text.removesuffix("\n"))
    return None


def _error(host: Host, control: Text, *values: Value) -> Value:
    raise LispError(format_text(control.spelling, values, host.state.spend))


def _print(host: Host, value: Value, quote: bool = True) -> Value:
    host.output(show(value, quote))
    return value


HOSTED: dict[str, Callable[..., Value]] = {
    "MP-TIME": lambda host: single(host.time_ms() / 1000),
    "MP-TIME-MS": lambda host: host.time_ms(),
    "GET-TIME": lambda host, _=TRUE: host.time_ms(),
    "ACT-R-RANDOM": lambda host, limit: host.draw(limit),
    "RANDOM": lambda host, limit: host.draw(limit),
    "ACT-R-NOISE": lambda host, scale: single(host.noise(scale)),
    "TRIGGER-REWARD": _trigger_reward,
    "ERROR": _error,
    "FORMAT": _format,
    "MODEL-OUTPUT": lambda host, control, *values: _format(host, TRUE, control, *values),
    "PRINT": lambda host, value: _print(host, value),
    "PRINC": lambda host, value: _print(host, value, quote=False),
    "WRITE-LINE": lambda host, value: _print(host, value, quote=False),
    "BOUNDP": lambda host, name: truth(name in host.state.variables),
}
