"""Says what each word of a command is: a slot, a chunk, a variable and so on."""

from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from workbench.language.layout import RULES
from workbench.language.productions import clauses, is_header
from workbench.language.reader import DEFINERS, Node
from workbench.language.scope import MODIFIERS

Kind = Literal[
    "command", "rule", "type", "slot", "chunk", "variable", "header", "buffer",
    "query", "answer",  # The two halves of `state free`.
    "parameter", "argument",  # Those of `:lf 0.1`.
    "function", "quoted",  # In Lisp. A quoted symbol could name anything.
]  # fmt: skip

_SLOT_LISTS = (":IGNORE-SLOTS", ":DO-NOT-GENERALIZE")
# What the leading arguments of each command name. The last goes for any more.
_NAMING: dict[str, tuple[Kind, ...]] = {
    "PDISABLE": ("rule",), "PENABLE": ("rule",), "PP": ("rule",), "WHYNOT": ("rule",),
    "DM": ("chunk",), "WHYNOT-DM": ("chunk",), "PPRINT-CHUNKS": ("chunk",),
    "PPRINT-CHUNKS-PLUS": ("chunk",), "PPRINT-CHUNK-TYPE": ("type",),
    "SET-BASE-LEVELS": ("chunk",), "SET-SIMILARITIES": ("chunk",), "ADD-SJI": ("chunk",),
    "EXTEND-POSSIBLE-SLOTS": ("slot",), "DECLARE-BUFFER-USAGE": ("buffer", "type", "slot"),
    "CHUNK-SLOT-VALUE": ("chunk", "slot"), "SET-CHUNK-SLOT-VALUE": ("chunk", "slot", "chunk"),
}  # fmt: skip
# These take slots and values, for the buffer given here.
_SPECIFYING = {
    "SET-VISLOC-DEFAULT": "+VISUAL-LOCATION>",
    "SET-AUDLOC-DEFAULT": "+AURAL-LOCATION>",
    "MOD-FOCUS": "=GOAL>",
    "SDM": "",
}


class Use(NamedTuple):
    """One occurrence of a word, with its role. A string or a number counts as a nameless chunk."""

    kind: Kind
    node: Node
    defines: bool = False
    within: str = ""  # The header of its clause, the command of a parameter, or a slot's type.
    slot: str = ""  # The slot, query or parameter that a value is given for.
    chunk_type: str = ""  # What `isa` or `cmd` says.

    @property
    def name(self) -> str:
        return self.node.value if type(self.node.value) is str else ""

    @property
    def buffer(self) -> str:
        return buffer_of(self.within)


def buffer_of(header: str) -> str:
    return "GOAL" if header in ("!PUSH!", "!POP!") else header[1:-1] if header[-1:] == ">" else ""


def pairs(items: Sequence[Node]) -> Iterator[tuple[Node | None, Node, Node | None]]:
    """Yield each modifier, slot and value. The last value may be missing."""
    rest = iter(items)
    for item in rest:
        modifier = item if type(item.value) is str and item.value in MODIFIERS else None
        if slot := next(rest, None) if modifier else item:
            yield modifier, slot, next(rest, None)


def uses(command: Node, slots: Container[str] | None = None) -> Iterator[Use]:
    """Return the role of each word in a command.

    Given the model's `slots`, it tells a chunk's name from a slot even if a value is missing.
    """
    if not command.head:
        return _lisp(command.value, slots)
    return _command(command.value[0], command.value[1:], slots)


