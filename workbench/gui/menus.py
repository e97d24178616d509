"""The Edit and View menus."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPlainTextEdit, QWidget

from workbench.gui.setting_keys import changes
from workbench.gui.shared import theme
from workbench.gui.shared.preferences import TEXT_PERCENTS
from workbench.gui.shared.widgets import ActionButton, container, row, set_icon
from workbench.project import Project

if TYPE_CHECKING:
    from workbench.gui.palette import CommandPalette
    from workbench.gui.window import MainWindow

_KEYS = QKeySequence.StandardKey
_MOST_NAMED = 3


class EditMenu(QObject):
    """The Edit menu. Undo and Redo work on the project, the clipboard on the focused text."""

    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(menu)
        self._window, document, commands = window, window.document, window.commands
        self.undo = menu.addAction("&Undo", _KEYS.Undo, document.undo)
        self.redo = menu.addAction("&Redo", document.redo)
        self.redo.setShortcuts(_KEYS.Redo)
        set_icon(self.undo, "undo-2")
        set_icon(self.redo, "redo-2")
        menu.addSeparator()
        for title, shortcut in ("Cu&t", _KEYS.Cut), ("&Copy", _KEYS.Copy), ("&Paste", _KEYS.Paste):
            action = menu.addAction(title)
            action.setShortcut(shortcut)
            action.setData(title.replace("&", "").lower())
        add_groups(menu, [commands.finding, [commands.comment]])
        menu.triggered.connect(self._use_clipboard)
        document.stepped.connect(self._show_step)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch_focus)

    @Slot(QAction)
    def _use_clipboard(self, action: QAction) -> None:
        focus = QApplication.focusWidget()
        if action.data() and hasattr(focus, action.data()):
            getattr(focus, action.data())()

    @Slot(QWidget, QWidget)
    def _watch_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old:
            old.removeEventFilter(self)
        if new and new.window() in (self._window, *self._window.workspaces.floating.values()):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Keep a text box from taking the keys of Undo and Redo, unless it has a use for them."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride):
            return False
        is_undo = event.matches(_KEYS.Undo)
        if not (is_undo or event.matches(_KEYS.Redo)):
            return False
        if isinstance(watched, QPlainTextEdit):
            text = watched.document()
            return not (text.isUndoAvailable() if is_undo else text.isRedoAvailable())
        line = watched if isinstance(watched, QLineEdit) else watched.findChild(QLineEdit)
        return not (line and (line.isUndoAvailable() if is_undo else line.isRedoAvailable()))

    @Slot(object)
    def _show_step(self, before: Project) -> None:
        """Show, and say, what an undo or a redo has changed."""
        window = self._window
        document, (verb, review) = window.document, window.document.last_step
        found = changes(before.settings, document.project.settings)
        if document.is_reviewed and (
            parameters := changes(review.params, document.review.params, "parameters.")
        ):
            found = parameters | found
        window.workspaces.show_change(before, list(found))
        if window.editor.isVisible() and "model" in found:
            window.editor.ensureCursorVisible()
        said = list(found.values())
        more = f", and {len(said) - _MOST_NAMED} more" * (len(said) > _MOST_NAMED)
        window.say(f"{verb}: {'; '.join(said[:_MOST_NAMED])}{more}.")


def add_groups(menu: QMenu, groups: list[list[QAction]]) -> None:
    """Add groups of actions to a menu, with a line between them."""
    for group in groups:
        menu.addSeparator()
        menu.addActions(group)


class ViewMenu(QObject):
    """The View menu: the command palette, workspaces and panels, the size of text, and colours."""

    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(menu)
        self._window, self._preferences = window, window.preferences
        self.palette: CommandPalette | None = None
        self.search = menu.addAction("&Find Anything…", self._open_palette)
        self.search.setShortcuts([QKeySequence("Ctrl+K"), QKeySequence("Ctrl+Shift+P")])
        keys = self.search.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.search.setIconText(f"Find a command, setting or rule   {keys}")
        set_icon(self.search, "search")
        (shortcut := ActionButton(self.search)).setObjectName("paletteButton")
        self._corner = container(row(shortcut))
        window.menuBar().setCornerWidget(self._corner)
        add_groups(menu, [list(window.workspaces.entries.values())])
        menu.addSeparator()
        self.panels = menu.addMenu("&Panels")
        self.panels.aboutToShow.connect(self.list_panels)
        menu.addAction("&Reset Layout", window.workspaces.reset_layouts)
        menu.addSeparator()
        self.larger = menu.addAction("&Larger Text", partial(self._change_size, 1))
        self.larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
        self.smaller = menu.addAction("&Smaller Text", partial(self._change_size, -1))
        self.smaller.setShortcut(QKeySequence("Ctrl+-"))
        menu.addAction("&Usual Text Size", QKeySequence("Ctrl+0"), partial(self._set_size, 100))
        self.schemes, colours = QActionGroup(self), menu.addMenu("&Colours")
        for scheme in ("system", "light", "dark"):
            action = self.schemes.addAction(colours.addAction(f"&{scheme.title()}"))
            action.setCheckable(True)
            action.setChecked(scheme == self._preferences.scheme)
            action.setData(scheme)
        self.schemes.triggered.connect(self._choose_scheme)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)

    @Slot()
    def list_panels(self) -> None:
        """List the panels that apply to the project, under the first workspace that has each."""
        self.panels.clear()
        workspaces = self._window.workspaces
        places = sorted(workspaces.places(), key=lambda place: workspaces.all.index(place[0]))
        homes = {tab.title: workspace for workspace, tab in reversed(places)}
        for workspace, group in groupby(places, key=lambda place: place[0]):
            self.panels.addSeparator()
            for title in (tab.title for _, tab in group if homes[tab.title] is workspace):
                self.panels.addAction(title, partial(workspaces.show_panel, title))

    @Slot()
    def _open_palette(self) -> None:
        from workbench.gui.palette import CommandPalette

        self.palette = self.palette or CommandPalette(self._window)
        self.palette.pop_up()

    def _change_size(self, step: int) -> None:
        now = self._preferences.text_percent
        beyond = [percent for percent in TEXT_PERCENTS[::step] if (percent - now) * step > 0]
        self._set_size(beyond[0] if beyond else now)

    def _set_size(self, percent: int) -> None:
        self._preferences.text_percent = percent
        self._preferences.save()
        self._apply_theme()
        self._window.say(f"Text at {percent}%.")

    @Slot(QAction)
    def _choose_scheme(self, action: QAction) -> None:
        self._preferences.scheme = action.data()
        self._preferences.save()
        self._apply_theme()

    @Slot()
    def _apply_theme(self) -> None:
        theme.apply(self._preferences.scheme, self._preferences.text_percent)
