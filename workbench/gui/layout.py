"""Where the panels are docked. The arrangement is remembered, and can be reset."""

from enum import Enum

from PySide6.QtCore import QByteArray, QObject, QSettings, QSize, Qt, Slot
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QWidget

from workbench.files import data_folder

Panels = dict[str, QWidget]  # By title.

_VERSION = 3  # Raise it when the set of panels changes.
_Area = Qt.DockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Room(Enum):
    """How much room the central page needs. Each value is the dock areas to hide for it."""

    USUAL = _Area.NoDockWidgetArea
    WIDE = _Area.RightDockWidgetArea | _Area.BottomDockWidgetArea
    ALL = _Area.AllDockWidgetAreas


class DockLayout(QObject):
    """Docks the panels around the central page, and saves and restores their arrangement.

    `left` is a column and `top` a row, of two panels each. `middle` and `bottom` are tabs.
    """

    def __init__(
        self, window: QMainWindow, left: Panels, top: Panels, middle: Panels, bottom: Panels
    ) -> None:
        super().__init__(window)
        self._window = window
        self.docks: dict[str, QDockWidget] = {}
        for title, panel in (left | top | middle | bottom).items():
            self.docks[title] = QDockWidget(title, window)
            self.docks[title].setObjectName(title)
            self.docks[title].setWidget(panel)
        self._groups = [
            [self.docks[title] for title in group] for group in (left, top, middle, bottom)
        ]
        self._usual: QByteArray | None = None  # The arrangement, while panels have stepped aside.
        window.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self._store = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)

    def restore(self) -> None:
        window = self._window
        geometry, state = (self._store.value(key) for key in ("geometry", "state"))
        if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
            window.resize(window.screen().availableSize().boundedTo(QSize(1600, 950)))
        self.reset()
        if isinstance(state, QByteArray):
            window.restoreState(state, _VERSION)

    def remember(self) -> None:
        self._store.setValue("geometry", self._window.saveGeometry())
        self._store.setValue("state", self._usual or self._window.saveState(_VERSION))
        self._store.sync()

    @Slot(object)
    def make_room(self, room: Room) -> None:
        window = self._window
        if self._usual is not None:
            window.restoreState(self._usual, _VERSION)
        self._usual = None if room is Room.USUAL else window.saveState(_VERSION)
        for dock in self.docks.values():
            if window.dockWidgetArea(dock) & room.value and not dock.isFloating():
                dock.hide()

    @Slot()
    def reset(self) -> None:
        window, docks, self._usual = self._window, self.docks, None
        for dock in docks.values():
            dock.setFloating(False)
            window.removeDockWidget(dock)
        (outline, runs), (screen, buffers), middle, bottom = self._groups
        values, curves = middle[0], bottom[0]
        window.addDockWidget(_Area.LeftDockWidgetArea, outline)
        window.addDockWidget(_Area.LeftDockWidgetArea, runs)
        window.addDockWidget(_Area.RightDockWidgetArea, screen)
        window.addDockWidget(_Area.RightDockWidgetArea, values)
        window.addDockWidget(_Area.BottomDockWidgetArea, curves)
        window.splitDockWidget(screen, buffers, _ACROSS)
        for first, *others in (middle, bottom):
            for dock in others:
                window.addDockWidget(window.dockWidgetArea(first), dock)
                window.tabifyDockWidget(first, dock)
        for dock in docks.values():
            dock.show()
        curves.raise_()
        values.raise_()
        width, height = window.width(), window.height()
        window.resizeDocks([outline, values], [round(0.13 * width), round(0.53 * width)], _ACROSS)
        window.resizeDocks([screen, buffers], [round(0.15 * width), round(0.38 * width)], _ACROSS)
        window.resizeDocks([curves], [round(0.29 * height)], _DOWN)
        window.resizeDocks([screen, values], [round(0.20 * height), round(0.40 * height)], _DOWN)
        window.resizeDocks([outline, runs], [round(0.28 * height), round(0.32 * height)], _DOWN)

    def show_count(self, title: str, count: int) -> None:
        self.docks[title].setWindowTitle(f"{title} ({count})" if count else title)

    @Slot(object)
    def bring_forward(self, panel: QWidget) -> None:
        for dock in self.docks.values():
            if dock.widget() is panel:
                if dock.isHidden():
                    self.make_room(Room.USUAL)
                dock.show()
                dock.raise_()
