"""Decides what would help a run, so that its findings all point to the same cause."""

from typing import Any, NamedTuple

from workbench.learning.agents.base import Agent
from workbench.learning.agents.exploration import EpsilonSettings
from workbench.learning.agents.planner import Planner
from workbench.learning.agents.tabular import QLambda, TabularSettings
from workbench.learning.evaluation import is_solved
from workbench.project import Project
from workbench.training.audit.findings import Remedy
from workbench.training.runs.run import RunSummary

_VISITS_TO_SETTLE = 50  # To a state, on average, at a learning rate of 1.
_USUAL_RATE = 0.1  # For agents whose own rate is not a share of the way to a target.
_ROOM_TO_EXPLORE = 2  # A cap should allow this many times the reference's steps.


class RunContext(NamedTuple):
    """What the audit is told about a run, beyond its policy."""

    is_solved: bool
    is_brief: bool  # Whether it has had too little experience of its states to settle.
    cut_off: Remedy | None  # If the step cap ended episodes, what to do about that.
    explores: bool  # Whether a longer run would also explore for longer.
    bootstraps: bool  # Whether it values a choice by the next state alone.
    lists_features: bool  # Whether the project lists what is observed.


def remedy(context: RunContext, reward: bool, aliased: Remedy | None, after_slip: bool) -> Remedy:
    """Return the advice for a poor choice, given which other faults were found."""
    if context.is_solved:
        return Remedy("The task is solved all the same, so nothing need be done.")
    if reward:
        return Remedy("Mend the reward first.", "edit-rewards")
    if context.cut_off:
        return context.cut_off
    if aliased:
        return aliased._replace(text="Mend the aliasing first.")
    if context.is_brief:
        return Remedy("The run was short. Train for longer.", "train-longer")
    if after_slip and context.bootstraps:
        text = "The aliasing after a slip is the likely cause. Train q-lambda, or search."
        return Remedy(text, "train-search")
    if context.explores:
        return Remedy("Train for longer, or with more exploration.", "train-longer")
    text = "More episodes are unlikely to help. Try another agent, such as search or q-lambda."
    return Remedy(text, "train-search")


def run_context(
    summary: RunSummary, project: Project, agent: Agent[Any], states: int
) -> RunContext:
    """Sum up how a run went. `states` is the number of states that training met."""
    problem = project.settings.learning
    solved = bool(summary.greedy and is_solved(summary.greedy, summary.reference))
    was_stopped_early = summary.episodes < summary.planned_episodes / 2
    is_brief = was_stopped_early or summary.steps * _rate(agent) < _VISITS_TO_SETTLE * states
    return RunContext(
        is_solved=solved,
        is_brief=is_brief,
        cut_off=None if solved else _cut_off(summary, problem.step_cap, is_brief),
        explores=isinstance(agent.settings, EpsilonSettings),
        bootstraps=agent.REFINES and not isinstance(agent, QLambda),
        lists_features=bool(problem.observe),
    )


def _rate(agent: Agent[Any]) -> float:
    if isinstance(agent, Planner):
        return 1.0
    return agent.settings.alpha if isinstance(agent.settings, TabularSettings) else _USUAL_RATE


def _cut_off(summary: RunSummary, cap: int | None, is_brief: bool) -> Remedy | None:
    """Return the advice if the step cap is in the way. An untrained policy meets any cap."""
    greedy, reference = summary.greedy, summary.reference
    if not any(outcome and "step cap" in outcome.fault for outcome in (greedy, reference)):
        return None
    if cap and cap < _ROOM_TO_EXPLORE * reference.steps:
        text = f"Raise learning.step_cap from {cap:,}, or leave it unset so that it suits the task."
        return Remedy(text, "edit-step-cap")
    if is_brief:
        return None
    text = "The greedy policy goes round in a loop. Try another agent, or raise the rule penalty."
    return Remedy(text, "train-search")
