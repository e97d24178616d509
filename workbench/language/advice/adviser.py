"""What the checks of a whole model share."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.language.model import Clause, Model, SlotTest, Span
from workbench.language.reader import Node, Report
from workbench.language.suggesting import Suggester
from workbench.language.values import Value


@dataclass(frozen=True, slots=True)
class ModelContext:
    """What a project's tasks, lexicons and agent give its model, which the checks allow for."""

    words: frozenset[Value] | None = None  # All that the screens show, if that is known.
    stimulus_slots: frozenset[str] = frozenset()  # Further slots of what is seen.
    memory_slots: frozenset[str] = frozenset()  # Those of the chunks that lexicons add.
    switches: frozenset[str] = frozenset()  # The parameters that the agent sets for itself.
    has_code: bool = False  # A task's program may supply any function, goal or memory.


class Adviser:
    """A model's rules, indexed for the checks, and the warnings that those have given."""

    def __init__(self, model: Model, context: ModelContext) -> None:
        self.model, self.context, self.notes = model, context, model.notes
        self.report = Report(model.notes.text)
        self.suggest = Suggester()
        rules = {rule.name: rule for rule in model.productions}
        self.rules = [rule for name, rule in rules.items() if name not in self.notes.faulty]
        self.unread = {word for words in model.notes.unread for word in words}
        self.goal_like = [name for name, kind in model.buffers.items() if kind.modifiable]
        # The rules' clauses, by kind and buffer.
        self.conditions: defaultdict[tuple[str, str], list[Clause]] = defaultdict(list)
        self.actions: defaultdict[tuple[str, str], list[Clause]] = defaultdict(list)
        for rule in self.rules:
            for side, index in ((rule.conditions, self.conditions), (rule.actions, self.actions)):
                for part in side:
                    if isinstance(part, Clause):
                        index[part.kind, part.buffer].append(part)

    def warn(self, span: Span, message: str) -> None:
        self.report.add(Node(None, *span), message, "warning")


def placed_tests(clause: Clause) -> Iterator[tuple[SlotTest, Span]]:
    """Yield each test with its place in the text. A type's defaults are placed at the header."""
    for test, span in zip(clause.tests, clause.spans, strict=True):
        yield test, span or clause.header
