"""How commands find a chunk by its name, and read and change its slots."""

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY
from workbench.engine.commands.table import known, pairs_by_name
from workbench.engine.module import Core
from workbench.language.lisp import LispError
from workbench.language.values import Slots, Value, listed, names_a_chunk, spell


def holder_of(core: Core, name: Value) -> Buffer | None:
    for buffer in core.buffer_list:
        if buffer.chunk is not EMPTY and buffer.chunk_name == name:
            return buffer
    return None


def find_chunk(core: Core, name: Value) -> Slots | None:
    if buffer := holder_of(core, name):
        return buffer.chunk
    if (slots := core.names.slots(name)) is not None:
        return slots
    if stored := core.command_state.stored.all().get(name):
        return stored.slots
    return {} if name in core.model.chunk_names else None


def slots_of(core: Core, name: Value) -> Slots:
    if (slots := find_chunk(core, name)) is None:
        raise LispError(f"There is no chunk called {spell(name):.60}. Define it first.")
    return slots


def mention(core: Core, slots: Slots) -> None:
    """Make a chunk of each symbol in these slots that does not name one yet."""
    made, written = core.names.made, core.model.chunk_names
    for value in slots.values():
        if type(value) is not str or value in written or value in made:
            continue
        if names_a_chunk(value) and find_chunk(core, value) is None:
            made[value] = {}
            core.clock.warn(f"Creating chunk {value} with no slots")


def read_slots(core: Core, words: Value) -> Slots:
    """Read `[isa type] slot value ...`, or the number of a chunk-spec. A value may be None."""
    state = core.command_state
    if type(words) is not tuple:
        words = state.specs.get(words, (words,)) if type(words) is int else listed(words)
    slots = pairs_by_name(words)
    defaults: Slots | None = None
    if slots and words[0] == "ISA":
        types = state.types if words[1] in state.types else core.model.chunk_types
        defaults = known(words[1], types, "chunk type")
        del slots["ISA"]
    if not (written := core.model.slots).issuperset(slots):
        state.slots |= {slot: None for slot in slots if slot not in written}
    for slot, value in defaults.items() if defaults else ():
        slots.setdefault(slot, value)
    return slots


def modify_buffer(core: Core, buffer: Buffer, changes: Slots) -> Value:
    if buffer.chunk is EMPTY:
        core.clock.alert(f"mod-buffer-chunk called with no chunk in buffer {buffer.name}")
        return None
    buffer.modify(changes)
    mention(core, changes)
    return buffer.chunk_name
