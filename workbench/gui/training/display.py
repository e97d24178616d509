"""Shows a live job or a stored run in the panels."""

from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal, Slot

from workbench.debugger.moment import Moment
from workbench.gui.debugger.rule_graph import RuleGraphPanel
from workbench.gui.jobs.job import Job, Status
from workbench.gui.jobs.recording import RunFrame
from workbench.gui.jobs.training import Question, TrainingFrame
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.status_bar import StatusBar
from workbench.gui.training.audit import AuditPanel
from workbench.gui.training.buffers import BuffersPanel
from workbench.gui.training.conditions import ConditionsPanel
from workbench.gui.training.controller import ControllerPanel
from workbench.gui.training.curves import CurvesPanel
from workbench.gui.training.goals import CreditPanel, GoalsPanel
from workbench.gui.training.question_bar import QuestionBar
from workbench.gui.training.screen import ScreenPanel
from workbench.gui.training.structure import StructurePanel
from workbench.gui.training.values import ValuesPanel
from workbench.learning.controller import Controller
from workbench.learning.goal_view import GoalView
from workbench.learning.interface import Outcome
from workbench.learning.snapshot import Snapshot
from workbench.training.runs.run import Run, reference_levels


class RunDisplay(QObject):
    """Owns the panels that show a run, and passes them a job's frames or a stored run."""

    wanted = Signal(object)  # A panel that should come to the front.

    def __init__(self, parent: QObject, runner: Runner) -> None:
        super().__init__(parent)
        self._runner = runner
        self.screen, self.buffers, self.values = ScreenPanel(), BuffersPanel(), ValuesPanel()
        self.curves, self.graph, self.progress = CurvesPanel(), RuleGraphPanel(), StatusBar()
        self.audit, self.structure = AuditPanel(), StructurePanel()
        self.goals, self.credit, self.controller = GoalsPanel(), CreditPanel(), ControllerPanel()
        self.conditions, self.question = ConditionsPanel(), QuestionBar()
        self.goals.rule_chosen.connect(self.credit.show_rule)
        self.question.answered.connect(runner.answer)
        self._fresh = False  # Until a job's first frame, the panels keep what they showed.
        runner.began.connect(self._begin)
        runner.advanced.connect(self._show_frames)
        runner.stored.connect(self.show_run)
        runner.ended.connect(self._end)
        runner.state_changed.connect(self.progress.forget_pace)

    @Slot()
    def clear(self) -> None:
        for panel in (self.screen, self.buffers, self.structure, self.graph):
            panel.clear()
        self._clear_results()
        self.progress.say("")
        self._fresh = True

    def _clear_results(self) -> None:
        panels = self.values, self.curves, self.audit, self.conditions
        for panel in (*panels, self.goals, self.credit, self.controller):
            panel.clear()

    @Slot(object)
    def _begin(self, job: Job) -> None:
        self._fresh = True
        self.progress.say("Starting…")

    @Slot(object)
    def _end(self, job: Job) -> None:
        self.question.hide()
        if job.error:
            self.progress.say("Stopped by an error.")

    @Slot(object)
    def _show_frames(self, frames: list[Any]) -> None:
        if isinstance(status := frames[-1], Status):
            self.progress.show_progress(*status, self._runner.paused)
            return
        if isinstance(question := frames[-1], Question):
            self._show_snapshot(question.snapshot)
            self.question.ask(question)
        elif isinstance(frames[-1], TrainingFrame):
            self._show_training(frames)
        elif isinstance(frames[-1], RunFrame):
            self._show_recording(frames[-1])
        else:  # A stored run, which `show_run` is given.
            return
        self._fresh = False

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        for panel in (self.screen, self.buffers, self.structure):
            if self._fresh:
                panel.clear()
            panel.show_snapshot(snapshot)
        if self._fresh and (snapshot.stack or snapshot.trees):
            self.wanted.emit(self.structure)

    def _show_extras(self, goals: GoalView | None, controller: Controller | None = None) -> None:
        """Show the goal stack and the controller, which only some models and agents have."""
        if goals:
            self.goals.show_goals(goals)
            self.credit.show_goals(goals)
        if controller:
            self.controller.show_controller(controller)
        if self._fresh and (goals or controller):
            self.wanted.emit(self.goals if goals else self.controller)

    def _show_recording(self, frame: RunFrame) -> None:
        self._show_snapshot(frame.snapshot)
        state = "Paused" if self._runner.paused else "Running"
        self.progress.say(f"{frame.snapshot.seconds:.3f} s     {frame.lines:,} lines     {state}")

    def show_moment(self, moment: Moment, is_first: bool) -> None:
        self._fresh = is_first
        self._show_snapshot(moment.snapshot)
        self._show_extras(moment.goals)
        self._fresh = False

    def _show_order(self, greedy: Outcome | None, reference: Outcome) -> None:
        self.values.show_order(greedy, reference)
        self.graph.show_firings(greedy.rules if greedy else (), reference.rules)

    def _show_training(self, frames: list[TrainingFrame]) -> None:
        if self._fresh:
            self._clear_results()
            self.wanted.emit(self.curves)
            self.wanted.emit(self.values)
        last = frames[-1]
        if last.search:
            if not self.conditions.currentIndex():
                self.wanted.emit(self.conditions)
            self.conditions.show_search(last.search)
        self._show_snapshot(last.snapshot)
        new = {
            name: np.concatenate([f.new_episodes[name] for f in frames])
            for name in last.new_episodes
        }
        self.curves.add(new, last.planned_episodes, last.levels, last.reference.kind)
        if table := next((frame.table for frame in reversed(frames) if frame.table), None):
            self.values.show_table(table)
        self._show_extras(
            last.goals, next((f.controller for f in frames[::-1] if f.controller), None)
        )
        self.values.show_state(last.state)
        self._show_order(last.greedy, last.reference)
        text = f"{last.title}     episode {last.episode:,} of {last.planned_episodes:,}"
        if last.search:  # It ends when it is done, so the planned episodes say nothing.
            state = "Paused" if self._runner.paused else "Searching"
            self.progress.say(f"{last.title}     episode {last.episode:,}     {state}")
            return
        if last.epsilon is not None:
            text += f"     epsilon {last.epsilon:.2f}"
        self.progress.show_progress(text, last.episode, last.planned_episodes, self._runner.paused)

    @Slot(object)
    def show_run(self, run: Run) -> None:
        summary = run.summary
        self.curves.clear()
        levels = reference_levels(run.evaluations, summary.reference)
        self.curves.add(run.curves, summary.planned_episodes, levels, summary.reference.kind)
        self.values.show_table(run.table)
        self.values.show_state(None)
        self._show_order(summary.greedy, summary.reference)
        self.audit.show_run(run)
        self.conditions.show_run(run)
        if run.search and self._fresh:
            self.wanted.emit(self.conditions)
        self._show_extras(run.goals, run.controller)
        self.progress.say(summary.headline)
        self._fresh = True  # If the job goes on, it is with another run.
