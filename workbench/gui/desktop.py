"""How the desktop knows the program: its name, its icon, and the files that it is asked to open."""

import ctypes
import gc
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal, Slot
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from workbench.files import shipped


class Application(QApplication):
    """The Qt application, with the program's name and icon."""

    file_wanted = Signal(str)  # On macOS, a double-clicked file comes this way, not as an argument.

    def __init__(self) -> None:
        super().__init__(sys.argv[:1])
        self.setApplicationName("ACT-R Workbench")
        self.setDesktopFileName("actr-workbench")
        self.setWindowIcon(QIcon(str(shipped("resources") / "icon.svg")))
        if sys.platform == "win32":  # Or the taskbar takes it for Python, and shows that icon.
            ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("actr-workbench")
        gc.disable()  # It could destroy a Qt object in a worker thread.
        self._collector = QTimer(self, interval=1000)
        self._collector.timeout.connect(self._collect_garbage)
        self._collector.start()

    @Slot()
    def _collect_garbage(self) -> None:
        """Collect the oldest generation that is due, as Python would, but in this thread."""
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if due := [at for at, (count, limit) in enumerate(counts) if count > limit]:
            gc.collect(due[-1])

    def event(self, event: QEvent) -> bool:
        # macOS also passes on words of Python's own command line, as if they were files.
        if isinstance(event, QFileOpenEvent) and Path(event.file()).is_file():
            self.file_wanted.emit(event.file())
            return True
        return super().event(event)
