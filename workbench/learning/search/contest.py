"""Sets of conditions compete on the same episodes, and the best so far is kept.

Fewer errors come first, then the better return, then fewer tests.
"""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from math import ceil, sqrt
from statistics import fmean
from typing import NamedTuple, TypeAlias

from workbench.learning.conditions.candidates import MomentReader
from workbench.learning.features import Test
from workbench.learning.process import DecisionProcess
from workbench.tasks.seeds import search_seed

# For each rule, the tests that are added to those that it keeps, or None if it never fires.
Conditions: TypeAlias = tuple[tuple[Test, ...] | None, ...]

_TRIALS, _NOISY_TRIALS, _MOST_EPISODES = 300, 600, 300
_ENOUGH_STEPS, _ENOUGH_EPISODES = 12_000, 100  # Where trials are long, fewer have to do.
_FIRST_LOOK, _STANDARD_ERRORS, _TINY = 8, 2.5, 1e-9
_ABOVE_GUESSING = 2 / 3  # Conditions that are less accurate are judged at the first look.
_OFTEN = 6  # Showings after which a stimulus that always fails is not just bad luck.


class ConditionPolicy:
    """A policy that chooses as ACT-R would if the rules had these conditions."""

    def __init__(self, process: DecisionProcess, conditions: Conditions) -> None:
        self.tests = list(dict.fromkeys(test for tests in conditions for test in tests or ()))
        self._process, self._read = process, MomentReader(process.simulation, self.tests).read
        self.needs = [
            -1 if tests is None else sum(1 << self.tests.index(test) for test in tests)
            for tests in conditions
        ]
        # The choices open at each moment met, which is known by its tests and its matching rules.
        self.met: dict[tuple[int, tuple[int, ...]], list[int]] = {}

    def __call__(self, _: object = None) -> int:
        process, needs = self._process, self.needs
        process.offered = matches = process.offered or process.matches()
        if not any(matches):
            return process.wait
        moment = self._read()
        matching = tuple([rule for rule, match in enumerate(matches) if match])
        if (rules := self.met.get(key := (moment, matching))) is None:
            rules = self.met[key] = [r for r in matching if moment & needs[r] == needs[r]]
        return process.choice_among(rules) if rules else process.wait


class EpisodeScore(NamedTuple):
    """The errors and the return of one episode. Not reaching the goal is an error too."""

    errors: int
    total_reward: float


class Candidate:
    """A set of conditions, and how it did on the episodes that it has played so far."""

    def __init__(self, process: DecisionProcess, conditions: Conditions, is_noisy: bool) -> None:
        self.conditions, self.policy = conditions, ConditionPolicy(process, conditions)
        self._process, self._is_noisy = process, is_noisy
        self.is_complete = False  # Whether it has played all the episodes.
        self.results: list[EpisodeScore] = []
        self.errors = self.trials = self.goals = self.right = self.steps = 0
        self.failed: Counter[str] = Counter()
        self.passed: set[str] = set()

    def play(self, seed: int) -> Generator[int, None, None]:
        process, policy = self._process, self.policy
        process.begin(seed)
        while not process.over:
            process.act(policy())
            if not process.steps % 100:
                yield 100
        if process.reached_goal:
            policy()  # So that no test is dropped which makes the model stop at its goal.
        presenter = process.presenter
        errors = presenter.trials - presenter.correct + (not process.reached_goal)
        self.results.append(EpisodeScore(errors, process.score()[1]))
        self.errors, self.trials = self.errors + errors, self.trials + presenter.trials
        self.right, self.steps = self.right + presenter.correct, self.steps + process.steps
        self.goals += process.reached_goal
        for stimulus, is_right in presenter.verdicts():
            self.passed.add(stimulus) if is_right else self.failed.update([stimulus])
        yield process.steps % 100 + 10

    @property
    def accuracy(self) -> float:
        """The share of right trials or, without trials, of episodes that reach the goal."""
        return self.right / self.trials if self.trials else self.goals / max(1, len(self.results))

    @property
    def is_promising(self) -> bool:
        """Whether it is right more often than not."""
        return self.right + self.goals > self.errors

    @property
    def is_flawless(self) -> bool:
        return self.is_complete and not self.errors

    @property
    def works(self) -> bool:
        """Whether it makes no error, or only such as noise could explain."""
        if not (self._is_noisy and self.is_complete):
            return self.is_flawless
        hopeless = any(n >= _OFTEN and s not in self.passed for s, n in self.failed.items())
        return self.is_promising and self.goals >= 0.95 * len(self.results) and not hopeless

    def failed_episodes(self) -> list[int]:
        return [at for at, result in enumerate(self.results) if result.errors]

    def fewest_tests(self) -> Conditions:
        """Return the conditions without the tests that decided nothing in any episode."""
        policy, kept = self.policy, []
        for rule, tests in enumerate(self.conditions):
            need = policy.needs[rule]
            failing = {need & ~moment for moment, rules in policy.met if rule in rules} - {0}
            for test in reversed(tests or ()):
                rest = need & ~(1 << policy.tests.index(test))
                if all(rest & failed for failed in failing) and not self._is_guard(rule, test):
                    need = rest
            kept.append(tests and tuple(t for t in tests if need >> policy.tests.index(t) & 1))
        return tuple(kept)

    def _is_guard(self, rule: int, test: Test) -> bool:
        """Whether the test is a query without which ACT-R would add its own to a request."""
        requests = self._process.rules[rule].production.acted("+*")
        return test.place.kind == "?" and any(a.buffer == test.place.buffer for a in requests)


