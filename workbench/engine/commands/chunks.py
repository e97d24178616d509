"""The commands that make, read and change chunks."""

from typing import Final

from workbench.engine.chunks import modified
from workbench.engine.commands.slots import (
    find_chunk,
    holder_of,
    mention,
    read_slots,
    slots_of,
)
from workbench.engine.commands.table import command, known, text_of
from workbench.engine.module import Core
from workbench.language.lisp import LispError
from workbench.language.scope import MODIFIERS
from workbench.language.values import TRUE, Slots, Text, Value, listed, names_a_chunk, show, spell

# ACT-R prints a chunk's slots in the order in which it came to know them, its own first.
_FIRST_SLOTS: Final = """NAME CLEAR STATE BUFFER ERROR ONSET OFFSET DURATION PITCH KIND LOCATION ID
CONTENT EVENT ACTION SLOTS RESULT SIMPLE CMD STYLE HAND FINGER R THETA OBJECT LOC KEY TO-KEY OFFSETS
STRING SPEAK SUBVOCALIZE TICKS SCREEN-POS VALUE STATUS COLOR HEIGHT WIDTH TEXT OVAL LINE END1-X
END1-Y END2-X END2-Y SCREEN-X SCREEN-Y DISTANCE SIZE SCALE PHRASE! OBJECTS WORDS COLORS LEFT RIGHT
EMPTY-SPACE""".split()


def in_print_order(core: Core, slots: Slots) -> list[str]:
    order = [*_FIRST_SLOTS, *core.model.notes.slot_order, *core.command_state.slots, *slots]
    return list({slot: None for slot in order if slot in slots})


def printed_chunk(core: Core, name: Value) -> str:
    slots = slots_of(core, name)
    lines = [f"   {slot}  {show(slots[slot])}\n" for slot in in_print_order(core, slots)]
    return f"{name}\n{''.join(lines)}"


def read_tests(core: Core, words: tuple[Value, ...]) -> list[tuple[str, str, Value]]:
    """Read `[isa type] [modifier] slot value ...`."""
    tests, rest = [], list(words)
    while rest:
        modifier = rest.pop(0) if rest[0] in MODIFIERS else "="
        tests += [(modifier, *test) for test in read_slots(core, tuple(rest[:2])).items()]
        del rest[:2]
    return tests


def _is_taken(core: Core, name: str) -> bool:
    return name in core.names.made or name in core.model.chunk_names


def _is_defined(core: Core, name: str) -> bool:
    """As the model loads, a name is still free if only a rule mentions it."""
    if core.command_state.is_loading:
        return name in core.names.made or name in core.names.defined
    return _is_taken(core, name)


def _new_name(core: Core, prefix: str) -> str:
    while _is_taken(core, name := core.names.new(prefix)):
        pass
    return name


@command("define-chunks", "list")
def define_chunks(core: Core, *descriptions: Value) -> Value:
    """A description that is wrong is passed over with a warning, as in ACT-R."""
    defined: dict[str, Slots] = {}
    for description in descriptions:
        words = listed(description)
        start = words.index("ISA") if "ISA" in words[:3] else len(words) % 2
        try:
            slots = modified({}, read_slots(core, words[start:]))
            if not start:
                name = _new_name(core, words[1] if words and words[0] == "ISA" else "CHUNK")
            elif names_a_chunk(words[0]) and not _is_defined(core, words[0]):
                name = words[0]
            else:
                raise LispError("Its name is in use, or cannot be a chunk's.")
        except LispError as error:
            core.clock.alert(f"Invalid chunk definition: {show(description):.200}. {error}")
        else:
            core.names.made[name] = defined[name] = core.names.resolved(slots)
    for slots in defined.values():
        mention(core, slots)
    return tuple(defined) or None


@command("chunk-type", "list")
def chunk_type(core: Core, title: Value, *entries: Value) -> Value:
    state, (name, *parents) = core.command_state, listed(title)
    types = {**core.model.chunk_types, **state.types}
    if name in types:
        core.clock.alert(f"Chunk-type {name} is already defined and redefinition is not allowed.")
        return None
    defaults: Slots = {}
    for _, parent in parents:
        defaults |= known(parent, types, "chunk type")
    for slot, *default in (listed(entry) for entry in entries if type(entry) is not Text):
        if type(slot) is not str:
            raise LispError(f"{spell(slot):.60} cannot name a slot. Use a word.")
        state.slots[slot], defaults[slot] = None, default[0] if default else None
    state.types[name] = modified({}, defaults)
    return name


