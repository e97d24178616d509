"""The status bar."""

import time
from collections import deque

from PySide6.QtWidgets import QProgressBar, QStatusBar

from workbench.gui.shared.widgets import Label

_MEMORY_S = 3.0  # The estimate follows the pace of the last few seconds.
_STEPS = 1000


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} h"


class StatusBar(QStatusBar):
    """Shows a message, or a job's progress and the time that it still needs."""

    def __init__(self) -> None:
        super().__init__()
        self.label = Label(wrap=False)
        self.label.setIndent(12)
        self.setSizeGripEnabled(False)
        self.bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self.bar.setFixedSize(180, 6)
        self.bar.setAccessibleName("Progress")
        self.setContentsMargins(0, 0, 12, 0)
        self.addWidget(self.label, 1)
        self.addPermanentWidget(self.bar)
        self._marks: deque[tuple[float, int]] = deque()
        self.say("")

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.bar.hide()

    def forget_pace(self) -> None:
        self._marks.clear()

    def show_progress(self, text: str, done: int, total: int, paused: bool) -> None:
        now, marks = time.perf_counter(), self._marks
        if marks and done < marks[-1][1]:
            marks.clear()
        if not marks or done > marks[-1][1]:
            marks.append((now, done))
        while len(marks) > 2 and now - marks[1][0] > _MEMORY_S:
            marks.popleft()
        if paused:
            text += "     paused"
        elif done > marks[0][1]:
            left = (total - done) * (marks[-1][0] - marks[0][0]) / (done - marks[0][1])
            text += f"     {duration(left)} left"
        self.label.setText(text)
        self.bar.setValue(_STEPS * done // max(1, total))
        self.bar.setVisible(total > 0)
