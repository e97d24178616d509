"""Reads and checks the commands of a model other than productions and chunk types."""

from collections.abc import Callable, Sequence

from workbench.language.architecture import GOAL_LIKE
from workbench.language.definitions import computed_chunk, define_chunks, written_chunk
from workbench.language.model import Command, Statement
from workbench.language.parameters import check_references, set_parameters
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope, form, symbol
from workbench.language.values import NUMBERS, Text, Value, Variable, show, spell

Nodes = Sequence[Node]

_DEVICES = {
    (b"motor", b"keyboard"): "KEYBOARD",
    (b"motor", b"cursor", b"mouse"): "MOUSE",
    (b"speech", b"microphone"): "MICROPHONE",
}


def _goal_focus(node: Node, arguments: Nodes, scope: Scope) -> Statement | None:
    if not arguments:  # This only prints the goal.
        return None
    _expect(node, len(arguments) == 1, "name) or (goal-focus (slot value ...)")
    read_chunk = written_chunk if node.head == "GOAL-FOCUS" else computed_chunk
    return Command("GOAL-FOCUS", (read_chunk(arguments[0], scope),))


def _set_buffer_chunk(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) in (2, 3) and arguments[0].head == "QUOTE", "'goal 'name")
    buffer = arguments[0].value[-1]
    name = scope.buffer(symbol(buffer, "a buffer"), buffer)
    chunk = computed_chunk(arguments[1], scope)
    if isinstance(chunk, dict):
        scope.mention(chunk.values())
    requested = len(arguments) == 2 or datum(arguments[2]) is not None
    return Command("SET-BUFFER-CHUNK", (name, chunk, requested))


def _mod_chunk(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) % 2 == 1, "name slot value ...")
    name = scope.known(arguments[0], scope.chunks, "chunk")
    if name in scope.stored or name in scope.architecture.chunks:
        raise TextError(arguments[0], "This chunk cannot be changed. Change its definition.")
    changes = scope.slot_values(arguments[1:])
    scope.mention(changes.values())
    return Command("MOD-CHUNK", (name, changes))


def _extend_possible_slots(node: Node, arguments: Nodes, scope: Scope) -> None:
    _expect(node, len(arguments) in (1, 2) and arguments[0].head == "QUOTE", "'slot")
    scope.slots.add(symbol(arguments[0].value[-1], "a slot name"))


def _declare_buffer_usage(_: Node, arguments: Nodes, scope: Scope) -> None:
    scope.notes.declared.update(str(datum(buffer)) for buffer in arguments[:1])


