"""The commands of declarative memory."""

from functools import partial

from workbench.engine.commands.chunks import define_chunks
from workbench.engine.commands.slots import slots_of
from workbench.engine.commands.table import command, known, module, number
from workbench.engine.declarative.history import set_base_level
from workbench.engine.declarative.memory import Chunk
from workbench.engine.module import Core
from workbench.language.lisp import LispError
from workbench.language.parameters import MAX_REFERENCE_TIMES
from workbench.language.values import TRUE, Value, single


def stored_chunk(core: Core, name: Value) -> Chunk:
    name = core.names.aliases.get(name, name)
    return known(name, core.command_state.stored.all(), "chunk in memory")


@command("add-dm-chunks", "list")
def add_dm_chunks(core: Core, *names: Value) -> Value:
    memory = core.memory
    for name in names:
        if name not in core.command_state.stored.all():
            slots = slots_of(core, name)
            if twin := memory.find(slots):
                core.command_state.undo.append(partial(setattr, twin, "is_newest", twin.is_newest))
                twin.is_newest = False
            memory.store(name, slots)
            if memory.on_add:
                memory.on_add(name)
    return names or None


@command("merge-dm-chunks", "list")
def merge_dm_chunks(core: Core, *names: Value) -> Value:
    for name in names:
        if twin := core.memory.find(core.names.resolved(slots_of(core, name))):
            core.memory.reference(twin)
            if twin.name != name:
                core.names.aliases[name], core.names.made[twin.name] = twin.name, twin.slots
            if core.memory.on_merge:
                core.memory.on_merge(twin.name)
        else:
            add_dm_chunks(core, name)
    return names or None


@command("add-dm", "list")
def add_dm(core: Core, *descriptions: Value) -> Value:
    return add_dm_chunks(core, *define_chunks(core, *descriptions) or ())


@command("merge-dm", "list")
def merge_dm(core: Core, *descriptions: Value) -> Value:
    return merge_dm_chunks(core, *define_chunks(core, *descriptions) or ())


def _set_levels(core: Core, chunks: list[Chunk], level: Value, created: Value = None) -> None:
    params, undo = core.params, core.command_state.undo
    activation = module(core, "RETRIEVAL").activation
    if created is not None:
        number(created)
    is_count = number(level) > 0 and min(level, params.kept_references) <= MAX_REFERENCE_TIMES
    if params.bll is not None and not is_count:
        raise LispError("With :bll, a base level is a number of past uses. Give 1 to a million.")
    undo.append(activation.note_history)
    for chunk in chunks:
        undo += [partial(setattr, chunk, n, getattr(chunk, n)) for n in ("base_level", "created")]
        core.memory.touch(chunk)
        set_base_level(chunk, params, level, created, core.clock.now - core.memory.origin_ms)
    activation.note_history()


@command("set-base-levels", "list")
def set_base_levels(core: Core, *entries: Value) -> Value:
    for name, *numbers in entries:
        _set_levels(core, [stored_chunk(core, name)], *numbers)
    return get_base_level(core, *(entry[0] for entry in entries))


@command("set-all-base-levels")
def set_all_base_levels(core: Core, level: Value, created: Value = None) -> Value:
    _set_levels(core, core.memory.chunks, level, created)
    return TRUE


@command("get-base-level", "list", reads=True)
def get_base_level(core: Core, *names: Value) -> Value:
    at_rest = module(core, "RETRIEVAL").activation.at_rest
    return tuple(single(at_rest(stored_chunk(core, name)).base_level) for name in names) or None


@command("chunk-creation-time", reads=True)
def chunk_creation_time(core: Core, name: Value) -> Value:
    return round(stored_chunk(core, name).created)


@command("chunk-reference-count", reads=True)
def chunk_reference_count(core: Core, name: Value) -> Value:
    return as_written(stored_chunk(core, name).count)


def as_written(count: float) -> Value:
    """Return a number of references as a model's text would have it: if whole, as an integer."""
    if count % 1:
        return single(count)
    return int(count)


@command("chunk-reference-list", reads=True)
def chunk_reference_list(core: Core, name: Value) -> Value:
    return tuple(map(round, reversed(stored_chunk(core, name).references))) or None


def _set_entry(core: Core, table: dict[Value, Value], row: Value, key: Value, value: Value) -> None:
    entries, undo = table.setdefault(row, {}), core.command_state.undo
    if key in entries:
        undo.append(partial(entries.__setitem__, key, entries[key]))
    else:
        undo.append(partial(entries.pop, key))
    entries[key] = float(number(value))


@command("set-similarities", "list")
def set_similarities(core: Core, *entries: Value) -> Value:
    activation = module(core, "RETRIEVAL").activation
    table = activation.similarities
    activation.note_similarities()
    core.command_state.undo.append(activation.note_similarities)
    for one, other, similarity in entries:
        slots_of(core, one), slots_of(core, other)
        _set_entry(core, table, one, other, similarity)
        _set_entry(core, table, other, one, similarity)
    return tuple(entry[2] for entry in entries) or None


@command("similarity", "same", reads=True)
def similarity(core: Core, one: Value, other: Value) -> Value:
    return single(module(core, "RETRIEVAL").activation.similarity(one, other))


@command("add-sji", "list")
def add_sji(core: Core, *entries: Value) -> Value:
    table = module(core, "RETRIEVAL").activation.associations
    for j, i, strength in entries:
        _set_entry(core, table, j, stored_chunk(core, i).lineage, strength)
    return tuple(entry[2] for entry in entries) or None


@command("sji", "same", reads=True)
def sji(core: Core, j: Value, i: Value) -> Value:
    return single(module(core, "RETRIEVAL").activation.strength_between(j, stored_chunk(core, i)))


@command("reset-declarative-finsts")
def reset_declarative_finsts(core: Core) -> Value:
    module(core, "RETRIEVAL").filter_by_finsts([], "RESET")
    return None
