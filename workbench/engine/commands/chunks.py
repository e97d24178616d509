"""The commands that make and change chunks, and put them in buffers."""

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY, modified
from workbench.engine.clock import MAX
from workbench.engine.commands.slots import (
    find_chunk,
    holder_of,
    mention,
    modify_buffer,
    read_slots,
    slots_of,
)
from workbench.engine.commands.table import command, known, module, output, text_of
from workbench.engine.module import Core
from workbench.engine.trace import MEDIUM
from workbench.language.lisp import LispError
from workbench.language.scope import MODIFIERS
from workbench.language.values import TRUE, Slots, Text, Value, listed, names_a_chunk, show, spell

# ACT-R prints a chunk's slots in the order in which it came to know them, its own first.
_FIRST_SLOTS = """NAME CLEAR STATE BUFFER ERROR ONSET OFFSET DURATION PITCH KIND LOCATION ID CONTENT
EVENT ACTION SLOTS RESULT SIMPLE CMD STYLE HAND FINGER R THETA OBJECT LOC KEY TO-KEY OFFSETS STRING
SPEAK SUBVOCALIZE TICKS SCREEN-POS VALUE STATUS COLOR HEIGHT WIDTH TEXT OVAL LINE END1-X END1-Y
END2-X END2-Y SCREEN-X SCREEN-Y DISTANCE SIZE SCALE PHRASE! OBJECTS WORDS COLORS LEFT RIGHT
EMPTY-SPACE""".split()


def in_print_order(core: Core, slots: Slots) -> list[str]:
    order = [*_FIRST_SLOTS, *core.model.notes.slot_order, *core.command_state.slots, *slots]
    return list(dict.fromkeys(filter(slots.__contains__, order)))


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
                name = _new_name(core, words[1] if words[:1] == ("ISA",) else "CHUNK")
            elif not names_a_chunk(name := words[0]) or _is_defined(core, name):
                raise LispError("Its name is in use, or cannot be a chunk's.")
        except LispError as error:
            core.clock.alert(f"Invalid chunk definition: {show(description):.200}. {error}")
        else:
            core.names.made[name] = defined[name] = core.names.resolved(slots)
    for slots in defined.values():
        mention(core, slots.values())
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
    mention(core, changes.values())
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


def copied_from(core: Core, name: Value) -> Value:
    """Return the chunk of which this one is an unchanged copy."""
    slots, original = slots_of(core, name), core.command_state.copied_from.get(name)
    if buffer := holder_of(core, name):
        original = buffer.original if buffer.holds_copy() else None
    # A module does not keep the chunks that it makes for its buffer.
    return original if original and find_chunk(core, original) in (slots, None) else None


@command("chunk-copied-from", "same", reads=True)
def chunk_copied_from(core: Core, name: Value) -> Value:
    return copied_from(core, name)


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


def buffer_named(core: Core, name: Value) -> Buffer:
    return known(name, core.buffers, "buffer")


@command("buffers model-buffers", reads=True)
def buffers(core: Core, in_order: Value = None) -> Value:
    return tuple(sorted(core.buffers) if in_order else core.buffers)


@command("buffer-read", reads=True)
def buffer_read(core: Core, name: Value) -> Value:
    buffer = buffer_named(core, name)
    return None if buffer.chunk is EMPTY else buffer.chunk_name


@command("buffer-slot-value", reads=True)
def buffer_slot_value(core: Core, name: Value, slot: Value) -> Value:
    return buffer_named(core, name).chunk.get(slot)


@command("clear-buffer")
def clear_buffer(core: Core, name: Value) -> Value:
    held = buffer_read(core, name)
    core.buffers[name].clear()
    return held


@command("erase-buffer")
def erase_buffer(core: Core, name: Value) -> Value:
    held = buffer_read(core, name)
    core.buffers[name].erase()
    return held


def content(core: Core, chunk: Value) -> tuple[Slots, str | None]:
    """Return the slots and the name of a chunk that is given by its name or by a description."""
    if type(chunk) is str:
        return slots_of(core, chunk), chunk
    if type(chunk) is tuple and len(chunk) == 1:  # As define-chunks returns it.
        return slots_of(core, chunk[0]), None
    slots = modified({}, read_slots(core, chunk))
    mention(core, slots.values())
    return core.names.resolved(slots), None


@command("set-buffer-chunk")
def set_buffer_chunk(core: Core, name: Value, chunk: Value, requested: Value = TRUE) -> Value:
    buffer, (slots, original) = buffer_named(core, name), content(core, chunk)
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


def printed_chunk(core: Core, name: Value) -> str:
    slots = slots_of(core, name)
    lines = [f"   {slot}  {show(slots[slot])}\n" for slot in in_print_order(core, slots)]
    return f"{name}\n{''.join(lines)}"


@command("goal-focus", "same")
def goal_focus(core: Core, chunk: Value = None) -> Value:
    goal = module(core, "GOAL")
    if chunk is not None:
        slots, name = content(core, chunk)
        if name and core.names.slots(name) is None:  # It is known only to a buffer or to memory.
            core.names.made[name] = slots
        goal.focus(name or slots)
        return chunk
    if type(name := goal.pending) is str:
        output(core, f"Will be a copy of {name} when the model runs")
    else:
        name = buffer_read(core, "GOAL")
    output(core, printed_chunk(core, name) if name else "Goal buffer is empty")
    return name


@command("mod-focus", "list")
def mod_focus(core: Core, *words: Value) -> Value:
    pending = module(core, "GOAL").pending
    if pending is None and core.buffers["GOAL"].chunk is EMPTY:
        raise LispError("There is no goal to change. Set one with goal-focus.")

    def change(changes: Slots) -> None:
        core.clock.log(MEDIUM, "GOAL", "GOAL-MODIFICATION")
        modify_buffer(core, core.buffers["GOAL"], changes)

    core.clock.after(0, change, read_slots(core, words), MAX)
    return pending if type(pending) is str else core.buffers["GOAL"].chunk_name


@command("set-imaginal-free")
def set_imaginal_free(core: Core) -> Value:
    module(core, "IMAGINAL").set_free()
    return TRUE


@command("set-imaginal-error")
def set_imaginal_error(core: Core) -> Value:
    module(core, "IMAGINAL").set_error()
    return TRUE


@command("current-model", reads=True)
def current_model(core: Core) -> Value:
    return core.model_name