def _switch_productions(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    names = scope.existing(arguments, scope.productions, "production")
    return Command(node.value[0].value, tuple(names))


def _set_base_levels(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    entries = []
    for entry in arguments:
        name, *numbers = form(entry, "(chunk level) or (chunk references creation-time)")
        _expect(node, len(numbers) in (1, 2), "(chunk level [creation-time]) ...")
        for chunk in scope.existing([name], scope.stored, "chunk in memory"):
            entries.append((chunk, *_base_level(numbers, scope)))
    return Command("SET-BASE-LEVELS", tuple(entries))


def _set_all_base_levels(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    _expect(node, len(arguments) in (1, 2), "level [creation-time]")
    return Command("SET-ALL-BASE-LEVELS", _base_level(arguments, scope))


def _base_level(nodes: Nodes, scope: Scope) -> tuple[Value, ...]:
    level, *created = map(_number, nodes)
    check_references(nodes[0], level, created[0] if created else 0, scope)
    return level, *created


def _pair_values(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    entries = []
    for entry in arguments:
        items = form(entry, "(one other number)")
        _expect(node, len(items) == 3, "(one other number) ...")
        if stranger := next((n for n in items[:2] if datum(n) not in scope.chunks), None):
            word = spell(datum(stranger))
            scope.ignore(stranger, f"{word:.40} is no chunk, so this is ignored. Define it above.")
        else:
            entries.append((items[0].value, items[1].value, _number(items[2])))
    return Command(node.value[0].value, tuple(entries))


def _numbers(usage: str, *counts: int) -> Callable[[Node, Nodes, Scope], Statement]:
    def parse(node: Node, arguments: Nodes, _: Scope) -> Statement:
        _expect(node, len(arguments) in counts, usage)
        return Command(node.value[0].value, tuple(map(_number, arguments)))

    return parse


def _set_cursor_position(node: Node, arguments: Nodes, scope: Scope) -> Statement | None:
    command = _numbers("x y", 2)(node, arguments, scope)
    installers = (Command("INSTALL-DEVICE", ("MOUSE",)), Command("START-HAND-AT-MOUSE", ()))
    if any(statement in installers for statement in scope.statements):
        return command
    scope.warn(node, "There is no mouse yet, so this is ignored. Put (start-hand-at-mouse) above.")
    return None


def _add_word_characters(node: Node, arguments: Nodes, _: Scope) -> Statement:
    letters = tuple(show(each.value, quote=False) for each in arguments if not each.is_form)
    _expect(node, [*map(len, letters)] == [1] * len(arguments), "#\\- ...")
    return Command("ADD-WORD-CHARACTERS", letters)


def _new_word_sound(node: Node, arguments: Nodes, _: Scope) -> Statement:
    _expect(node, len(arguments) in (1, 2) and type(arguments[0].value) is Text, '"word" [onset]')
    return Command("NEW-WORD-SOUND", (arguments[0].value, *map(_number, arguments[1:])))


def _install_device(node: Node, arguments: Nodes, scope: Scope) -> Statement:
    match tuple(map(datum, arguments)):
        case (("OPEN-EXP-WINDOW", *_),):  # An empty window, which brings these with it.
            for device in ["MICROPHONE", *(["MOUSE"] if scope.parameter(":NEEDS-MOUSE") else [])]:
                scope.statements.append(Command("INSTALL-DEVICE", (device,)))
            return Command("INSTALL-DEVICE", ("KEYBOARD",))
        case (("QUOTE", device),) if device in _DEVICES:
            return Command("INSTALL-DEVICE", (_DEVICES[device],))
    known = (" ".join(f'"{word.decode()}"' for word in device) for device in _DEVICES)
    raise TextError(node, "This device is not supported. Use '(" + ") or '(".join(known) + ").")


def _location_default(node: Node, arguments: Nodes, scope: Scope) -> Statement | None:
    command = node.value[0].value
    buffer = scope.buffers["VISUAL-LOCATION" if "VISLOC" in command else "AURAL-LOCATION"]
    tests = scope.slot_tests(arguments)
    for test, place in tests:
        if Variable in (type(test.slot), type(test.value)):
            raise TextError(place or node, "Variables belong in productions. Write a value.")
        if (slot := str(test.slot)).startswith(":") and slot not in buffer.request_parameters:
            remedy = scope.suggest(slot, [*buffer.request_parameters, *scope.slots], "Remove it.")
            problem = f"{slot.lower()} cannot be used here, so the whole command is ignored."
            scope.ignore(place or node, f"{problem} {remedy}")
            return None
        scope.check_slot(test.slot, place or node, buffer.request_parameters)
    return Command(command, tuple(tuple(test) for test, _ in tests))


def _expect(node: Node, holds: bool, usage: str) -> None:
    if not holds:
        shape = f"{node.value[0].value.lower()} {usage}".strip()
        raise TextError(node, f"This command has the wrong parts. Write ({shape}).")


def _number(node: Node) -> Value:
    if type(node.value) not in NUMBERS or abs(node.value) > 1e12:
        word = spell(datum(node))
        raise TextError(node, f"Expected a number here, not {word:.40}. Write one such as 0.5.")
    return node.value


COMMANDS: dict[str, Callable[[Node, Nodes, Scope], Statement | None]] = {
    "SGP": set_parameters,
    "SPP": set_parameters,
    "SDP": set_parameters,
    "ADD-DM": define_chunks,
    "DEFINE-CHUNKS": define_chunks,
    "MOD-CHUNK": _mod_chunk,
    "EXTEND-POSSIBLE-SLOTS": _extend_possible_slots,
    "GOAL-FOCUS": _goal_focus,
    "GOAL-FOCUS-FCT": _goal_focus,
    "SET-BUFFER-CHUNK": _set_buffer_chunk,
    "DECLARE-BUFFER-USAGE": _declare_buffer_usage,
    "PDISABLE": _switch_productions,
    "PENABLE": _switch_productions,
    "SET-BASE-LEVELS": _set_base_levels,
    "SET-ALL-BASE-LEVELS": _set_all_base_levels,
    "SET-SIMILARITIES": _pair_values,
    "ADD-SJI": _pair_values,
    "INSTALL-DEVICE": _install_device,
    "SET-VISLOC-DEFAULT": _location_default,
    "SET-AUDLOC-DEFAULT": _location_default,
    "ATTEND-VISUAL-COORDINATES": _numbers("x y", 2),
    "START-HAND-AT-MOUSE": _numbers("", 0),
    "SET-CURSOR-POSITION": _set_cursor_position,
    "NEW-TONE-SOUND": _numbers("frequency duration [onset]", 2, 3),
    "NEW-DIGIT-SOUND": _numbers("digit [onset]", 1, 2),
    "ADD-WORD-CHARACTERS": _add_word_characters,
    "NEW-WORD-SOUND": _new_word_sound,
}


_GOAL_STYLE = {
    ":QUERY": "GOAL-STYLE-QUERY",
    ":REQUEST": "GOAL-STYLE-REQUEST",
    ":BUFFER-MOD": "GOAL-STYLE-MOD-REQUEST",
}


def define_module(node: Node, scope: Scope) -> None:
    """Accept ACT-R's recipe for a goal-style module, and no other module."""
    match datum(node):
        case (_, str(name), (buffer,), None, *rest) if buffer == name and name not in scope.buffers:
            options = dict(zip(rest[::2], rest[1::2], strict=False))
            functions = {
                k: v for k, v in options.items() if k not in (":VERSION", ":DOCUMENTATION")
            }
            if functions == _GOAL_STYLE:
                scope.buffers[name] = GOAL_LIKE
                return
    recipe = " ".join(f"{option} {function}" for option, function in _GOAL_STYLE.items()).lower()
    message = f"Only new goal-style modules can be defined: (define-module g2 (g2) nil {recipe})."
    scope.report.add(node, message)


def require_extra(node: Node, scope: Scope) -> None:
    if datum(node)[1:] != (b"blending",):
        scope.report.add(node, 'The only extra that is supported is "blending". Remove this.')
