"""A model running by its own rules, with no agent."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from workbench.engine import Simulation, TraceLine
from workbench.engine.clock import ms
from workbench.engine.simulation import DECISION, LONGEST_RUN_S, TIME_LIMIT
from workbench.errors import SettingError
from workbench.learning.snapshot import Snapshot, take_snapshot
from workbench.names import counted, percent
from workbench.project import Project
from workbench.tasks.people import Row
from workbench.tasks.presenter import Presenter
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.seeds import LARGEST_SEED, reported_seed

DEFAULT_SECONDS = 60.0
CHECK_MS = 5000  # Of model time, between looks at whether a participant's task is over.
TASK_OVER = "Stopped because the task is over"
_NEVER = 2**62


def seed_of_participant(project: Project, number: int, seed: int | None = None) -> int:
    """Return the seed of a participant in the project's simulation, or in that with `seed`."""
    if seed is not None:
        project = project.replaced({("training", "seed"): seed})
    return reported_seed(project.settings.training.seed, number)


class Score(NamedTuple):
    """How a model did in one run of its task, or in one condition of it."""

    trials: int  # Those that were scored.
    correct: int
    no_response: int  # Of the trials that were not right.
    mean_rt: float | None  # In seconds, of responses that were not wrong.
    unfinished: bool = False  # Whether the run ended before the task did.
    conditions: tuple[tuple[str, "Score"], ...] = ()  # If there are several.

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.trials if self.trials else None

    def __str__(self) -> str:
        parts = []
        if self.accuracy is not None:
            right = f"{self.correct:,} of {counted(self.trials, 'trial')} right"
            missed = f", {self.no_response:,} with no response" * bool(self.no_response)
            parts.append(f"{right} ({percent(self.accuracy)}){missed}.")
        if self.mean_rt is not None:
            parts.append(f"Mean response time {self.mean_rt:.3f} s.")
        return " ".join(parts + ["The task was not finished."] * self.unfinished)

    def by_condition(self) -> list[str]:
        """Return each condition's accuracy and mean response time, in a few words."""
        return [f"{name}: {score._briefly()}" for name, score in self.conditions]

    def _briefly(self) -> str:
        accuracy = "" if self.accuracy is None else percent(self.accuracy)
        time_taken = "" if self.mean_rt is None else f"{self.mean_rt:.3f} s"
        return ", ".join(filter(None, [accuracy, time_taken])) or "no response"

    def as_json(self) -> dict[str, Any]:
        conditions = {name: score.as_json() for name, score in self.conditions}
        return self._asdict() | {"accuracy": self.accuracy, "conditions": conditions}


def score_of(simulation: Simulation, presenter: Presenter) -> Score:
    """Score a run that has ended. A trial that was still under way does not count."""
    under_way = not (presenter.is_over or simulation.clock.is_idle())
    if not under_way:
        presenter.hand_in()
    rows, task = list(presenter.rows()), presenter.task
    size = task.trials_per_row if isinstance(task, ScriptTask) else 1
    while under_way and rows and _is_unjudged(rows, presenter):
        rows.pop()
    groups: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[str(row.get("condition", ""))].append(row)
    named = tuple((name, _score(own, size)) for name, own in groups.items() if name)
    score = _score(rows, size)
    may_go_on = score.trials < presenter.trials or bool(presenter.task.code)
    unfinished = may_go_on and not presenter.is_over
    return score._replace(unfinished=unfinished, conditions=named if len(named) > 1 else ())


def _is_unjudged(rows: Sequence[Row], presenter: Presenter) -> bool:
    """Whether more rows have a score than the presenter has judged."""
    return _score(rows).trials > presenter.trials - presenter.unanswered


def _score(rows: Sequence[Row], size: int = 1) -> Score:
    """Score rows that each stand for `size` trials."""
    scored = [row for row in rows if row.get("correct") is not None]
    failed = [row for row in scored if not row["correct"]]
    timed = [row.get("rt") for row in rows if row.get("correct") or row.get("correct") is None]
    times = [seconds for seconds in timed if isinstance(seconds, int | float)]
    silent = sum("correct_key" in row and row.get("key") is None for row in failed)
    right = sum(round(r["correct"] * size) if size > 1 else bool(r["correct"]) for r in scored)
    return Score(len(scored) * size, right, silent * size, fmean(times) if times else None)


