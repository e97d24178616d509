"""Best-first search over the choices of rules, keeping only those that conditions could make.

A branch is a line of choices. Its hypothesis decides most later ones. Where it does not, the
likeliest is followed, and the others are put on the frontier.
"""

from collections.abc import Generator, Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate, count
from math import exp, log
from typing import NamedTuple

from workbench.learning.conditions.candidates import MomentReader
from workbench.learning.process import DecisionProcess
from workbench.learning.search.contest import Conditions, Contest
from workbench.learning.search.gaps import NO_TEST, SearchScope
from workbench.learning.search.hints import Hints, responds
from workbench.learning.search.hypothesis import Hypothesis, Live, rivals_of

_LOOP_COST, _ERROR_COST, _NOISY_ERROR_COST = 6.0, 12.0, 3.0
_FOLLOWS_GUIDE = 2.5  # Log odds, as are the hints.
_TRUST_IN_PRIOR = 0.7  # The chances of tests are rough, so their odds are flattened.
_RESTART_STEPS = 6  # What starting an episode costs, in steps.
_SETTLED = (4, 24)  # After so many episodes with nothing left to decide, conditions are tried.


class Branch(NamedTuple):
    """A point from which the search can go on. Costs are minus the log of a prior chance."""

    hypothesis: Hypothesis
    episode: int = 0
    right: int = 0  # These two count the episodes before that one.
    errors: int = 0
    choices: Sequence[int] = ()  # The first `depth` of them lead here from the episode's start.
    depth: int = 0
    looping: int = 0  # The rules that may go round in circles, as bits.
    options: Sequence[tuple[float, int]] = ()  # The actions still to try here, with their costs.
    live: Live | None = None


class Frontier:
    """The branches still to follow, in queues by right answers. The queues get equal effort.

    Neither a lucky start nor the many short branches can then starve the rest.
    """

    def __init__(self) -> None:
        self._queues: dict[int, list[tuple[float, int, Branch]]] = {}
        self._numbers = count()
        self.effort: dict[int, float] = {}

    def __bool__(self) -> bool:
        return bool(self._queues)

    def push(self, level: int, cost: float, branch: Branch) -> None:
        if level not in self._queues:  # It gets no credit for the time that it was empty.
            least = min(map(self.effort.__getitem__, self._queues), default=0)
            self._queues[level], self.effort[level] = [], max(self.effort.get(level, 0), least)
        heappush(self._queues[level], (cost, next(self._numbers), branch))

    def pop(self) -> tuple[int, float, Branch]:
        level = min(self._queues, key=self.effort.__getitem__)
        cost, _, branch = heappop(queue := self._queues[level])
        if not queue:
            del self._queues[level]
        return level, cost, branch


