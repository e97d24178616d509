"""The recorded run that is being looked at, and the place in it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal, Slot

from workbench.debugger.breakpoints import Breakpoints, next_selection
from workbench.debugger.debugger import Debugger
from workbench.debugger.memory import MemorySearch
from workbench.debugger.moment import Moment
from workbench.debugger.recording import Recording
from workbench.debugger.why_not import RuleDiagnosis
from workbench.errors import WorkbenchError
from workbench.gui.jobs.job import Job, JobQueue
from workbench.jobs import Progress

_FASTEST_HZ = 30


class InspectedMoment(NamedTuple):
    """What the debugger's panels show about one step of a run."""

    moment: Moment
    diagnosis: RuleDiagnosis | None  # Of the rule in question, or the one that matters most.
    found: MemorySearch


class Inspection(QObject):
    """The debugger's state: the open recording, the current step and the breakpoints.

    `moved` is emitted as soon as the step changes, and `shown` once the run has been replayed up to
    that step.
    """

    opened = Signal(object)  # The recording, or None.
    moved = Signal(int)
    shown = Signal(object)
    plotted = Signal(object)  # A chunk's activation.
    utilities_found = Signal(object)  # Each rule's curve.
    settings_changed = Signal()  # The breakpoints, or whether it is playing.
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.debugger: Debugger | None = None  # Only the worker of `questions` may use it.
        self.recording = Recording()
        self.previous: Recording | None = None  # That of the run before.
        self.step = 0
        self.view: InspectedMoment | None = None
        self.breakpoints = Breakpoints()
        self.rule: str | None = None  # The one in question.
        self.keeps_rule = False  # Whether it still is after a move.
        self.questions = JobQueue(self)
        self.questions.failed.connect(self.failed)
        self._query = ""
        self._player, self._rules_a_tick = QTimer(self), 1
        self._player.timeout.connect(self._play_on)

    def open(self, debugger: Debugger | None) -> None:
        """Open a recorded run, or none. Nothing is shown until `go_to` is called."""
        self.pause()
        self.questions.stop_and_wait()
        self.previous = self.recording if debugger and self.recording else None
        self.debugger, self.view = debugger, None
        self.recording = debugger.recording if debugger else Recording()
        self.opened.emit(debugger and debugger.recording)

    @Slot()
    def close(self) -> None:
        self.open(None)

    @Slot(int)
    def go_to(self, step: int) -> None:
        if self.recording:
            self.step = max(0, min(step, len(self.recording) - 1))
            self.rule = self.rule if self.keeps_rule else None
            self.moved.emit(self.step)
            self._look()

    def move(self, steps: int) -> None:
        self.go_to(self.step + steps)

    def next_rule(self, back: bool = False) -> None:
        self._go_or_end(next_selection(self.recording, self.step, back), back)

    def next_break(self, back: bool = False) -> None:
        self._go_or_end(self.breakpoints.next(self.recording, self.step, back), back)

    @Slot()
    def next_failure(self) -> None:
        if (step := self.recording.next_failure(self.step)) is not None:
            self.go_to(step)

    def _go_or_end(self, step: int | None, back: bool) -> None:
        self.go_to(step if step is not None else 0 if back else len(self.recording))

    def set_breakpoints(self, breakpoints: Breakpoints) -> None:
        self.breakpoints = breakpoints
        self.settings_changed.emit()

    @property
    def playing(self) -> bool:
        return self._player.isActive()

    def play(self, rules_a_second: float) -> None:
        """Go from rule to rule, up to a breakpoint or the end."""
        if self.step == len(self.recording) - 1:
            self.go_to(0)
        self._rules_a_tick = max(1, round(rules_a_second / _FASTEST_HZ))
        self._player.start(round(1000 / min(rules_a_second, _FASTEST_HZ)))
        self.settings_changed.emit()

    @Slot()
    def pause(self) -> None:
        self._player.stop()
        self.settings_changed.emit()

    @Slot()
    def _play_on(self) -> None:
        hit = self.breakpoints.next(self.recording, self.step)
        last, step = len(self.recording) - 1 if hit is None else hit, self.step
        for _ in range(self._rules_a_tick):
            step = min(last, next_selection(self.recording, step) or last)
        if step == last:
            self.pause()
        self.go_to(step)

    @Slot(str)
    def ask_about(self, rule: str) -> None:
        self.rule = rule
        self._look()

    @Slot(str)
    def search_memory(self, query: str) -> None:
        self._query = query
        self._look()

    @Slot(str)
    def plot(self, chunk: str) -> None:
        self._ask("plot", lambda debugger: debugger.activation(chunk), self.plotted.emit)

    def find_utilities(self) -> None:
        self._ask("utilities", Debugger.utilities, self.utilities_found.emit)

    @property
    def span(self) -> tuple[float, float]:
        """The run's first and last second, as the range of a chart."""
        start = self.recording.seconds(0)
        return start, max(self.recording.seconds(-1), start + 0.001)

    @property
    def mark(self) -> tuple[float, str]:
        """The present moment, as a chart marks it."""
        return self.recording.seconds(self.step), ""

    def _look(self) -> None:
        self._ask("look", partial(_view, self.step, self.rule, self._query), self._show)

    def _ask(
        self, kind: str, question: Callable[[Debugger], Any], then: Callable[[Any], object]
    ) -> None:
        if debugger := self.debugger:

            def call(progress: Progress) -> Any:
                debugger.replay.progress = progress
                return question(debugger)

            self.questions.submit(Job(call), then, key=kind)

    def _show(self, view: InspectedMoment) -> None:
        self.view = view
        self.shown.emit(view)


def _view(step: int, rule: str | None, query: str, debugger: Debugger) -> InspectedMoment:
    debugger.go_to(step)
    moment = debugger.moment()
    ends_well = step == len(debugger.recording) - 1 and not (moment.stalled or moment.rule)
    if not moment.rules or (ends_well and not rule):
        return InspectedMoment(moment, None, debugger.memory(query))
    if rule and all(each.rule != rule for each in moment.rules):
        raise WorkbenchError(f"This run had no rule called {rule} at that time. Run it again.")
    nearest = [diagnosis.rule for diagnosis in moment.nearest]
    subject = rule or moment.rule or (nearest or [moment.rules[0].rule])[0]
    return InspectedMoment(moment, debugger.why_not(subject), debugger.memory(query))
