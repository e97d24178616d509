"""The middle of the window: the welcome page or the project's, with room for whichever it is."""

from collections.abc import Callable

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.gui.layout import Room
from workbench.gui.pages import Pages


class Centre(QStackedWidget):
    room_wanted = Signal(object)

    def __init__(self, pages: Pages, make_welcome: Callable[[], QWidget]) -> None:
        super().__init__()
        self._pages, self._make_welcome = pages, make_welcome
        self.welcome: QWidget | None = None
        self.addWidget(pages)
        pages.currentChanged.connect(self.show_pages)
        pages.wanted.connect(self.leave_welcome)

    @Slot()
    def show_welcome(self) -> None:
        if self.welcome is None:
            self.welcome = self._make_welcome()
            self.addWidget(self.welcome)
        self.setCurrentWidget(self.welcome)
        self.welcome.setFocus()
        self.room_wanted.emit(Room.ALL)

    @Slot()
    def leave_welcome(self) -> None:
        if self.currentWidget() is self.welcome:
            self.show_pages()

    @Slot()
    def show_pages(self) -> None:
        self.setCurrentWidget(self._pages)
        self.room_wanted.emit(Room.WIDE if self._pages.needs_room else Room.USUAL)
