"""Renames the word at the cursor, throughout the project."""

from PySide6.QtCore import QObject, Signal, Slot

from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.editor.text_view import TextView
from workbench.jobs import CallResult
from workbench.language.editing.lookup import use_at
from workbench.language.editing.renaming import KINDS
from workbench.project.renaming import plan_renaming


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
            details = use.name.lower(), new, kind, use.node.start
            document.background.ask("rename", self._apply, plan_renaming, self._before, *details)

    def _apply(self, done: CallResult) -> None:
        self._document.settle()
        self.said.emit("")
        if done.error:
            dialogs.show_error(self._view, dialogs.in_words(done.error))
        elif self._document.project != self._before:
            dialogs.show_error(self._view, "The project was edited meanwhile. Rename it again.")
        else:
            self._document.change(done.value.changes)
            self.said.emit(done.value.summary)
