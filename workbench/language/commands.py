"""Reads and checks the commands of a model other than productions and chunk types."""

from collections.abc import Callable, Collection, Sequence

from workbench.errors import SettingError, suggest
from workbench.language.model import Command, DefineChunks, SetParameters, Statement
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope, form, symbol
from workbench.language.values import NUMBERS, Text, Value, Variable, spell

Nodes = Sequence[Node]

_DEVICES = {
    (b"motor", b"keyboard"): "KEYBOARD",
    (b"motor", b"cursor", b"mouse"): "MOUSE",
    (b"speech", b"microphone"): "MICROPHONE",
}


def _define_chunks(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    chunks = []
    for item in arguments:
        try:
            chunks.append(scope.chunk(item if item.is_form else item._replace(value=[item])))
        except TextError as error:
            scope.report.add(error.node, error.message)
    store = node.head == "ADD-DM"
    if store:
        scope.stored.update(chunk.name for chunk in chunks if chunk.name)
    for chunk in chunks:
        scope.mentioned.update(value for value in chunk.slots.values() if type(value) is str)
    return DefineChunks(tuple(chunks), store)


def _set_parameters(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    command = symbol(node.value[0], "a command")
    targets: tuple[str, ...] = ()
    if command != "SGP" and arguments and not str(arguments[0].value).startswith(":"):
        names = arguments[0].value if arguments[0].is_form else arguments[:1]
        if command == "SPP":
            targets = tuple(_known(name, scope.productions, "production") for name in names)
        else:
            targets = tuple(_known(name, scope.stored, "chunk in memory") for name in names)
        arguments = arguments[1:]
    values: dict[str, Value] = {}
    for at in range(0, len(arguments), 2):
        name = symbol(arguments[at], "a parameter such as :lf")
        if at + 1 == len(arguments) or str(arguments[at + 1].value).startswith(":"):
            raise TextError(arguments[at], f"{name.lower()} has no value. Write one after it.")
        value = datum(arguments[at + 1])
        place = Node(None, arguments[at].start, arguments[at + 1].end)
        try:
            warning = scope.architecture.check_parameter(command, name, value, scope.buffers)
        except SettingError as error:
            scope.report.add(place, f"{name.lower()}: {error.problem}")
            continue
        if warning:
            scope.report.add(place, warning, "warning")
        elif name in (":DO-NOT-HARVEST", ":DO-NOT-QUERY") and name in values and value:
            values[name] = (*_listed(values[name]), *_listed(value))
        else:
            values[name] = value
    return SetParameters(command, values, targets)


def _listed(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,) if value else ()


def _goal_focus(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) == 1, "name) or (goal-focus (slot value ...)")
    return Command("GOAL-FOCUS", (_chunk_or_slots(arguments[0], scope),))


def _set_buffer_chunk(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) == 2 and all(a.head == "QUOTE" for a in arguments), "'goal 'name")
    buffer, chunk = (argument.value[-1] for argument in arguments)
    name = scope.buffer(symbol(buffer, "a buffer"), buffer)
    return Command("SET-BUFFER-CHUNK", (name, _chunk_or_slots(chunk, scope)))


def _chunk_or_slots(node: Node, scope: Scope) -> Value:
    if node.is_form:
        return scope.chunk(node).slots
    return _known(node, scope.chunks | scope.mentioned, "chunk")


def _mod_chunk(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) % 2 == 1, "name slot value ...")
    name = _known(arguments[0], scope.chunks, "chunk")
    if name in scope.stored or name in scope.architecture.chunks:
        raise TextError(arguments[0], "This chunk cannot be changed. Change its definition.")
    for slot in arguments[1::2]:
        scope.check_slot(symbol(slot, "a slot name"), slot)
    changes = {s.value: datum(v) for s, v in zip(arguments[1::2], arguments[2::2], strict=True)}
    return Command("MOD-CHUNK", (name, changes))


