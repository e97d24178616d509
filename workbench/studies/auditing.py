"""Adds the audit, and the test on held-out trials, to a run."""

from dataclasses import replace
from functools import cache
from typing import Any, cast

from workbench.learning.agents.base import Agent
from workbench.learning.agents.neural import NeuralAgent
from workbench.learning.audit.auditor import Auditor
from workbench.learning.audit.player import Abandoned, Budget, GoOn, Strategy
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Policy
from workbench.project import Project
from workbench.studies.held_out import held_out_accuracy
from workbench.studies.restoring import restored_agent
from workbench.studies.run import Run
from workbench.studies.value_table import shown_states


def audit_run(run: Run, go_on: GoOn = lambda: True, project: Project | None = None) -> Run:
    """Return the run with its audit. `project` saves reading the run's own again.

    `go_on` is called about every millisecond. If it returns False, or the run has failed, the run
    comes back as it was.
    """
    if run.summary.status == "failed":
        return run
    try:
        return _audited(run, project or run.project, Budget(go_on))
    except Abandoned:
        return run


def _audited(run: Run, project: Project, budget: Budget) -> Run:
    budget.check_in()
    agent = restored_agent(run, project)
    budget.check_in()
    rows = {state: row for row, state in enumerate(shown_states(agent))}
    met = agent.met if isinstance(agent, NeuralAgent) else rows

    def make_env(also_withheld: tuple[str, ...] | None) -> ModelEnv:
        withheld = (*project.settings.learning.withheld, *(also_withheld or ()))
        changed = project.replaced({("learning", "withheld"): withheld})
        return changed.environment(reference=also_withheld is None, like=agent.interface)

    auditor = Auditor(make_env, greedy_strategy(agent), met, budget)
    counts, findings = auditor.report(getattr(agent.settings, "gamma", 1.0), rows)
    held_out = held_out_accuracy(project, cast(Agent[Any], _Interruptible(agent, budget)))
    summary = run.summary.model_copy(update={"audit": counts, "held_out_accuracy": held_out})
    return replace(run, summary=summary, findings=findings)


class _Interruptible:
    """Stands in for an agent that is being tested, and checks in before each episode."""

    def __init__(self, agent: Agent[Any], budget: Budget) -> None:
        self.interface, self._agent, self._budget = agent.interface, agent, budget

    def policy(self, env: ModelEnv) -> Policy:
        self._budget.check_in()
        return self._agent.policy(env)


def greedy_strategy(agent: Agent[Any]) -> Strategy:
    """The policy of an agent that learns no more. A network is asked about each state only once."""
    if not isinstance(agent, NeuralAgent):
        return agent.policy
    return cache(lambda env: cache(agent.policy(env)))
