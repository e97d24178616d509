"""Reads features off a running model."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from workbench.engine import Simulation
from workbench.engine.declarative.search import passes
from workbench.engine.procedural.conditions import query_expression
from workbench.engine.procedural.source import Source
from workbench.engine.vision.features import Feature as VisualFeature
from workbench.errors import SettingError
from workbench.language.slot_values import SlotValues, filled_by_code
from workbench.language.values import Value
from workbench.learning.default_features import default_features
from workbench.learning.features import (
    Feature,
    Place,
    Test,
    buffer_kinds,
    parse_feature,
)
from workbench.learning.interface import Dimension, Interface, Observation
from workbench.learning.problem import Problem
from workbench.tasks.model_on_task import ModelOnTask

SPARE_VALUES = 200  # Room for the values of a slot that cannot be listed beforehand.
SPARE_FEATURES = 6  # Room for those that training adds, if the project lists none.

_STATES = {"BUFFER": ["EMPTY", "FULL", "FAILURE"], "STATE": ["FREE", "BUSY", "ERROR"]}
_NEVER_FAIL = ("MANUAL", "VOCAL")


class _Codes(dict[tuple[Value, ...], Observation]):
    def __init__(self, interface: Interface) -> None:
        self._dimensions, self._spare = interface.dimensions, (0,) * interface.spare

    def __missing__(self, values: tuple[Value, ...]) -> Observation:
        pairs = zip(self._dimensions, values, strict=True)
        return self.setdefault(values, (*(each.code(value) for each, value in pairs), *self._spare))


class Observer:
    """Reads the observed features off a running model.

    `read()` gives the value of each observed feature now, and `codes` turns them into codes.
    """

    def __init__(
        self,
        model: ModelOnTask,
        problem: Problem,
        actions: tuple[str, ...],
        interface: Interface | None = None,
    ) -> None:
        self._simulation = simulation = model.simulation
        if interface is None:
            known = slot_values(simulation, model.presenter.every_feature())
            names = problem.observe or default_features(model)
            dimensions = tuple(dimension(n, self._parsed(n), simulation, known) for n in names)
            spare = 0 if problem.observe else SPARE_FEATURES
            interface = Interface(dimensions, actions, bool(problem.masking), spare)
        self.interface = interface
        self._compile()

    def _parsed(self, name: str) -> Feature:
        return parse_feature(name, self._simulation.program.model, "learning.observe")

    def _compile(self) -> None:
        self._dimensions = self.interface.dimensions
        features = [self._parsed(each.name) for each in self._dimensions]
        self.read = compile_reader(self._simulation, features)
        self.codes = _Codes(self.interface)

    def update(self) -> None:
        """Follow the interface, if features have been added to it."""
        if self._dimensions is not self.interface.dimensions:
            self._compile()

    def get_state(self) -> dict[str, Any]:
        words = [each.words for each in self.interface.dimensions]
        return {"words": words, "added": list(self.interface.added)}

    def set_state(self, state: dict[str, Any]) -> None:
        added = state.get("added", ())
        try:
            if any(isinstance(self._parsed(name), Place) for name in added):
                raise ValueError("An added feature must be a test.")
        except SettingError as error:  # The fault is the state's, not a setting's.
            raise ValueError(str(error)) from None
        self.interface.set_added(added)
        for each, words in zip(self.interface.dimensions, state["words"], strict=True):
            each.words[:] = words
        self.update()


def compile_test(simulation: Simulation, tests: list[Test]) -> Callable[[], bool]:
    """Return a function that says whether all the tests hold now."""
    source = Source()
    source.add(f"return {_expression(source, simulation, tests)}")
    return source.build()


def compile_reader(
    simulation: Simulation, features: Sequence[Feature]
) -> Callable[[], tuple[Value, ...]]:
    """Return a function that gives the present value of each feature."""
    source = Source()
    values = "".join(f"{_expression(source, simulation, feature)}, " for feature in features)
    source.add(f"return ({values})")
    return source.build()


def slot_values(simulation: Simulation, on_screen: Iterable[VisualFeature] | None) -> SlotValues:
    """Analyse a model, given all that its task can show. None means a task that may do anything."""
    model = simulation.program.model
    shown = ("VISUAL", "VISUAL-LOCATION")
    known: dict[tuple[str, str], list[Value]] = {
        (buffer, slot): [] for buffer in shown for slot in model.buffers[buffer].slots
    }
    del known["VISUAL", "SCREEN-POS"]  # It holds the name of a new chunk.
    for feature in on_screen or ():
        for buffer, chunk in zip(shown, (feature.content, feature.location), strict=True):
            for slot, value in chunk.items():
                known.setdefault((buffer, slot), []).append(value)
    return SlotValues(model, known, filled_by_code(model, on_screen is None))


def dimension(name: str, feature: Feature, simulation: Simulation, known: SlotValues) -> Dimension:
    """Return the values that a feature can take."""
    if not isinstance(feature, Place):
        return Dimension(name, [False, True])
    if feature.kind == "=":
        slot = feature.buffer, feature.name
        spare = SPARE_VALUES if known.is_open(slot) else 0
        return Dimension(name, [None, *known.values(slot)], spare)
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
