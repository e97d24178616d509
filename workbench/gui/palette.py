"""The command palette, which finds any command, panel, setting or rule by a few letters."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QHeaderView, QMenu, QTreeWidgetItem

from workbench.gui.setting_keys import declared_settings
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, column, plain_tree, search_box

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_MOST_LISTED, _ROWS = 100, 14
_MOVING_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class Choice(NamedTuple):
    """Something that the palette can find."""

    title: str
    place: str
    icon: str
    act: Callable[[], object]
    keys: str = ""
    help: str = ""

    def rank(self, words: list[str]) -> int | None:
        """Return how well it matches, 0 being best, or None if it lacks one of the words."""
        title, phrase = self.title.lower(), " ".join(words)
        if phrase in (title, self.place):
            return 0
        if title.startswith(phrase):
            return 1
        texts = title, f"{title} {self.place}".lower(), f"{title} {self.place} {self.help}".lower()
        return next((at for at, t in enumerate(texts, 2) if all(w in t for w in words)), None)


class CommandPalette(QFrame):
    """A search box with a list, which pops up over the window."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._window = window
        self._choices: list[Choice] = []
        self.listed: list[Choice] = []
        self.search = search_box("Find a command, setting or rule")
        self.tree = plain_tree("Found", 3)
        self._none = Label("Nothing has these words.", "muted")
        self._none.setMargin(theme.GAP)
        self.tree.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._parts = column(self.search, self._none, self.tree, margin=theme.GAP)
        self.setLayout(self._parts)
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._choose)
        self.tree.itemClicked.connect(self._choose)

    def pop_up(self) -> None:
        window, line = self._window, self.fontMetrics().height()
        window.document.commit_edits()
        self._choices = list(_choices(window))
        self.search.clear()
        self._list()
        self.setFixedWidth(min(42 * line, window.width()))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 3 * line)))
        self.show()
        self.search.setFocus()

    @Slot()
    def _list(self) -> None:
        words = self.search.text().lower().split()
        ranked = [(rank, c) for c in self._choices if (rank := c.rank(words)) is not None]
        self.listed = [c for _, c in sorted(ranked, key=lambda pair: pair[0])[:_MOST_LISTED]]
        self.tree.clear()
        for choice in self.listed:
            item = QTreeWidgetItem(self.tree, [choice.title, choice.place, choice.keys])
            item.setIcon(0, theme.icon(choice.icon, "muted"))
            item.setToolTip(0, theme.tooltip(choice.help))
            for at in (1, 2):
                item.setForeground(at, QColor(theme.colours().muted))
        self.tree.setCurrentIndex(self.tree.model().index(0, 0))
        self._none.setVisible(not self.listed)
        self.tree.setVisible(bool(self.listed))
        self.tree.setFixedHeight(max(0, self.tree.sizeHintForRow(0)) * min(_ROWS, len(self.listed)))
        self._parts.activate()
        self.resize(self.width(), self.sizeHint().height())

    @Slot()
    def _choose(self) -> None:
        if self.listed:
            self.hide()
            self.listed[self.tree.currentIndex().row()].act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVING_KEYS:
            self.tree.keyPressEvent(event)
        else:
            super().keyPressEvent(event)


def _choices(window: "MainWindow") -> Iterator[Choice]:
    workspaces, project = window.workspaces, window.document.project
    for workspace, entry in workspaces.entries.items():
        if entry.isEnabled():
            keys, purpose = _keys(entry), workspace.PURPOSE
            yield Choice(entry.text(), "Workspace", workspace.ICON, entry.trigger, keys, purpose)
    for name in map(str.lower, window.document.review.names.rules):
        yield Choice(name, "Rule", "parentheses", partial(window.go_to_rule, name))
    skipped = {*workspaces.entries.values(), window.views.search, window.views.panels.menuAction()}
    for top in window.menuBar().actions():
        yield from _commands(top, [], skipped)
    titles = dict.fromkeys(tab.title for _, tab in workspaces.places())
    for title in titles:
        yield Choice(title, "Panel", "panel-top", partial(workspaces.show_panel, title))
    for key, group, field in declared_settings(project):
        if field.title and workspaces.has_setting(key):
            show, about = partial(workspaces.show_setting, key), field.description or ""
            yield Choice(field.title, group, "sliders-horizontal", show, help=about)
    for name in project.settings.tasks:
        yield Choice(name, "Task", "app-window", partial(window.document.choose, "task", name))


def _commands(action: QAction, path: list[str], skipped: set[QAction]) -> Iterator[Choice]:
    """Yield a menu entry that can be used now, or all those of a submenu."""
    title = action.text().replace("&&", "\0").replace("&", "").replace("\0", "&")
    if not (title and action.isEnabled() and action.isVisible()) or action in skipped:
        return
    if isinstance(menu := QMenu.menuInAction(action), QMenu):
        menu.aboutToShow.emit()  # Some menus are filled only then.
        for each in menu.actions():
            yield from _commands(each, [*path, title], skipped)
    else:
        icon = action.property("drawing") or "chevron-right"
        yield Choice(title, " > ".join(path), icon, action.trigger, _keys(action))


def _keys(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
