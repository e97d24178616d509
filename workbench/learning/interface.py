"""What an agent is told about an environment, and what comes of an episode."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.errors import SettingError
from workbench.language.values import Value, spell

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from gymnasium import spaces

# The code of each feature's value, a 0 for each spare feature, then with masking a 0 or 1 for
# each rule.
Observation: TypeAlias = tuple[int, ...]

WAIT = "wait"


class Dimension:
    """One observed feature. Its values are known by their words, such as `done` or `"dog"`.

    Spare codes go to values that could not be listed beforehand, in the order that they are met.
    """

    def __init__(self, name: str, values: Sequence[Value], spare: int = 0) -> None:
        self.name = name
        self.words = [_word(value) for value in values]
        self.size = len(values) + spare
        self._codes = {value: code for code, value in enumerate(values)}

    def code(self, value: Value) -> int:
        if value not in self._codes:
            code = self.code_of_word(_word(value))
            if code is None:
                raise SettingError(
                    "learning.observe",
                    f"{self.name} has taken more than {self.size} different values."
                    f" Observe a test of it instead, such as {self.name} filled.",
                )
            self._codes[value] = code
        return self._codes[value]

    def code_of_word(self, word: str) -> int | None:
        """Return a word's code, or None if it is new and no spare code is left."""
        if word not in self.words and len(self.words) < self.size:
            self.words.append(word)
        return self.words.index(word) if word in self.words else None


def _word(value: Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else spell(value)


@dataclass
class Interface:
    """An environment's observations and actions. Masking never hides the last action.

    It may have room for `spare` yes/no features. They read 0 until one is added, so that adding
    never changes the observation space.
    """

    dimensions: tuple[Dimension, ...]
    actions: tuple[str, ...]
    masked: bool = False
    spare: int = 0
    added: tuple[str, ...] = ()  # The names of the last dimensions, which once were spare.

    @property
    def mask_start(self) -> int:
        """The position of the first rule's bit in an observation."""
        return len(self.dimensions) + self.spare

    @property
    def sizes(self) -> list[int]:
        """The number of codes at each position of an observation."""
        bits = len(self.actions) - 1 if self.masked else 0
        return [dimension.size for dimension in self.dimensions] + [2] * (self.spare + bits)

    def set_added(self, tests: Sequence[str]) -> None:
        """Observe these tests in the spare places. Environments follow at their next reset."""
        room = self.spare + len(self.added)
        if len(tests) > room:
            raise ValueError(f"There is room for only {room} added features.")
        first = self.dimensions[: len(self.dimensions) - len(self.added)]
        self.dimensions = (*first, *(Dimension(test, [False, True]) for test in tests))
        self.spare, self.added = room - len(tests), tuple(tests)

    def observation_space(self) -> spaces.Space[Any]:
        from gymnasium import spaces

        return spaces.Tuple([spaces.Discrete(size) for size in self.sizes])

    def offered(self, observation: Observation) -> list[int]:
        """Return the actions that an agent may choose."""
        if not self.masked:
            return list(range(len(self.actions)))
        bits = (*observation[self.mask_start :], 1)
        return [action for action, bit in enumerate(bits) if bit]

    def mask(self, observation: Observation) -> NDArray[np.int8]:
        """Return a 1 for each action that is offered, and a 0 for each other."""
        mask = np.zeros(len(self.actions), np.int8)
        mask[self.offered(observation)] = 1
        return mask

    def translate(self, observation: Observation, source: Interface) -> Observation | None:
        """Recode an observation from the same model on another task, if it can occur here."""
        pairs = zip(self.dimensions, source.words(observation), strict=True)
        codes = [code for d, word in pairs if (code := d.code_of_word(word)) is not None]
        whole = len(codes) == len(self.dimensions)
        return (*codes, *observation[len(codes) :]) if whole else None

    def words(self, observation: Observation) -> tuple[str, ...]:
        return tuple(d.words[code] for d, code in zip(self.dimensions, observation, strict=False))


class ReferenceKind(NamedTuple):
    """What a run is compared with, and which of its numbers mean something beside that."""

    title: str
    measures: tuple[str, ...]  # Those of an evaluation that can be compared.
    hidden_curves: tuple[str, ...]
    has_rules: bool


AS_WRITTEN = ReferenceKind(
    "reference (nothing withheld)", ("steps", "return", "accuracy"), (), True
)
OPTIMUM = ReferenceKind("optimum", ("return",), ("accuracy",), False)  # Of a POMDP.
BEST_FOUND = OPTIMUM._replace(title="best that the solver found")  # Its bounds have not met.


class Outcome(NamedTuple):
    """How an episode went, or with `episodes`, how several did on average."""

    steps: int
    total_reward: float
    accuracy: float
    seconds: float
    reached_goal: bool
    rules: tuple[str, ...]  # Those that fired, in order.
    # Only a POMDP's reference has one: how far below its expected return a solution may fall.
    margin: float | None = None
    fallible: bool = False  # Set on a reference whose accuracy is all that can be asked.
    time_slack: float = 0.0  # Set on a reference: by what share a solution may be slower.
    is_standard: bool = True  # Unset on a reference that is not known to be a working model.
    fault: str = ""  # The step cap or the error that ended an episode.
    episodes: int | None = None  # None for a single episode that stands only for itself.
    accuracy_error: float = 0.0  # The standard error of the mean.
    goal_misses: float = 0.0  # Of a mean: the share of episodes that did not reach the goal.
    never_right: str = ""  # Of a mean: a stimulus that was often shown, and always failed.
    # Of a POMDP's reference: how far above its return the optimum may be. Older runs lack it.
    gap: float | None = None

    @property
    def kind(self) -> ReferenceKind:
        """Of a reference: which kind it is."""
        if self.margin is None:
            return AS_WRITTEN
        return OPTIMUM if self.gap is not None and self.gap <= self.margin else BEST_FOUND

    @property
    def goal_share(self) -> float:
        return 1 - self.goal_misses if self.episodes else float(self.reached_goal)
