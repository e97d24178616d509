"""One agent learning one task, a batch at a time."""

import time
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from workbench.errors import WorkbenchError
from workbench.jobs import Progress
from workbench.learning.agents.base import THINKING
from workbench.learning.controller import Controller
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import is_due
from workbench.learning.goal_view import GoalView, goal_view
from workbench.learning.interface import Outcome
from workbench.learning.snapshot import Snapshot
from workbench.project import Project, project_text
from workbench.project.differences import condition_of
from workbench.project.results import Caveat, project_caveats
from workbench.training.audit.auditing import audit_run
from workbench.training.curriculum import stage_names, through, whole_project
from workbench.training.evaluator import evaluator_for
from workbench.training.refinement import refine, refinement_points
from workbench.training.restoring import blaming_file, new_learner, restore
from workbench.training.runs.run import Run, RunSummary, Stage, Status
from workbench.training.user_oracle import Ask, ask_user
from workbench.training.value_history import ValueRecorder
from workbench.training.value_table import ValueTable, value_table

_PREPARING = -2  # In place of a choice: the agent is at work between episodes.


class Training:
    """Trains the project's chosen agent on its chosen task, with its seed, a batch at a time.

    The result depends on nothing else: not on the size of the batches, nor on who is watching. With
    a curriculum it is one stage, at first the first, and `next_stage` leads on from it.

    Parameters
    ----------
    project
        The project.
    earlier
        The stages of the curriculum that are already done.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> training = workbench.Training(project.changed(episodes=20))
    >>> while not training.done:
    ...     training.advance(seconds=0.1)
    >>> training.result().summary.episodes
    20
    """

    def __init__(self, project: Project, earlier: Sequence[Stage] = ()) -> None:
        stages, count = stage_names(project), len(earlier) + 1
        self.earlier, self.later = tuple(earlier), stages[count:]
        self.project = project = through(project, stages[:count])  # It ends with this stage.
        self.seed = project.settings.training.seed
        self.planned_episodes = project.task.episodes
        self.env, self.agent = new_learner(project)
        self.ask: Ask | None = None  # Needed if the user is the oracle.
        self.agent.ask_user = self._ask_user
        self.env.reset(seed=self.seed)
        self.curves: dict[str, array[Any]] = {
            "steps": array("i"),
            "return": array("d"),
            "accuracy": array("d"),
            **{name: array("d") for name in self.agent.measures},
        }
        self._evaluator = evaluator_for(project, self.env, self.agent)
        self.evaluations = self._evaluator.records
        self._recorder = ValueRecorder(self.agent, self.curves["steps"], self.planned_episodes)
        self._name = self._note = ""
        self._at_next_end: Callable[[], None] | None = None
        self.cpu_seconds = 0.0
        self._started = datetime.now().astimezone()
        self._choices = self._learn()
        self._choice: int | None = None  # None between episodes.
        self._stride = 1
        self._failed = self._wrapping_up = self._is_finished = False

    def __repr__(self) -> str:
        return f"<Training at episode {self.episode:,} of {self.planned_episodes:,}>"

    @classmethod
    def resume(cls, run: Run) -> Self:
        """Go on with a stopped run. It ends exactly as an unbroken one would have.

        A finished stage of a curriculum comes back `done`, ready for `next_stage`.
        """
        summary = run.summary
        if not summary.resumable:
            raise WorkbenchError(f"This run has {summary.status}. Train a new one.")
        training = cls(whole_project(run), summary.earlier)
        restore(run, training.env, training.agent)
        with blaming_file(run):
            training._take_records(run)
        training._name, training._note = summary.name, summary.note
        training._condition = summary.condition or training._condition
        if summary.status == "finished":  # Its agent may have ended it early.
            training.planned_episodes, training._is_finished = summary.episodes, True
        training.cpu_seconds, training._started = summary.cpu_seconds, summary.started
        training._evaluator.greedy = summary.greedy
        training._evaluator.reference = summary.reference
        return training

    def _take_records(self, run: Run) -> None:
        for name in {"steps", "accuracy"} - run.evaluations.keys():  # Version 0.2 kept neither.
            del self.evaluations[name]
        for own, stored in (self.curves, run.curves), (self.evaluations, run.evaluations):
            for name, values in own.items():
                values.frombytes(stored[name].astype(values.typecode, casting="safe").tobytes())
        if history := run.table.history:
            if not set(map(len, history.states)) <= {len(self.env.interface.sizes)}:
                raise ValueError
            self.agent.values(list(history.states))  # It fails on a state that cannot be.
            self._recorder.resume_from(history)

    def next_stage(self, stored: Run | None = None) -> Self | None:
        """Return the curriculum's next stage, with the agent carried over.

        None if this stage is the last or is not finished. `stored` is this stage's stored run,
        whose file the next will name.
        """
        if not self.later or self._status != "finished":
            return None
        stage = Stage(
            task=self.project.task_name,
            episodes=self.episode,
            learned_at=self.learned_at,
            file=stored.path.name if stored and stored.path else None,
        )
        whole = through(self.project, (*stage_names(self.project), *self.later))
        following = type(self)(whole, (*self.earlier, stage))
        following.env.interface.set_added(self.env.interface.added)
        following.agent.carry_over(self.agent)
        if isinstance(self.env, ModelEnv) and isinstance(following.env, ModelEnv):
            following.env.memory = self.env.memory
        following.ask = self.ask
        return following

    @property
    def episode(self) -> int:
        """The number of finished episodes."""
        return len(self.curves["steps"])

    @property
    def episodes_in_all(self) -> int:
        """The number of finished episodes, with those of earlier stages."""
        return self.episode + sum(stage.episodes for stage in self.earlier)

    @property
    def done(self) -> bool:
        return self._failed or self._is_finished

    @property
    def _status(self) -> Status:
        return "failed" if self._failed else "finished" if self.done else "stopped"

    @property
    def learned_at(self) -> int | None:
        return self._evaluator.learned_at

    @property
    def greedy(self) -> Outcome | None:
        """The outcome of the latest evaluation."""
        return self._evaluator.greedy

    @property
    def reference(self) -> Outcome:
        return self._evaluator.reference

    def _learn(self) -> Iterator[int | None]:
        """Yield each choice before it is carried out, and None after each episode."""
        steps, returns, accuracies, *own_curves = self.curves.values()
        refinements = refinement_points(self.planned_episodes)
        while (episode := len(steps)) < self.planned_episodes:
            for _ in self.agent.prepare(self.env, (episode + 1) / self.planned_episodes):
                yield _PREPARING
            yield from self.agent.learn_episode(self.env, episode / self.planned_episodes)
            length, total, accuracy = self.env.score()
            steps.append(length)
            returns.append(total)
            accuracies.append(accuracy)
            if own_curves:
                for curve, value in zip(own_curves, self.agent.measures.values(), strict=True):
                    curve.append(value)
            if self.agent.is_done:
                self.planned_episodes = episode + 1
            if is_last := episode + 1 == self.planned_episodes:
                self.agent.finish()
            if episode + 1 >= self._recorder.due:
                self._recorder.sample()
            if is_due(episode + 1) or is_last:
                self._evaluator.test_and_record(episode + 1)
            if episode + 1 in refinements:
                yield from refine(self.project, self.env, self.agent, episode + 1, self.evaluations)
            if is_last:
                yield from (THINKING for _ in self._evaluator.measure(episode + 1))
                self._is_finished = True
            if self._at_next_end:
                call, self._at_next_end = self._at_next_end, None
                call()
            yield None

    def _take(self, choices: int) -> None:
        start = time.thread_time()
        try:
            last = deque(islice(self._choices, choices), maxlen=1)
        except BaseException:
            self._failed = True
            raise
        finally:
            self.cpu_seconds += time.thread_time() - start
        self._choice = last[0] if last else None

    def advance(self, seconds: float) -> None:
        """Train for about this long."""
        start, spent = time.perf_counter(), 0.0
        while not self.done and spent <= seconds:
            self._take(1 if self.project.asks_user else self._stride)  # An answer may be "stop".
            before, spent = spent, time.perf_counter() - start
            quick = spent - before < seconds / 4
            self._stride = min(self._stride * 2, 4096) if quick else max(1, self._stride // 2)

    def step(self) -> None:
        """Carry out the last choice, and go on to the next one or to the end of the episode."""
        self._take(1)
        while self._choice in (THINKING, _PREPARING):
            self._take(1)

    def snapshot(self) -> Snapshot:
        choice, actions = self._choice, self.env.interface.actions
        return self._evaluator.snapshot("" if choice is None or choice < 0 else actions[choice])

    @property
    def firing(self) -> str:
        """The rule that is about to fire, or nothing if the agent waits or its choice cannot."""
        env, choice = self.env, self._choice
        is_able = isinstance(env, ModelEnv) and choice is not None and choice in env.matching()
        return env.interface.actions[choice or 0] if is_able else ""

    @property
    def last_fired(self) -> str:
        """The latest rule to fire in this episode, if any has."""
        env = self.env
        return env.actions[env.fired[-1]] if isinstance(env, ModelEnv) and env.fired else ""

    def values(self, most_rows: int | None = None) -> ValueTable:
        return value_table(self.agent, most_rows, self._recorder)

    def controller(self) -> Controller | None:
        """Return a picture of the agent's memory, if it has one."""
        return self.agent.controller()

    def goals(self) -> GoalView | None:
        """Return a picture of the model's goal stack, if it has one."""
        return goal_view(self.env.simulation) if isinstance(self.env, ModelEnv) else None

    def _ask_user(self, offered: list[int]) -> int | None:
        if self._wrapping_up:
            return None
        return ask_user(self.ask, self._evaluator.snapshot(""), self.env.interface.actions, offered)

    def result(self) -> Run:
        """Return the run so far, without its audit.

        An episode under way is finished first, so that the run can be resumed. The user is
        asked nothing more in it.
        """
        self._wrapping_up = True
        while self._choice not in (None, _PREPARING) and not self.done:
            self._take(1)
        self._wrapping_up = False
        run = self._run()  # First: the test below may meet values that an unbroken run would not.
        if self._status != "stopped":
            return run
        self._evaluator.test(self.episode)
        return replace(run, summary=self._summary())

    def after_this_episode(self, call: Callable[[], None]) -> None:
        """Have `call` made once, when the episode has ended and before the next begins."""
        self._at_next_end = call

    def checkpoint(self) -> Run:
        """Return a run that can be resumed, if taken between episodes. Nothing is changed."""
        return self._run().with_header(checkpoint=not self.done)

    def _run(self) -> Run:
        return Run(
            self._summary(),
            self._project_text,
            {name: np.array(values) for name, values in self.curves.items()},
            {name: np.array(values) for name, values in self.evaluations.items()},
            self.values(),
            self.agent.get_state(),
            deepcopy(self.env.get_state()),
            controller=self.controller(),
            goals=(goals := self.goals()) and goals._replace(levels=()),
            search=self.agent.report(),
            trusted=self.project.trusted,
        )

    @cached_property
    def _project_text(self) -> str:
        return project_text(self.project)

    @cached_property
    def _caveats(self) -> tuple[Caveat, ...]:
        return project_caveats(self.project)

    @cached_property
    def _condition(self) -> str:
        return condition_of(self.project)

    def audit(self, run: Run, progress: Progress | None = None) -> Run:
        """Return a `result` with its audit, or as it was if `progress` is cancelled.

        The training itself is not touched.
        """
        return audit_run(run, progress, self.project)

    @property
    def queries(self) -> int | None:
        has_oracle = "queries" in self.curves or not self.reference.kind.has_rules
        return int(sum(self.curves.get("queries", ()))) if has_oracle else None

    def _summary(self) -> RunSummary:
        return RunSummary(
            task=self.project.task_name,
            agent=self.project.agent_name,
            seed=self.seed,
            status=self._status,
            started=self._started,
            episodes=self.episode,
            planned_episodes=self.planned_episodes,
            steps=int(np.sum(self.curves["steps"], dtype=np.int64)),
            cpu_seconds=self.cpu_seconds,
            learned_at=self.learned_at,
            greedy=self.greedy,
            reference=self.reference,
            queries=self.queries,
            added_features=self.env.interface.added,
            caveats=self._caveats,
            earlier=self.earlier,
            later=self.later,
            condition=self._condition,
            name=self._name,
            note=self._note,
        )
