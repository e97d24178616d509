"""Reports uncaught errors from any thread. Qt would only print them, and there is no console."""

import logging
import signal
import sys
import threading
import traceback
from collections import Counter
from types import TracebackType
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.gui.files.menu import FileMenu
from workbench.gui.shared import dialogs

_MOST_REPEATS = 20  # An error in drawing comes again with every frame, and would fill the log.


class ExceptionHandler(QObject):
    """Logs an uncaught error, saves a recovery copy of the project, and tells the user."""

    _happened = Signal(str, bool)

    def __init__(self, window: QWidget, files: FileMenu) -> None:
        super().__init__(window)
        self._window, self._files = window, files
        self._seen: Counter[object] = Counter()
        self._is_showing = False
        self._happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook, threading.excepthook = self._uncaught, self._in_thread
        sys.unraisablehook = _log_unraisable
        signal.signal(signal.SIGINT, signal.default_int_handler)  # It now closes the window.

    def _uncaught(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self.report(error)

    def _in_thread(self, details: threading.ExceptHookArgs) -> None:
        if details.exc_value and details.exc_type is not SystemExit:
            self.report(details.exc_value)

    def report(self, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt):  # Ctrl+C in the terminal that started it.
            QTimer.singleShot(0, self._window, self._window.close)
            return
        place = [frame[:2] for frame in traceback.extract_tb(error.__traceback__)][-1:]
        self._seen[key := (type(error), *place)] += 1
        if self._seen[key] <= _MOST_REPEATS:
            self._happened.emit(dialogs.error_message(error), self._seen[key] == 1)

    @Slot(str, bool)
    def _show(self, text: str, is_new: bool) -> None:
        # Only a new kind of error opens a dialog, or the user might never reach Save.
        self._files.autosave.write_now()
        if self._is_showing or not is_new:
            self._files.notices.post("error", " ".join(text.split()))
            return
        self._is_showing = True
        try:
            dialogs.show_error(self._window, text)
        finally:
            self._is_showing = False


def _log_unraisable(details: Any) -> None:
    logging.error("Error while cleaning up", exc_info=details.exc_value)