@command("extend-possible-slots")
def extend_possible_slots(core: Core, slot: Value, warn: Value = TRUE) -> Value:
    if slot not in core.model.slots and slot not in core.command_state.slots:
        core.command_state.slots[slot] = None
        return slot
    if warn:
        core.clock.alert(f"{slot} already names a possible slot for chunks.")
    return None


@command("new-name new-symbol", "same", reads=True)
def new_name(core: Core, prefix: Value = "CHUNK") -> Value:
    if not isinstance(prefix, str | Text):
        raise TypeError
    return _new_name(core, text_of(prefix).upper())


@command("chunk-p", "same", reads=True)
def chunk_p(core: Core, name: Value) -> Value:
    return None if find_chunk(core, name) is None else TRUE


@command("chunk-slot-value", "same", reads=True)
def chunk_slot_value(core: Core, name: Value, slot: Value) -> Value:
    return slots_of(core, name).get(slot)


@command("chunk-filled-slots-list", "same", reads=True)
def chunk_filled_slots_list(core: Core, name: Value, _sorted: Value = None) -> Value:
    return tuple(in_print_order(core, slots_of(core, name))) or None


@command("equal-chunks", "same", reads=True)
def equal_chunks(core: Core, one: Value, other: Value) -> Value:
    return TRUE if slots_of(core, one) == slots_of(core, other) else None


@command("true-chunk-name", "same", reads=True)
def true_chunk_name(core: Core, name: Value) -> Value:
    return core.names.aliases.get(name, name)


@command("eq-chunks", "same", reads=True)
def eq_chunks(core: Core, one: Value, other: Value) -> Value:
    return TRUE if true_chunk_name(core, one) == true_chunk_name(core, other) else None


@command("chunk-slot-equal", reads=True)
def chunk_slot_equal(core: Core, one: Value, other: Value) -> Value:
    return eq_chunks(core, one, other)


@command("chunk-type-p", "same", reads=True)
def chunk_type_p(core: Core, name: Value) -> Value:
    return TRUE if name in core.model.chunk_types or name in core.command_state.types else None


@command("mod-chunk", "list")
def mod_chunk(core: Core, name: Value, *words: Value) -> Value:
    slots, changes = slots_of(core, name), read_slots(core, words)
    if buffer := holder_of(core, name):
        buffer.modify(changes)
    elif core.names.aliases.get(name, name) in core.command_state.stored.all():
        raise LispError(f"{spell(name)} is in memory, so it cannot be changed. Change a copy.")
    else:
        core.names.made[name] = modified(slots, changes)
    mention(core, changes)
    return name


@command("set-chunk-slot-value", "same")
def set_chunk_slot_value(core: Core, name: Value, slot: Value, value: Value) -> Value:
    mod_chunk(core, name, slot, value)
    return value


@command("copy-chunk", "same")
def copy_chunk(core: Core, name: Value) -> Value:
    slots, copy = slots_of(core, name), _new_name(core, f"{name}-")
    core.names.made[copy], core.command_state.copied_from[copy] = slots, name
    return copy


@command("chunk-copied-from", "same", reads=True)
def copied_from(core: Core, name: Value) -> Value:
    """Return the chunk of which this one is an unchanged copy."""
    slots, original = slots_of(core, name), core.command_state.copied_from.get(name)
    if buffer := holder_of(core, name):
        original = buffer.original if buffer.holds_copy() else None
    # A module does not keep the chunks that it makes for its buffer.
    return original if original and find_chunk(core, original) in (slots, None) else None


@command("delete-chunk purge-chunk", "same")
def delete_chunk(core: Core, name: Value) -> Value:
    slots_of(core, name)
    if name in core.command_state.stored.all() or holder_of(core, name):
        raise LispError(f"{spell(name)} is in memory or in a buffer, so it cannot be deleted.")
    core.names.made.pop(name, None)
    return name


@command("define-chunk-spec", "list")
def define_chunk_spec(core: Core, *words: Value) -> Value:
    if len(words) == 1:
        words = sum(slots_of(core, words[0]).items(), ())
    core.command_state.specs[spec := core.command_state.new_number()] = words
    return spec


@command("chunk-spec-to-chunk-def", reads=True)
def chunk_spec_to_chunk_def(core: Core, spec: Value) -> Value:
    return sum(read_slots(core, spec).items(), ()) or None


@command("release-chunk-spec-id")
def release_chunk_spec_id(core: Core, spec: Value) -> Value:
    return None if core.command_state.specs.pop(spec, None) is None else TRUE


@command("current-model", reads=True)
def current_model(core: Core) -> Value:
    return core.model_name