class PlainRun:
    """ACT-R's `(run seconds)`, in pieces. Without a `seed`, the model's own `:seed` applies.

    Trials are drawn with `seed`, or failing that with the project's training seed.

    A `participant` is the one with that number in a simulation, and `seed` is then that of the
    simulation. It goes on until the task is over, or by default for the experiment's time limit.
    """

    def __init__(
        self,
        project: Project,
        seconds: float | None = None,
        seed: int | None = None,
        trace: Callable[[TraceLine], object] | None = None,
        detail: str | None = None,
        participant: int | None = None,
    ) -> None:
        if participant is not None:
            seed = seed_of_participant(project, participant, seed)
        if seed is not None and not 0 <= seed <= LARGEST_SEED:
            raise SettingError("seed", f"The seed must be from 0 to {LARGEST_SEED}.")
        if seconds is None:
            seconds = project.settings.experiment.time_limit if participant else DEFAULT_SECONDS
        if not 0 <= seconds <= LONGEST_RUN_S:
            raise SettingError("time", f"The run time must be from 0 to {LONGEST_RUN_S:g} seconds.")
        self._model = model = project.on_task(ends=False)
        self.simulation, self.presenter = model.simulation, model.presenter
        self.simulation.watch(trace, detail)
        self._seeds = seed, project.settings.training.seed if seed is None else seed
        self._limit_ms, self.participant = ms(seconds), participant
        self.restart()

    def restart(self) -> None:
        """Return to the start. With a seed, given or the model's own, the same run follows."""
        self._model.reseed(*self._seeds)
        self._model.start()
        self.reason = ""  # Why it ended.
        self._reached_ms, self._stride_ms = 0, 50
        self._was_over = False
        self._choice = ""

    @property
    def done(self) -> bool:
        return bool(self.reason)

    def advance(self, seconds: float, until_ms: int | None = None) -> bool:
        """Work for about this long. Return whether the run is short of its end and `until_ms`."""
        start = time.perf_counter()
        last_ms = self._limit_ms if until_ms is None else min(until_ms, self._limit_ms)
        self._choice = ""
        while not self.done:
            if (spent := time.perf_counter() - start) > seconds:
                return True
            # At fixed times, so that where a participant ends does not depend on the strides.
            check_ms = (self._reached_ms // CHECK_MS + 1) * CHECK_MS if self.participant else _NEVER
            goal_ms = min(self._reached_ms + self._stride_ms, last_ms, check_ms)
            reason = self.presenter.advance(goal_ms)
            self._reached_ms = goal_ms
            if reason != TIME_LIMIT or self._reached_ms == self._limit_ms:
                self.reason = self.simulation.end_run(reason, self._limit_ms)
            elif goal_ms == check_ms:
                self._end_if_over()
            if goal_ms == last_ms:
                break
            # A stride should take a small part of a batch, however busy the model is.
            quick = time.perf_counter() - start - spent < seconds / 4
            self._stride_ms = self._stride_ms * 2 if quick else max(1, self._stride_ms // 2)
            self._stride_ms = min(self._stride_ms, self._limit_ms)
        return False

    def _end_if_over(self) -> None:
        """Stop a participant who is still busy at the second check after the task's end."""
        if self._was_over and not self.simulation.clock.is_idle():
            self.reason = self.simulation.end_run(TASK_OVER, self._limit_ms)
        self._was_over = self.presenter.is_over

    def step(self) -> None:
        """Go on to the next conflict resolution, and make it."""
        reason = self.presenter.advance(self._limit_ms, pause=True)
        self._reached_ms = self.simulation.clock.now
        self._choice = ""
        if reason != DECISION:
            self.reason = self.simulation.end_run(reason, self._limit_ms)
        elif selection := self.simulation.procedural.resolve():
            self.simulation.procedural.select(selection)
            self._choice = selection[0].name.lower()
        else:
            self._choice = "wait"

    def stop(self) -> str:
        """End the run early, and say where it had got to."""
        self.simulation.watch(None)
        stopped = f"Stopped at {self.simulation.time:.3f} s of model time."
        procedural = self.simulation.procedural
        for _ in range(1000):
            if procedural.selected or self.done:
                break
            self.step()
        rule = procedural.selected and procedural.selected[0].name.lower()
        self.reason = f"{stopped} The rule {rule} was next to fire." if rule else stopped
        return self.reason

    def score(self) -> Score:
        """Return the accuracy and the response times, once the run has ended."""
        return score_of(self.simulation, self.presenter)

    def snapshot(self) -> Snapshot:
        return take_snapshot(self.simulation, self.presenter, self._choice)
