"""The project file's format number, and what earlier formats meant by a setting left out."""

from typing import Any

from workbench.learning.features import tested_places
from workbench.learning.problem import Rewards
from workbench.project.project import KeyPath, Project
from workbench.tasks.task import Task

FORMAT = 3

_EARLIER_REWARDS = {"goal": 1.0, "rule_penalty": 0.15, "cost_per_second": 1.0}
_EARLIER_REWARDS |= {"right": 0.0, "wrong": 0.0}
_EARLIER_DEFAULTS: dict[KeyPath, Any] = {
    **{("rewards", name): amount for name, amount in _EARLIER_REWARDS.items()},
    ("rewards", "count_misses"): False,
    ("learning", "step_cap"): 500,
    ("learning", "fallible"): False,
    ("learning", "time_slack"): 0.0,
    ("training", "agent"): "q",
    ("agents", "q", "alpha"): 0.001,
}


def upgraded_rewards(rewards: Rewards) -> Rewards:
    """Return those of a file in format 1 or 2.

    Amounts only make sense together, so a file that names one keeps the others that it had.
    """
    named = rewards.model_fields_set
    if named.isdisjoint(_EARLIER_REWARDS):
        return rewards
    return rewards.model_copy(update={k: v for k, v in _EARLIER_REWARDS.items() if k not in named})


def upgraded_task(task: Task) -> Task:
    """Return a task of a file in format 1 or 2, in which all kinds had the same episodes."""
    if task.code is None or "episodes" in task.model_fields_set:
        return task
    return task.model_copy(update={"episodes": Task.model_fields["episodes"].default})


def with_earlier_defaults(project: Project) -> Project:
    """Return the project inside a run or sweep of format 1, with the settings that it had then."""
    changes = {path: old for path, old in _EARLIER_DEFAULTS.items() if not _names(project, path)}
    if not project.settings.learning.observe:
        changes["learning", "observe"] = tuple(map(str, tested_places(project.checked().model)))
    return project.replaced(changes)


def _names(project: Project, path: KeyPath) -> bool:
    group: Any = project.settings
    for part in path[:-1]:
        group = getattr(group, part)
    return path[-1] in group.model_fields_set
