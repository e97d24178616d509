"""The middle of the window: the rail, and the workspace or the welcome page that it has chosen."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, QSize, Qt, Signal, Slot
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QToolButton, QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.settings_form import SettingsForm
from workbench.gui.shared.widgets import Card, column, row
from workbench.gui.workspaces.base import Tab, Workspace
from workbench.gui.workspaces.debug import DebugWorkspace
from workbench.gui.workspaces.fit import FitWorkspace
from workbench.gui.workspaces.model import ModelWorkspace
from workbench.gui.workspaces.results import ResultsWorkspace
from workbench.gui.workspaces.task import TaskWorkspace
from workbench.gui.workspaces.train import TrainWorkspace
from workbench.project import Project

if TYPE_CHECKING:
    from workbench.gui.help.welcome import Welcome
    from workbench.gui.window import MainWindow


class Rail(QFrame):
    """The column of large buttons at the window's left edge."""

    def __init__(self, top: Sequence[QAction], bottom: Sequence[QAction]) -> None:
        super().__init__()
        self.buttons = {action: _rail_button(action) for action in (*top, *bottom)}
        parts = [self.buttons.get(action) for action in (*top, None, *bottom)]  # type: ignore[arg-type]
        self.setLayout(column(*parts, margin=6, spacing=2))


def _rail_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
    made.setIconSize(QSize(22, 22))
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return made


def _forms_with(key: str, tab: Tab) -> list[SettingsForm]:
    return [form for form in tab.panel.findChildren(SettingsForm) if form.has(key)]


class PanelWindow(QWidget):
    """A window that holds one panel, as for a second screen. Closing it puts the panel back."""

    closed = Signal(str)

    def __init__(self, parent: QWidget, tab: Tab) -> None:
        super().__init__(parent, Qt.WindowType.Tool)
        self.panel = tab.panel
        self.setWindowTitle(tab.title)
        self.resize(self.panel.size().expandedTo(QSize(480, 360)))
        self.setLayout(column(Card("", self.panel), margin=theme.GAP))
        self.panel.show()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.panel.setParent(self.parentWidget())
        self.closed.emit(self.windowTitle())
        self.deleteLater()


