"""Opens experiments written for ACT-R: a Python one runs, and a Lisp one gives its model."""

import sys
from codecs import getincrementaldecoder
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QObject, QProcess, Qt, Slot
from PySide6.QtGui import QFontDatabase, QTextCursor
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from workbench.errors import FileError
from workbench.files import read_text
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.trust import RUN_IT
from workbench.gui.shared.widgets import button, column, row
from workbench.tasks.script.files import LispDriver
from workbench.tasks.script.source import possible_calls

OPEN_MODEL, USE_AS_TASK = "Open the Model", "Use as a Task"
_MOST_LINES = 20_000
_PROCESS = "workbench.gui.files.script_process"

UseAsTask = Callable[[Path, str], None]  # It takes the script, and a call to suggest.


class ScriptWindow(QDialog):
    """Runs a script in a process of its own, and shows what it prints."""

    def __init__(self, parent: QWidget, path: Path, use_as_task: UseAsTask) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(path.name)
        self.resize(820, 520)
        self._path, self._is_stopped = path.absolute(), False
        self._use_as_task = use_as_task
        self._decoder = getincrementaldecoder("utf-8")("replace")
        self.output = QPlainTextEdit(readOnly=True, maximumBlockCount=_MOST_LINES)
        self.output.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.output.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.calls = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.call = cast(QLineEdit, self.calls.lineEdit())
        self.call.setPlaceholderText("Choose one of its functions, or type a call")
        self.calls.setCompleter(None)  # type: ignore[arg-type]
        self.calls.setAccessibleName("Call")
        with suppress(FileError):  # Running it says what is wrong.
            self.calls.addItems(possible_calls(read_text(path)))
        self.calls.setCurrentIndex(-1)
        self.as_task = button(f"{USE_AS_TASK}…", self._make_task)
        self.as_task.setToolTip("Make a project of it, to debug, simulate and fit its model.")
        self.run, self.stop, self.status = QPushButton("&Run"), QPushButton("&Stop"), QLabel()
        self.run.setDefault(True)
        controls = row(self.calls, self.run, self.stop, self.as_task, stretch=0, spacing=theme.GAP)
        self.setLayout(column(self.output, controls, self.status, margin=10, spacing=theme.GAP))
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.setWorkingDirectory(str(self._path.parent))
        self._process.readyRead.connect(self._show_output)
        self._process.stateChanged.connect(self._show_state)
        self.run.clicked.connect(self.start)
        self.stop.clicked.connect(self.end)
        self.finished.connect(self.end)
        parent.installEventFilter(self)
        self.call.setFocus()

    @Slot()
    def start(self) -> None:
        self.output.clear()
        self._is_stopped = False
        # With -P, a file beside the script cannot stand in for one of our own modules.
        # The installers run with -I, which also ignores what is meant for another Python.
        isolation = "-I" if sys.flags.isolated else "-P"
        words = [isolation, "-u", "-m", _PROCESS, "script", str(self._path), "--trust"]
        call = self.call.text().strip()
        self._process.start(sys.executable, [*words, *([f"--call={call}"] if call else [])])

    @Slot()
    def end(self) -> None:
        self._is_stopped = True
        self._process.kill()
        self._process.waitForFinished()

    @Slot()
    def _make_task(self) -> None:
        self.close()
        self._use_as_task(self._path, self.call.text().strip())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and not event.spontaneous():  # The program is closing.
            self.close()
        return False

    @Slot()
    def _show_output(self) -> None:
        self.output.moveCursor(QTextCursor.MoveOperation.End)
        text = self._decoder.decode(bytes(self._process.readAll().data()))
        self.output.insertPlainText("\n".join(text.replace("\r", "").split("\n")[-_MOST_LINES:]))
        self.output.ensureCursorVisible()

    @Slot()
    def _show_state(self) -> None:
        is_running = self._process.state() != QProcess.ProcessState.NotRunning
        self.run.setEnabled(not is_running)
        self.stop.setEnabled(is_running)
        ending = "Stopped." if self._is_stopped else "Finished."
        if self._process.exitCode() and not self._is_stopped:
            ending = "It ended with an error."
        self.status.setText("Running…" if is_running else ending)


def open_script(parent: QWidget, path: Path, use_as_task: UseAsTask) -> None:
    """Run a Python script, or make it a project's task, if the user agrees."""
    question = (
        f"{path.name} is a Python program. It can do whatever you can do on"
        " this computer, so run it only if you wrote it or trust whoever did."
        "\n\nUsing it as a task runs it too. You can then simulate, fit, debug and train on it."
    )
    answer = dialogs.ask(parent, question, [dialogs.CANCEL, RUN_IT, USE_AS_TASK])
    if answer == USE_AS_TASK:
        use_as_task(path, "")
    elif answer == RUN_IT:
        window = ScriptWindow(parent, path, use_as_task)
        window.show()
        window.start()


def wants_model(parent: QWidget, driver: LispDriver) -> bool:
    return dialogs.ask(parent, driver.problem, [OPEN_MODEL]) == OPEN_MODEL
