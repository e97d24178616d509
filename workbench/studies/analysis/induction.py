"""A run's learned policy as productions: to read, to apply to a project, or to export."""

from contextlib import suppress
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path
from typing import Any

from workbench.errors import FileError, SettingError, WorkbenchError
from workbench.files import check_unused, write_atomically
from workbench.learning.audit.player import Budget, GoOn, Player
from workbench.learning.features import parse_withheld
from workbench.learning.induction.evidence import gather
from workbench.learning.induction.rewriting import rewrite
from workbench.learning.induction.rules import InducedRule, induce_rules
from workbench.project import SUFFIX, Project, save_project
from workbench.project.export import MODEL_SUFFIX
from workbench.studies.analysis.auditing import greedy_strategy, why_no_audit
from workbench.studies.analysis.verification import Check, verify
from workbench.studies.runs.file import RunName, find_run
from workbench.studies.training.restoring import restored_agent
from workbench.tasks.kept_memory import KeptMemory

_WATCHED_EPISODES, _CHECKED_EPISODES = 200, 50  # Where episodes differ. Otherwise one says all.


@dataclass(frozen=True)
class Induction:
    rules: tuple[InducedRule, ...]
    checks: tuple[Check, ...]  # The trained task's first.
    agent_succeeds: bool  # Whether the policy itself did the task when it was last evaluated.
    project: Project = field(repr=False)  # As it was trained.
    model: str = field(repr=False)  # Its model text with the induced conditions.

    @property
    def inexact(self) -> list[str]:
        """The rules that also fire where the agent did not, as no conditions can prevent it."""
        return [rule.name for rule in self.rules if not rule.exact]

    @property
    def verified(self) -> bool:
        """Whether the induced model, with no agent, does the task that was trained."""
        return self.checks[0].passed

    @property
    def writable(self) -> bool:
        """Whether the rules are the policy, or so near to it that they do the task."""
        return self.verified or not self.inexact

    @property
    def diff(self) -> str:
        old, new = (
            f"{text.rstrip()}\n".splitlines(True) for text in (self.project.model, self.model)
        )
        return "".join(unified_diff(old, new, "hand-written", "induced"))

    def apply_to(self, project: Project) -> Project:
        """The project with the induced conditions. All but the rules that change may differ.

        An entry of `learning.withheld` goes if no condition is left for it to withhold.
        """
        if not self.writable:
            names = ", ".join(self.inexact)
            raise WorkbenchError(f"The policy cannot be written as rules. See the note on {names}.")
        changed = project.replaced({("model",): _rewritten(project, self.rules)})
        withheld = []
        for entry in project.settings.learning.withheld:
            with suppress(SettingError):
                parse_withheld(entry, changed.program().model)
                withheld.append(entry)
        return changed.replaced({("learning", "withheld"): tuple(withheld)})

    def export(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the induced model as a `.lisp` file, or with its tasks as a project."""
        path = Path(path)
        if path.suffix.lower() not in (MODEL_SUFFIX, SUFFIX):
            raise FileError(path, f"End the name in {MODEL_SUFFIX} or {SUFFIX}.")
        if not overwrite:
            check_unused(path)
        write_as(self.apply_to(self.project), path)

    def as_json(self) -> dict[str, Any]:
        """The induction as `workbench induce --json` prints it."""
        keys = "name", "hand_written", "induced", "note", "exact"
        return {
            "writable": self.writable,
            "verified": self.verified,
            "rules": [{key: getattr(rule, key) for key in keys} for rule in self.rules],
            "checks": [_check_as_json(check) for check in self.checks],
            "model": self.model,
            "diff": self.diff,
        }


def induce(run: RunName, go_on: GoOn = lambda: True) -> Induction:
    """`go_on` is called every few milliseconds. If it returns False, `Abandoned` is raised."""
    run = find_run(run)
    if run.summary.status == "failed":
        raise WorkbenchError("This run failed, so it has no policy to write down. Train again.")
    project, budget = run.project, Budget(go_on)
    if reason := why_no_audit(project):
        raise WorkbenchError(reason)
    agent = restored_agent(run, project)
    budget.check_in()
    player, greedy = (
        Player(project.model_environment(like=agent.interface), budget),
        greedy_strategy(agent),
    )
    player.env.first_memory = KeptMemory.in_state(run.environment_state)
    noisy = player.is_noisy(greedy)
    rules = induce_rules(player.env, gather(player, greedy, _WATCHED_EPISODES if noisy else 1))
    model = _rewritten(project, rules)
    checks = verify(project, model, _CHECKED_EPISODES if noisy else 1, budget)
    last, reference = run.summary.greedy, run.summary.reference
    succeeds = bool(last and last.reached_goal and last.accuracy >= reference.accuracy)
    return Induction(rules, tuple(checks), succeeds, project, model)


def write_as(project: Project, path: Path) -> None:
    """A whole project, or only its model, as the file's name says."""
    if path.suffix.lower() == SUFFIX:
        save_project(project, path)
    else:
        write_atomically(path, project.model.encode())


def _rewritten(project: Project, rules: tuple[InducedRule, ...]) -> str:
    return rewrite(project.model, project.program().model, [rule.change for rule in rules])


def _check_as_json(check: Check) -> dict[str, Any]:
    sides = {"induced": check.induced._asdict(), "hand_written": check.hand_written._asdict()}
    return check._asdict() | sides | {"passed": check.passed}
