"""Sums up how a run went, for the audit's advice."""

from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.agents.exploration import EpsilonSettings
from workbench.learning.agents.planner import Planner
from workbench.learning.agents.q_lambda import QLambda
from workbench.learning.agents.tabular import TabularSettings
from workbench.learning.evaluation import is_solved
from workbench.project import Project
from workbench.training.audit.advice import Standing
from workbench.training.runs.run import RunSummary

_VISITS_TO_SETTLE = 50  # To a state, on average, at a learning rate of 1.
_USUAL_RATE = 0.1  # For agents whose own rate is not a share of the way to a target.
_ROOM_TO_EXPLORE = 2  # A cap should allow this many times the reference's steps.


def standing_of(summary: RunSummary, project: Project, agent: Agent[Any], states: int) -> Standing:
    """`states` is the number that training met."""
    problem = project.settings.learning
    solved = bool(summary.greedy and is_solved(summary.greedy, summary.reference))
    was_stopped_early = summary.episodes < summary.planned_episodes / 2
    is_brief = was_stopped_early or summary.steps * _rate(agent) < _VISITS_TO_SETTLE * states
    return Standing(
        is_solved=solved,
        is_brief=is_brief,
        cut_off="" if solved else _cut_off(summary, problem.step_cap, is_brief),
        explores=isinstance(agent.settings, EpsilonSettings),
        bootstraps=agent.REFINES and not isinstance(agent, QLambda),
        lists_features=bool(problem.observe),
    )


def _rate(agent: Agent[Any]) -> float:
    if isinstance(agent, Planner):
        return 1.0
    return agent.settings.alpha if isinstance(agent.settings, TabularSettings) else _USUAL_RATE


def _cut_off(summary: RunSummary, cap: int | None, is_brief: bool) -> str:
    """Return the advice if the step cap is in the way. An untrained policy meets any cap."""
    greedy, reference = summary.greedy, summary.reference
    if not any(outcome and "step cap" in outcome.fault for outcome in (greedy, reference)):
        return ""
    if cap and cap < _ROOM_TO_EXPLORE * reference.steps:
        return f"Raise learning.step_cap from {cap:,}, or leave it unset so that it suits the task."
    if is_brief:
        return ""
    return "The greedy policy goes round in a loop. Try another agent, or raise the rule penalty."
