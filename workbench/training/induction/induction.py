"""A run's learned policy as productions: to read, to apply to a project, or to export."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from pathlib import Path
from typing import Any

from workbench.errors import FileError, SettingError, WorkbenchError
from workbench.exchange.lisp_export import MODEL_SUFFIX
from workbench.files import check_unused, write_atomically
from workbench.jobs import Progress
from workbench.learning.agents.search import ConditionSearch
from workbench.learning.conditions.rewriting import rewrite
from workbench.learning.evaluation import is_as_accurate
from workbench.learning.features import parse_withheld
from workbench.names import counted
from workbench.project import SUFFIX, Project, save_project
from workbench.tables import make_table, notebook_html
from workbench.tasks.kept_memory import KeptMemory
from workbench.training.induction.evidence import gather, possible_tests
from workbench.training.induction.rules import InducedRule, adopt_rules, induce_rules
from workbench.training.induction.verification import Check, rivals, verify
from workbench.training.player import Budget, Player
from workbench.training.restoring import greedy_strategy, restored_agent
from workbench.training.runs.file import RunName, find_run
from workbench.training.runs.run import Run

_WATCHED_EPISODES = 200  # Where episodes differ. Otherwise one says all.


@dataclass(frozen=True)
class Induction:
    """The conditions that a trained agent's choices imply, as `induce` returns them.

    Attributes
    ----------
    rules
        Each rule's `hand_written` and `induced` conditions.
    checks
        How the induced model does on each task, the trained one first.
    verified
        Whether it does the trained task and its held-out trials with no agent.
    model
        Its text. `diff` shows what changed, and `apply_to` puts it in a project.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", agent="search")
    >>> induction = workbench.induce(run)
    >>> induction.rules[0].name
    'retrieving'
    """

    rules: tuple[InducedRule, ...]
    checks: tuple[Check, ...]  # The trained task's first.
    agent_succeeds: bool  # Whether the policy itself did the task when it was last evaluated.
    project: Project = field(repr=False)  # As it was trained.
    model: str = field(repr=False)  # Its model text with the induced conditions.

    def __repr__(self) -> str:
        verdict = "verified" if self.verified else "not verified"
        return f"<Induction of {counted(len(self.rules), 'rule')}: {verdict}>"

    def _repr_html_(self) -> str:
        rows = [(r.name, ", ".join(r.hand_written), ", ".join(r.induced)) for r in self.rules]
        rules = make_table(("rule", "hand-written", "induced"), rows)
        notes = (f"{rule.name}: {rule.note}" for rule in self.rules if rule.note)
        return notebook_html(self, rules, [*notes, *self.differences])

    @property
    def inexact(self) -> list[str]:
        """The rules that also fire where the agent did not, as no conditions can prevent it."""
        return [rule.name for rule in self.rules if not rule.exact]

    @property
    def verified(self) -> bool:
        """Whether the induced model alone does the trained task, and its held-out trials."""
        return all(check.passed for check in self.own_checks)

    @property
    def own_checks(self) -> list[Check]:
        """The checks on the task that was trained."""
        return [check for check in self.checks if check.task == self.project.task_name]

    @property
    def differences(self) -> tuple[str, ...]:
        """Where it behaves unlike the hand-written model on the training trials, accuracy aside."""
        return self.checks[0].differences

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
        project = self.apply_to(self.project)
        if path.suffix.lower() == SUFFIX:
            save_project(project, path)
        else:
            write_atomically(path, project.model.encode())

    def as_json(self) -> dict[str, Any]:
        """The induction as `workbench induce --json` prints it."""
        keys = "name", "hand_written", "induced", "note", "exact"
        return {
            "writable": self.writable,
            "verified": self.verified,
            "differences": list(self.differences),
            "rules": [{key: getattr(rule, key) for key in keys} for rule in self.rules],
            "checks": [_check_as_json(check) for check in self.checks],
            "model": self.model,
            "diff": self.diff,
        }


def induce(run: RunName, progress: Progress | None = None) -> Induction:
    """Turn a run's policy into conditions on its rules, and check them on every task.

    Parameters
    ----------
    run
        A run, its file, or a project for its latest run.
    progress
        Follows the work, and can cancel it.

    Returns
    -------
    Induction
        The conditions, and how the model does with them.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", agent="search")
    >>> workbench.induce(run).verified
    True
    """
    run = find_run(run)
    project, budget = run.project, Budget(progress)
    induction = induce_on_own_task(run, project, budget)
    names = (name for name, task in project.settings.tasks.items() if task.uses("model"))
    others = (
        check
        for name in names
        if name != project.task_name
        for check in verify(project.replaced({("training", "task"): name}), induction.model, budget)
    )
    return replace(induction, checks=(*induction.checks, *others))


def induce_on_own_task(run: Run, project: Project, budget: Budget) -> Induction:
    """Of the ways to write the policy, take the first that does the training trials."""
    if run.summary.status == "failed":
        raise WorkbenchError("This run failed, so it has no policy to write down. Train again.")
    project.task.require_rules("write down")
    for rules in _versions(run, project, budget):
        model = _rewritten(project, rules)
        checks = verify(project, model, budget)
        if (first := next(checks)).passed:
            break
    if first.passed and model != project.model:
        rules = _with_rivals(rules, project, model, budget)
    last = run.summary.greedy
    succeeds = bool(last and is_as_accurate(last, run.summary.reference))
    return Induction(rules, (first, *checks), succeeds, project, model)


def _with_rivals(
    rules: tuple[InducedRule, ...], project: Project, model: str, budget: Budget
) -> tuple[InducedRule, ...]:
    """Note where the new conditions leave ACT-R to choose between rules that match together."""
    pairs = rivals(project, model, budget)
    if pairs and project.settings.learning.withheld:  # The modeller meant these to compete.
        pairs -= rivals(project, project.model, budget)

    def noted(rule: InducedRule) -> InducedRule:
        winners = " or ".join(each.name for each in rules if (rule.name, each.name) in pairs)
        note = f"It also matches where {winners} fires, and loses only by order or utility."
        return rule._replace(note=f"{rule.note} {note}".strip()) if winners else rule

    return tuple(map(noted, rules))


def _versions(run: Run, project: Project, budget: Budget) -> Iterator[tuple[InducedRule, ...]]:
    agent = restored_agent(run, project)
    budget.check_in()
    env, greedy = project.model_environment(like=agent.interface), greedy_strategy(agent)
    env.first_memory = KeptMemory.in_state(run.environment_state)
    player = Player(env, budget)
    episodes = _WATCHED_EPISODES if env.has_noise or env.presenter.draws else 1
    if isinstance(agent, ConditionSearch):
        evidence = gather(player, greedy, episodes if None in agent.conditions else 0, [])
        yield adopt_rules(env, evidence, agent.conditions)
        return
    evidence = gather(player, greedy, episodes, possible_tests(player, greedy, episodes))
    if project.settings.learning.withheld:
        yield induce_rules(env, evidence, in_place=True)
    yield induce_rules(env, evidence)


def _rewritten(project: Project, rules: tuple[InducedRule, ...]) -> str:
    return rewrite(project.model, project.program().model, [rule.change for rule in rules])


def _check_as_json(check: Check) -> dict[str, Any]:
    sides = {"induced": check.induced._asdict(), "hand_written": check.hand_written._asdict()}
    return check._asdict() | sides
