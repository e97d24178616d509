"""The Edit, Model and View menus."""

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from workbench.gui.editor.commands import EditorCommands
from workbench.gui.layout import DockLayout
from workbench.gui.pages import PageTabs
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.preferences import Preferences


class EditMenu(QObject):
    """The Edit menu. Undo and Redo work on the project, the clipboard on the focused text."""

    def __init__(self, menu: QMenu, document: Document, commands: EditorCommands) -> None:
        super().__init__(menu)
        keys = QKeySequence.StandardKey
        self.undo = menu.addAction("&Undo", keys.Undo, document.undo)
        self.redo = menu.addAction("&Redo", keys.Redo, document.redo)
        menu.addSeparator()
        for title, shortcut in ("Cu&t", keys.Cut), ("&Copy", keys.Copy), ("&Paste", keys.Paste):
            action = menu.addAction(title)
            action.setShortcut(shortcut)
            action.setData(title.replace("&", "").lower())
        _add_groups(menu, [commands.finding, [commands.comment]])
        menu.triggered.connect(self._use_clipboard)

    @Slot(QAction)
    def _use_clipboard(self, action: QAction) -> None:
        focus = QApplication.focusWidget()
        if action.data() and hasattr(focus, action.data()):
            getattr(focus, action.data())()


def fill_model_menu(menu: QMenu, commands: EditorCommands) -> None:
    _add_groups(menu, commands.for_model)


def _add_groups(menu: QMenu, groups: list[list[QAction]]) -> None:
    for group in groups:
        menu.addSeparator()
        menu.addActions(group)


class ViewMenu(QObject):
    """The View menu: the pages, the panels and the colour scheme."""

    def __init__(
        self, menu: QMenu, pages: PageTabs, layout: DockLayout, preferences: Preferences
    ) -> None:
        super().__init__(menu)
        self._pages, self._preferences = pages, preferences
        tabs = QActionGroup(self)
        for at in range(pages.count()):
            action = tabs.addAction(menu.addAction(pages.tabText(at)))
            action.setShortcut(QKeySequence(f"Ctrl+{at + 1}"))
            action.setData(at)
        tabs.triggered.connect(self._choose_page)
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in layout.docks.values()])
        menu.addAction("&Reset Layout", layout.reset)
        self.schemes, colours = QActionGroup(self), menu.addMenu("&Colours")
        for scheme in ("system", "light", "dark"):
            action = self.schemes.addAction(colours.addAction(f"&{scheme.title()}"))
            action.setCheckable(True)
            action.setChecked(scheme == preferences.scheme)
            action.setData(scheme)
        self.schemes.triggered.connect(self._choose_scheme)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_scheme)

    @Slot(QAction)
    def _choose_page(self, action: QAction) -> None:
        if page := self._pages.widget(action.data()):
            self._pages.bring_forward(page)
            page.setFocus()

    @Slot(QAction)
    def _choose_scheme(self, action: QAction) -> None:
        self._preferences.scheme = action.data()
        self._preferences.save()
        self._apply_scheme()

    @Slot()
    def _apply_scheme(self) -> None:
        theme.apply(self._preferences.scheme)
