"""The commands that read and set buffers."""

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY, modified
from workbench.engine.clock import MAX
from workbench.engine.commands.chunks import printed_chunk
from workbench.engine.commands.slots import (
    mention,
    modify_buffer,
    read_slots,
    slots_of,
)
from workbench.engine.commands.table import command, known, module, output
from workbench.engine.module import Core
from workbench.engine.trace import MEDIUM
from workbench.language.lisp import LispError
from workbench.language.values import TRUE, Slots, Value


def buffer_named(core: Core, name: Value) -> Buffer:
    return core.buffers.get(name) or known(name, core.buffers, "buffer")


@command("buffers model-buffers", reads=True)
def buffers(core: Core, in_order: Value = None) -> Value:
    return tuple(sorted(core.buffers) if in_order else core.buffers)


@command("buffer-read", reads=True)
def buffer_read(core: Core, name: Value) -> Value:
    return _held(buffer_named(core, name))


def _held(buffer: Buffer) -> Value:
    return None if buffer.chunk is EMPTY else buffer.chunk_name


@command("buffer-slot-value", reads=True)
def buffer_slot_value(core: Core, name: Value, slot: Value) -> Value:
    return buffer_named(core, name).chunk.get(slot)


@command("clear-buffer")
def clear_buffer(core: Core, name: Value) -> Value:
    held = _held(buffer := buffer_named(core, name))
    buffer.clear()
    return held


@command("erase-buffer")
def erase_buffer(core: Core, name: Value) -> Value:
    held = _held(buffer := buffer_named(core, name))
    buffer.erase()
    return held


def content(core: Core, chunk: Value) -> tuple[Slots, str | None]:
    """Return the slots and the name of a chunk that is given by its name or by a description."""
    if type(chunk) is str:
        return slots_of(core, chunk), chunk
    if type(chunk) is tuple and len(chunk) == 1:  # As define-chunks returns it.
        return slots_of(core, chunk[0]), None
    slots = modified({}, read_slots(core, chunk))
    mention(core, slots)
    return core.names.resolved(slots), None


@command("set-buffer-chunk")
def set_buffer_chunk(core: Core, name: Value, chunk: Value, requested: Value = TRUE) -> Value:
    buffer = buffer_named(core, name)
    slots, original = content(core, chunk)
    buffer.put(slots, original, requested is not None)
    buffer.source = core.command_state.stored.all().get(original) if original else None
    return buffer.chunk_name


@command("overwrite-buffer-chunk")
def overwrite_buffer_chunk(core: Core, name: Value, chunk: Value, requested: Value = None) -> Value:
    buffer = buffer_named(core, name)
    buffer.overwrite(*content(core, chunk))
    buffer.requested = requested is not None
    return buffer.chunk_name


@command("mod-buffer-chunk")
def mod_buffer_chunk(core: Core, name: Value, words: Value) -> Value:
    return modify_buffer(core, buffer_named(core, name), read_slots(core, words))


@command("set-buffer-failure")
def set_buffer_failure(
    core: Core, name: Value, *, ignore_if_full: Value = None, requested: Value = TRUE
) -> Value:
    buffer = buffer_named(core, name)
    buffer.fail(requested is not None)
    return TRUE if buffer.failed else None


@command("goal-focus", "same")
def goal_focus(core: Core, chunk: Value = None) -> Value:
    goal = module(core, "GOAL")
    if chunk is not None:
        slots, given = content(core, chunk)
        if given and core.names.slots(given) is None:  # It is known only to a buffer or to memory.
            core.names.made[given] = slots
        goal.focus(given or slots)
        return chunk
    if type(name := goal.pending) is str:
        output(core, f"Will be a copy of {name} when the model runs")
    else:
        name = buffer_read(core, "GOAL")
    output(core, printed_chunk(core, name) if name else "Goal buffer is empty")
    return name


@command("mod-focus", "list")
def mod_focus(core: Core, *words: Value) -> Value:
    pending, buffer = module(core, "GOAL").pending, core.buffers["GOAL"]
    if pending is None and buffer.chunk is EMPTY:
        raise LispError("There is no goal to change. Set one with goal-focus.")
    core.clock.after(0, _change_goal, (core, read_slots(core, words)), MAX)
    return pending if type(pending) is str else buffer.chunk_name


def _change_goal(request: tuple[Core, Slots]) -> None:
    core, changes = request
    core.clock.log(MEDIUM, "GOAL", "GOAL-MODIFICATION")
    modify_buffer(core, core.buffers["GOAL"], changes)


@command("set-imaginal-free")
def set_imaginal_free(core: Core) -> Value:
    module(core, "IMAGINAL").set_free()
    return TRUE


@command("set-imaginal-error")
def set_imaginal_error(core: Core) -> Value:
    module(core, "IMAGINAL").set_error()
    return TRUE
