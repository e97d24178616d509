"""Compares the recorded run's trace with another."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.debugger.recording import Recording
from workbench.debugger.traces import Difference, first_difference
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.debugger.trace import TraceView
from workbench.gui.jobs.job import Job
from workbench.gui.shared.widgets import Label, button, column, row
from workbench.jobs import Progress

Trace = Recording | list[str]

_LINES_A_BATCH = 1000


class _Compared(NamedTuple):
    title: str
    other: Trace
    difference: Difference | None


class TraceComparison(QWidget):
    """Shows another trace beside the run's, at the first line where they differ."""

    toggled = Signal(bool)  # Whether it now has something to show.

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection = inspection
        self.heading, self.view = Label(wrap=False), TraceView("The other trace")
        heading = row(self.heading, button("Close", self.dismiss), stretch=0)
        self.setLayout(column(heading, self.view))
        inspection.opened.connect(self.dismiss)

    def compare(self, title: str, load: Callable[[], Trace]) -> None:
        """Compare the run with the trace that `load` returns, in a worker thread."""
        own = self._inspection.recording

        def work(progress: Progress) -> _Compared:
            other = load()
            lines = other.lines() if isinstance(other, Recording) else other
            return _Compared(
                title, other, first_difference(_yielding(own.lines(), progress), lines)
            )

        self._inspection.questions.submit(Job(work), self._show, key="compare")

    def _show(self, compared: _Compared) -> None:
        title, other, difference = compared
        if isinstance(other, Recording):
            self.view.show_lines(other.line_count, other.line)
        else:
            self.view.show_lines(len(other), other.__getitem__)
        self.toggled.emit(True)
        if difference is None:
            self.heading.setText(f"{title}: the traces are the same.")
            return
        line = difference.line
        ends = " This one ends there." if difference.second is None else ""
        self.heading.setText(f"{title}: the first difference is at line {line + 1:,}.{ends}")
        self.view.mark(range(line, line + 1), centre=True)
        self._inspection.go_to(self._inspection.recording.step_of(line))

    @Slot()
    def dismiss(self) -> None:
        self.view.show_lines(0, str)
        self.toggled.emit(False)


def _yielding(lines: Iterable[object], progress: Progress) -> Iterator[object]:
    for number, line in enumerate(lines):
        if number % _LINES_A_BATCH == 0:
            progress.check()
        yield line
