"""The whole search: which guesses are tried, for how long, and when it ends."""

from collections.abc import Generator, Iterator
from itertools import count, islice
from random import Random
from typing import NamedTuple

from workbench.learning.conditions.candidates import SlotValues, SlotWatcher
from workbench.learning.process import DecisionProcess
from workbench.learning.search.contest import Conditions, Contest
from workbench.learning.search.explorer import Explorer
from workbench.learning.search.gaps import SearchScope, SearchScopes
from workbench.learning.search.hints import Hints


class Attempt(NamedTuple):
    """How one attempt differs from the others."""

    by_order: bool  # It expects rules to fire in about the order in which they are written.
    is_guided: bool  # It prefers the choices of the best conditions so far.
    hard_first: bool  # It opens with an episode that those fail, so easy trials cannot mislead.
    by_name: bool = False  # It expects a rule's name to share a word with the state it fires in.


_PLANS = (
    Attempt(by_order=True, is_guided=False, hard_first=False),
    Attempt(by_order=True, is_guided=True, hard_first=True),
    Attempt(by_order=False, is_guided=False, hard_first=True),
    Attempt(by_order=True, is_guided=False, hard_first=True, by_name=True),
    Attempt(by_order=True, is_guided=True, hard_first=True, by_name=True),
)
_TO_SPEED_UP = (Attempt(True, True, False),)
_TO_ERR_LESS = Attempt(True, True, True), Attempt(True, False, True), Attempt(True, True, True)
_FIRST_STEPS, _GROWTH = 15_000, 1.5  # Of an attempt in the narrowest scope.
# What each wider scope gets beside it. Withheld tests say where to look; otherwise it is a guess.
_WIDER_SHARE, _WIDER_SHARE_IF_GUESSED = 0.15, 0.8
_IMPROVING_STEPS = 8_000
_RACING_FACTOR = 4  # With the races that it starts, an attempt may take this much longer.
_DOUBTING_STEPS = 100_000  # Spent on a noisy model that may be right as it stands.
_PROBES, _PROBE_STEPS = 12, 150


class RestartingSearch:
    """A search that starts from the `first` conditions, and simulates up to about `most_steps`."""

    def __init__(
        self, process: DecisionProcess, seed: int, most_steps: int, first: Conditions
    ) -> None:
        self._process, self._random, self.most_steps = process, Random(seed), most_steps
        self.contest = Contest(process, seed, first)
        self.steps = 0

    def run(self) -> Iterator[None]:
        """Search to the end, pausing after every few steps."""
        for steps in self._work():
            self.steps += steps
            yield
            if self.steps >= self.most_steps:
                return

    def _work(self) -> Iterator[int]:
        scopes = SearchScopes(self._process, (yield from self._probe()))
        self._hints = Hints(self._process, next(iter(scopes.control_slots), None))
        yield from self.contest.try_first()
        if not self.contest.best.is_flawless:
            share = _WIDER_SHARE if any(scopes.withheld) else _WIDER_SHARE_IF_GUESSED
            yield from self._find(iter(scopes), share)
        elif any(scopes.withheld):
            yield from self._improve(next(iter(scopes)))

    def _probe(self) -> Generator[int, None, SlotValues]:
        """Fire rules at random, to see which values the slots take."""
        process, random = self._process, self._random
        watcher = SlotWatcher(process.simulation)
        for episode in range(_PROBES):
            process.begin(self.contest.seed(episode))
            patience = (1.0, 0.8, 0.3)[episode % 3]
            while not process.over and process.steps < _PROBE_STEPS:
                watcher.look()
                rules = () if random.random() < patience else process.matching()
                process.act(random.choice(rules or (process.wait,)))
            watcher.look()
            yield process.steps
        return watcher.values

    def _find(self, waiting: Iterator[SearchScope], wider_share: float) -> Iterator[int]:
        """Start afresh again and again, for longer each time and in ever more scopes."""
        contest = self.contest
        scopes: list[SearchScope] = []
        for attempt in count():
            scopes += islice(waiting, 1)
            if not scopes or (contest.best.works and self.steps > _DOUBTING_STEPS):
                return
            for rank, scope in enumerate(scopes[:]):
                steps = _FIRST_STEPS * _GROWTH**attempt * (wider_share if rank else 1)
                explorer = self._explorer(scope, _PLANS[attempt % len(_PLANS)])
                if (yield from self._attempt(explorer, steps)):
                    yield from self._improve(scope)
                    return
                if not explorer.frontier:
                    scopes.remove(scope)

    def _improve(self, scope: SearchScope) -> Iterator[int]:
        """Look for better conditions than those that work, until none turn up for a while."""
        while True:
            for plan in _TO_SPEED_UP if self.contest.best.is_flawless else _TO_ERR_LESS:
                if (yield from self._attempt(self._explorer(scope, plan), _IMPROVING_STEPS)):
                    break
            else:
                return

    def _attempt(self, explorer: Explorer, steps: float) -> Generator[int, None, bool]:
        """Return whether it finds conditions that work, and that are the best so far."""
        contest, end = self.contest, self.steps + _RACING_FACTOR * steps
        before = contest.best
        while explorer.frontier and explorer.steps < steps and self.steps < end:
            yield from explorer.explore()
            if contest.best is not before and contest.best.works:
                return True
        return False

    def _explorer(self, scope: SearchScope, plan: Attempt) -> Explorer:
        best, episodes = self.contest.best, list(range(self.contest.episodes))
        self._random.shuffle(episodes)
        if plan.hard_first and (failed := best.failed_episodes()):
            episodes.sort(key=self._random.choice(failed).__ne__)
        guide = best.conditions if plan.is_guided and best.right + best.goals else None
        tools = self._process, scope, self._hints, self.contest
        return Explorer(*tools, episodes, plan.by_order, plan.by_name, guide)
