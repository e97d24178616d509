"""The commands of ACT-R that Lisp may call during a run."""

from collections.abc import Callable
from functools import partial

from workbench.engine.chunks import EMPTY
from workbench.engine.clock import MAX
from workbench.engine.module import Core
from workbench.engine.trace import MEDIUM
from workbench.language.values import TRUE, Slots, Text, Value, show


def _slots(core: Core, name: Value) -> Slots | None:
    for buffer in core.buffers.values():
        if buffer.chunk_name == name and buffer.chunk is not EMPTY:
            return buffer.chunk
    return core.names.slots(name)


def _slot_value(core: Core, name: Value, slot: Value) -> Value:
    if (slots := _slots(core, name)) is None:
        raise ValueError
    return slots.get(slot)


def _buffer_read(core: Core, name: Value) -> Value:
    if name not in core.buffers:
        raise ValueError
    return None if core.buffers[name].chunk is EMPTY else core.buffers[name].chunk_name


def _buffer_slot_value(core: Core, name: Value, slot: Value) -> Value:
    return _buffer_read(core, name) and core.buffers[name].chunk.get(slot)


def _goal_focus(core: Core, name: Value = None) -> Value:
    if name is None:
        return _buffer_read(core, "GOAL")
    if _slots(core, name) is None:
        raise ValueError
    core.modules["GOAL"].commands["GOAL-FOCUS"](name)
    return name


def _mod_focus(core: Core, *words: Value) -> Value:
    changes, goal = dict(zip(words[::2], words[1::2], strict=True)), core.buffers["GOAL"]
    if goal.chunk is EMPTY or not all(type(slot) is str for slot in changes):
        raise ValueError
    goal.modify(changes)
    core.create_missing_chunks(changes.values())
    core.clock.after(0, lambda _: core.clock.log(MEDIUM, "GOAL", "GOAL-MODIFICATION"), None, MAX)
    return goal.chunk_name


def _new_name(core: Core, prefix: Value = "CHUNK") -> Value:
    if not isinstance(prefix, str | Text):
        raise TypeError
    return core.names.new(show(prefix, quote=False).upper())


def _set_parameters(command: str, core: Core, *words: Value) -> Value:
    return core.commands[command](words)


def _set_listed(command: str, core: Core, words: Value) -> Value:
    return core.commands[command](tuple(words))


_WITH_FCT: dict[str, Callable[..., Value]] = {
    "CHUNK-SLOT-VALUE": _slot_value,
    "CHUNK-P": lambda core, name: None if _slots(core, name) is None else TRUE,
    "GOAL-FOCUS": _goal_focus,
    "NEW-NAME": _new_name,
}
COMMANDS: dict[str, Callable[..., Value]] = {
    **_WITH_FCT,
    **{f"{name}-FCT": command for name, command in _WITH_FCT.items()},
    "MOD-FOCUS": _mod_focus,
    "MOD-FOCUS-FCT": lambda core, words: _mod_focus(core, *words),
    **{name: partial(_set_parameters, name) for name in ("SGP", "SPP", "SDP")},
    **{f"{name}-FCT": partial(_set_listed, name) for name in ("SGP", "SPP", "SDP")},
    "BUFFER-READ": _buffer_read,
    "BUFFER-SLOT-VALUE": _buffer_slot_value,
    "SET-IMAGINAL-FREE": lambda core: core.modules["IMAGINAL"].set_free() or TRUE,
    "SET-IMAGINAL-ERROR": lambda core: core.modules["IMAGINAL"].set_error() or TRUE,
    "CURRENT-MODEL": lambda core: core.model_name,
}
