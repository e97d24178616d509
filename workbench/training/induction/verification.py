"""Tries a model with induced conditions, with no agent, beside the hand-written one."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from workbench.errors import SimulationError
from workbench.learning.evaluation import (
    as_reference,
    by_own_rules,
    completed,
    is_as_accurate,
    measure,
)
from workbench.learning.interface import Outcome
from workbench.project import Project
from workbench.project.project import KeyPath
from workbench.tasks.seeds import check_seed
from workbench.training.induction.behaviour import Behaviour, differences
from workbench.training.player import Budget

_BROKEN_DOWN = Outcome(0, 0.0, 0.0, 0.0, False, ())
# No agent takes part, so as little as possible is observed.
_UNOBSERVED: dict[KeyPath, Any] = {
    ("learning", "observe"): ("?goal.state",),
    ("learning", "masking"): False,
}


class Performance(NamedTuple):
    """Means over episodes."""

    accuracy: float
    reached_goal: float
    seconds: float


class Check(NamedTuple):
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
        passed = is_as_accurate(own, as_reference(standard, problem, usual.has_noise))
        # A model that fails its task is no standard of behaviour.
        unlike = differences(behaviour, usual) if standard.accuracy and standard.goal_share else ()
        new, old = (Performance(o.accuracy, o.goal_share, o.seconds) for o in (own, standard))
        yield Check(project.task_name, held_out, own.episodes or 0, new, old, passed, tuple(unlike))


def _performance(project: Project, held_out: bool, budget: Budget) -> tuple[Outcome, Behaviour]:
    env = project.model_environment(reference=True)
    behaviour = Behaviour(env.has_noise)
    try:
        work = measure(env, by_own_rules, check_seed, held_out, behaviour.add)
        return completed(work, budget.check_in), behaviour
    except SimulationError:
        return _BROKEN_DOWN, behaviour
