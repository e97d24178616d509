"""Adds the audit, and the test on held-out trials, to a run."""

from dataclasses import replace
from typing import Any

from workbench.jobs import Cancelled, Progress
from workbench.learning.agents import AGENTS
from workbench.learning.agents.base import Agent
from workbench.learning.agents.custom.agent import CustomAgent, NotStoredError
from workbench.learning.agents.neural import NeuralAgent
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import completed, is_solved
from workbench.project import Project
from workbench.tasks.kept_memory import KeptMemory
from workbench.training.audit import messages
from workbench.training.audit.advice import run_context
from workbench.training.audit.auditor import Auditor
from workbench.training.evaluator import ModelEvaluator, held_out_accuracy
from workbench.training.induction.induction import induce_on_own_task
from workbench.training.player import Budget
from workbench.training.restoring import greedy_strategy, restored_agent
from workbench.training.runs.run import Run, digest
from workbench.training.value_table import shown_states


def audit_run(run: Run, progress: Progress | None = None, project: Project | None = None) -> Run:
    """Check a run's policy against the model, for spurious choices and aliased states.

    `train` does this by itself.

    Parameters
    ----------
    run
        The run.
    progress
        Follows the work. If it is cancelled, the run comes back as it was, as does a failed run.
    project
        The run's own project, which saves reading it again.

    Returns
    -------
    Run
        The run with its `findings`.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> training = workbench.Training(project.changed(episodes=20))
    >>> training.advance(seconds=10)
    >>> workbench.audit_run(training.result()).summary.is_audited
    True
    """
    project = project or run.project
    if run.summary.status == "failed" or project.task.why_not("audit"):
        return run
    try:
        return _audited(run, project, Budget(progress))
    except (Cancelled, NotStoredError):
        return run


def why_no_audit(project: Project) -> str | None:
    """Return why the project's runs cannot be audited, or None if they can."""
    if reason := project.task.why_not("audit"):
        return reason
    if AGENTS[project.agent_name].has_memory(project.agent_settings):
        return (
            f"{project.agent_name} chooses by what it remembers, so its choices cannot be audited"
            " state by state. Train an agent without memory, such as planner."
        )
    return None


def _measured(run: Run, project: Project, agent: Agent[Any], budget: Budget) -> Run:
    """Add the final measurement to a stopped run, which has had only single tests."""
    env = project.model_environment(like=agent.interface)
    env.memory = KeptMemory.in_state(run.environment_state)
    work = ModelEvaluator(project, env, agent).means(run.summary.episodes)
    greedy, reference = completed(work, budget.check_in)
    learned_at = run.summary.learned_at if is_solved(greedy, reference) else None
    return run.with_header(greedy=greedy, reference=reference, learned_at=learned_at)


def _verified(run: Run, project: Project, budget: Budget) -> Run:
    """Write out and check the rules of a search, which has no table to audit."""
    induction = induce_on_own_task(run, project, budget)
    held_out = next((c.induced.accuracy for c in induction.checks if c.held_out), None)
    run = run.with_header(verified=induction.verified, held_out_accuracy=held_out)
    run = run.with_header(induced_model=digest(induction.model))
    stuck = run.search.stuck if run.search and not induction.verified else ""
    findings = [messages.of_stuck(stuck)] if stuck else []
    findings += map(messages.of_difference, induction.differences * induction.checks[0].passed)
    return replace(run, findings=tuple(findings))


def _audited(run: Run, project: Project, budget: Budget) -> Run:
    budget.check_in()
    agent = restored_agent(run, project)
    if not (run.summary.greedy and run.summary.greedy.episodes):
        run = _measured(run, project, agent, budget)
    if agent.FINDS_CONDITIONS:
        return _verified(run, project, budget)
    memory = KeptMemory.in_state(run.environment_state)
    held_out = held_out_accuracy(project, agent, budget.check_in, memory)
    run = run.with_header(held_out_accuracy=held_out)
    if why_no_audit(project):
        return run
    budget.check_in()
    states = shown_states(agent)
    if tuple(map(agent.interface.words, states)) != run.table.states:  # Version 0.2 stored it.
        states.sort()
    rows = {state: row for row, state in enumerate(states)}
    met = agent.met if isinstance(agent, NeuralAgent | CustomAgent) else rows

    def make_env(also_withheld: tuple[str, ...] | None) -> ModelEnv:
        withheld = (*project.settings.learning.withheld, *(also_withheld or ()))
        changed = project.replaced({("learning", "withheld"): withheld})
        env = changed.model_environment(reference=also_withheld is None, like=agent.interface)
        env.first_memory = memory
        return env

    auditor = Auditor(make_env, greedy_strategy(agent), met, budget)
    gamma = getattr(agent.settings, "gamma", 1.0)
    counts, findings = auditor.report(
        gamma, rows, run_context(run.summary, project, agent, len(met))
    )
    return replace(run.with_header(audit=counts), findings=findings)
