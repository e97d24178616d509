"""Measuring a policy, and judging it against the reference model."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import count
from math import hypot
from statistics import fmean
from typing import TypeVar

from workbench.confidence import standard_error
from workbench.learning.environment import ModelEnv
from workbench.learning.interface import Observation, Outcome
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.learning.problem import Problem

T = TypeVar("T")
Policy = Callable[[Observation], int]
Strategy = Callable[[ModelEnv], Policy]  # Gives the policy for one episode.
Work = Generator[None, None, T]  # It pauses often, so that its caller can stop or yield.

_STREAK, _SHARE_AFTERWARDS = 10, 0.9
_FEWEST_EPISODES, _FEWEST_TRIALS = 10, 80
# Trials and steps, either of which is enough. With no error in 240, the true rate is under 1.3%.
_IF_FLAWLESS, _WITH_ERRORS = (240, 10_000), (1000, 40_000)
_STEPS_BETWEEN_PAUSES = 200
_OFTEN = 8  # Showings after which a stimulus that was never answered rightly is named.
_STANDARD_ERRORS, _GOAL_SLACK, _TINY = 2, 0.05, 1e-9


def by_own_rules(env: ModelEnv) -> Policy:
    return env.actr_choice


def play(
    env: ModelEnv | PomdpEnv, policy: Policy, seed: int, held_out: int | None = None
) -> Outcome:
    """Play an episode: a usual one, or one that opens with the held-out trial of that number."""
    return completed(_playing(env, policy, seed, held_out))


def completed(work: Work[T], pause: Callable[[], object] = lambda: None) -> T:
    """Do the work to its end, calling `pause` whenever it pauses, and return its result."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        pause()


def _playing(
    env: ModelEnv | PomdpEnv, policy: Policy, seed: int, held_out: int | None
) -> Work[Outcome]:
    options = None if held_out is None else {"held_out": held_out}
    observation, _ = env.reset(seed=seed, options=options)
    while True:
        for _step in range(_STEPS_BETWEEN_PAUSES):
            observation, _, terminated, truncated, _ = env.step(policy(observation))
            if terminated or truncated:
                return env.outcome()
        yield


def measure(
    env: ModelEnv,
    strategy: Strategy,
    seed_of: Callable[[int], int],
    held_out: bool = False,
    after_each: Callable[[ModelEnv], object] = lambda _: None,
) -> Work[Outcome]:
    """Play enough episodes for the mean to be trusted, and return that mean.

    With `held_out`, they show held-out trials, all equally often.
    """
    starts: Sequence[int | None] = env.presenter.held_out_starts() if held_out else [None]
    outcomes: list[Outcome] = []
    tally = _Tally()
    for number in count():
        start = starts[number % len(starts)]
        outcomes.append((yield from _playing(env, strategy(env), seed_of(number), start)))
        tally.add(env)
        after_each(env)
        yield
        if len(outcomes) >= _FEWEST_EPISODES and len(outcomes) % len(starts) == 0:
            varies = env.has_noise or env.presenter.draws or len(set(outcomes)) > len(starts)
            if not varies or tally.is_enough():
                break
    return tally.mean(outcomes, env.has_noise)


class _Tally:
    """Counts the trials, steps and errors of several episodes."""

    def __init__(self) -> None:
        self.trials = self.steps = self._errors = 0
        self._weights: list[int] = []
        self._failed: Counter[str] = Counter()
        self._passed: set[str] = set()

    def add(self, env: ModelEnv) -> None:
        presenter = env.presenter
        self._weights.append(presenter.trials or int(not presenter.task.is_scored))
        self.trials += max(1, presenter.trials)
        self.steps += env.steps
        self._errors += presenter.trials - presenter.correct or not env.reached_goal
        for stimulus, is_right in presenter.verdicts():
            self._passed.add(stimulus) if is_right else self._failed.update([stimulus])

    def is_enough(self) -> bool:
        """Whether there are enough episodes to judge by. A poor policy needs fewer."""
        trials, steps = _WITH_ERRORS if 0 < self._errors < self.trials / 2 else _IF_FLAWLESS
        is_poor = self._errors >= self.trials / 2
        return self.trials >= trials or (
            self.steps >= steps and (is_poor or self.trials >= _FEWEST_TRIALS)
        )

    def mean(self, outcomes: list[Outcome], has_noise: bool) -> Outcome:
        """Return the mean outcome over trials. Its rules are those of the first episode."""
        scored = [o for o, weight in zip(outcomes, self._weights, strict=True) if weight]
        weights = [weight for weight in self._weights if weight] or None
        accuracies = [outcome.accuracy for outcome in scored or outcomes]
        error = standard_error(accuracies) if accuracies[1:] else 0.0
        always = (s for s, n in self._failed.most_common() if n >= _OFTEN and s not in self._passed)
        return Outcome(
            round(self.steps / len(outcomes)),
            round(fmean(outcome.total_reward for outcome in outcomes), 12),
            round(fmean(accuracies, weights), 12),
            round(fmean(outcome.seconds for outcome in outcomes), 12),
            all(outcome.reached_goal for outcome in outcomes),
            outcomes[0].rules,
            fault=next((outcome.fault for outcome in outcomes if outcome.fault), ""),
            episodes=len(outcomes),
            accuracy_error=max(error, has_noise / self.trials),  # A rare error may not have shown.
            goal_misses=fmean(not outcome.reached_goal for outcome in outcomes),
            never_right=next(always, ""),
        )


