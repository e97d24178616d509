"""How commands find a chunk by its name, and read and change its slots."""

from collections.abc import Iterable

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY
from workbench.engine.commands.table import known, pairs_by_name
from workbench.engine.module import Core
from workbench.language.lisp import LispError
from workbench.language.values import Slots, Value, listed, names_a_chunk, spell


def holder_of(core: Core, name: Value) -> Buffer | None:
    for buffer in core.buffers.values():
        if buffer.chunk_name == name and buffer.chunk is not EMPTY:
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


def mention(core: Core, values: Iterable[Value]) -> None:
    """Make a chunk of each symbol that does not name one yet."""
    made, written = core.names.made, core.model.chunk_names
    for value in values:
        if type(value) is not str or value in written or value in made:
            continue
        if names_a_chunk(value) and find_chunk(core, value) is None:
            made[value] = {}
            core.clock.warn(f"Creating chunk {value} with no slots")


def read_slots(core: Core, words: Value) -> Slots:
    """Read `[isa type] slot value ...`, or the number of a chunk-spec. A value may be None."""
    state = core.command_state
    words = state.specs.get(words, (words,)) if type(words) is int else listed(words)
    slots = pairs_by_name(words)
    if words and words[0] == "ISA":
        types = state.types if words[1] in state.types else core.model.chunk_types
        defaults, slots = known(words[1], types, "chunk type"), pairs_by_name(words[2:])
        _note_new_slots(core, slots)
        return slots | {slot: value for slot, value in defaults.items() if slot not in slots}
    _note_new_slots(core, slots)
    return slots


def _note_new_slots(core: Core, slots: Slots) -> None:
    written = core.model.slots
    if not written.issuperset(slots):
        core.command_state.slots |= dict.fromkeys(slot for slot in slots if slot not in written)


def modify_buffer(core: Core, buffer: Buffer, changes: Slots) -> Value:
    if buffer.chunk is EMPTY:
        core.clock.alert(f"mod-buffer-chunk called with no chunk in buffer {buffer.name}")
        return None
    buffer.modify(changes)
    mention(core, changes.values())
    return buffer.chunk_name
