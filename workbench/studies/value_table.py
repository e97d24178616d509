"""An agent's action values, in the model's own words."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from workbench.learning.agents.base import Agent
from workbench.learning.interface import Observation


class ValueTable(NamedTuple):
    features: tuple[str, ...]
    actions: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]  # Each state's value of each feature.
    values: NDArray[Any]  # A row for each state. An action that is not offered has -inf.


def shown_states(agent: Agent[Any], most_rows: int | None = None) -> list[Observation]:
    """The state of each row."""
    return sorted(agent.states()[:most_rows])


def value_table(agent: Agent[Any], most_rows: int | None = None) -> ValueTable:
    interface = agent.interface
    states = shown_states(agent, most_rows)
    return ValueTable(
        tuple(dimension.name for dimension in interface.dimensions),
        interface.actions,
        tuple(map(interface.words, states)),
        agent.values(states),
    )
