"""Records runs and episodes, and shows their moments in the rest of the window."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.debugger.debugger import debug_episode
from workbench.debugger.episodes import Episode, episode_playback, participant_playback
from workbench.debugger.playback import PlainPlayback, Playback
from workbench.engine.clock import ms
from workbench.engine.simulation import LONGEST_RUN_S
from workbench.gui.debugger.episode_dialog import EpisodeDialog
from workbench.gui.debugger.inspection import InspectedMoment, Inspection
from workbench.gui.debugger.memory import MemoryPanel
from workbench.gui.debugger.retrieval import RetrievalPanel
from workbench.gui.debugger.run_panel import RunPanel, ScoreBar
from workbench.gui.debugger.trace_comparison import Trace
from workbench.gui.debugger.utilities import UtilitiesPanel
from workbench.gui.debugger.why_not import WhyNotPanel
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.jobs.job import Job
from workbench.gui.jobs.recording import Prepare, RecordingJob
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.training.display import RunDisplay
from workbench.project import Project
from workbench.project.plain_run import DEFAULT_SECONDS
from workbench.training.runs.file import load_run
from workbench.training.runs.run import Run

_PLAYING_RATE = 3  # Rules a second, when the speed is set to full.
_MOST_PARTICIPANTS = 10**6


class Debugging(QObject):
    """Starts recordings, and connects the debugger to the editor and the other panels."""

    wanted = Signal(object)  # A panel that should come to the front.

    def __init__(
        self,
        window: QWidget,
        document: Document,
        runner: Runner,
        display: RunDisplay,
        editor: ModelEditor,
        current_run: Callable[[], Run | None],
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._runner = window, document, runner
        self._display, self._editor, self._current_run = display, editor, current_run
        self.inspection = inspection = Inspection(self)
        self.run_panel, self.why_not = RunPanel(inspection), WhyNotPanel(inspection)
        self.retrieval, self.memory = RetrievalPanel(inspection), MemoryPanel(inspection)
        self.utilities = UtilitiesPanel(inspection)
        self.score = ScoreBar(inspection, self._run_longer)
        self.seconds: float = DEFAULT_SECONDS
        self.detail: str | None = None
        self._prepare: Prepare | None = None  # How the open recording was made.
        self._episode: tuple[Run, Episode] | None = None  # If the recording is of one.
        self._participant: int | None = None  # Its number, if the recording is of one.
        self._arrive: Callable[[], object] = self._go_to_first_stop
        self._is_fresh = False  # Until the recording's first moment has been shown.
        runner.began.connect(self._leave_moment)
        runner.ended.connect(self._open)
        runner.state_changed.connect(self._follow_speed)
        runner.step_wanted.connect(self._step)
        document.opened.connect(inspection.close)
        document.changed.connect(self._unmark_if_edited)
        document.reviewed.connect(self._show_warnings)
        inspection.shown.connect(self._show)
        inspection.settings_changed.connect(self._mark_breakpoints)
        editor.why_not_asked.connect(self.ask_why_not)
        self.retrieval.chunk_chosen.connect(self._plot)

    @Slot()
    def run(self) -> None:
        self._run(self._go_to_first_stop)

    @Slot()
    def _run_longer(self) -> None:
        self.seconds = min(10 * self.seconds, LONGEST_RUN_S)
        self.run()

    def _run(self, arrive: Callable[[], object]) -> None:
        if project := self._runner.runnable(with_agent=False):
            self.inspection.pause()
            seconds = self.seconds
            self._record(lambda _: PlainPlayback(project, seconds), None, arrive)

    @Slot()
    @Slot(object)
    def choose_episode(self, run: Run | None = None) -> None:
        if (run := run or self._current_run()) is None:
            dialogs.show_message(self._window, "Train an agent first, or choose one of the runs.")
            return
        dialog = EpisodeDialog(self._window, run)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.chosen.connect(self.debug_episode)
        dialog.open()

    @Slot(object, object)
    def debug_episode(self, run: Run, episode: Episode) -> None:
        if not self._runner.job and (trusted := self._runner.trusted(run)):
            prepare = partial(episode_playback, trusted, episode)
            self._record(prepare, (trusted, episode), self.inspection.next_rule)

    def choose_participant(self) -> None:
        prompt = "Replay the participant with this number in the table of trials:"
        number = dialogs.ask_number(
            self._window, prompt, self._participant or 1, _MOST_PARTICIPANTS
        )
        if number and (project := self._runner.runnable()):
            self.debug_participant(project, None, number)

    @Slot(object, object, int, object)
    def debug_participant(
        self, project: Project, run: Path | None, number: int, seconds: float | None = None
    ) -> None:
        """Record and open one participant. A `run`'s agent chooses; `seconds` is where to open."""

        def prepare(_: object) -> Playback:
            if run is None:
                return PlainPlayback(project, None, participant=number)
            return participant_playback(project, load_run(run), number)

        def arrive() -> None:
            if seconds is None:
                return self._go_to_first_stop()
            self.inspection.go_to(self.inspection.recording.step_at(ms(seconds)))
            self.run_panel.timeline.show_nearby()

        if not self._runner.job:
            self._record(prepare, None, arrive, number)

    def set_detail(self, detail: str | None) -> None:
        """Set the trace detail, and record the open run again, keeping the place in it."""
        self.detail, inspection = detail, self.inspection
        if self._prepare and inspection.recording and not self._runner.job:
            time_ms = inspection.recording.times_ms[inspection.step]
            self._record(
                self._prepare,
                self._episode,
                lambda: inspection.go_to(inspection.recording.step_at(time_ms)),
                self._participant,
            )

    def _record(
        self,
        prepare: Prepare,
        episode: tuple[Run, Episode] | None,
        arrive: Callable[[], object],
        participant: int | None = None,
    ) -> None:
        self._participant = participant
        self._prepare, self._episode, self._arrive = prepare, episode, arrive
        self._runner.start(RecordingJob(prepare, self.detail))

    @Slot()
    def _leave_moment(self) -> None:
        self.inspection.pause()
        self._editor.show_moment(None)

    @Slot(object)
    def _open(self, job: Job) -> None:
        if not isinstance(job, RecordingJob):
            return
        inspection, debugger = self.inspection, None if job.progress.hurried else job.debugger
        inspection.open(debugger)
        if debugger is None:
            return
        self._is_fresh, inspection.step = True, -1
        self.wanted.emit(self.run_panel)
        self._display.progress.say("")
        reference, title = None, "learned"
        if self._episode:
            reference, title = self._episode[0].summary.reference.rules, str(self._episode[1])
        self._display.graph.show_firings(debugger.recording.firings(), reference, title)
        self._arrive()

    def _go_to_first_stop(self) -> None:
        if self._runner.rate < math.inf:
            self.inspection.go_to(0)
            self.toggle_play()
        else:
            self.inspection.next_break()

    def toggle_play(self) -> None:
        if self.inspection.playing:
            self.inspection.pause()
        else:
            rate = self._runner.rate
            self.inspection.play(rate if rate < math.inf else _PLAYING_RATE)

    @Slot()
    def _follow_speed(self) -> None:
        if self.inspection.playing and self._runner.rate < math.inf:
            self.inspection.play(self._runner.rate)
        elif self.inspection.playing:
            self.inspection.pause()
            self.inspection.next_break()

    @property
    def _recorded(self) -> Project | None:
        debugger = self.inspection.debugger
        return debugger.playback.project if debugger else None

    @property
    def _is_of_this_model(self) -> bool:
        """Whether a run is open, and the model has not been edited since."""
        return self._recorded is not None and self._recorded.model == self._document.project.model

    @Slot()
    def _step(self) -> None:
        """Go to the next rule, running the model first if need be. Step does this with no agent."""
        inspection = self.inspection
        self._document.commit_edits()
        if (
            self._recorded == self._document.project
            and inspection.step < len(inspection.recording) - 1
        ):
            inspection.next_rule()
        else:
            self._run(inspection.next_rule)

    @Slot(str)
    def ask_why_not(self, rule: str) -> None:
        """Show why a rule does not match. A model that has been edited is run again first."""

        def ask() -> None:
            self.inspection.ask_about(rule)
            self.wanted.emit(self.why_not)

        def arrive() -> None:
            self.inspection.next_break()
            ask()

        self._document.commit_edits()
        if self._is_of_this_model:
            ask()
        else:
            self._run(arrive)

    @property
    def reference(self) -> Callable[[], Trace] | None:
        """A function that records the reference on the open test episode's trials, or None."""
        if self._episode is None or self._episode[1].kind != "test":
            return None
        (run, episode), detail = self._episode, self.detail
        return lambda: debug_episode(run, "reference", episode.number, detail).recording

    def compare(self, title: str, load: Callable[[], Trace]) -> None:
        self.wanted.emit(self.run_panel)
        self.run_panel.other.compare(title, load)

    @Slot(str)
    def _plot(self, chunk: str) -> None:
        self.wanted.emit(self.memory)
        self.inspection.plot(chunk)

    @Slot(object)
    def _show(self, view: InspectedMoment) -> None:
        moment, diagnosis, _ = view
        is_fresh, self._is_fresh = self._is_fresh, False
        self._show_warnings()
        if is_fresh:  # The display may then put a goal stack or a tree in front of it.
            self.wanted.emit(self.why_not)
        if not self._runner.job:  # Otherwise those panels are the job's.
            self._display.show_moment(moment, is_fresh)
        if is_fresh and moment.stalled:
            self.wanted.emit(self.why_not)
        # A run that ends well leaves the text where the user had it.
        if diagnosis and self._document.project.task.uses("model"):
            failing = [
                lack.span for lack in diagnosis.lacks if lack.span and diagnosis.rule != moment.rule
            ]
            self._editor.show_moment(diagnosis.rule, failing if self._is_of_this_model else ())
        else:
            self._editor.show_moment(None)

    @Slot()
    def _show_warnings(self) -> None:
        """Show the model's warnings if the debugger is at the end of a run of that model."""
        inspection, document = self.inspection, self._document
        is_due = self._is_of_this_model and inspection.step == len(inspection.recording) - 1
        self.why_not.show_warnings(document.review.diagnostics if is_due else ())

    @Slot()
    def _unmark_if_edited(self) -> None:
        if not self._is_of_this_model:
            self._editor.show_moment(None)

    @Slot()
    def _mark_breakpoints(self) -> None:
        self._editor.set_breakpoints(self.inspection.breakpoints.rules)
