"""The recorded run: the buttons that move through it, its timeline and its trace."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDoubleSpinBox, QMenu, QStackedWidget, QToolButton

from workbench.files import write_atomically
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.debugger.timeline import Timeline
from workbench.gui.debugger.trace import TraceView
from workbench.gui.debugger.trace_comparison import TraceComparison
from workbench.gui.shared.widgets import Label, Panel, column, holding, row, split
from workbench.tables import Table, make_table


class RunPanel(Panel):
    """The Timeline and trace panel."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.timeline, self.trace = Timeline(inspection), TraceView("Trace")
        self.other, self.title = TraceComparison(inspection), Label(colour="muted", wrap=False)
        self.time = QDoubleSpinBox(decimals=3, suffix=" s", singleStep=0.05)
        self.time.setKeyboardTracking(False)
        self.time.setAccessibleName("Time")
        self._left = QStackedWidget()
        self._left.addWidget(holding(column(self.timeline, self.timeline.scroll_bar)))
        self._left.addWidget(self.other)
        halves = split({self._left: 1100, self.trace: 900})
        self._bar = row()
        content = column(self._bar, halves, margin=2, stretch=1)
        placeholder = (
            "Press Run. Its timeline and its trace will appear here, to step through both ways."
        )
        super().__init__(placeholder, holding(content))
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
        self._bar.addWidget(self.title, 1)
        for tool in tools:
            self._bar.addWidget(_button(tool))

    @Slot()
    def _load(self) -> None:
        recording, debugger = self._inspection.recording, self._inspection.debugger
        self.trace.show_lines(recording.line_count, recording.line)
        self.set_filled(debugger is not None)
        if debugger:
            self.title.setText(f"  {debugger.playback.title}, {recording.line_count:,} lines")
            self.time.blockSignals(True)
            self.time.setRange(recording.seconds(0), recording.seconds(-1))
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
    if isinstance(what, QMenu):  # Room for the arrow. A style sheet would not follow the theme.
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setMinimumWidth(made.sizeHint().width() + 12)
    return made


def _save_text(lines: Iterable[object], path: Path) -> None:
    write_atomically(path, "".join(f"{line}\n" for line in lines).encode())
