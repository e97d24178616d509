"""What a model has defined so far, and the reading of slot lists against it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from workbench.language.architecture import Architecture
from workbench.language.model import Notes, Skipped, SlotTest, Statement
from workbench.language.reader import Node, Report, TextError, atoms_in, datum
from workbench.language.suggesting import Suggester
from workbench.language.values import Slots, Text, Value, Variable, names_a_chunk, spell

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
        self.statements: list[Statement] = []
        self.notes = Notes(report.text)
        self.buffers = dict(architecture.buffers)
        self.types = {
            name: {slot: value for slot, value in slots.items() if value is not None}
            for name, slots in architecture.chunk_types.items()
        }  # Each with its defaults.
        self.slots = {slot for slots in architecture.chunk_types.values() for slot in slots}
        self.slots.update(slot for _, slots in architecture.given_types for slot in slots)
        self.chunks = set(architecture.chunks)  # A symbol used as a slot value becomes one too.
        self.stored: set[str] = set()
        self.loose: set[str] = set()  # Symbols that reach a slot only during a run, if at all.
        self.productions: set[str] = set()
        self.is_fragment = False  # Whether code that is not run here may define part of the model.
        self.hooks: dict[str, list[Value]] = {}
        self.parameters: dict[str, tuple[Value, Node]] = {}  # What `sgp` has set, and where.
        self.rule_parameters: dict[str, dict[str, Value]] = {}  # What `spp` has set, by rule.
        self._numbers: Counter[str] = Counter()
        self.suggest = Suggester()

    def warn(self, node: Node, message: str) -> None:
        self.report.add(node, message, "warning")

    def ignore(self, node: Node, message: str) -> None:
        """Warn that something was meant to change the model and does not. Results repeat this."""
        self.warn(node, message)
        self.notes.ignored.append(Skipped(self.report.line_of(node.start), message))

    def leave_unread(self, node: Node) -> None:
        self.notes.unread.append([datum(word, True) for word in atoms_in(node)])

    def parameter(self, name: str, default: Value = None) -> Value:
        return self.parameters[name][0] if name in self.parameters else default

    def has_types(self, types: dict[str, Slots]) -> bool:
        """Return whether these chunk types are defined, with exactly these defaults."""
        # Strings that differ in case are equal, as are 1 and 1.0, but they print differently.
        return all(
            self.types.get(name) == slots and (not slots or repr(self.types[name]) == repr(slots))
            for name, slots in types.items()
        )

    def mention(self, values: Iterable[Value]) -> None:
        self.chunks.update(filter(names_a_chunk, values))

    def new_name(self, prefix: str) -> str:
        while (name := f"{prefix}{self._numbers[prefix]}") in self.chunks:
            self._numbers[prefix] += 1
        self.chunks.add(name)
        return name

    def known(self, node: Node, names: Collection[str], what: str) -> str:
        name = symbol(node, f"the name of a {what}")
        if name not in names:
            remedy = self.suggest(name, names, "Define it further up.", self.architecture.chunks)
            raise TextError(node, f"There is no {what} called {name.lower()}. {remedy}")
        return name

    def existing(self, nodes: Sequence[Node], names: Collection[str], what: str) -> list[str]:
        """Return the names that exist, and warn of the others, which ACT-R passes over."""
        found = []
        for node in nodes:
            if (name := symbol(node, f"the name of a {what}")) in names:
                found.append(name)
            else:
                remedy = self.suggest(name, names, "Define it further up.")
                problem = f"There is no {what} called {name.lower()}, so this is ignored."
                self.ignore(node, f"{problem} {remedy}")
        return found

    def buffer(self, name: str, node: Node) -> str:
        if name not in self.buffers:
            known = ", ".join(sorted(self.buffers)).lower()
            remedy = f"The buffers are {known}."
            remedy = self.suggest(name, self.buffers, remedy)
            raise TextError(node, f"There is no buffer called {name.lower()}. {remedy}")
        return name

    def defaults(self, node: Node) -> Slots:
        """Return the default values of the chunk type that a node names."""
        name = symbol(node, "the name of a chunk type")
        if name not in self.types:
            if name in dict(self.architecture.given_types):
                return {}
            if self.is_fragment and not self.suggest.value(name, self.types, slips_only=True):
                problem = f"No chunk type {name.lower()} is defined here, so it has no defaults."
                self.warn(node, f"{problem} Copy its chunk-type into the model.")
                self.notes.assumed_types.append(name)
                return self.types.setdefault(name, {})
            near = self.suggest.value(name, self.types, cutoff=0.8)
            own = self.types.keys() - self.architecture.chunk_types.keys()
            remedy = near or self.suggest(name, own, "Define it with chunk-type further up.")
            raise TextError(node, f"There is no chunk type called {name.lower()}. {remedy}")
        return self.types[name]

    def define_type(self, node: Node, arguments: Sequence[Node]) -> None:
        if not arguments:
            raise TextError(node, "This chunk type has no name. Write (chunk-type name slot ...).")
        title, *entries = arguments
        name_node, *parents = form(title, "(name (:include parent))") if title.is_form else [title]
        name = symbol(name_node, "the name of the chunk type")
        if name in self.types:
            message = f"The type {name.lower()} exists already, so this is ignored. Rename it."
            self.ignore(name_node, message)
            return
        own: Slots = {}  # A slot that is named again without a default loses its parent's.
        for entry in entries:
            if isinstance(entry.value, Text):
                continue
            has_default = entry.is_form and len(entry.value) == 2
            slot = symbol(entry.value[0] if has_default else entry, "a slot name or (slot default)")
            if slot in own or slot == "ISA":
                problem = "isa cannot be a slot" if slot == "ISA" else "This slot is named twice"
                self.report.add(entry, f"{problem}, so ACT-R refuses the type. Remove it.")
            own[slot] = datum(entry.value[1]) if has_default else None
        self.slots.update(own)
        self.notes.slot_order.extend(own)
        inherited: Slots = {}
        for parent in parents:
            if parent.head != ":INCLUDE" or len(parent.value) != 2:
                raise TextError(parent, "Name a parent type like (:include parent).")
            for slot, value in self.defaults(parent.value[1]).items():
                if inherited.get(slot, value) != value and slot not in own:
                    problem = f"The parents of {name.lower()} give {slot.lower()} two defaults."
                    remedy = f"Give the type its own, as in ({slot.lower()} {spell(value):.40})."
                    self.report.add(parent, f"{problem} {remedy}")
                inherited[slot] = value
        self.types[name] = {s: value for s, value in (inherited | own).items() if value is not None}

    def slot_values(self, items: Sequence[Node]) -> Slots:
        """Read `[isa type] slot value ...`, adding the type's defaults. A value may be None."""
        if (plain := self._plain_slot_values([item.value for item in items])) is not None:
            return plain
        slots: Slots = {}
        for test, node in self.slot_tests(items):
            if test.modifier != "=" or Variable in (type(test.slot), type(test.value)):
                message = "Tests and variables belong in productions. Write a slot and its value."
                raise TextError(node or items[0], message)
            self.check_slot(test.slot, node or items[0])
            slots[str(test.slot)] = test.value
        return slots

    def _plain_slot_values(self, words: list[Value]) -> Slots | None:
        """Read the usual case quickly: known slots, each with a constant. Otherwise return None."""
        defaults: Slots = {}
        if len(words) % 2 or list in map(type, words):
            return None
        if words and words[0] == "ISA":
            if words[1] not in self.types:
                return None
            defaults, words = self.types[words[1]], words[2:]
        slots = dict(zip(words[::2], words[1::2], strict=True))
        is_plain = self.slots.issuperset(slots) and self.slots.isdisjoint(MODIFIERS)
        if not is_plain or any(type(word) is str and word[:1] == "=" for word in words):
            return None
        return slots | {name: value for name, value in defaults.items() if name not in slots}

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
                raise self._unpaired(items)
            slot, value = items[at], items[at + 1]
            at += 2
            name = symbol(slot, "a slot name (is a value missing before it?)")
            if name == "ISA" and slot is items[0]:
                defaults = self.defaults(value)
            else:
                test = SlotTest(modifier, datum(slot, True), datum(value, not value.is_form))
                tests.append((test, Node(None, first.start, value.end)))
        # Only ruling a value out leaves the slot's default in place.
        mentioned = {t.slot for t, _ in tests if t.modifier != "-" or t.value is None}
        for name, default in defaults.items():
            if name not in mentioned:
                tests.append((SlotTest("=", name, default), None))
        return tests

    def _unpaired(self, items: Sequence[Node]) -> TextError:
        """Blame the first slot that is followed by a slot and then by something that is none."""
        words = [item for item in items if item.value not in MODIFIERS]
        is_slot = [type(word.value) is str and word.value in self.slots for word in words]
        if type(name := items[0].value) is str and name in self.types.keys() - self.slots:
            return TextError(
                items[0], f"{name.lower()} is a type. Did you mean isa {name.lower()}?"
            )
        first = 2 if words and words[0].value == "ISA" else 0
        for at in range(first, len(words) - 2, 2):
            if is_slot[at] and is_slot[at + 1] and not is_slot[at + 2]:
                return TextError(words[at], f"{spell(words[at].value)} has no value. Write one.")
        word = spell(datum(items[-1]))
        message = f"{word:.40} has no value. Slots and values come in pairs: check each."
        return TextError(items[-1], message)

    def check_slot(self, slot: str | Variable, node: Node, parameters: Sequence[str] = ()) -> None:
        if isinstance(slot, Variable) or slot in self.slots or slot in parameters:
            return
        if slot.startswith(":"):
            remedy = self.suggest(slot, parameters, "Remove it.")
            self.report.add(node, f"{slot.lower()} cannot be used here. {remedy}")
        elif self.notes.assumed_types:
            self.slots.add(slot)
        elif slot == "ISA":
            self.warn(node, "Here isa is an ordinary slot. To name a type, put it first.")
        elif slot[:1] in "-<>" and slot.lstrip("-<>=") in self.slots:
            name = slot.lstrip("-<>=")
            spaced = f"{slot.removesuffix(name)} {name}".lower()
            self.warn(node, f"This is read as a new slot. Did you mean {spaced}, with a space?")
            self.notes.doubted.add(slot)
        else:
            remedy = self.suggest(slot, self.slots, "Add it to a chunk-type further up.")
            self.warn(node, f"No chunk type has a slot called {slot.lower()}. {remedy}")
            self.notes.doubted.add(slot)
            self.slots.add(slot)
