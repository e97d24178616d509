"""Tries a model with induced conditions, with no agent, beside the hand-written one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import sqrt
from statistics import fmean
from typing import Any, NamedTuple

from workbench.errors import SimulationError
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import (
    as_reference,
    by_own_rules,
    completed,
    does_task,
    is_as_accurate,
    measure,
    play,
)
from workbench.learning.interface import Outcome
from workbench.project import Project
from workbench.project.project import KeyPath
from workbench.tasks.seeds import check_seed
from workbench.training.player import Budget

_LEAST_SECONDS, _LEAST_SHARE, _STANDARD_ERRORS = 0.005, 0.05, 3
_MOST_NAMED, _EPISODES_FOR_RIVALS = 4, 3
_BROKEN_DOWN = Outcome(0, 0.0, 0.0, 0.0, False, ())
# No agent takes part, so as little as possible is observed.
_UNOBSERVED: dict[KeyPath, Any] = {
    ("learning", "observe"): ("?goal.state",),
    ("learning", "masking"): False,
}


class Behaviour:
    """Response times by condition, and counts of what is not scored, over several episodes."""

    def __init__(self, has_noise: bool) -> None:
        self.has_noise = has_noise
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.presses: list[float] = []  # These two have a count for each episode.
        self.utterances: list[float] = []
        self.fired: Counter[str] = Counter()

    def add(self, env: ModelEnv) -> None:
        presenter = env.presenter
        for row in presenter.rows():
            if isinstance(rt := row.get("rt"), int | float):
                self.times[str(row["condition"])].append(rt)
        self.presses.append(len(presenter.presses))
        self.utterances.append(len(presenter.utterances))
        self.fired.update(env.actions[rule] for rule in env.fired)


def differences(induced: Behaviour, written: Behaviour) -> Iterator[str]:
    """Yield a sentence for each way in which the induced model clearly differs."""
    if not induced.presses:
        return
    noisy = written.has_noise
    times = [
        (condition, fmean(own), fmean(usual))
        for condition, usual in written.times.items()
        if (own := induced.times.get(condition)) and _differ(own, usual, _LEAST_SECONDS, noisy)
    ]
    times.sort(key=lambda each: -abs(each[1] - each[2]))
    for condition, own_time, usual_time in times[:_MOST_NAMED]:
        where = f" in the condition {condition:.40}" if condition else ""
        yield f"Its mean response time{where} is {own_time:.3f} s, and was {usual_time:.3f} s."
    for does, own, usual in (
        ("speaks", induced.utterances, written.utterances),
        ("presses a key", induced.presses, written.presses),
    ):
        if _differ(own, usual, _LEAST_SHARE * fmean(usual), noisy):
            yield f"It {does} {fmean(own):.1f} times an episode, and did {fmean(usual):.1f} times."
    if lost := [rule for rule in written.fired if rule not in induced.fired]:
        yield f"These rules no longer fire: {', '.join(lost)}."


def _differ(own: Sequence[float], usual: Sequence[float], least: float, noisy: bool) -> bool:
    """Whether two means differ clearly. The trials are the same, so only noise misleads."""
    luck = _STANDARD_ERRORS * sqrt(_variance_of_mean(own) + _variance_of_mean(usual))
    return abs(fmean(own) - fmean(usual)) > max(least, luck if noisy else 0.0)


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fmean((value - mean) ** 2 for value in values) / len(values)


class Performance(NamedTuple):
    """How a model did, as means over episodes."""

    accuracy: float
    reached_goal: float
    seconds: float


class Check(NamedTuple):
    """The induced and the hand-written model, side by side on one task."""

    task: str
    held_out: bool  # Whether these are the task's held-out trials.
    episodes: int
    induced: Performance
    hand_written: Performance
    passed: bool  # It reaches the goal, and is as accurate as can be asked.
    differences: tuple[str, ...]  # In its times, and in what is not scored.


def verify(project: Project, model: str, budget: Budget) -> Iterator[Check]:
    """Check the chosen task's training trials, and then any held-out ones."""
    written = project.replaced(_UNOBSERVED)
    induced = written.replaced({("model",): model})
    problem = project.settings.learning
    problem = problem.model_copy(update={"fallible": problem.fallible or None})
    for held_out in (False, True)[: 1 + project.model_task.scores_held_out]:
        own, behaviour = _performance(induced, held_out, budget)
        standard, usual = _performance(written, held_out, budget)
        standard = as_reference(standard, problem, usual.has_noise)
        passed = is_as_accurate(own, standard)
        unlike = differences(behaviour, usual) if does_task(standard) else ()
        new, old = (Performance(o.accuracy, o.goal_share, o.seconds) for o in (own, standard))
        yield Check(project.task_name, held_out, own.episodes or 0, new, old, passed, tuple(unlike))


def rivals(project: Project, model: str, budget: Budget) -> set[tuple[str, str]]:
    """Return each rule that matched and was passed over, paired with the rule that fired."""
    env = project.replaced({**_UNOBSERVED, ("model",): model}).model_environment(reference=True)
    pairs: set[tuple[int, int]] = set()

    def choose(_: object) -> int:
        budget.check_in()
        choice = env.choice_among(matching := env.matching())
        pairs.update((rule, choice) for rule in matching if choice not in (rule, env.wait))
        return choice

    with suppress(SimulationError):
        for episode in range(_EPISODES_FOR_RIVALS):
            play(env, choose, check_seed(episode))
    return {(env.actions[loser], env.actions[winner]) for loser, winner in pairs}


def _performance(project: Project, held_out: bool, budget: Budget) -> tuple[Outcome, Behaviour]:
    env = project.model_environment(reference=True)
    behaviour = Behaviour(env.has_noise)
    try:
        work = measure(env, by_own_rules, check_seed, held_out, behaviour.add)
        return completed(work, budget.check_in), behaviour
    except SimulationError:
        return _BROKEN_DOWN, behaviour