class Explorer:
    """One attempt, within one scope. A `guide` makes the choices of those conditions likelier."""

    def __init__(
        self,
        process: DecisionProcess,
        scope: SearchScope,
        hints: Hints,
        contest: Contest,
        episodes: Sequence[int],
        by_order: bool,
        by_name: bool,
        guide: Conditions | None,
    ) -> None:
        self._process, self._scope, self._hints, self._contest = process, scope, hints, contest
        self._episodes, self._by_order, self._by_name = episodes, by_order, by_name
        self._read = MomentReader(process.simulation, scope.tests).read
        self._rivals = rivals_of(process, scope.is_exclusive)
        self._responds = [*map(responds, process.rules), False]
        read = {clause.buffer for rule in process.rules for clause in rule.production.tested("=")}
        self._buffers = [process.simulation.buffers[name] for name in read]
        bits = {test: 2 << at for at, test in enumerate(scope.tests)}
        self._guide = guide and [
            -1 if tests is None else sum(bits.get(test, 0) for test in tests) for tests in guide
        ]
        # For each episode, the errors that conditions which work have made by its end.
        results = contest.best.results if contest.best.works else ()
        made = (results[at].errors if at < len(results) else 0 for at in episodes)
        self._errors_of_best = list(accumulate(made))
        self.steps = 0  # Its own, without those of the contest.
        self._record = 0  # The most right answers that a branch has had.
        self.frontier = Frontier()
        self.frontier.push(0, 0.0, Branch(Hypothesis.blank(scope)))

    def explore(self) -> Iterator[int]:
        """Follow the next branch to its end, yielding the steps that are taken."""
        level, self._cost, branch = self.frontier.pop()
        if rest := branch.options[1:]:
            self.frontier.push(level, rest[0][0], branch._replace(options=rest))
        for steps in self._follow(branch):
            self.frontier.effort[level] += steps
            yield steps

    def _follow(self, branch: Branch) -> Iterator[int]:
        process, presenter = self._process, self._process.presenter
        self._hypothesis, self._looping = branch.hypothesis, branch.looping
        settled = 0
        while True:
            goes_on = yield from self._play(branch)
            right = branch.right + presenter.correct + process.reached_goal
            errors, episode = branch.errors + self._errors(), branch.episode + 1
            if not goes_on:
                if right > self._record and errors <= 1:
                    self._record = right
                    yield from self._contest.enter(self._hypothesis.conditions(self._scope))
                return
            settled = 0 if self._forks else settled + 1
            is_last = episode == len(self._episodes)
            if settled in _SETTLED and 0 < self._errors_of_best[episode - 1] <= errors:
                return  # It is no better.
            if settled in _SETTLED or is_last or self._scope.is_lenient:
                entry = yield from self._contest.enter(self._hypothesis.conditions(self._scope))
                if is_last or not entry.errors or (self._scope.is_lenient and not self._forks):
                    return
            branch = Branch(self._hypothesis, episode, right, errors)

    def _play(self, branch: Branch) -> Generator[int, None, bool]:
        """Play the rest of the branch's episode. Return whether that was worth going on from."""
        process, presenter = self._process, self._process.presenter
        self._branch = branch
        self._forks: list[tuple[float, Branch, int]] = []  # Each with the answers right by then.
        errors, correct = self._replay(branch), presenter.correct
        goes_on = True
        while goes_on:
            if presenter.correct != correct:
                correct = presenter.correct
                self._credit_answer()
            if (process.over or presenter.wrong or presenter.missed) and self._errors() > errors:
                goes_on, errors = self._bear_error(), self._errors()
            if process.over:
                break
            goes_on = goes_on and self._step()
            if not process.steps % 128:
                yield 0
        for cost, fork, correct in self._forks:
            self._queue(cost, fork, branch.right + correct, branch.errors)
        self.steps += process.steps + _RESTART_STEPS
        yield process.steps + _RESTART_STEPS
        return goes_on

    def _replay(self, branch: Branch) -> int:
        """Return to the branch and take its next option. Return the errors that it had made."""
        process, hints = self._process, self._hints
        process.begin(self._contest.seed(self._episodes[branch.episode]))
        hints.begin()
        self._choices: list[int] = []
        self._responded = self._screen = -1
        for action in branch.choices[: branch.depth]:
            if not process.over:
                self._take(action)
        errors = self._errors()
        if branch.live and not process.over:
            action = branch.options[0][1]
            self._learn(branch.live, action)
            self._take(action)
        return errors

    def _errors(self) -> int:
        process, presenter = self._process, self._process.presenter
        return presenter.wrong + presenter.missed + (process.over and not process.reached_goal)

    def _step(self) -> bool:
        """Make one choice. Return False if none is possible, or the model is going in circles."""
        process = self._process
        process.offered = matches = process.matches()
        action = process.wait
        if any(matches):
            moment = self._read() << 1 | NO_TEST
            if live := self._live([rule for rule, match in enumerate(matches) if match], moment):
                certain = sum([1 << rule for rule, split in live.items() if split.passed is None])
                options = [rule for rule in live if not self._rivals[rule] & certain]
                options += [] if certain else [action]
                if not options:
                    return False
                action = self._fork(options, live, moment) if options[1:] else options[0]
                self._learn(live, action)
                if action != process.wait and self._is_circling(action):
                    return False
        self._take(action)
        return True

    def _live(self, matching: list[int], moment: int) -> Live:
        spaces, gaps = self._hypothesis.spaces, self._scope.gaps
        live, whole = {}, []
        for rule in matching:
            if not gaps[rule]:
                whole.append(rule)
            elif (split := (space := spaces[rule])[moment & space.tests]).fired is not None:
                live[rule] = split
        # Among rules that lack nothing, the choice is ACT-R's.
        if whole and (rule := self._process.favourite(whole)) != self._process.wait:
            live[rule] = spaces[rule][0]
        return live

    def _learn(self, live: Live, action: int) -> None:
        state = self._hints.state()
        self._hypothesis = self._hypothesis.after(live, action, self._rivals[action], state)

    def _take(self, action: int) -> None:
        if action != self._process.wait:
            self._hints.note(action)
            if self._responds[action]:
                self._responded = len(self._choices)
        self._choices.append(action)
        self._process.act(action)

    def _fork(self, options: list[int], live: Live, moment: int) -> int:
        """Return the likeliest option, and keep the others for later."""
        siblings = self._hypothesis.fired.get(self._hints.state(), 0)
        scores = self._hints.scores(options, siblings, self._by_order, self._by_name)
        guided: Sequence[int] = ()
        if guide := self._guide:
            guided = [r for r in live if moment & guide[r] == guide[r]] or [self._process.wait]
        odds = {rule: split.chance / (1 - split.chance + 1e-12) for rule, split in live.items()}
        weights = []
        for option, score in zip(options, scores, strict=True):
            weight = odds.get(option, 1.0)
            if not self._scope.is_exclusive:  # A rule that would lose to this one may match too.
                spared = ~(self._rivals[option] | 1 << option)
                for rule in live:
                    weight *= 1 + odds[rule] if spared >> rule & 1 else 1
            hint = score + _FOLLOWS_GUIDE * (option in guided)
            weights.append(weight**_TRUST_IN_PRIOR * exp(hint))
        base = self._cost + log(sum(weights))
        ranked = sorted([(base - log(w), a) for w, a in zip(weights, options, strict=True)])
        self._keep(ranked[1][0], self._here(ranked[1:], live))
        self._cost, action = ranked[0]
        return action

    def _here(self, options: Sequence[tuple[float, int]] = (), live: Live | None = None) -> Branch:
        start, choices = self._branch, self._choices
        place = start.episode, start.right, start.errors, choices, len(choices)
        return Branch(self._hypothesis, *place, self._looping, options, live)

    def _keep(self, cost: float, fork: Branch) -> None:
        self._forks.append((cost, fork, self._process.presenter.correct))

    def _is_circling(self, rule: int) -> bool:
        """Whether it has gone twice round a loop that changes nothing. Few models do that."""
        if self._screen != (screen := self._process.presenter.screen):
            self._screen = screen
            self._met: dict[int, list[object]] = {}
            self._repeated = 0
        contents = [buffer.chunk for buffer in self._buffers]
        if contents not in (met := self._met.setdefault(rule, [])):
            met.append(contents)
            self._repeated = 0
        elif (self._repeated & ~self._looping) >> rule & 1:
            looping = self._looping | self._repeated
            self._keep(self._cost + _LOOP_COST, self._here()._replace(looping=looping))
            return True
        else:
            self._repeated |= 1 << rule
        return False

    def _credit_answer(self) -> None:
        """Credit a right answer to the choices that were made while it was on its way."""
        correct = self._process.presenter.correct
        self._forks = [
            (cost, fork, correct if fork.depth > self._responded >= 0 else before)
            for cost, fork, before in self._forks
        ]

    def _bear_error(self) -> bool:
        """Return whether to go on at once. If not, the branch may be taken up again later."""
        presenter, is_noisy = self._process.presenter, self._contest.is_noisy
        right = self._branch.right + presenter.correct
        errors = self._branch.errors + self._errors()
        is_rare = right >= 3 and errors <= 1 + right / 2 if is_noisy else errors * 6 <= right
        if self._errors_of_best[-1]:
            is_rare = errors <= self._errors_of_best[self._branch.episode]
        if is_rare or self._scope.is_lenient:
            self._cost += 0.0 if is_noisy or self._scope.is_lenient else _ERROR_COST
            return True
        if presenter.wrong and self._responded >= 0 and not is_noisy:
            # No choice could help once the wrong response was on its way.
            self._forks = [each for each in self._forks if each[1].depth <= self._responded]
        if right or is_noisy:
            cost = self._cost + (_NOISY_ERROR_COST if is_noisy else _ERROR_COST)
            self._queue(cost, self._here(), right, errors)
        return False

    def _queue(self, cost: float, branch: Branch, right: int, errors: int) -> None:
        weight = 0 if self._scope.is_lenient else 1 if self._contest.is_noisy else 4
        score = right - errors * weight
        if score >= -2:  # High scores share a queue, as they differ little.
            self.frontier.push(max(0, min(score, score.bit_length() + 1)), cost, branch)
