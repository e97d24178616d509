"""The View menu: pages, panels and colours."""

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from workbench.gui import theme
from workbench.gui.layout import Layout
from workbench.gui.pages import Pages
from workbench.gui.preferences import Preferences


class ViewMenu(QObject):
    def __init__(self, menu: QMenu, pages: Pages, layout: Layout, preferences: Preferences) -> None:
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
        theme.apply_scheme(self._preferences.scheme)
