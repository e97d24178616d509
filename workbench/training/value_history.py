"""How an agent's values changed in training, in bounded room and time for a run of any length."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays
from workbench.learning.interface import Observation

MOST_SAMPLES = 256
_EVEN_SAMPLES = 100  # Over a whole run.
_EARLY_GROWTH = 8  # At first, a gap is this many times shorter than the run so far.
MOST_VALUES = 20_000  # In a sample. States that are met after it is full have no history.
_MOST_KEPT = 500_000  # Values in all samples: 4 MB.
# Reading a value takes about a hundredth of a step's time. After the first few, which take
# milliseconds, each must be paid for by steps of training.
_FREE_VALUES, _STEPS_PER_VALUE = 300_000, 2


class ValueHistory(NamedTuple):
    """Samples of a table of values. States are in the order met, so later samples are longer."""

    states: tuple[Observation, ...]
    rows: tuple[int, ...]  # Each state's row in the table as it is now, or -1.
    episodes: tuple[int, ...]  # How many were finished at each sample.
    samples: tuple[NDArray[Any], ...]
    now: int  # How many are finished for the table itself.
    gap: int  # The least number of episodes from one sample to the next.
    read: int  # Values, in all samples ever taken.

    def to_arrays(self) -> Arrays:
        return {
            "states": np.array(self.states, np.int64),
            "rows": np.array(self.rows, np.int64),
            "episodes": np.array(self.episodes, np.int64),
            "sizes": np.array([len(sample) for sample in self.samples], np.int64),
            "values": np.concatenate(self.samples) if self.samples else np.empty(0),
            "progress": np.array([self.now, self.gap, self.read], np.int64),
        }


def history_of(arrays: Arrays) -> ValueHistory:
    """Read what `to_arrays` gave. Raise ValueError, KeyError or TypeError if it is damaged."""
    states, rows, episodes, sizes, progress = (
        arrays[name].astype(np.int64, casting="safe")
        for name in ("states", "rows", "episodes", "sizes", "progress")
    )
    if not (
        rows.shape == (len(states),)
        and sizes.shape == episodes.shape == (min(len(sizes), MOST_SAMPLES),)
        and progress.shape == (3,)
        and sizes.sum() == len(arrays["values"])
        and ((sizes >= 0) & (sizes <= len(states))).all()
    ):
        raise ValueError
    return ValueHistory(
        tuple(map(tuple, states.tolist())),
        tuple(rows.tolist()),
        tuple(episodes.tolist()),
        tuple(np.split(arrays["values"], sizes.cumsum())[:-1]),
        *progress.tolist(),
    )


class ValueRecorder:
    """Samples an agent's values during training.

    Samples come closely at first, then evenly. If they fill their room, every other one goes.

    It counts episodes and steps, never time, so a run's history is as repeatable as the run.
    """

    def __init__(self, agent: Agent[Any], lengths: Sequence[int], planned_episodes: int) -> None:
        """`lengths` grows by the steps of each episode."""
        self._agent, self._lengths = agent, lengths
        self._most_states = max(1, MOST_VALUES // len(agent.interface.actions))
        self._states: dict[Observation, None] = {}
        self._episodes: list[int] = []
        self._samples: list[NDArray[Any]] = []
        self._gap, self._read = 1, 0
        self._even_gap = planned_episodes // _EVEN_SAMPLES
        self.due = 1  # After this many episodes.
        self._counted = self._steps = 0

    def resume_from(self, history: ValueHistory) -> None:
        self._states = dict.fromkeys(history.states)
        self._episodes, self._samples = list(history.episodes), list(history.samples)
        self._gap, self._read = history.gap, history.read
        self._schedule()

    def _schedule(self) -> None:
        last = self._episodes[-1] if self._episodes else 0
        self.due = last + max(self._gap, min(last // _EARLY_GROWTH, self._even_gap))

    def sample(self) -> None:
        """Take a sample between episodes, once it is `due`. A large table's may be put off."""
        episode = len(self._lengths)
        if self._read > _FREE_VALUES:
            self._steps += sum(self._lengths[self._counted :])
            self._counted = episode
            if self._read > _FREE_VALUES + self._steps // _STEPS_PER_VALUE:
                return
        if (room := self._most_states - len(self._states)) > 0:
            new = [state for state in self._agent.states() if state not in self._states]
            self._states.update(dict.fromkeys(islice(new, room)))
        sample = self._agent.values(list(self._states))
        self._read += sample.size
        self._episodes.append(episode)
        self._samples.append(sample)
        if len(self._samples) >= min(MOST_SAMPLES, _MOST_KEPT // max(1, sample.size)):
            self._episodes, self._samples = self._episodes[::2], self._samples[::2]
            self._gap = max(1, episode // len(self._samples))
        self._schedule()

    def history(self, shown: Sequence[Observation]) -> ValueHistory:
        """Return the history of these states. It is safe to hand to another thread."""
        rows = {state: row for row, state in enumerate(shown)}
        return ValueHistory(
            tuple(self._states),
            tuple(rows.get(state, -1) for state in self._states),
            tuple(self._episodes),
            tuple(self._samples),
            len(self._lengths),
            self._gap,
            self._read,
        )
