"""What a model has defined so far, and the reading of slot lists against it."""

from collections.abc import Sequence

from workbench.errors import suggest
from workbench.language.architecture import Architecture
from workbench.language.model import ChunkDefinition, SlotTest
from workbench.language.reader import Node, Report, TextError, datum
from workbench.language.values import Slots, Text, Variable, spell

MODIFIERS = ("=", "-", "<", ">", "<=", ">=")


def symbol(node: Node, what: str) -> str:
    if type(node.value) is not str:
        raise TextError(node, f"Expected {what} here, not {spell(datum(node)):.40}. Write a word.")
    return node.value


def form(node: Node, example: str) -> list[Node]:
    if not node.is_form or not node.value:
        raise TextError(node, f"Expected a list here. Write it like {example}.")
    items: list[Node] = node.value
    return items


class Scope:
    def __init__(self, architecture: Architecture, report: Report) -> None:
        self.architecture, self.report = architecture, report
        self.buffers = dict(architecture.buffers)
        self.types = dict(architecture.chunk_types)
        self.slots = {slot for slots in self.types.values() for slot in slots}
        self.chunks = set(architecture.chunks)
        self.stored: set[str] = set()
        self.mentioned: set[str] = set()  # A symbol used as a slot value becomes a chunk.
        self.productions: set[str] = set()

    def buffer(self, name: str, node: Node) -> str:
        if name not in self.buffers:
            known = ", ".join(sorted(self.buffers)).lower()
            remedy = suggest(name, self.buffers, f"The buffers are {known}.")
            raise TextError(node, f"There is no buffer called {name.lower()}. {remedy}")
        return name

    def type_slots(self, node: Node) -> Slots:
        name = symbol(node, "the name of a chunk type")
        if name not in self.types:
            remedy = suggest(name, self.types, "Define it with chunk-type further up.")
            raise TextError(node, f"There is no chunk type called {name.lower()}. {remedy}")
        return self.types[name]

    def define_type(self, node: Node, arguments: Sequence[Node]) -> None:
        if not arguments:
            raise TextError(node, "This chunk type has no name. Write (chunk-type name slot ...).")
        title, *slot_nodes = arguments
        name_node, *parents = form(title, "(name (:include parent))") if title.is_form else [title]
        name = symbol(name_node, "the name of the chunk type")
        if name in self.types:
            raise TextError(name_node, f"The type {name.lower()} exists already. Rename this one.")
        slots: Slots = {}
        for parent in parents:
            if parent.head != ":INCLUDE" or len(parent.value) != 2:
                raise TextError(parent, "Name a parent type like (:include parent).")
            for slot, default in self.type_slots(parent.value[1]).items():
                slots[slot] = slots.get(slot) if default is None else default
        for entry in slot_nodes:
            if entry.is_form and len(entry.value) == 2:
                slots[symbol(entry.value[0], "a slot name")] = datum(entry.value[1])
            elif not isinstance(entry.value, Text):
                slots.setdefault(symbol(entry, "a slot name, or (slot default),"), None)
        self.types[name] = slots
        self.slots.update(slots)

    def chunk(self, node: Node) -> ChunkDefinition:
        """Read `([name] ["doc"] [isa type] slot value ...)`."""
        items = form(node, "(name isa type slot value)")
        name = None
        documented = len(items) > 1 and isinstance(items[1].value, Text) and len(items) % 2 == 0
        documented = documented and items[0].value not in self.slots
        if len(items) % 2 or documented:
            name = self.new_chunk(items[0])
            items = items[1 + documented :]
        type_name = "CHUNK"
        slots: Slots = {}
        for slot_node, value in zip(items[::2], items[1::2], strict=True):
            slot = symbol(slot_node, "a slot name (is a value missing before it?)")
            if slot == "ISA":
                slots = {**self.type_slots(value), **slots}
                type_name = value.value
                continue
            if slot not in self.slots:
                remedy = suggest(slot, self.slots, "Add it to a chunk-type.")
                message = f"No chunk type has a slot called {slot.lower()}. {remedy}"
                self.report.add(slot_node, message, "warning")
                self.slots.add(slot)
            slots[slot] = datum(value)
        return ChunkDefinition(name, type_name, {s: v for s, v in slots.items() if v is not None})

    def new_chunk(self, node: Node) -> str:
        name = symbol(node, "the name of the chunk")
        if name in self.chunks:
            owner = "ACT-R" if name in self.architecture.chunks else "The model"
            raise TextError(node, f"{owner} already has a chunk called {name.lower()}. Rename it.")
        self.chunks.add(name)
        return name

    def slot_tests(self, items: Sequence[Node]) -> list[tuple[SlotTest, Node | None]]:
        """Read `[isa type] [modifier] slot value ...`, adding the type's defaults.

        Each test comes with a node that covers it; a default has none.
        """
        tests: list[tuple[SlotTest, Node | None]] = []
        defaults: Slots = {}
        at = 0
        while at < len(items):
            first = items[at]
            modifier = "="
            if type(first.value) is str and first.value in MODIFIERS:
                modifier, at = first.value, at + 1
            if at + 1 >= len(items):
                word = spell(datum(items[-1]))
                message = f"{word:.40} has no value. Slots and values come in pairs: check each."
                raise TextError(items[-1], message)
            slot, value = items[at], items[at + 1]
            at += 2
            if symbol(slot, "a slot name (is a value missing before it?)") == "ISA":
                defaults = self.type_slots(value)
            else:
                test = SlotTest(modifier, datum(slot, True), datum(value, not value.is_form))
                tests.append((test, Node(None, first.start, value.end)))
        mentioned = {test.slot for test, _ in tests}
        for name, default in defaults.items():
            if default is not None and name not in mentioned:
                tests.append((SlotTest("=", name, default), None))
        return tests

    def check_slot(self, slot: str | Variable, node: Node, parameters: Sequence[str] = ()) -> None:
        if isinstance(slot, Variable) or slot in self.slots or slot in parameters:
            return
        if slot.startswith(":"):
            remedy = suggest(slot, parameters, "Remove it.")
            self.report.add(node, f"{slot.lower()} cannot be used here. {remedy}")
        else:
            remedy = suggest(slot, self.slots, "Add it to a chunk-type further up.")
            self.report.add(node, f"No chunk type has a slot called {slot.lower()}. {remedy}")