def as_reference(outcome: Outcome, problem: Problem, has_noise: bool) -> Outcome:
    """Return how the model does as written, marked with what a solution must match.

    With nothing withheld, the model may be one that lacks conditions, so it sets no standard.
    Nor does one that is mostly wrong, unless noise or the setting `fallible` explains that.
    """
    may_often_err = has_noise or problem.fallible or not outcome.episodes
    works = outcome.goal_share > 0 and outcome.accuracy > (0 if may_often_err else 0.5)
    is_standard = works and bool(problem.withheld)
    fallible = problem.fallible
    if fallible is None:
        fallible = has_noise or (is_standard and outcome.accuracy < 1)
    return outcome._replace(
        fallible=fallible, time_slack=problem.time_slack, is_standard=is_standard
    )


def is_due(episode: int) -> bool:
    """Whether to evaluate after this many episodes."""
    return episode <= 300 or episode % 50 == 0


def is_as_accurate(own: Outcome, reference: Outcome) -> bool:
    """Whether it reaches the goal and is as often right as can be asked."""
    if not reference.fallible:
        return own.reached_goal and own.accuracy == 1
    luck = _STANDARD_ERRORS * hypot(own.accuracy_error, reference.accuracy_error)
    goal_share = reference.goal_share if reference.is_standard else 1
    return (
        own.goal_share >= max(goal_share - _GOAL_SLACK, _TINY)
        and own.accuracy >= reference.accuracy - luck - _TINY
        and (reference.is_standard or (own.accuracy > 0.5 and not own.never_right))
    )


def does_task(reference: Outcome) -> bool:
    """Whether the model as written works, so that its behaviour is worth comparing with."""
    return is_as_accurate(reference, reference)


def is_solved(greedy: Outcome, reference: Outcome) -> bool:
    """Whether it is as accurate, and, beside a reference that never errs, about as quick."""
    if reference.margin is not None:
        gap = reference.gap or 0  # The policy is held to the upper bound on the optimum.
        shortfall = reference.total_reward + gap - greedy.total_reward
        return max(gap, shortfall) <= reference.margin
    is_timed = not reference.fallible and reference.reached_goal and reference.accuracy == 1
    in_time = greedy.seconds <= reference.seconds * (1 + reference.time_slack) + _TINY
    return is_as_accurate(greedy, reference) and (in_time or not is_timed)


def is_perfect(greedy: Outcome, reference: Outcome) -> bool:
    """Whether it is solved without an error, and with at least the reference's return."""
    earns = greedy.total_reward >= reference.total_reward - _TINY
    return is_solved(greedy, reference) and greedy.accuracy == 1 and earns


def learned_at(episodes: Sequence[int], solved: Sequence[int]) -> int | None:
    """Return the first of ten solved evaluations in a row, after which 90% or more are solved."""
    return min(_steady_starts(episodes, solved), default=None)


def _steady_starts(episodes: Sequence[int], solved: Sequence[int]) -> Iterator[int]:
    streak = total = 0
    for at in reversed(range(len(solved))):
        streak = streak + 1 if solved[at] else 0
        total += solved[at]
        later = len(solved) - at - _STREAK
        if streak >= _STREAK and total - _STREAK >= _SHARE_AFTERWARDS * later:
            yield episodes[at]


def solved_since(episodes: Sequence[int], solved: Sequence[int]) -> int:
    """Return the first of the solved evaluations that end the list, or else the last one."""
    last_failure = max((at for at, flag in enumerate(solved) if not flag), default=-1)
    return episodes[min(last_failure + 1, len(episodes) - 1)]