def _command(head: Node, items: list[Node], slots: Container[str] | None) -> Iterator[Use]:
    name = head.value.removesuffix("-FCT")
    computed = name != head.value or name in ("SET-BUFFER-CHUNK", "EXTEND-POSSIBLE-SLOTS")
    if computed and not all(item.head == "QUOTE" or not item.is_form for item in items):
        name = ""
    elif computed:
        items = [item.value[-1] if item.is_form else item for item in items]
        if len(items) == 1 and items[0].is_form and name != "GOAL-FOCUS":
            items = items[0].value
    found: Iterator[Use]
    if name in RULES:
        found = _rule(items, slots)
    elif name == "CHUNK-TYPE":
        found = _type(items)
    elif name in DEFINERS:
        found = (use for item in items for use in _chunk(item, slots))
    elif name in ("SGP", "SPP", "SDP"):
        found = _parameters(name, items)
    elif name in ("GOAL-FOCUS", "SET-BUFFER-CHUNK", "MOD-CHUNK"):
        found = _placed(name, items)
    elif name in _SPECIFYING:
        found = _slots(items, _SPECIFYING[name])
    elif name in _NAMING:
        kinds = _NAMING[name]
        found = (
            use
            for at, item in enumerate(items)
            for use in _words([item], kinds[min(at, len(kinds) - 1)])
        )
    else:
        yield _word("function", head)
        yield from _call(head.value, items, slots)
        return
    yield Use("command", head)
    yield from found


def _word(kind: Kind, node: Node, *details: bool | str) -> Use:
    value = node.value
    is_variable = type(value) is str and value[:1] == "=" and len(value) > 1
    return Use("variable" if is_variable else kind, node, *details)  # type: ignore[arg-type]


def _words(nodes: Sequence[Node], kind: Kind) -> Iterator[Use]:
    for node in nodes:
        if node.is_form:
            yield from _words(node.value[node.head == "QUOTE" :], kind)
        else:
            yield _word(kind, node)


def _rule(items: list[Node], slots: Container[str] | None) -> Iterator[Use]:
    if items and not items[0].is_form and not is_header(items[0]):
        yield Use("rule", items[0], True)
    acting = False
    for header, rest in clauses(items):
        word = header.value
        yield Use("header", header)
        if word == "==>":
            acting = True
        elif word == "!OUTPUT!":  # Words that are no variables are only printed.
            is_list = len(rest) == 1 and rest[0].is_form
            yield from _lisp(rest[0].value if is_list else rest, slots)
        elif not buffer_of(word):
            bound = word.endswith("BIND!") and rest
            names = (rest[0].value if rest[0].is_form else rest[:1]) if bound else ()
            yield from (use._replace(defines=True) for use in _words(names, "quoted"))
            yield from _lisp(rest[bool(bound) :], slots)
        elif len(rest) == 1 and acting and word != "!POP!" and slots is None:
            yield _word("chunk", rest[0], False, word)
        else:
            fails = word == "!POP!" and len(rest) % 2 == 1 and rest[0].value == "FAILURE"
            yield from _slots(rest[fails:], word, binds=not acting and word[0] == "=")


def _slots(items: Sequence[Node], header: str, binds: bool = False) -> Iterator[Use]:
    chunk_type = ""
    for modifier, slot, value in pairs(items):
        name = slot.value if type(slot.value) is str else ""
        if name == "ISA" and slot is items[0]:
            if value and type(value.value) is str:
                chunk_type = value.value
                yield Use("type", value, False, header)
            continue
        kinds: tuple[Kind, Kind] = ("slot", "chunk")
        if header[:1] == "?":
            kinds = "query", "answer"
        elif name[:1] == ":":
            kinds = "parameter", "chunk" if name == ":NEAREST" else "argument"
        if name:
            yield _word(kinds[0], slot, False, header, "", chunk_type)
        if value is None:
            continue
        if value.is_form or name in _SLOT_LISTS:
            yield from _words([value], "slot" if name in _SLOT_LISTS else "chunk")
        else:
            defines = binds and (modifier is None or modifier.value == "=")
            use = _word(kinds[1], value, False, header, name, chunk_type)
            yield use._replace(defines=True) if defines and use.kind == "variable" else use
            chunk_type = use.name if name == "CMD" else chunk_type


def _type(items: list[Node]) -> Iterator[Use]:
    heading = items[0].value if items and items[0].is_form else items[:1]
    if not heading or type(heading[0].value) is not str:
        return
    title, *parents = heading
    yield Use("type", title, True)
    for parent in parents:
        included = _words(parent.value[1:], "type") if parent.head == ":INCLUDE" else ()
        yield from (use._replace(within=title.value) for use in included)
    for item in items[1:]:
        slot, *default = item.value or [item] if item.is_form else [item]
        if type(slot.value) is str:
            yield Use("slot", slot, True, title.value)
            yield from (use._replace(slot=slot.value) for use in _words(default, "chunk"))


