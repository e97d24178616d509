"""Finds the states in which the greedy choice cannot fire, or another earns more."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import NamedTuple

from workbench.learning.evaluation import Strategy
from workbench.learning.interface import Observation
from workbench.training.audit.comparison import FEWEST_SAMPLES, TINY, clearly_positive
from workbench.training.player import History, Player

_PATH_EPISODES, _WANDERING_EPISODES, _SEARCHING_EPISODES = 30, 40, 600
_MOST_HISTORIES, _FIRST_LOOK, _MOST_PER_EPISODE = 24, 8, 2
_PATH_STEPS = 10_000


class Spurious(NamedTuple):
    state: Observation
    on_path: bool
    choice: int
    better: int | None  # None if the fault is that the choice cannot match.
    gain: float = 0.0
    by_discount: bool = False  # The better choice only puts costs off.


class SpuriousChoiceSearch:
    """Collects histories that lead to each state, and judges the greedy choice by replaying them.

    A state on the greedy path is judged by the histories of that path alone.
    """

    def __init__(
        self, player: Player, greedy: Strategy, met: Collection[Observation], noisy: bool
    ) -> None:
        self._player, self._greedy, self._met, self._noisy = player, greedy, set(met), noisy
        self._random = Random(0)
        self._histories: defaultdict[Observation, dict[History, int]] = defaultdict(dict)
        self.path: set[Observation] = set()
        self.judged: set[Observation] = set()
        self._reserve = 0.0  # Of the budget, for the states that are still to be judged.

    def follow_path(self) -> None:
        """Note moments of the greedy path. With noise they come from many episodes."""
        env, steps = self._player.env, 0
        for number in range(_PATH_EPISODES if self._noisy else 1):
            visits: Counter[Observation] = Counter()
            for action in self._player.walk(number, self._greedy):
                visits[env.observation] += 1
                if not self._noisy or visits[env.observation] <= _MOST_PER_EPISODE:
                    self._note(action, _MOST_HISTORIES)
            self.path.update(visits)
            if (steps := steps + env.steps) > _PATH_STEPS:
                return

    def explore(self) -> None:
        """Stray from the path as training did, then search for the states still missing."""
        for episode in range(_WANDERING_EPISODES * (4 if self._noisy else 1)):
            strategy = self._player.straying(self._greedy, 0.1 * (1 + episode % 4), self._random)
            self._wander(episode if self._noisy else 0, strategy)
        tried: Counter[Observation] = Counter()
        for episode in range(_SEARCHING_EPISODES):
            if all(map(self._is_known, self._met)) or not self._histories:
                return
            start = min(self._histories, key=tried.__getitem__)
            tried[start] += 1
            history = self._random.choice(list(self._histories[start]))
            strategy = self._player.at_random(self._random, self._random.choice((0, 0.5, 0.9, 1)))
            if self._noisy and episode % 2:  # Some states need stimuli that are not yet drawn.
                self._wander(_SEARCHING_EPISODES + episode, strategy)
            else:
                self._wander(history.number, strategy, history.choices)

    def _is_known(self, state: Observation) -> bool:
        return len(self._histories.get(state, ())) >= (FEWEST_SAMPLES if self._noisy else 1)

    def _wander(self, number: int, strategy: Strategy, after: Sequence[int] = ()) -> None:
        env = self._player.env
        for _ in self._player.walk(number, strategy, after):
            if env.observation not in self.path:
                self._note(None, _MOST_HISTORIES if self._noisy else _FIRST_LOOK)

    def _note(self, choice: int | None, most: int) -> None:
        env = self._player.env
        known = self._histories[env.observation]
        if len(known) < most:
            choice = self._greedy(env)(env.observation) if choice is None else choice
            known[self._player.history()] = choice

    def judge(self, gamma: float, on_path: bool) -> Iterator[Spurious]:
        """Find spurious choices. Those that need no replay come first, in case the budget ends."""
        states = [s for s in self._histories if s in self._met and (s in self.path) == on_path]
        states.sort(key=lambda state: any(h.matching for h in self._histories[state]))
        budget = self._player.budget
        for at, state in enumerate(states):
            self._reserve = budget.left * (1 - 1 / (len(states) - at))
            yield from self._judge_state(state, self._histories[state], gamma)

    def _judge_state(
        self, state: Observation, choices: dict[History, int], gamma: float
    ) -> Iterator[Spurious]:
        on_path, choice = state in self.path, Counter(choices.values()).most_common(1)[0][0]
        matching = {rule for history in choices for rule in history.matching}
        if choice != self._player.wait and choice not in matching:
            self.judged.add(state)
            yield Spurious(state, on_path, choice, None)
            return
        enough = FEWEST_SAMPLES if self._noisy and matching else 1
        gains = self._gains(choices, gamma) if len(choices) >= enough else []
        if len(gains) >= enough:
            self.judged.add(state)
        by_action = {a: [gain[a] for gain in gains] for a in (*sorted(matching), self._player.wait)}
        better = [a for a, gain in by_action.items() if clearly_positive(gain, self._noisy)]
        if better:
            best = max(better, key=lambda action: fmean(by_action[action]))
            plain = self._gains(choices, 1.0) if on_path and gamma < 1 else gains
            by_discount = sum(gain[best] for gain in plain) <= TINY
            yield Spurious(state, on_path, choice, best, fmean(by_action[best]), by_discount)

    def _gains(self, choices: dict[History, int], gamma: float) -> list[list[float]]:
        """For each history, how much more each action earns than the greedy one."""
        gains: list[list[float]] = []
        for history, choice in choices.items():
            if returns := self._player.returns(history, self._greedy, gamma):
                gains.append([value - returns[choice] for value in returns])
            if self._noisy and len(gains) == _FIRST_LOOK and max(map(max, gains)) <= TINY:
                break
            if len(gains) >= FEWEST_SAMPLES and self._player.budget.left < self._reserve:
                break
        return gains
