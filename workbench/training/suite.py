"""Any agents on the suite's models: how often each learns, and how often its rules are right."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from pathlib import Path
from statistics import fmean
from time import thread_time
from typing import Any, NamedTuple

from workbench.errors import SettingError, WorkbenchError
from workbench.jobs import CallResult, Cancelled, Progress
from workbench.learning.agents import DEFAULT_AGENT
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import (
    as_reference,
    by_own_rules,
    completed,
    is_as_accurate,
    measure,
)
from workbench.names import counted
from workbench.project import Project
from workbench.project.checking import has_errors
from workbench.project.examples import SUITE
from workbench.project.journal import JournaledPool
from workbench.project.levels import at_level, suite_model
from workbench.project.relevance import check_used
from workbench.tables import Table, aligned, make_table, notebook_html
from workbench.tasks.seeds import check_seed
from workbench.training.calls import with_seeds
from workbench.training.curriculum import with_episodes
from workbench.training.evaluator import held_out_accuracy
from workbench.training.induction.induction import Induction, induce
from workbench.training.player import Budget
from workbench.training.trainer import trained
from workbench.training.training import Training

DEFAULT_SEEDS = 3
HEADINGS = "Model,Level,Agent,Rules,Runs,Learned,Solved,Accuracy,Held out,CPU s".split(",")
_HELD_OUT_TASK = "held-out"  # A Python task cannot hold trials out, so it has a second one.


class Case(NamedTuple):
    """One run to make."""

    model: str
    level: str
    agent: str
    rules: int
    project: Project  # At its level.
    written: Project  # As its author wrote it.


class Score(NamedTuple):
    """How one run went. None stands for what could not be measured, and `note` says why."""

    learned: bool = False
    solved: bool | None = False
    accuracy: float | None = None
    held_out_accuracy: float | None = None
    cpu_seconds: float | None = None
    note: str = ""


class SuiteRow(NamedTuple):
    """One agent on one model at one level. The last three figures are means over its runs."""

    model: str
    level: str
    agent: str
    rules: int
    runs: int
    learned: int
    solved: int | None  # None if no run's policy could be turned into rules.
    accuracy: float | None
    held_out_accuracy: float | None
    cpu_seconds: float | None
    note: str

    def cells(self) -> list[str]:
        """Return the text under each of `HEADINGS`."""
        formats = *[""] * 7, ".0%", ".0%", ".1f"
        pairs = zip(self, formats, strict=False)
        return ["-" if value is None else format(value, spec) for value, spec in pairs]


@dataclass(frozen=True)
class SuiteResults:
    """How agents did on a suite of models, as `run_suite` returns it.

    Attributes
    ----------
    rows
        One for each model, level and agent. `table()` gives them as a data frame.
    complete
        False if it was cancelled. The rows then count only the runs that had ended.

    Examples
    --------
    >>> results = workbench.run_suite("search", seeds=1, models="lexical-decision", workers=0)
    >>> results.table()["learned"].tolist()
    [1]
    """

    rows: tuple[SuiteRow, ...]
    complete: bool  # False after a stop. The rows then count only the runs that had ended.

    def __repr__(self) -> str:
        learned, runs = sum(row.learned for row in self.rows), sum(row.runs for row in self.rows)
        return f"<SuiteResults: {learned:,} of {counted(runs, 'run')} learned>"

    def _repr_html_(self) -> str:
        return notebook_html(self, self.table(), self.warnings())

    def table(self) -> Table:
        return make_table(SuiteRow._fields, self.rows)

    def totals(self) -> list[str]:
        """Return a sentence for each agent at each level."""
        lines = []
        for agent, level in dict.fromkeys((row.agent, row.level) for row in self.rows):
            rows = [row for row in self.rows if (row.agent, row.level) == (agent, level)]
            runs, learned = sum(row.runs for row in rows), sum(row.learned for row in rows)
            judged = [row.solved for row in rows if row.solved is not None]
            solved = f" and solved {sum(judged)}" if judged else ""
            lines.append(f"{agent} at level {level} learned {learned}{solved} of {runs} runs.")
        return lines

    def warnings(self) -> list[str]:
        """Return each note once, with the rows that it concerns."""
        places: dict[tuple[str, str], list[str]] = {}
        for row in self.rows:
            if row.note:
                places.setdefault((row.agent, row.note), []).append(f"{row.model} {row.level}")
        notes = [f"{agent} on {', '.join(at)}: {note}" for (agent, note), at in places.items()]
        return notes if self.complete else ["It was stopped, so some runs are missing.", *notes]

    def as_json(self) -> dict[str, Any]:
        rows = [row._asdict() for row in self.rows]
        return {"complete": self.complete, "rows": rows, "warnings": self.warnings()}

    def __str__(self) -> str:
        table = aligned([HEADINGS, *(row.cells() for row in self.rows)])
        return "\n".join([table, "", *self.totals(), *self.warnings()])


def run_suite(
    agents: str | Iterable[str | Path] = DEFAULT_AGENT,
    levels: str | Iterable[str] = "A",
    seeds: int = DEFAULT_SEEDS,
    models: str | Iterable[str | Path | Project] = SUITE,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    trust: bool = False,
    progress: Progress | None = None,
    **changes: Any,
) -> SuiteResults:
    """Train each agent on each model at each level of help. No run is stored.

    Parameters
    ----------
    agents
        Names or .py files: a list, or a text with commas.
    levels
        How much is withheld: some of "A", "B" and "C".
    seeds
        How many runs to make of each.
    models
        Examples' names, files or projects.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work. If it is cancelled, only the runs that had ended count.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `episodes`. One that would change
        nothing is refused.

    Returns
    -------
    SuiteResults
        A row for each agent, model and level.

    Examples
    --------
    >>> results = workbench.run_suite("search", seeds=1, models="lexical-decision", workers=0)
    >>> results.rows[0].solved
    1
    """
    cases = plan_suite(agents, levels, seeds, models, trust, changes)
    return run_cases(cases, progress or Progress(), workers, scheduler)


def plan_suite(
    agents: str | Iterable[str | Path],
    levels: str | Iterable[str],
    seeds: int,
    models: str | Iterable[str | Path | Project] = SUITE,
    trust: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> list[Case]:
    """Return every run to make. A wrong name or setting is refused now, before any work."""
    if seeds < 1:
        raise SettingError("seeds", f"Ask for 1 or more, not {seeds}.")
    cases, agents, levels = [], _listed(agents), _listed(levels)
    settings = dict(changes or {})
    episodes = settings.pop("episodes", None)
    for model in _listed(models):
        opened = model if isinstance(model, Project) else suite_model(model)
        name = opened.name if isinstance(model, Project) else str(model)
        opened.task.require_rules("withhold conditions from")
        if has_errors(opened):
            raise WorkbenchError(f"{name} has errors. See them with: workbench check {name}")
        for level, agent in product(dict.fromkeys(map(str.upper, levels)), agents):
            written = with_episodes(opened.changed(settings, agent=agent), episodes)
            written = written.trusting() if trust else written
            written.check_may_train()
            rules = len(written.program().model.productions)
            for project in with_seeds(at_level(written, level), seeds):
                cases.append(Case(name, level, str(agent), rules, project, written))
    if not cases:
        raise SettingError("", "Name at least one agent, one level and one model.")
    if "agent" in settings:
        raise SettingError("agent", "The suite has its own list of agents. Name it there.")
    check_used([case.written for case in cases], settings, "train")
    return cases


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str):
        return list(dict.fromkeys(filter(None, map(str.strip, given.split(",")))))
    return [given] if isinstance(given, Path | Project) else list(given)


def run_cases(
    cases: Sequence[Case],
    progress: Progress,
    workers: int | None = None,
    scheduler: str | None = None,
) -> SuiteResults:
    ended: dict[int, Score] = {}
    progress.start(len(cases), "runs")
    with (
        JournaledPool(0 if len(cases) == 1 else workers, scheduler) as pool,
        closing(pool.as_completed(_score, cases, progress.subtask())) as calls,
        suppress(Cancelled),
    ):
        for call in calls:
            ended[call.index] = _score_of(call)
            progress.done = len(ended)
    rows = groupby(sorted(ended), lambda index: cases[index][:4])
    return SuiteResults(
        tuple(_row(head, [ended[index] for index in indices]) for head, indices in rows),
        len(ended) == len(cases),
    )


def _score_of(call: CallResult) -> Score:
    """A run that fails counts as not learned, and stops no other."""
    if isinstance(call.error, WorkbenchError):
        return Score(note=f"A run failed. {call.error}")
    if call.error:
        raise call.error
    return call.value


def _row(head: tuple[str, str, str, int], scores: list[Score]) -> SuiteRow:
    def mean(name: str) -> float | None:
        known = [value for score in scores if (value := getattr(score, name)) is not None]
        return fmean(known) if known else None

    judged = [score.solved for score in scores if score.solved is not None]
    return SuiteRow(
        *head,
        runs=len(scores),
        learned=sum(score.learned for score in scores),
        solved=sum(judged) if judged else None,
        accuracy=mean("accuracy"),
        held_out_accuracy=mean("held_out_accuracy"),
        cpu_seconds=mean("cpu_seconds"),
        note=" ".join(dict.fromkeys(score.note for score in scores if score.note)),
    )


def _score(case: Case, progress: Progress) -> Score:
    start, budget = thread_time(), Budget(progress)
    training = trained(case.project, progress)
    run, note = training.result(), ""
    try:
        induction = induce(run, progress)
    except WorkbenchError as error:
        induction, note = None, str(error)
    seconds = thread_time() - start  # What a user waits for. The rest is only the suite's judging.
    try:
        held_out = _held_out(training, budget)
    except SettingError as error:  # The second task shows what the observation has no code for.
        held_out, note = None, f"{note} It cannot be tried on held-out trials. {error}".strip()
    return Score(
        learned=run.summary.learned_at is not None,
        solved=None if induction is None else _is_solved(case, induction, budget),
        accuracy=run.summary.greedy.accuracy if run.summary.greedy else None,
        held_out_accuracy=held_out,
        cpu_seconds=seconds,
        note=note,
    )


def _held_out(training: Training, budget: Budget) -> float | None:
    project, agent = training.project, training.agent
    assert isinstance(training.env, ModelEnv)
    if project.model_task.scores_held_out or _HELD_OUT_TASK not in project.settings.tasks:
        return held_out_accuracy(project, agent, budget.check_in, training.env.memory)
    env = project.changed(task=_HELD_OUT_TASK).model_environment(like=agent.interface)
    return completed(measure(env, agent.policy, check_seed), budget.check_in).accuracy


def _is_solved(case: Case, induction: Induction, budget: Budget) -> bool:
    if case.level != "C":
        held_out = (check for check in induction.checks if check.task == _HELD_OUT_TASK)
        return induction.verified and all(check.passed for check in held_out)
    # The run knows only the model that lacks its tests, which sets no standard.
    written = case.written
    tasks = {written.task_name, *({_HELD_OUT_TASK} & written.settings.tasks.keys())}
    matches = partial(_matches_original, induction.model, budget)
    return all(matches(written.replaced({("training", "task"): task})) for task in sorted(tasks))


def _matches_original(model: str, budget: Budget, written: Project) -> bool:
    """Whether this model text is as accurate as the project's, on usual and held-out trials."""
    ours = written.replaced({("model",): model}).model_environment(reference=True)
    theirs = written.model_environment(reference=True)
    ours.forgiving = True  # An induced rule that fails only loses its episode.
    for held_out in (False, True)[: 1 + written.model_task.scores_held_out]:
        own, original = (
            completed(measure(env, by_own_rules, check_seed, held_out), budget.check_in)
            for env in (ours, theirs)
        )
        standard = as_reference(original, written.settings.learning, theirs.has_noise)
        if not is_as_accurate(own, standard):
            return False
    return True