def _set_base_levels(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    entries = []
    for entry in arguments:
        name, *numbers = form(entry, "(chunk level) or (chunk references creation-time)")
        _expect(node, len(numbers) in (1, 2), "(chunk level [creation-time]) ...")
        entries.append((_known(name, scope.stored, "chunk in memory"), *map(_number, numbers)))
    return Command("SET-BASE-LEVELS", tuple(entries))


def _pair_values(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    entries = []
    for entry in arguments:
        items = form(entry, "(one other number)")
        _expect(node, len(items) == 3, "(one other number) ...")
        entries.append(
            (symbol(items[0], "a chunk"), symbol(items[1], "a chunk"), _number(items[2]))
        )
    return Command(node.value[0].value, tuple(entries))


def _numbers(usage: str, *counts: int) -> Callable[[Node, Nodes, Scope], Statement]:
    def parse(node: Node, arguments: Nodes, _: Scope) -> Statement:
        _expect(node, len(arguments) in counts, usage)
        return Command(node.value[0].value, tuple(map(_number, arguments)))

    return parse


def _new_word_sound(node: Node, arguments: Nodes, _: Scope) -> Statement:
    _expect(node, len(arguments) in (1, 2) and type(arguments[0].value) is Text, '"word" [onset]')
    return Command("NEW-WORD-SOUND", (arguments[0].value, *map(_number, arguments[1:])))


def _install_device(node: Node, arguments: Nodes, _: Scope) -> Statement:
    match tuple(map(datum, arguments)):
        case (("QUOTE", device),) if device in _DEVICES:
            return Command("INSTALL-DEVICE", (_DEVICES[device],))
    known = (" ".join(f'"{word.decode()}"' for word in device) for device in _DEVICES)
    raise TextError(node, "This device is not supported. Use '(" + ") or '(".join(known) + ").")


def _location_default(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    command = node.value[0].value
    buffer = scope.buffers["VISUAL-LOCATION" if "VISLOC" in command else "AURAL-LOCATION"]
    tests = scope.slot_tests(arguments)
    for test, place in tests:
        if Variable in (type(test.slot), type(test.value)):
            raise TextError(place or node, "Variables belong in productions. Write a value.")
        scope.check_slot(test.slot, place or node, buffer.request_parameters)
    return Command(command, tuple(tuple(test) for test, _ in tests))


def _expect(node: Node, holds: bool, usage: str) -> None:
    if not holds:
        shape = f"{node.value[0].value.lower()} {usage}".strip()
        raise TextError(node, f"This command has the wrong parts. Write ({shape}).")


def _known(node: Node, names: Collection[str], what: str) -> str:
    name = symbol(node, f"the name of a {what}")
    if name not in names:
        remedy = suggest(name, names if len(names) < 5000 else (), "Define it further up.")
        raise TextError(node, f"There is no {what} called {name.lower()}. {remedy}")
    return name


def _number(node: Node) -> Value:
    if type(node.value) not in NUMBERS or abs(node.value) > 1e12:
        word = spell(datum(node))
        raise TextError(node, f"Expected a number here, not {word:.40}. Write one such as 0.5.")
    return node.value


COMMANDS: dict[str, Callable[[Node, Nodes, Scope], Statement]] = {
    "SGP": _set_parameters,
    "SPP": _set_parameters,
    "SDP": _set_parameters,
    "ADD-DM": _define_chunks,
    "DEFINE-CHUNKS": _define_chunks,
    "MOD-CHUNK": _mod_chunk,
    "GOAL-FOCUS": _goal_focus,
    "SET-BUFFER-CHUNK": _set_buffer_chunk,
    "SET-BASE-LEVELS": _set_base_levels,
    "SET-ALL-BASE-LEVELS": _numbers("level [creation-time]", 1, 2),
    "SET-SIMILARITIES": _pair_values,
    "ADD-SJI": _pair_values,
    "INSTALL-DEVICE": _install_device,
    "SET-VISLOC-DEFAULT": _location_default,
    "SET-AUDLOC-DEFAULT": _location_default,
    "ATTEND-VISUAL-COORDINATES": _numbers("x y", 2),
    "START-HAND-AT-MOUSE": _numbers("", 0),
    "SET-CURSOR-POSITION": _numbers("x y", 2),
    "NEW-TONE-SOUND": _numbers("frequency duration [onset]", 2, 3),
    "NEW-DIGIT-SOUND": _numbers("digit [onset]", 1, 2),
    "NEW-WORD-SOUND": _new_word_sound,
}
