"""The window in which a person takes part in a script that keeps its own time."""

from PySide6.QtCore import QEventLoop, Qt, QTimer, Slot
from PySide6.QtWidgets import QDialog, QStackedLayout

from workbench.gui.participate.stage import TIMING, Stage
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, column, container, primary_button, row
from workbench.jobs import Cancelled
from workbench.tasks.scene import PersonResponse, Scene


class PersonDialog(QDialog):
    """Shows a script's screens. It only runs when the script waits, and so calls `exchange`."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Experiment")
        self.resize(800, 640)
        self._responses: list[PersonResponse] = []
        self._loop = QEventLoop(self)
        self._nap = QTimer(self, interval=1, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._nap.timeout.connect(self._loop.quit)
        self.finished.connect(self._loop.quit)
        self.stage = Stage()
        self.stage.responded.connect(self._take)
        self.start = primary_button("&Start", self._begin, "play")
        self.start.setDefault(True)
        words = column(
            None,
            Label("The script waits for a person", role="title"),
            Label("Use keys or the mouse. Esc stops the script."),
            Label(TIMING, colour="muted"),
            row(None, self.start),
            None,
            margin=4 * theme.WIDE,
            spacing=theme.PAD,
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(container(words))
        self._pages.addWidget(self.stage)
        self.show()

    @Slot()
    def _begin(self) -> None:
        self._pages.setCurrentWidget(self.stage)
        self.stage.setFocus()
        self._nap.start()

    @Slot(object)
    def _take(self, response: PersonResponse) -> None:
        self._responses.append(response)
        self._loop.quit()

    def exchange(self, scene: Scene) -> list[PersonResponse]:
        """Show a scene, and wait a millisecond for a response. The first call awaits Start."""
        if self.isVisible() and self._pages.currentWidget() is not self.stage:
            self._loop.exec()
        if self.isVisible() and not self.stage.present(scene):
            self._nap.start()
            self._loop.exec()
        if not self.isVisible():
            raise Cancelled
        responses, self._responses = self._responses, []
        return responses
