"""Finds what an agent should observe when the project lists nothing.

The features name no stimulus, so that they carry over to new ones, and the value of a withheld
test is never read. The mask already tells the agent about the conditions that the rules keep.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from workbench.engine.procedural.rule import Rule
from workbench.language.model import Model
from workbench.language.values import Value, Variable
from workbench.learning.features import Place, bound_places, buffer_kinds
from workbench.tasks.model_on_task import ModelOnTask


def default_features(model: ModelOnTask) -> list[str]:
    """Return the features to start with, as `learning.observe` would list them."""
    text = model.simulation.program.model
    written, withheld = _written_values(text), withheld_places(model)
    control = [place for place, values in written.items() if _are_constants(values)]
    emptied = [place for place, values in written.items() if None in values and len(values) > 1]
    requested = (action.buffer for p in text.productions for action in p.acted("+*"))
    features = [
        *map(str, control),
        *(f"{p} filled" for p in (*emptied, *withheld) if p.kind == "=" and p not in control),
        *(relation for rule in model.rules for relation in _relations(rule, control)),
        *(str(Place("?", buffer, "STATE")) for buffer in requested if buffer != "GOAL"),
        *(str(place) for place in withheld if place.kind == "?"),
    ]
    return list(dict.fromkeys(features)) or ["?goal.buffer"]


def _written_values(model: Model) -> dict[Place, set[Value]]:
    """Return the constants and variables that rules put into each slot."""
    kinds = buffer_kinds(model)
    written: defaultdict[Place, set[Value]] = defaultdict(set)
    for production in model.productions:
        for action in filter(None, [*production.acted("=@*+"), production.stack_action]):
            for _, slot, value in action.tests:
                if isinstance(slot, str) and kinds[action.buffer].modifiable:
                    written[Place("=", action.buffer, slot)].add(value)
    return written


def _are_constants(values: set[Value]) -> bool:
    return values != {None} and not any(isinstance(value, Variable) for value in values)


def _relations(rule: Rule, control: list[Place]) -> Iterator[str]:
    """Yield the comparison of each slot whose test the rule has lost with each that it binds."""
    for lost, other in product(_lost_places(rule), bound_places(rule)):
        if lost.kind == "=" and lost != other and lost not in control and other not in control:
            yield "{} = {}".format(*sorted((lost, other)))


def withheld_places(model: ModelOnTask) -> list[Place]:
    """Return the slots and queries of which some rule has lost a test."""
    return list(dict.fromkeys(place for rule in model.rules for place in _lost_places(rule)))


def _lost_places(rule: Rule) -> Iterator[Place]:
    for clause in rule.production.tested():
        for test in clause.tests:
            if isinstance(test.slot, str) and not any(test is step.test for step in rule.steps):
                yield Place(clause.kind, clause.buffer, test.slot)