class Contest:
    """Plays candidates on the same episodes, and keeps the `best`."""

    def __init__(self, process: DecisionProcess, seed: int, first: Conditions) -> None:
        self._process, self._seed = process, seed
        self.is_noisy = process.has_noise or bool(process.problem.fallible)
        self.episodes = 1
        if self.is_noisy or process.presenter.draws:
            process.begin(self.seed(0))
            task = process.presenter.task
            is_unknown = task.code and process.presenter.trials == 1
            each = 4 if is_unknown else max(1, process.presenter.trials)
            wanted = max(_NOISY_TRIALS if self.is_noisy else _TRIALS, 3 * len(task.trials))
            self.episodes = max(_FIRST_LOOK, min(_MOST_EPISODES, ceil(wanted / each)))
        self.best = Candidate(process, first, self.is_noisy)
        self._entries = {first: self.best}

    def seed(self, episode: int) -> int:
        return search_seed(self._seed, episode)

    def try_first(self) -> Iterator[int]:
        """Try the first conditions, for as long as they seem to work."""
        best = self.best
        while not best.is_complete and (not best.errors or (self.is_noisy and best.is_promising)):
            yield from self._play(best)

    def enter(self, conditions: Conditions) -> Generator[int, None, Candidate]:
        """Race new conditions against the best, and keep them if they win."""
        if conditions in self._entries:
            return self._entries[conditions]
        best = self.best
        entry = self._entries[conditions] = Candidate(self._process, conditions, self.is_noisy)
        while True:
            yield from self._play(entry)
            if entry.errors and best.is_flawless and not self.is_noisy:
                return entry
            if len(entry.results) % _FIRST_LOOK and not entry.is_complete:
                continue
            if best.errors and not entry.errors:  # There is nothing to compare yet.
                wins: bool | None = entry.is_complete or None
            else:
                # Conditions that mostly fail may stall for long, so one look at them has to do.
                while len(best.results) < len(entry.results) and (
                    best.is_promising or len(best.results) < _FIRST_LOOK
                ):
                    yield from self._play(best)
                wins = self._wins(entry)
            if wins is not None:
                self.best = entry if wins else best
                return entry

    def _play(self, entry: Candidate) -> Iterator[int]:
        yield from entry.play(self.seed(played := len(entry.results)))
        if not entry.errors and entry.steps >= _ENOUGH_STEPS and played >= _ENOUGH_EPISODES:
            self.episodes = min(self.episodes, played + 1)
        entry.is_complete = played + 1 >= self.episodes

    def _wins(self, entry: Candidate) -> bool | None:
        """Return whether a candidate beats the best, or None if it is too early to tell."""
        best = self.best
        pairs = list(zip(entry.results, best.results, strict=False))
        fewer_errors = [old.errors - new.errors for new, old in pairs]
        returns = [new.total_reward - old.total_reward for new, old in pairs]
        gains = next((g for g in (fewer_errors, returns) if any(abs(n) > _TINY for n in g)), None)
        may_be_guessing = not self.is_noisy and entry.accuracy < _ABOVE_GUESSING
        if entry.is_promising and not (entry.is_complete or may_be_guessing):
            if gains is None:  # With errors, a difference may lie in rare events.
                is_young = len(pairs) < _FIRST_LOOK * (4 if entry.errors else 2)
                return None if is_young or _size(entry) < _size(best) else False
            is_early = gains is returns and entry.errors and len(pairs) < _FIRST_LOOK * 4
            return None if is_early or fmean(gains) + _luck(gains) >= 0 else False
        if best.is_promising and not entry.is_promising:
            return False
        must_be_clear = self.is_noisy and best.works and _size(entry) > _size(best)
        for each in (fewer_errors, returns):
            if abs(mean := fmean(each)) > (_luck(each) if must_be_clear else 0) + _TINY:
                return mean > 0
        return _size(entry) < _size(best)


def _luck(gains: Sequence[float]) -> float:
    mean = fmean(gains)
    spread = sum((gain - mean) ** 2 for gain in gains) / max(1, len(gains) - 1)
    return _STANDARD_ERRORS * sqrt(spread / len(gains))


def _size(entry: Candidate) -> int:
    return sum(1 if tests is None else len(tests) for tests in entry.fewest_tests())
