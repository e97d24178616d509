"""The Help menu."""

from functools import cached_property
from importlib.metadata import version

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.gui.help.manual import Manual
from workbench.gui.shared import dialogs


class HelpMenu(QObject):
    """The Help menu: the manual, the tutorial, the welcome page and About."""

    welcome_wanted = Signal()

    def __init__(self, window: QWidget, menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        menu.addAction("&Manual", QKeySequence("F1"), self.show_manual)
        menu.addAction("&Tutorial", self.show_tutorial)
        menu.addAction("&Welcome Page", self.welcome_wanted.emit)
        menu.addSeparator()
        menu.addAction("&About", self._about)

    @cached_property
    def manual(self) -> Manual:
        return Manual(self._window)

    @Slot()
    def show_manual(self) -> None:
        self.manual.open(self.manual.reader.page or "reference/window.md")

    @Slot()
    def show_tutorial(self) -> None:
        self.manual.open("tutorial.md")

    @Slot()
    def _about(self) -> None:
        dialogs.show_message(
            self._window,
            f"ACT-R Workbench {version('actr-workbench')}\n\n"
            "Write ACT-R models, train agents to order their rules, and watch them learn.",
        )
