"""Reads features off a running model."""

from collections.abc import Callable, Sequence
from functools import partial

from workbench.engine import Simulation
from workbench.engine.declarative.search import passes
from workbench.engine.procedural.conditions import query_expression
from workbench.engine.procedural.source import Source
from workbench.language.values import Value
from workbench.learning.features import Feature, Place, Test, buffer_kinds
from workbench.learning.interface import Dimension
from workbench.learning.vocabulary import Vocabulary

SPARE_VALUES = 200  # Room for the values of a slot that cannot be listed beforehand.

_STATES = {"BUFFER": ["EMPTY", "FULL", "FAILURE"], "STATE": ["FREE", "BUSY", "ERROR"]}
_NEVER_FAIL = ("MANUAL", "VOCAL")


def compile_reader(
    simulation: Simulation, features: Sequence[Feature]
) -> Callable[[], tuple[Value, ...]]:
    """Return a function that gives the present value of each feature."""
    source = Source()
    values = "".join(f"{_expression(source, simulation, feature)}, " for feature in features)
    source.add(f"return ({values})")
    return source.build()


def dimension(name: str, feature: Feature, simulation: Simulation, known: Vocabulary) -> Dimension:
    """The values that a feature can take."""
    if not isinstance(feature, Place):
        return Dimension(name, [False, True])
    if feature.kind == "=":
        values, is_open = known.values(feature.buffer, feature.name)
        return Dimension(name, values, SPARE_VALUES if is_open else 0)
    if feature.name == "ERROR":
        return Dimension(name, [False, True])
    if feature.name == "STATE" and feature.buffer in _NEVER_FAIL:
        return Dimension(name, _STATES["STATE"][:2])
    answers = buffer_kinds(simulation.program.model)[feature.buffer].queries[feature.name]
    return Dimension(name, _STATES.get(feature.name) or list(dict.fromkeys([*answers, "NONE"])))


def _expression(source: Source, simulation: Simulation, feature: Feature) -> str:
    if not isinstance(feature, Place):
        return " and ".join(f"({_test(source, simulation, test)})" for test in feature)
    kind, name, slot = feature
    buffer = simulation.buffers[name]
    if kind == "=":
        return f"{source.constant(buffer)}.chunk.get({source.constant(slot)})"
    if slot == "ERROR":
        return f"{source.constant(buffer)}.error"
    if slot in _STATES:
        usual, *others = _STATES[slot]  # Written out, since a call at every step would show.
        tests = "".join(
            f"{source.constant(answer)}"
            f" if {query_expression(source, simulation.core, name, slot, answer)} else "
            for answer in others
        )
        return f"({tests}{source.constant(usual)})"
    return f"{source.constant(partial(simulation.core.modules[name].query, name, slot))}()"


def _test(source: Source, simulation: Simulation, test: Test) -> str:
    place, modifier, other = test
    if place.kind == "?":
        holds = query_expression(source, simulation.core, place.buffer, place.name, other)
        return f"not ({holds})" if modifier == "-" else holds
    actual = _expression(source, simulation, place)
    if not isinstance(other, Place):
        wanted = source.term(other)
    elif modifier == "=":  # As with a shared variable, two empty slots are not equal.
        return f"None is not {actual} == {_expression(source, simulation, other)}"
    else:
        wanted = _expression(source, simulation, other)
    if modifier == "=":
        return f"{actual} == {wanted}"
    return f"{source.constant(passes)}({source.constant(modifier)}, {actual}, {wanted})"
