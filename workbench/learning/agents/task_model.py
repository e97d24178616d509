"""A model of a task, counted from experience, and the action values that follow from it."""

from collections.abc import Callable
from heapq import heappop, heappush
from math import inf

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.interface import Interface, Observation

_PRECISION = 1e-5  # A smaller change of value is not passed on.
_GROWTH = 1.1  # A familiar choice is valued again when its evidence has grown by this factor.


class StateRecord:
    """An observation that has been met, and what is known of each action offered there."""

    __slots__ = ("choices", "number", "observation", "q", "sources", "urgency", "value", "visits")

    def __init__(
        self, observation: Observation, number: int, interface: Interface, optimism: float
    ) -> None:
        self.observation, self.number = observation, number
        self.choices = {
            action: ActionRecord(self, action) for action in interface.offered(observation)
        }
        self.q = [optimism if a in self.choices else -inf for a in range(len(interface.actions))]
        self.value = optimism  # The best of `q`, as it was when last passed on to `sources`.
        self.sources: list[ActionRecord] = []  # The choices that have led here.
        self.urgency = 0.0  # The change for which it waits in the queue, if it does.
        self.visits = 0


class ActionRecord:
    """What has come of one action in one state. A try that ended the episode has no outcome."""

    __slots__ = ("action", "outcomes", "review_at", "reward", "state", "tries")

    def __init__(self, state: StateRecord, action: int) -> None:
        self.state, self.action = state, action
        self.tries = self.reward = self.review_at = 0.0
        self.outcomes: dict[StateRecord, float] = {}

    def add_outcome(self, following: StateRecord, count: float) -> None:
        if following not in self.outcomes:
            self.outcomes[following] = 0.0
            following.sources.append(self)
            self.review_at = 0.0
        self.outcomes[following] += count


class TaskModel:
    """A model of a task that is counted from experience, with its action values.

    Values are kept up to date by prioritised sweeping (Moore & Atkeson, 1993).
    """

    def __init__(self, interface: Interface, gamma: float, optimism: float) -> None:
        self._interface, self._gamma, self._optimism = interface, gamma, optimism
        self.states: dict[Observation, StateRecord] = {}
        self._changes: list[tuple[float, int, StateRecord]] = []  # A heap, largest first.

    def blank(self, observation: Observation) -> StateRecord:
        return StateRecord(observation, len(self.states), self._interface, self._optimism)

    def meet(self, observation: Observation) -> StateRecord:
        state = self.states.get(observation)
        if state is None:
            state = self.states[observation] = self.blank(observation)
        return state

    def record(self, choice: ActionRecord, reward: float, following: StateRecord | None) -> bool:
        """Count one try, and say whether it is news. `following` is None at an episode's end."""
        choice.tries += 1
        choice.reward += reward
        if following is not None:
            choice.add_outcome(following, 1)
        if choice.tries < choice.review_at:
            return False
        choice.review_at = choice.tries * _GROWTH
        self._revalue(choice)
        return True

    def _revalue(self, choice: ActionRecord) -> None:
        """Q(s, a) = mean reward + gamma * sum over s' of P(s' | s, a) * V(s')."""
        future = 0.0
        for following, count in choice.outcomes.items():
            future += count * following.value
        choice.state.q[choice.action] = (choice.reward + self._gamma * future) / choice.tries
        self._queue(choice.state)

    def _queue(self, state: StateRecord) -> None:
        change = abs(max(state.q) - state.value)
        if change > _PRECISION and change > 2 * state.urgency:  # Else its place is good enough.
            state.urgency = change
            heappush(self._changes, (-change, state.number, state))

    def plan(self, updates: int) -> None:
        """Pass changes of value back to the choices that lead to them, the largest first."""
        while self._changes and updates > 0:
            priority, _, state = heappop(self._changes)
            if -priority != state.urgency:  # It was queued again, further ahead.
                continue
            state.value, state.urgency = max(state.q), 0.0
            for choice in state.sources:
                self._revalue(choice)
            updates -= len(state.sources)

    def adopt(
        self, earlier: "TaskModel", translate: Callable[[Observation], Observation | None]
    ) -> None:
        """Take over the model of another task, in which the same choice may have led elsewhere.

        So all that is known of a choice counts as one try, and new experience soon outweighs it.
        """
        twins = {
            old: self.meet(observation)
            for old in earlier.states.values()
            if (observation := translate(old.observation)) is not None
        }
        for old, state in twins.items():
            state.value = old.value
        for old, state in twins.items():
            for action, known in old.choices.items():
                if known.tries and known.outcomes.keys() <= twins.keys():
                    choice = state.choices[action]
                    choice.tries += 1
                    choice.reward += known.reward / known.tries
                    for following, count in known.outcomes.items():
                        choice.add_outcome(twins[following], count / known.tries)
                    self._revalue(choice)
            self._queue(state)

    def to_arrays(self) -> Arrays:
        states = list(self.states.values())
        choices = [choice for state in states for choice in state.choices.values()]
        outcomes = [
            (number, following.number, count)
            for number, choice in enumerate(choices)
            for following, count in choice.outcomes.items()
        ]
        return {
            "states": np.array(list(self.states), np.int64),
            "q": np.array([state.q for state in states]),
            "value": np.array([state.value for state in states]),
            "urgency": np.array([state.urgency for state in states]),
            "visits": np.array([state.visits for state in states], np.int64),
            "choices": np.array([(c.tries, c.reward, c.review_at) for c in choices]),
            "outcomes": np.array(outcomes, np.float64),
        }

    def load(self, arrays: Arrays) -> None:
        self.states.clear()
        self._changes.clear()
        states = [self.meet(tuple(observation)) for observation in arrays["states"].tolist()]
        columns = (arrays[name].tolist() for name in ("q", "value", "urgency", "visits"))
        for state, *row in zip(states, *columns, strict=True):
            state.q, state.value, state.urgency, state.visits = row
            if state.urgency:
                heappush(self._changes, (-state.urgency, state.number, state))
        choices = [choice for state in states for choice in state.choices.values()]
        for number, following, count in arrays["outcomes"].tolist():
            choices[int(number)].add_outcome(states[int(following)], count)
        for choice, row in zip(choices, arrays["choices"].tolist(), strict=True):
            choice.tries, choice.reward, choice.review_at = row
