"""The recorded run: its score, the buttons that move through it, its timeline and its trace."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QStackedWidget, QToolButton

from workbench.debugger.moment import ending_of
from workbench.debugger.playback import PlainPlayback
from workbench.debugger.recording import Recording
from workbench.engine.simulation import NO_EVENTS, TIME_LIMIT
from workbench.files import write_atomically
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.debugger.timeline import Timeline
from workbench.gui.debugger.trace import TraceView
from workbench.gui.debugger.trace_comparison import TraceComparison
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import (
    Headline,
    Panel,
    Tone,
    button,
    column,
    container,
    row,
    split,
)
from workbench.names import counted
from workbench.tables import Table, make_table

_MOST_CONDITIONS = 4


class ScoreBar(Headline):
    """Leads the Debug workspace: how the recorded run did, and how it ended."""

    def __init__(self, inspection: Inspection, run_longer: Callable[[], None]) -> None:
        self.longer = button("Run for Longer", run_longer, "timer")
        self.longer.setToolTip("Run again, with ten times the limit that Debug > Run Length sets.")
        self.failure = button("Go to a Failed Trial", inspection.next_failure, "bug")
        self.failure.setToolTip("Go to where the next trial got a wrong response, or none.")
        super().__init__(self.failure, self.longer)
        self._inspection = inspection
        inspection.opened.connect(self._show)
        self._show(None)

    @Slot(object)
    def _show(self, recording: Recording | None) -> None:
        playback = self._inspection.debugger and self._inspection.debugger.playback
        is_plain = isinstance(playback, PlainPlayback) and not playback.participant
        is_cut_off = recording and recording.reason == TIME_LIMIT and not recording.stalled
        self.longer.setVisible(bool(is_plain and is_cut_off))
        self.failure.setVisible(bool(recording and recording.failures))
        if not (recording and playback):
            detail = "The whole run is recorded, so you can go back as well as on."
            return self.say("Press Step to go from rule to rule, or Run to go to the end.", detail)
        score, ending = recording.score, ending_of(recording)
        title = playback.title
        whose = f"{title[0].upper()}{title[1:]}, {counted(recording.line_count, 'line')} of trace."
        conditions = score.by_condition()
        details = conditions[:_MOST_CONDITIONS] + ["…"] * bool(conditions[_MOST_CONDITIONS:])
        if recording.stalled:
            self.say(ending, f"{score} {whose}".strip(), "bad")
        elif recording.is_broken:
            self.say("An error ended the run.", ending, "bad")
        elif score.trials or score.mean_rt is not None:
            is_flawless = score.correct == score.trials and not score.unfinished
            tone: Tone = "warning" if score.no_response else "good" if is_flawless else "plain"
            self.say(str(score), "   ·   ".join([*details, ending, whose]), tone)
        else:
            fired = (
                f"{counted(len(recording.firings()), 'rule')} fired. No trial was scored. {whose}"
            )
            self.say(ending, fired, "good" if recording.reason == NO_EVENTS else "plain")


class RunPanel(Panel):
    """The Timeline and trace panel."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.timeline, self.trace = Timeline(inspection), TraceView("Trace")
        self.other = TraceComparison(inspection)
        self.time = QDoubleSpinBox(decimals=3, suffix=" s", singleStep=0.05)
        self.time.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.time.setKeyboardTracking(False)
        self.time.setAccessibleName("Time")
        self._left = QStackedWidget()
        self._left.addWidget(container(column(self.timeline, self.timeline.scroll_bar)))
        self._left.addWidget(self.other)
        halves = split({self._left: 1100, self.trace: 900})
        self._bar = row()
        self.tools = container(self._bar)  # For the header of the card that the panel is in.
        self.time.setEnabled(False)
        placeholder = "Press Step or Run to see the run's timeline and its trace."
        super().__init__(placeholder, halves, "chart-gantt")
        exports = self.timeline.exports
        exports.add_file("Trace", "trace", "txt", lambda: inspection.recording.lines(), _save_text)
        exports.add_table("Trace", "trace", self._table)
        exports.offer_on(self.trace)
        self.trace.picked.connect(self._go_to_line)
        self.time.valueChanged.connect(self._go_to_time)
        self.other.toggled.connect(self._show_other)
        inspection.opened.connect(self._load)
        inspection.moved.connect(self._follow)

    def add_buttons(self, moves: Iterable[QAction], tools: Iterable[QAction | QMenu]) -> None:
        for action in moves:
            self._bar.addWidget(_button(action))
        self._bar.addWidget(self.time)
        self._bar.addSpacing(theme.WIDE)
        for tool in tools:
            self._bar.addWidget(_button(tool))

    @Slot()
    def _load(self) -> None:
        recording, debugger = self._inspection.recording, self._inspection.debugger
        self.trace.show_lines(recording.line_count, recording.line)
        self.set_filled(debugger is not None)
        self.time.setEnabled(debugger is not None)
        self.time.blockSignals(True)
        self.time.setRange(*((recording.seconds(0), recording.seconds(-1)) if debugger else (0, 0)))
        self.time.blockSignals(False)

    @Slot(int)
    def _follow(self, step: int) -> None:
        recording = self._inspection.recording
        self.trace.mark(recording.lines_of(step))
        self.time.blockSignals(True)
        self.time.setValue(recording.seconds(step))
        self.time.blockSignals(False)

    @Slot(int)
    def _go_to_line(self, line: int) -> None:
        self._inspection.go_to(self._inspection.recording.step_of(line))

    @Slot(float)
    def _go_to_time(self, seconds: float) -> None:
        # A step up in time must reach the next event, even if that is further off.
        inspection = self._inspection
        step = inspection.recording.step_at(round(seconds * 1000))
        is_later = seconds > inspection.recording.seconds(inspection.step)
        inspection.go_to(max(step, inspection.step + 1) if is_later else step)

    @Slot(bool)
    def _show_other(self, shown: bool) -> None:
        self._left.setCurrentIndex(int(shown))

    def _table(self) -> Callable[[], Table]:
        lines = self._inspection.recording.lines()
        rows = ((time_ms / 1000, module, text) for time_ms, module, text in lines)
        return lambda: make_table(("seconds", "module", "event"), rows)


def _button(what: QAction | QMenu) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(what.menuAction() if isinstance(what, QMenu) else what)
    made.setAccessibleName(made.toolTip() or made.text())
    if isinstance(what, QMenu):
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    if made.defaultAction().iconText().strip():
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def _save_text(lines: Iterable[object], path: Path) -> None:
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
