"""The Edit and Model menus."""

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from workbench.gui.document import Document
from workbench.gui.editor.commands import EditorCommands


class EditMenu(QObject):
    """Undo and Redo work on the project, and the clipboard on the text that has the focus."""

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
