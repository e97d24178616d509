"""The record of one training run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.learning.goal_view import GoalView, goal_json
from workbench.learning.interface import Outcome
from workbench.learning.search.report import SearchReport
from workbench.project import Project
from workbench.project.file import parse_project
from workbench.training.audit.findings import AuditCounts, Finding
from workbench.training.value_table import ValueTable

Status = Literal["finished", "stopped", "failed"]
Count = Annotated[int, Field(ge=0, lt=2**63)]

LONGEST_NAME, LONGEST_NOTE = 200, 20_000
MEASURES = ("steps", "return", "accuracy")  # Of an episode, in the order of an `Outcome`.
_RECENT_EVALUATIONS = 200


class Stage(BaseModel, frozen=True, defer_build=True):
    """A finished part of a curriculum."""

    task: str
    episodes: Count
    learned_at: Count | None
    file: str | None  # The name of its run's file, if it was stored.


class RunSummary(BaseModel, frozen=True, defer_build=True):
    """What a list of runs shows. It is read without the rest of the file."""

    task: str
    agent: str
    seed: Count
    status: Status
    started: datetime
    episodes: Count
    planned_episodes: Annotated[Count, Field(ge=1)]
    steps: Count
    cpu_seconds: float
    learned_at: Count | None
    greedy: Outcome | None  # Means at the end, or else the last test. The reference is alike.
    reference: Outcome
    versions: dict[str, str]
    queries: Count | None = None  # Put to an oracle. None if neither task nor agent has one.
    added_features: tuple[str, ...] = ()  # Those that training added to what is observed.
    audit: AuditCounts | None = None  # None until the run has been audited.
    held_out_accuracy: float | None = None  # Measured with the audit, if the task holds trials out.
    verified: bool | None = (
        None  # Whether a search's rules passed their checks. Set with the audit.
    )
    earlier: tuple[Stage, ...] = ()  # The stages that the agent went through before this one.
    later: tuple[str, ...] = ()  # The tasks of those still to come.
    checkpoint: bool = False  # Stored in passing: the training is still going on, or was cut off.
    condition: str = ""  # The same for runs that differ only in seed. Older runs lack it.
    name: str = Field("", max_length=LONGEST_NAME)  # These two are the user's.
    note: str = Field("", max_length=LONGEST_NOTE)

    @property
    def fingerprint(self) -> str:
        """It tells this run from all others, and stays the same when the run is resumed."""
        parts = self.started.isoformat(), self.seed, self.condition
        return sha256(repr(parts).encode()).hexdigest()[:20]

    @property
    def is_audited(self) -> bool:
        return self.audit is not None or self.verified is not None

    @property
    def resumable(self) -> bool:
        """Whether it was stopped, or is a finished stage with more to come."""
        return self.status == "stopped" or (self.status == "finished" and bool(self.later))


@dataclass(frozen=True)
class Run:
    summary: RunSummary
    project_text: str = field(repr=False)  # The project as it was trained.
    curves: Arrays = field(repr=False)  # `MEASURES` of each episode, and the agent's own.
    evaluations: Arrays = field(repr=False)  # `episode`, `solved`, `return`, `reference_...`.
    table: ValueTable = field(repr=False)
    agent_state: Arrays = field(repr=False)
    environment_state: dict[str, Any] = field(repr=False)
    path: Path | None = None  # Where it is stored.
    findings: tuple[Finding, ...] = field(default=(), repr=False)  # The audit's, gravest first.
    controller: Controller | None = field(default=None, repr=False)  # If the agent has memory.
    goals: GoalView | None = field(default=None, repr=False)  # If the model has a goal stack.
    search: SearchReport | None = field(default=None, repr=False)  # If the agent is `search`.
    trusted: frozenset[str] = field(default=frozenset(), repr=False)  # As a project's: not saved.

    @cached_property
    def project(self) -> Project:
        project = parse_project(self.project_text, self.path or "the run's project")
        return replace(project, trusted=self.trusted)

    def trusting(self) -> Self:
        """With the user's agreement to run its project's Python tasks."""
        return replace(self, trusted=self.project.trusting().trusted)

    def as_json(self) -> dict[str, Any]:
        """The run as `workbench train --json` prints it."""
        summary = self.summary
        return summary.model_dump(mode="json") | {
            "greedy": summary.greedy and _outcome(summary.greedy),
            "reference": _outcome(summary.reference),
            "findings": [finding.model_dump() for finding in self.findings],
            "goals": self.goals and goal_json(self.goals),
            "search": self.search
            and self.search._asdict() | {"conditions": dict(self.search.conditions)},
            "file": self.path and str(self.path),
        }


def reference_levels(evaluations: Mapping[str, Any], latest: Outcome) -> dict[str, float]:
    """The reference's usual result. With noise or drawn trials, one episode would mislead."""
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
    }
