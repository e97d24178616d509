"""Renames the word at the cursor, throughout the project."""

from functools import partial

from PySide6.QtCore import QObject, Signal, Slot

from workbench.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.editor.text_view import TextView
from workbench.language.editing.lookup import use_at
from workbench.language.editing.renaming import KINDS
from workbench.project.renaming import Renaming, plan_renaming


class Renamer(QObject):
    said = Signal(str)

    def __init__(self, view: TextView, document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document
        self._before = document.project

    @Slot()
    def ask(self) -> None:
        view, document = self._view, self._document
        document.settle()
        use = use_at(view.source, view.caret)
        if use is None or not use.name or use.kind not in (*KINDS, "quoted"):
            self.said.emit(
                "Put the cursor on a rule's name, a chunk, a type, a slot or a variable."
            )
            return
        old = view.text()[use.node.start : use.node.end]
        kind = None if use.kind == "quoted" else use.kind
        where = "in this rule" if kind == "variable" else "everywhere"
        new = dialogs.ask_text(view, f"A new name for this {kind or 'symbol'}, {where}:", old)
        if new and new != old:
            self._before = document.project
            self.said.emit(f"Renaming {old}…")
            plan = partial(
                plan_renaming, old=use.name.lower(), new=new, kind=kind, rule=use.node.start
            )
            document.background.call("rename", plan, self._before, self._apply, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self.said.emit("")
        dialogs.show_error(self._view, dialogs.in_words(error))

    def _apply(self, renaming: Renaming) -> None:
        self._document.settle()
        if self._document.project != self._before:
            self._refuse(WorkbenchError("The project was edited meanwhile. Rename it again."))
        else:
            self._document.change(renaming.changes)
            self.said.emit(renaming.summary)
