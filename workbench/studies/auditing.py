"""Adds the audit, and the test on held-out trials, to a run."""

from dataclasses import replace
from functools import cache
from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.agents.neural import NeuralAgent
from workbench.learning.audit.auditor import Auditor
from workbench.learning.audit.player import Abandoned, GoOn, Strategy
from workbench.learning.environment import ModelEnv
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
    if run.summary.status == "failed" or not go_on():
        return run
    own = project or run.project
    agent = restored_agent(run, own)
    rows = {state: row for row, state in enumerate(shown_states(agent))}
    met = agent.met if isinstance(agent, NeuralAgent) else rows

    def make_env(also_withheld: tuple[str, ...] | None) -> ModelEnv:
        withheld = (*own.settings.learning.withheld, *(also_withheld or ()))
        changed = own.replaced({("learning", "withheld"): withheld})
        return changed.environment(reference=also_withheld is None, like=agent.interface)

    try:
        auditor = Auditor(make_env, greedy_strategy(agent), met, go_on)
        counts, findings = auditor.report(getattr(agent.settings, "gamma", 1.0), rows)
    except Abandoned:
        return run
    results = {"audit": counts, "held_out_accuracy": held_out_accuracy(own, agent)}
    return replace(run, summary=run.summary.model_copy(update=results), findings=findings)


def greedy_strategy(agent: Agent[Any]) -> Strategy:
    """The policy of an agent that learns no more. A network is asked about each state only once."""
    if not isinstance(agent, NeuralAgent):
        return agent.policy
    return cache(lambda env: cache(agent.policy(env)))
