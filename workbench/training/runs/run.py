"""The record of one training run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.learning.evaluation import is_as_accurate, is_solved
from workbench.learning.goal_view import GoalView, goal_json
from workbench.learning.interface import BEST_FOUND, Outcome
from workbench.learning.search.report import SearchReport
from workbench.names import counted
from workbench.project import Project
from workbench.project.differences import differences
from workbench.project.file import parse_project
from workbench.project.results import Count, Header, Result
from workbench.tables import Table, make_table
from workbench.training.audit.findings import AuditCounts, Finding
from workbench.training.value_table import ValueTable

Status = Literal["finished", "stopped", "failed"]

MEASURES = ("steps", "return", "accuracy")  # Of an episode, in the order of an `Outcome`.
_RECENT_EVALUATIONS = 200


class Stage(BaseModel, frozen=True, defer_build=True):
    """A finished part of a curriculum."""

    task: str
    episodes: Count
    learned_at: Count | None
    file: str | None  # The name of its run's file, if it was stored.

    @property
    def verdict(self) -> str:
        return _learned(self.learned_at, self.episodes)


def _learned(learned_at: int | None, episodes: int) -> str:
    if learned_at is None:
        return f"not learned in {counted(episodes, 'episode')}"
    return f"learned at episode {learned_at:,} of {episodes:,}"


def digest(model: str) -> str:
    """Return a short fingerprint of a model's text."""
    return sha256(model.encode(errors="replace")).hexdigest()[:20]


class RunSummary(Header, frozen=True):
    """A run's header."""

    agent: str
    status: Status
    episodes: Count
    planned_episodes: Annotated[Count, Field(ge=1)]
    steps: Count
    cpu_seconds: float
    learned_at: Count | None
    greedy: Outcome | None  # Means at the end, or else the last test. The reference is alike.
    reference: Outcome
    queries: Count | None = None  # Put to an oracle. None if neither task nor agent has one.
    added_features: tuple[str, ...] = ()  # Those that training added to what is observed.
    audit: AuditCounts | None = None  # None until the run has been audited.
    held_out_accuracy: float | None = None  # Measured with the audit, if the task holds trials out.
    verified: bool | None = None  # Set with the audit: whether a search's rules passed.
    induced_model: str = ""  # Set with `verified`: the `digest` of the model with those rules.
    earlier: tuple[Stage, ...] = ()  # The stages that the agent went through before this one.
    later: tuple[str, ...] = ()  # The tasks of those still to come.
    checkpoint: bool = False  # Stored in passing: the training is still going on, or was cut off.

    @property
    def title(self) -> str:
        stages = len(self.earlier) + 1 + len(self.later)
        stage = f"stage {len(self.earlier) + 1} of {stages}" if stages > 1 else ""
        return ", ".join(filter(None, [self.task, self.agent, f"seed {self.seed}", stage]))

    @property
    def verdict(self) -> str:
        if self.status == "finished":
            return _learned(self.learned_at, self.episodes)
        learned = self.learned_at
        text = "not learned" if learned is None else f"learned at episode {learned:,}"
        status = "last stored" if self.checkpoint else self.status
        return f"{status} after {counted(self.episodes, 'episode')}, {text}"

    @property
    def warnings(self) -> list[str]:
        """Those that were stored, and what a reader must know to trust the verdict."""
        greedy, reference = self.greedy, self.reference
        found = super().warnings
        if reference.kind is BEST_FOUND:
            found.append(_unconverged(reference))
        if greedy is None or not reference.kind.has_rules:
            return found
        if fault := greedy.fault or reference.fault:
            found.append(fault)
        if not is_solved(greedy, reference) and is_as_accurate(greedy, reference):
            found.append(
                f"It is accurate, but over {reference.time_slack:.0%} slower than the reference."
            )
        if reference.fallible and not reference.is_standard and greedy.accuracy < 1:
            found.append("There is no working model to show how accurate a noisy one could be.")
        return found

    @property
    def may_be_running(self) -> bool:
        return self.status == "stopped"

    @property
    def is_audited(self) -> bool:
        return self.audit is not None or self.verified is not None

    @property
    def resumable(self) -> bool:
        """Whether it was stopped, or is a finished stage with more to come."""
        return self.status == "stopped" or (self.status == "finished" and bool(self.later))


