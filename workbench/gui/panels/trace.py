"""ACT-R's trace of a plain run."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit

from workbench.engine import TraceLine
from workbench.gui import theme
from workbench.gui.jobs.plain import MOST_TRACE_LINES
from workbench.gui.widgets import Panel


class TracePanel(Panel):
    def __init__(self) -> None:
        self.view = QPlainTextEdit(readOnly=True, maximumBlockCount=MOST_TRACE_LINES)
        super().__init__(
            "Press Run. The trace of the model's own rules will appear here.", self.view
        )
        self.view.setAccessibleName("Trace")
        self.view.setFont(theme.code_font())
        self.view.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)

    def clear(self) -> None:
        self.view.clear()
        self.set_filled(False)

    def add(self, lines: Sequence[TraceLine]) -> None:
        if lines:
            self.view.appendPlainText("\n".join(map(str, lines[-MOST_TRACE_LINES:])))
            self.set_filled(True)