class Workspaces(QWidget):
    """Holds the workspaces, and takes the user to a workspace, a panel or a setting."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.model, self.task = ModelWorkspace(window), TaskWorkspace(window)
        self.debug, self.train = DebugWorkspace(window), TrainWorkspace(window)
        self.fit, self.results = FitWorkspace(window), ResultsWorkspace(window)
        self.all = self.model, self.task, self.debug, self.train, self.fit, self.results
        self.current: Workspace = self.model  # Also while the welcome page covers it.
        self.welcome: Welcome | None = None
        self.floating: dict[str, PanelWindow] = {}
        self._stack, self._group = QStackedWidget(), QActionGroup(self)
        self.entries = {each: self._add(each, at) for at, each in enumerate(self.all, 1)}
        self.home = self._group.addAction(QAction(theme.icon("house", "muted"), "Start", self))
        self.home.setCheckable(True)
        self.home.setToolTip("Examples, templates and the tutorial")
        self._group.triggered.connect(self._choose)
        self.rail = Rail(list(self.entries.values()), [self.home])
        self.setLayout(row(self.rail, self._stack, stretch=1, spacing=0))
        self.entries[self.model].setChecked(True)
        self._document.opened.connect(self._show_opened)
        self._document.changed.connect(self._enable)
        window.runner.began.connect(self._leave_welcome)

    def _add(self, workspace: Workspace, number: int) -> QAction:
        self._stack.addWidget(workspace)
        workspace.float_asked.connect(self.float_tab)
        action = QAction(theme.icon(workspace.ICON, "muted", "blue"), workspace.TITLE, self)
        action.setCheckable(True)
        action.setShortcut(QKeySequence(f"Ctrl+{number}"))
        action.setToolTip(f"{workspace.PURPOSE} (Ctrl+{number})")
        return self._group.addAction(action)

    @Slot(QAction)
    def _choose(self, action: QAction) -> None:
        if action is self.home:
            return self.show_welcome()
        self.go_to(next(each for each, entry in self.entries.items() if entry is action))
        if (editor := self._window.editor).isVisible():
            editor.setFocus()

    def go_to(self, workspace: Workspace) -> None:
        if self._stack.currentWidget() is not workspace:
            self._stack.setFocus()  # Or Qt gives the focus to a button, which a space would press.
        self.current = workspace
        self.entries[workspace].setChecked(True)
        self._stack.setCurrentWidget(workspace)

    @Slot()
    def show_welcome(self) -> None:
        if self.welcome is None:
            from workbench.gui.help.welcome import Welcome  # Most starts do without it.

            self.welcome = Welcome(self._window.files, self._window.help)
            self._stack.addWidget(self.welcome)
        self.home.setChecked(True)
        self._stack.setCurrentWidget(self.welcome)
        self.welcome.setFocus()

    @Slot()
    def _leave_welcome(self) -> None:
        self.go_to(self.current)

    @Slot()
    def _show_opened(self) -> None:
        self.go_to(self.model)

    @Slot()
    def _enable(self) -> None:
        for workspace, entry in self.entries.items():
            entry.setEnabled(workspace.applies())
            if tab := workspace.tab_of(self._window.editor):
                workspace.set_caption(tab.title, self._document.project.task.LANGUAGE)
        if not self.current.applies():
            self.go_to(self.model)

    def places(self) -> Iterator[tuple[Workspace, Tab]]:
        """Yield every tab that applies to the project, those of the current workspace first."""
        for workspace in sorted(self.all, key=lambda each: each is not self.current):
            for tab in workspace.tabs.values() if workspace.applies() else ():
                if tab.applies():
                    yield workspace, tab

    @Slot(object)
    def raise_panel(self, panel: QWidget | str) -> None:
        """Put a panel in front of its neighbours, and leave the user in the same workspace."""
        for workspace in self.all:
            if tab := workspace.tab_of(panel):
                workspace.deck_of(tab).raise_tab(tab)

    @Slot(object)
    def show_panel(self, panel: QWidget | str) -> None:
        """Bring a panel into sight: in this workspace, or else in the first that has it."""
        for workspace, tab in self.places():
            if panel in (tab.title, tab.source):
                return self._show_tab(workspace, tab)

    def _show_tab(self, workspace: Workspace, tab: Tab) -> None:
        if window := self.floating.get(tab.title):
            return window.activateWindow()
        workspace.show_tab(tab)
        self.go_to(workspace)

    def _places_of(self, key: str) -> list[tuple[Workspace, Tab]]:
        """Return the tabs that name a setting most exactly."""
        places = list(self.places())
        best = max(tab.match(key) for _, tab in places)
        return [(workspace, tab) for workspace, tab in places if tab.match(key) == best > 0]

    def has_setting(self, key: str) -> bool:
        return bool(self._places_of(key))

    @Slot(str)
    def show_setting(self, key: str) -> None:
        """Bring a setting into sight, in a form if one has it, and put the cursor in it."""
        places = self._nearest_places([key])
        in_forms = (place for place in places if _forms_with(key, place[2]))
        if found := next(chain(in_forms, places), None):
            self._point_at(*found)

    def show_change(self, before: Project, keys: Sequence[str]) -> None:
        """Show one of the settings that an undo has changed, without moving if that is possible."""
        is_shown = self.current.isVisible() and self.current.shows_change(before)
        if not is_shown and (places := self._nearest_places(keys)):
            self._point_at(*places[0])

    def _nearest_places(self, keys: Sequence[str]) -> list[tuple[str, Workspace, Tab]]:
        def distance(found: tuple[str, Workspace, Tab]) -> tuple[bool, bool]:
            _, workspace, tab = found
            in_sight = isinstance(tab.source, QWidget) and tab.source.isVisible()
            return not in_sight, workspace is not self.current

        return sorted([(key, *at) for key in keys for at in self._places_of(key)], key=distance)

    def _point_at(self, key: str, workspace: Workspace, tab: Tab) -> None:
        self._show_tab(workspace, tab)
        for form in _forms_with(key, tab)[:1]:
            form.point_at(key)

    @Slot(object)
    def float_tab(self, tab: Tab) -> None:
        self.floating[tab.title] = window = PanelWindow(self, tab)
        window.closed.connect(self._put_back)
        self._tell_floating()
        window.show()

    @Slot(str)
    def _put_back(self, title: str) -> None:
        del self.floating[title]
        self._tell_floating()
        self.raise_panel(title)

    def _tell_floating(self) -> None:
        for workspace in self.all:
            workspace.floating = set(self.floating)
            workspace.refresh()

    def save_layouts(self, store: QSettings) -> None:
        for workspace in self.all:
            store.setValue(f"layouts/{workspace.TITLE}", workspace.saved_layout())

    def restore_layouts(self, store: QSettings) -> None:
        for workspace in self.all:
            workspace.restore_layout(str(store.value(f"layouts/{workspace.TITLE}")))

    @Slot()
    def reset_layouts(self) -> None:
        for window in list(self.floating.values()):
            window.close()
        for workspace in self.all:
            workspace.reset_layout()
