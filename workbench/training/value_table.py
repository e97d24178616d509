"""An agent's action values, in the model's own words."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import WorkbenchError
from workbench.learning.agents.base import Agent
from workbench.learning.agents.neural import NeuralAgent
from workbench.learning.interface import Observation
from workbench.names import counted
from workbench.training.value_history import MOST_VALUES, ValueHistory, ValueRecorder

_QUERY = re.compile(r"\?([\w-]+)\.(?:state|buffer)(?: =)?")  # Its value says which it is.
_BLANK = ("nil", "no", "free", "empty")


class ValueTable(NamedTuple):
    features: tuple[str, ...]
    actions: tuple[str, ...]
    states: tuple[tuple[str, ...], ...]  # Each state's value of each feature.
    values: NDArray[Any]  # A row for each state. An action that is not offered has -inf.
    history: ValueHistory | None = None
    is_cut: bool = False  # Whether states may have been left out.

    def __repr__(self) -> str:
        states, actions = counted(len(self.states), "state"), counted(len(self.actions), "action")
        return f"<ValueTable of {states} and {actions}>"

    def state_name(self, row: int) -> str:
        pairs = zip(self.features, self.states[row], strict=True)
        return ", ".join(f"{feature} = {word}" for feature, word in pairs)

    def brief_names(self, rows: Iterable[int]) -> list[str]:
        """Return as little of each state as tells it from the others. The goal goes unnamed.

        That is its first feature, and of those that vary beside that one, all but the blank.
        """

        @cache
        def varying(first: tuple[str, ...]) -> list[int]:
            alike = zip(*[each for each in self.states if each[:1] == first], strict=True)
            return [at for at, words in enumerate(alike) if not at or len(set(words)) > 1]

        def name(state: tuple[str, ...]) -> str:
            places = (at for at in varying(state[:1]) if state[at] not in _BLANK or not at)
            return ", ".join(_in_few_words(self.features[at], state[at], at) for at in places)

        return [(name(self.states[row]) or "always") + self._offered(row) for row in rows]

    def _offered(self, row: int) -> str:
        """Name the rules that match, if only they tell a state from its neighbours."""
        if self.states[max(0, row - 1) : row + 2].count(self.states[row]) == 1:
            return ""
        pairs = zip(self.actions[:-1], self.values[row].tolist(), strict=False)
        rules = [rule for rule, value in pairs if value != -np.inf]
        return f"; {', '.join(rules) or 'no rule'} can fire"

    def code_of(self, row: int) -> Observation | None:
        """Return a row's state as the agent knows it, if it has a history."""
        history = self.history
        return history.states[history.rows.index(row)] if history and row in history.rows else None

    def recorded_rows(self) -> list[int]:
        """Return the rows that have a history."""
        if self.history is None:
            raise WorkbenchError(
                "This run has no history of its values, because an earlier version of the program"
                " stored it. Restore its settings and train again to get one."
            )
        return sorted(row for row in self.history.rows if row >= 0)

    def history_of(self, row: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return numbers of episodes, and the state's values after each, up to the present."""
        if row not in self.recorded_rows() or self.history is None:
            raise WorkbenchError(
                "This state has no history: it was met after the last sample, or after the first"
                f" {MOST_VALUES // len(self.actions):,} states, which are all that is recorded."
            )
        history, at = self.history, self.history.rows.index(row)
        taken = zip(history.episodes, history.samples, strict=True)
        values = {episode: sample[at] for episode, sample in taken if at < len(sample)}
        values[history.now] = self.values[row]
        return np.array(list(values)), np.array(list(values.values()))


def _in_few_words(feature: str, word: str, place: int) -> str:
    name = _QUERY.sub(r"\1", feature).replace("goal.", "").removesuffix(".value")
    if " " in feature:  # A test.
        return name if word == "yes" else f"not ({name})"
    if not place and word not in _BLANK:
        return word
    return f"{name} {word}"


def shown_states(agent: Agent[Any], most_rows: int | None = None) -> list[Observation]:
    """Return the state of each row of the agent's table. Those that it never met come last."""
    states = agent.states()[:most_rows]
    met = agent.met if isinstance(agent, NeuralAgent) else ()
    return sorted(states, key=lambda state: (state not in met, state)) if met else sorted(states)


def value_table(
    agent: Agent[Any], most_rows: int | None = None, recorder: ValueRecorder | None = None
) -> ValueTable:
    interface = agent.interface
    states = shown_states(agent, most_rows)
    return ValueTable(
        tuple(dimension.name for dimension in interface.dimensions),
        interface.actions,
        tuple(map(interface.words, states)),
        agent.values(states),
        recorder.history(states) if recorder else None,
        len(states) == most_rows,
    )
