"""Shows a live job or a stored run in the panels."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from workbench.debugger.moment import Moment
from workbench.gui.debugger.rule_graph import RuleGraphPanel
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.jobs.job import Job, JobQueue, Status
from workbench.gui.jobs.recording import RunFrame
from workbench.gui.jobs.training import AgentFrame, ModelFrame, Question, TrainingFrame, TrainingJob
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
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
from workbench.gui.training.verdict import VerdictBar
from workbench.learning.controller import Controller
from workbench.learning.evaluation import does_task
from workbench.learning.goal_view import GoalView
from workbench.learning.interface import WAIT, Outcome
from workbench.learning.snapshot import Snapshot
from workbench.names import percent
from workbench.training.runs.run import Run

_AT_THE_SCREEN = {"visual", "visual-location", "aural", "aural-location", "manual", "vocal"}


class RunDisplay(QObject):
    """Owns the panels that show a run, and passes them a job's frames or a stored run."""

    wanted = Signal(object)  # A panel that should come to the front.
    seed_shown = Signal(object)  # The run that the panels show, of several that were trained.

    def __init__(
        self, parent: QObject, document: Document, runner: Runner, editor: ModelEditor
    ) -> None:
        super().__init__(parent)
        self._document, self._runner, self._editor = document, runner, editor
        self.screen, self.buffers, self.values = ScreenPanel(), BuffersPanel(), ValuesPanel()
        self.curves, self.graph, self.progress = CurvesPanel(), RuleGraphPanel(), StatusBar()
        self.audit, self.structure = AuditPanel(), StructurePanel()
        self.goals, self.credit, self.controller = GoalsPanel(), CreditPanel(), ControllerPanel()
        self.conditions, self.question = ConditionsPanel(JobQueue(self)), QuestionBar()
        self.verdict = VerdictBar(document, runner)
        self.has_screen = True  # Whether the project's model perceives or responds.
        self.learns_utilities = False
        self._fresh = False  # Until a job's first frame, the panels keep what they showed.
        self._training: TrainingJob | None = None
        self._runs: dict[int, Run] = {}  # By seed.
        self._has_stored = False  # Whether `_runs` are those of the job that is under way.
        self._standing = ""
        self.goals.rule_chosen.connect(self.credit.show_rule)
        self.question.answered.connect(runner.answer)
        self.conditions.noted.connect(editor.show_notes)
        self.conditions.induced.connect(self.verdict.show_induction)
        self.verdict.run_chosen.connect(self._show_seed)
        document.reviewed.connect(self._follow_model)
        runner.began.connect(self._begin)
        runner.advanced.connect(self._show_frames)
        runner.stored.connect(self._take_run)
        runner.ended.connect(self._end)
        runner.state_changed.connect(self.progress.forget_pace)

    @Slot()
    def clear(self) -> None:
        for panel in (self.screen, self.buffers, self.structure, self.graph):
            panel.clear()
        self._clear_results()
        self.verdict.clear()
        self.progress.say("")
        self._fresh = True

    def _clear_results(self) -> None:
        self._runs = {}
        panels = self.values, self.curves, self.audit, self.conditions
        for panel in (*panels, self.goals, self.credit, self.controller):
            panel.clear()

    @Slot()
    def _follow_model(self) -> None:
        """Note which buffers and mechanisms the model uses, unless its text has errors."""
        document, review = self._document, self._document.review
        if not document.project.task.uses("model"):
            self.buffers.used, self.has_screen = {}, True
        elif document.is_reviewed and all(d.severity != "error" for d in review.diagnostics):
            self.buffers.used = review.buffers
            self.has_screen = not _AT_THE_SCREEN.isdisjoint(review.buffers)
            self.learns_utilities = review.params.ul or review.params.expected_gain

    @Slot(object)
    def _begin(self, job: Job) -> None:
        self._fresh = True
        self._training = job if isinstance(job, TrainingJob) else None
        self.progress.say("Starting…")

    @Slot(object)
    def _end(self, job: Job) -> None:
        self.question.hide()
        self.verdict.show()
        if job is self._training:
            self._training = None
            self._editor.show_moment(None)
            if self._runs and self._has_stored:
                self._show_seed(self._runs[min(self._runs)])
            elif self.verdict.tone == "busy":
                self.verdict.clear()
            if job.error:
                self.verdict.show_error(dialogs.error_message(job.error))
        self._has_stored = False
        if job.error:
            self.progress.say("")  # The error is told elsewhere, and the progress is void.

    @Slot(object)
    def _show_frames(self, frames: list[Any]) -> None:
        if isinstance(status := frames[-1], Status):
            self.progress.show_progress(*status, self._runner.paused)
            return
        if isinstance(question := frames[-1], Question):
            self._show_snapshot(question.snapshot)
            self.verdict.hide()
            self.question.ask(question)
        elif isinstance(frames[-1], TrainingFrame):
            self._show_training(frames)
        elif isinstance(frames[-1], RunFrame):
            self._show_recording(frames[-1])
        else:  # A stored run, which `_take_run` is given.
            return
        self._fresh = False

    def _show_snapshot(self, snapshot: Snapshot, marks_changes: bool = True) -> None:
        if self._fresh:
            self.screen.restart()
            self.buffers.restart()
        had_structure = self.structure.is_filled()
        self.screen.show_snapshot(snapshot)
        self.buffers.show_snapshot(snapshot, marks_changes)
        self.structure.show_snapshot(snapshot)
        if self.structure.is_filled() and not (had_structure or self._training):
            self.wanted.emit(self.structure)

    def _show_goals(self, goals: GoalView | None, is_passing: bool = False) -> None:
        """Show the goal stack. If it will soon be replaced, skip the panels out of sight."""
        if goals:
            is_new = not self.goals.is_filled()
            for panel in (self.goals, self.credit):
                if is_new or not is_passing or panel.isVisible():
                    panel.show_goals(goals)
            if is_new:
                self.wanted.emit(self.goals)

    def _show_controller(self, controller: Controller | None) -> None:
        if controller:
            is_new = not self.controller.is_filled()
            self.controller.show_controller(controller)
            if is_new:
                self.wanted.emit(self.controller)

    def _show_recording(self, frame: RunFrame) -> None:
        self._show_snapshot(frame.snapshot, marks_changes=False)
        state = "Paused" if self._runner.paused else "Running"
        self.progress.say(f"{frame.snapshot.seconds:.3f} s     {frame.lines:,} lines     {state}")

    def show_moment(self, moment: Moment, is_first: bool) -> None:
        self._fresh = is_first
        self._show_snapshot(moment.snapshot)
        self._show_goals(moment.goals)
        self._fresh = False

    def _show_order(self, greedy: Outcome | None, reference: Outcome) -> None:
        self.values.show_order(greedy, reference)
        written = reference.rules if does_task(reference) else None
        self.graph.show_firings(greedy.rules if greedy else (), written)

    def _show_training(self, frames: list[TrainingFrame]) -> None:
        planned = frames[-1].planned_episodes
        if self._fresh:
            self._clear_results()
            self._editor.scroll_to_rules()
            self.wanted.emit(self.curves)
            self.wanted.emit(self.conditions if planned is None else self.values)
        if agent := next((frame.agent for frame in reversed(frames) if frame.agent), None):
            self._show_agent(agent)
        if model := next((frame.model for frame in reversed(frames) if frame.model), None):
            self._show_model(model, is_searching=planned is None)
        self.curves.extend([growth for frame in frames for growth in frame.growth], planned)

    def _show_agent(self, frame: AgentFrame) -> None:
        self.curves.show_reference(frame.levels, frame.reference.kind)
        self.values.show_table(frame.table)
        self.values.show_state(frame.state)
        self._show_order(frame.greedy, frame.reference)
        self._show_goals(frame.goals, is_passing=frame.state is None)
        self._show_controller(frame.controller)
        if frame.search:
            self.conditions.show_search(frame.search)
        self._standing = _progress_in_words(frame)

    def _show_model(self, frame: ModelFrame, is_searching: bool) -> None:
        self._show_snapshot(frame.snapshot, frame.is_followed)
        self._editor.show_moment(frame.rule or None, scrolls=frame.is_followed)
        text, paused = f"{frame.title}     episode {frame.episode:,}", self._runner.paused
        seeds = self._training.seeds if self._training else 1
        doing = "Searching for the conditions" if is_searching else "Training"
        doing += f", {seeds} seeds" * (seeds > 1)
        sentence = f"Paused. {_next_move(frame)}" if paused else f"{doing}…"
        self.verdict.show_busy(sentence, "First seed: " * (seeds > 1) + self._standing)
        if is_searching:  # It ends when it is done, so the planned episodes say nothing.
            self.progress.say(f"{text}     {'Paused' if paused else 'Searching'}")
            return
        text += f" of {frame.planned_episodes:,}"
        if frame.epsilon is not None:
            text += f"     epsilon {frame.epsilon:.2f}"
        self.progress.show_progress(text, frame.episode, frame.planned_episodes, paused)

    @Slot(object)
    def _take_run(self, run: Run) -> None:
        """Keep a run that the job has stored. It is shown in full once the job has ended."""
        if self._training is None:
            return self.show_run(run)
        self._runs = (self._runs if self._has_stored else {}) | {run.summary.seed: run}
        self._has_stored = self._fresh = True  # If the job goes on, it is with another stage.
        detail = "The policy is being tried in other situations, and on any held-out trials."
        self.verdict.show_busy("Checking what was learned…", detail)

    @Slot(object)
    def show_run(self, run: Run) -> None:
        self._runs = {run.summary.seed: run}
        self._show_seed(run)
        if run.search:  # Its Q-values decide nothing.
            self.wanted.emit(self.conditions)

    @Slot(object)
    def _show_seed(self, run: Run) -> None:
        summary, runs = run.summary, self.runs
        self.verdict.show_runs(runs, run)
        self.curves.show_runs(runs, run)
        self.values.run = run
        self.values.show_table(run.table)
        self.values.show_state(None)
        self._show_order(summary.greedy, summary.reference)
        self.audit.show_run(run)
        self.conditions.show_run(run)
        self._show_goals(run.goals)
        self._show_controller(run.controller)
        self.progress.say(summary.headline)
        if len(runs) > 1:
            self.seed_shown.emit(run)

    @property
    def runs(self) -> Sequence[Run]:
        """The runs whose curves are shown, by seed."""
        return [self._runs[seed] for seed in sorted(self._runs)]


def _next_move(frame: ModelFrame) -> str:
    choice = frame.snapshot.choice
    if choice in ("", WAIT):
        return "The agent waits." if choice else ""
    fails = frame.snapshot.has_clock and not frame.rule
    return f"The agent chooses {choice}{', which does not match' * fails}."


def _progress_in_words(frame: AgentFrame) -> str:
    """Say how a training stands, in words that seldom change."""
    if search := frame.search:
        if search.works:
            return "Conditions that work have been found. Now it looks for better ones."
        return f"The best conditions so far get {percent(search.accuracy)} of trials right."
    if frame.learned_at:
        return f"The greedy policy has done the task since episode {frame.learned_at:,}."
    return "The greedy policy does not do the task yet."