def _chunk(entry: Node, slots: Container[str] | None) -> Iterator[Use]:
    items = entry.value if entry.is_form else [entry]
    start = next((at for at, item in enumerate(items[:3]) if item.value == "ISA"), None)
    if start is None:
        by_name = slots is not None and entry.head and len(items) > 1
        start = entry.head not in (slots or ()) if by_name else len(items) % 2
    if start:
        yield Use("chunk", items[0], True)
    yield from _slots(items[start:], "")


def _placed(command: str, items: list[Node]) -> Iterator[Use]:
    """Yield the words of a command that takes a chunk by its name or by its slots."""
    header = "=GOAL>" if command == "GOAL-FOCUS" else ""
    if command == "SET-BUFFER-CHUNK" and items:
        yield Use("buffer", items[0])
        header, items = f"={items[0].value}>", items[1:]
    for chunk in items[:1]:
        yield from _slots(chunk.value, header) if chunk.is_form else [Use("chunk", chunk)]
    if command == "MOD-CHUNK":
        yield from _slots(items[1:], "")


def _parameters(command: str, items: list[Node]) -> Iterator[Use]:
    parameter = ""
    targets = command != "SGP"  # They come before the first parameter.
    for item in items:
        if type(item.value) is str and item.value[:1] == ":":
            parameter, targets = item.value, False
            yield Use("parameter", item, False, command)
        elif parameter:
            if parameter in (":SIMILARITIES", ":SJIS"):
                yield from _words([item], "chunk")
            elif not item.is_form:
                yield Use("argument", item, False, command, parameter)
            parameter = ""
        elif item.is_form:
            yield from _parameters(command, item.value)
        elif targets:
            yield Use("rule" if command == "SPP" else "chunk", item, False, command)
        else:
            yield Use("parameter", item, False, command)


def _call(function: str, items: list[Node], slots: Container[str] | None) -> Iterator[Use]:
    if function in ("QUOTE", "BACKQUOTE"):
        yield from _words(items, "quoted")
    elif function == "EVAL" and items and items[0].head in ("QUOTE", "BACKQUOTE"):
        yield from _lisp(items[0].value[1:], slots)
    elif function == "CASE":
        yield from _lisp(items[:1], slots)
        for branch in (item.value for item in items[1:] if item.is_form):
            yield from _words(branch[:1], "quoted")
            yield from _lisp(branch[1:], slots)
    elif function in ("LET", "LET*") and items and items[0].is_form:
        for binding in items[0].value:
            yield from _lisp(binding.value[1:] if binding.is_form else (), slots)
        yield from _lisp(items[1:], slots)
    else:
        yield from _lisp(items[2:] if function == "DEFUN" else items, slots)


def _lisp(nodes: Sequence[Node], slots: Container[str] | None) -> Iterator[Use]:
    for node in nodes:
        if node.is_form:
            yield from uses(node, slots)
        elif (use := _word("quoted", node)).kind == "variable":
            yield use


class WrittenCondition(NamedTuple):
    """One slot test or query of a rule, and its span in the text."""

    rule: str
    place: str  # As the settings write it: goal.state, or ?manual.state.
    start: int
    end: int


def conditions(rule: Node) -> Iterator[WrittenCondition]:
    """Yield a rule's tests that can be withheld: all but `isa` and those of a variable slot."""
    for header, items in clauses(rule.value[2:]):
        if header.value == "==>":
            return
        for modifier, slot, value in pairs(items) if header.value[0] in "=?" else ():
            if value and type(slot.value) is str and slot.value != "ISA" and slot.value[:1] != "=":
                place = f"{header.value[:-1].removeprefix('=')}.{slot.value}".lower()
                yield WrittenCondition(
                    str(rule.value[1].value), place, (modifier or slot).start, value.end
                )
