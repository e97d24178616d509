"""Finds aliasing off the correct path: states that look sound after a slip, and then end badly.

The right choice in such a state is the same either way, so the search for different best choices
misses it. But an agent that values a choice by the state that follows cannot blame the slip.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from workbench.learning.evaluation import Strategy
from workbench.learning.interface import Observation
from workbench.training.audit.comparison import FEWEST_SAMPLES
from workbench.training.audit.situations import Situation, general_tests, situation_reader
from workbench.training.player import History, Player

_NOISY_EPISODES, _TRIES_OF_EACH_SLIP, _MOST_REPORTED = 16, 6, 3
_FIRST_STEPS = 300  # Later slips cost more to get back to, and are much the same.
_USUALLY_SOUND = 0.9


class SlipAliasing(NamedTuple):
    """A state of the correct path that is also met after firing `slip` in place of `instead`."""

    state: Observation
    slip: int
    instead: int
    feature: str | None  # A test that tells the two apart.


class AnswerCounts(NamedTuple):
    """An episode's answers so far."""

    right: int
    wrong: int
    missed: int


class SlipSearch:
    """Follows the guide, then fires each rule out of turn and lets the guide go on.

    A moment ends well if the next answer is right, or with none to come, if the goal is reached.
    """

    def __init__(
        self, player: Player, guide: Strategy, met: Collection[Observation], noisy: bool
    ) -> None:
        self._player, self._guide, self._met, self._noisy = player, guide, met, noisy
        self._read = situation_reader(player.env.simulation)
        self._sound: defaultdict[Observation, list[Situation]] = defaultdict(list)
        self._visits: Counter[Observation] = Counter()
        self._failing: defaultdict[tuple[Observation, int, int], list[Situation]]
        self._failing = defaultdict(list)
        self._starts: defaultdict[tuple[int, int], list[tuple[History, AnswerCounts]]]
        self._starts = defaultdict(list)

    def follow_guide(self) -> None:
        for number in range(_NOISY_EPISODES if self._noisy else 1):
            self._follow(number)

    def try_slips(self) -> None:
        """Try every slip once before any again, in case the budget ends."""
        for attempt in range(_TRIES_OF_EACH_SLIP):
            for (slip, instead), starts in self._starts.items():
                if attempt < len(starts):
                    spread = max(1, len(starts) // _TRIES_OF_EACH_SLIP)
                    self._try(slip, instead, *starts[attempt * spread])

    def found(self) -> list[SlipAliasing]:
        """Return the best attested findings, one for each state."""
        found: dict[Observation, SlipAliasing] = {}
        for key, situations in sorted(self._failing.items(), key=lambda item: -len(item[1])):
            state = key[0]
            if len(situations) > self._noisy and state not in found:  # With noise, once is luck.
                found[state] = SlipAliasing(*key, self._separating(self._sound[state], situations))
        return list(found.values())[:_MOST_REPORTED]

    def _tally(self) -> AnswerCounts:
        presenter = self._player.env.presenter
        return AnswerCounts(presenter.correct, presenter.wrong, presenter.missed)

    def _went_well(self, before: AnswerCounts) -> bool:
        now = self._tally()
        no_error = (now.wrong, now.missed) == (before.wrong, before.missed)
        return no_error and (now.right > before.right or self._player.env.reached_goal)

    def _follow(self, number: int) -> None:
        player = self._player
        moments: list[tuple[History, Situation, int]] = []  # Since the last answer.
        before = AnswerCounts(0, 0, 0)
        for action in player.walk(number, self._guide):
            if self._tally() != before:
                self._note(moments, before)
                moments, before = [], self._tally()
            if player.env.steps > _FIRST_STEPS:
                return
            moments.append((player.history(), self._read(), action))
        self._note(moments, before)

    def _note(
        self, moments: Sequence[tuple[History, Situation, int]], before: AnswerCounts
    ) -> None:
        self._visits.update(history.state for history, _, _ in moments)
        for history, situation, action in moments if self._went_well(before) else ():
            self._sound[history.state].append(situation)
            for slip in history.matching:
                if slip != action:
                    self._starts[slip, action].append((history, before))

    def _looks_sound(self, state: Observation) -> bool:
        sound = len(self._sound.get(state, ()))
        return state in self._met and sound >= max(1, _USUALLY_SOUND * self._visits[state])

    def _try(self, slip: int, instead: int, history: History, before: AnswerCounts) -> None:
        player, first = self._player, None
        for _ in player.walk(history.number, self._guide, (*history.choices, slip)):
            if self._tally() != before:
                break
            if first is None and self._looks_sound(player.env.observation):
                first = player.env.observation, self._read()
        if not first or self._went_well(before):
            return
        is_miss = player.env.presenter.missed > before.missed
        if not (is_miss and first[1] in self._sound[first[0]]):  # Then it lost nothing but time.
            self._failing[first[0], slip, instead].append(first[1])

    def _separating(self, sound: list[Situation], failing: list[Situation]) -> str | None:
        if self._noisy and min(len(sound), len(failing)) < FEWEST_SAMPLES:
            return None
        for name, column in general_tests([*sound, *failing]):
            if set(column[: len(sound)]).isdisjoint(column[len(sound) :]):
                return name
        return None