@dataclass(frozen=True, repr=False)
class Run(Result):
    """One agent's training on one task, with all that is needed to show and resume it.

    Attributes
    ----------
    summary
        Its task, agent and seed, when it `learned_at`, the `greedy` policy's results, and more.
    curves
        Arrays with each episode's "return", "steps" and "accuracy". See also `run_table`.
    table
        The agent's value of each action in each state.
    findings
        What the audit found, gravest first.
    project
        The project as it was trained.
    path
        Where it is stored, or None.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> run.summary.status, len(run.curves["return"])
    ('finished', 50)
    """

    summary: RunSummary
    project_text: str  # The project as it was trained.
    curves: Arrays  # `MEASURES` of each episode, and the agent's own.
    evaluations: Arrays  # `episode`, `solved`, the greedy policy's `MEASURES`, `reference_...`.
    table: ValueTable
    agent_state: Arrays
    environment_state: dict[str, Any]
    path: Path | None = None  # Where it is stored.
    findings: tuple[Finding, ...] = ()  # The audit's, gravest first.
    controller: Controller | None = None  # If the agent has memory.
    goals: GoalView | None = None  # If the model has a goal stack.
    search: SearchReport | None = None  # If the agent is `search`.
    trusted: frozenset[str] = frozenset()  # As a project's: not saved.

    def _overview(self) -> Table:
        outcomes = {"greedy": self.summary.greedy, "reference": self.summary.reference}
        rows = [
            (name, each.total_reward, each.accuracy, each.steps, each.seconds)
            for name, each in outcomes.items()
            if each
        ]
        table = make_table(("policy", "return", "accuracy", "steps", "seconds"), rows)
        return table if self.project.task.uses("model") else table[["policy", "return"]]

    @cached_property
    def project(self) -> Project:  # type: ignore[override]
        project = parse_project(self.project_text, self.path or "the run's project")
        return replace(project, trusted=self.trusted)

    @property
    def header(self) -> RunSummary:  # type: ignore[override]
        return self.summary

    def with_header(self, **changes: Any) -> Self:
        return replace(self, summary=self.summary.model_copy(update=changes))

    def changes(self, project: Project) -> list[str]:
        return differences(self.project, project)

    def staleness(self, project: Project) -> str:
        """As for any result, but writing the run's own rules into the model is no change."""
        if digest(project.model) == self.summary.induced_model:
            then = self.project
            withheld = then.settings.learning.withheld
            project = project.replaced({("model",): then.model, ("learning", "withheld"): withheld})
        return super().staleness(project)

    def trusting(self) -> Self:
        """Return the run with the user's agreement to run its project's Python tasks."""
        return replace(self, trusted=self.project.trusting().trusted)

    def as_json(self) -> dict[str, Any]:
        """Return the run as `workbench train --json` prints it."""
        summary = self.summary
        return summary.model_dump(mode="json", exclude={"caveats", "induced_model"}) | {
            "warnings": self.warnings,
            "greedy": summary.greedy and _outcome(summary.greedy),
            "reference": _outcome(summary.reference),
            "findings": [f.model_dump() | {"remedy": f.remedy._asdict()} for f in self.findings],
            "goals": self.goals and goal_json(self.goals),
            "search": self.search
            and self.search._asdict() | {"conditions": dict(self.search.conditions)},
            "file": self.path and str(self.path),
        }


def reference_levels(evaluations: Mapping[str, Any], latest: Outcome) -> dict[str, float]:
    """Return the reference's usual result. With noise, one episode would mislead."""
    values = latest.steps, latest.total_reward, latest.accuracy
    return {
        measure: fmean([*evaluations[f"reference_{measure}"][-_RECENT_EVALUATIONS:]] or [value])
        for measure, value in zip(MEASURES, values, strict=True)
    }


def _outcome(outcome: Outcome) -> dict[str, Any]:
    return {
        "return": outcome.total_reward,
        "steps": outcome.steps,
        "accuracy": outcome.accuracy,
        "seconds": outcome.seconds,
        "reached_goal": outcome.reached_goal,
        "episodes": outcome.episodes or 1,
        "accuracy_error": outcome.accuracy_error,
        "rules": list(outcome.rules),
        **({} if outcome.gap is None else {"upper_bound": outcome.total_reward + outcome.gap}),
    }


def _unconverged(reference: Outcome) -> str:
    if reference.gap is None:
        return "An earlier version solved this POMDP, and may have missed the optimum. Train again."
    return (
        f"The solver's bounds have not met: the optimum may be up to {reference.gap:.3g} higher"
        " than its value. No policy can be called solved on this POMDP."
    )
