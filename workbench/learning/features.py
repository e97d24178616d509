"""The notation for what an agent observes, when it has won, and what is withheld.

goal.state    ?manual.state    retrieval.form filled    visual.value = "end" and goal.n < 3
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from itertools import islice
from typing import NamedTuple

from workbench.engine.architecture import ARCHITECTURE
from workbench.engine.procedural.rule import Rule, Withheld
from workbench.errors import SettingError, suggest
from workbench.language.architecture import GOAL_LIKE, BufferKind
from workbench.language.model import Clause, DefineChunks, Model
from workbench.language.reader import TextError, datum, read
from workbench.language.values import TRUE, Value, Variable, spell
from workbench.learning.problem import Problem
from workbench.tasks.trees import StructureSlots

_OPERATORS = {"=": "=", "==": "=", "!=": "-", "/=": "-", "<": "<", ">": ">", "<=": "<=", ">=": ">="}
_WORDS = {"FILLED": "-", "EMPTY": "="}


class Place(NamedTuple):
    """A buffer's slot (`kind` is =) or query (`kind` is ?)."""

    kind: str
    buffer: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind.strip('=')}{self.buffer}.{self.name}".lower()


class Test(NamedTuple):
    """A place compared with a constant or another place. The modifiers are a production's."""

    place: Place
    modifier: str
    other: Value


# The value at a place, or whether several tests all hold.
Feature = Place | list[Test]


def parse_feature(text: str, model: Model, key: str) -> Feature:
    """Read a feature from its text. `key` names the setting, for the message if it is wrong."""
    try:
        words = [datum(node) for node in read(text)]
        if len(words) == 1:
            return _place(words[0], model)
        parts: list[list[Value]] = [[]]
        for word in words:
            parts.append([]) if word == "AND" else parts[-1].append(word)
        return [_test(part, model) for part in parts]
    except (TextError, ValueError) as error:
        problem = error.message if isinstance(error, TextError) else error
        raise SettingError(key, f"“{text:.80}”: {problem}") from None


def parse_goal(text: str, model: Model) -> list[Test]:
    key = "rewards.goal_condition"
    goal = parse_feature(text, model, key) if text.strip() else None
    if not isinstance(goal, list):
        problem = (
            "Training needs a test that says when the task is done, like goal.state = done."
            " A task whose trials have correct answers needs none."
        )
        raise SettingError(key, problem)
    return goal


def parse_withheld(text: str, model: Model) -> Withheld:
    key = "learning.withheld"
    rule, _, written = text.rpartition(":")
    place = parse_feature(written, model, key)
    if not isinstance(place, Place):
        raise SettingError(key, f"“{text:.80}”: Name a slot without a value, like goal.state.")
    withheld = Withheld(rule.strip().upper() or None, *place)
    names = [production.name for production in model.productions]
    if withheld.rule and withheld.rule not in names:
        remedy = suggest(withheld.rule, names, "Remove this entry.")
        raise SettingError(key, f"There is no production called {rule.strip()}. {remedy}")
    if not any(
        withheld.covers(production, clause, test)
        for production in model.productions
        for clause in production.tested()
        for test in clause.tests
    ):
        raise SettingError(key, f"“{text:.80}”: No such condition is in the rules. Remove it.")
    return withheld


def parse_structure_slots(problem: Problem, model: Model) -> StructureSlots:
    """Where the settings say that the model holds its stack and its trees."""
    stack = tuple(_slot(text, model, "learning.stack") for text in problem.stack)
    if not problem.node_label:
        return StructureSlots(stack)
    label = _slot(problem.node_label, model, "learning.node_label")
    if not (problem.node_children or problem.node_parent):
        remedy = "Name the slots that link them, in node_children or node_parent."
        raise SettingError("learning.node_label", f"Nothing joins the nodes. {remedy}")

    def link(name: str, key: str) -> str:
        return _slot(name if "." in name else f"{label[0].lower()}.{name}", model, key)[1]

    children = tuple(link(name, "learning.node_children") for name in problem.node_children)
    parent = problem.node_parent and link(problem.node_parent, "learning.node_parent")
    return StructureSlots(stack, label, children, parent)


