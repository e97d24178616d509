"""The reference model as an oracle."""

from workbench.engine import Simulation
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.rule import Selection


class WholeRules:
    """The model's rules with nothing withheld, matching against a running simulation's buffers.

    They are only asked what they would choose. None fires, so their utilities stay as written.
    """

    def __init__(self, simulation: Simulation) -> None:
        program, self._live_stack = simulation.program, simulation.procedural.stack
        whole = Simulation(program).procedural  # It never runs, so its rules are not tied to it.
        similarity = simulation.declarative.activation.similarity
        self._procedural = Procedural(
            simulation.core, simulation.vision, similarity, program.model.slots, whole.stack
        )
        for rule in whole.rules:
            self._procedural.add(rule)

    def resolve(self) -> Selection | None:
        if self._live_stack and self._procedural.stack:  # Expected gain needs the goal's value.
            self._procedural.stack.levels[-1].value = self._live_stack.value
        return self._procedural.resolve()