def _slot(text: str, model: Model, key: str) -> tuple[str, str]:
    place = parse_feature(text, model, key)
    if not isinstance(place, Place) or place.kind != "=":
        raise SettingError(key, f"“{text:.80}”: Name a slot without a value, like goal.top.")
    return place.buffer, place.name


def tested_places(model: Model) -> list[Place]:
    """Return the slots that rules compare with constants, and the queries that they make."""
    places = (
        Place(clause.kind, clause.buffer, test.slot)
        for production in model.productions
        for clause in production.tested()
        for test in clause.tests
        if isinstance(test.slot, str) and not isinstance(test.value, Variable)
    )
    return list(dict.fromkeys(places))


def bound_places(rule: Rule) -> list[Place]:
    """Return the slots whose values a rule puts in variables."""
    return [
        Place("=", part.buffer, test.slot)
        for part, test, binds in rule.steps
        if binds and test and isinstance(part, Clause) and isinstance(test.slot, str)
    ]


def buffer_kinds(model: Model) -> Mapping[str, BufferKind]:
    return {**ARCHITECTURE.buffers, **dict.fromkeys(model.extra_buffers, GOAL_LIKE)}


def _place(word: Value, model: Model) -> Place:
    if type(word) is not str or "." not in word:
        raise ValueError("Write a slot as buffer.slot, and a query as ?buffer.query.")
    buffer, _, name = word.lstrip("=?").partition(".")
    buffers = buffer_kinds(model)
    if buffer not in buffers:
        raise ValueError(f"There is no buffer {buffer.lower()}. {suggest(buffer, buffers)}")
    kind = "?" if word.startswith("?") else "="
    known = buffers[buffer].queries if kind == "?" else model.slots
    if name not in known:
        what = "query" if kind == "?" else "slot"
        remedy = suggest(name, known, "Check it against the model.")
        raise ValueError(f"There is no {what} {name.lower()}. {remedy}")
    return Place(kind, buffer, name)


def _test(words: list[Value], model: Model) -> Test:
    match words:
        case [left, word] if word in _WORDS:
            test = Test(_place(left, model), _WORDS[word], None)
        case [left, operator, right] if operator in _OPERATORS and not isinstance(right, tuple):
            start = right.lstrip("?").partition(".") if type(right) is str else ("", "")
            is_place = start[1] and start[0] in buffer_kinds(model)
            other = _place(right, model) if is_place else right
            test = Test(_place(left, model), _OPERATORS[operator], other)
        case _:
            raise ValueError("Write a test like goal.state = done, with spaces round the sign.")
    kind, buffer, name = test.place
    answers = buffer_kinds(model)[buffer].queries.get(name, ())
    if kind == "?" and (test.other not in answers or test.modifier not in ("=", "-")):
        raise ValueError(f"Compare this query, by = or !=, with: {', '.join(map(spell, answers))}.")
    if kind == "=" and type(test.other) is str and test.other not in _symbols(model):
        remedy = suggest(test.other, islice(_symbols(model), 5000), 'For text, write "quotes".')
        raise ValueError(f"The model never mentions {spell(test.other)}. {remedy}")
    return test


def _symbols(model: Model) -> Iterator[str]:
    """Every symbol that a slot could hold. Memory comes last, as it may be large."""
    yield from (TRUE, *ARCHITECTURE.chunks)
    for statement in sorted(model.statements, key=lambda each: isinstance(each, DefineChunks)):
        yield from _symbols_in(statement)


def _symbols_in(part: object) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif is_dataclass(part):
        yield from _symbols_in(tuple(getattr(part, field.name) for field in fields(part)))
    elif isinstance(part, tuple | dict):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _symbols_in(each)
