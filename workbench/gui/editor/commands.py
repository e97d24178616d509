"""The editor's commands, which the menus and the keys share."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence, QTextCursor
from PySide6.QtWidgets import QMenu

from workbench.errors import WorkbenchError
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.editor.text_view import TextView
from workbench.gui.editor.withholding import Withholder
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import set_icon
from workbench.language.editing.draft import ClauseDraft, RuleDraft
from workbench.language.editing.indentation import reindent, toggle_comment
from workbench.language.editing.lookup import definition_at, use_at
from workbench.language.editing.renaming import KINDS
from workbench.language.edits import deletion
from workbench.language.reader import Node
from workbench.project.renaming import Renaming, plan_renaming
from workbench.project.withholding import without_rule

_MOST_JUMPS = 50


class Renamer(QObject):
    """Asks for a new name for the word at the cursor, and renames it throughout the project."""

    said = Signal(str)

    def __init__(self, view: TextView, document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document
        self._before = document.project

    @Slot()
    def ask(self) -> None:
        view, document = self._view, self._document
        document.commit_edits()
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
        dialogs.show_exception(self._view, error)

    def _apply(self, renaming: Renaming) -> None:
        self._document.commit_edits()
        if self._document.project != self._before:
            self._refuse(WorkbenchError("The project was edited meanwhile. Rename it again."))
        else:
            self._document.change(renaming.changes)
            self.said.emit(renaming.summary)


class EditorCommands(QObject):
    """The editor's actions for the Edit and Model menus and the context menu."""

    wanted = Signal()  # The editor must come to the front.
    said = Signal(str)

    def __init__(self, editor: ModelEditor, document: Document) -> None:
        super().__init__(editor)
        self._editor, self._document = editor, document
        self._jumps: list[QTextCursor] = []  # Where each came from.
        self.withholder, self.renamer = Withholder(editor, document), Renamer(editor, document)
        editor.gutter.box_clicked.connect(self.withholder.toggle_line)
        editor.definition_asked.connect(self.go_to_definition)
        editor.menu_asked.connect(self._pop_up)
        self.withholder.said.connect(self.said)
        self.renamer.said.connect(self.said)
        add, keys = self._add, QKeySequence.StandardKey
        self.finding = [
            add("&Find…", keys.Find, self.find, anywhere=True),
            add("Find &Next", "F3", editor.finder.next),
            add("Find Pre&vious", "Shift+F3", editor.finder.previous),
            add("R&eplace…", "Ctrl+H", self.replace, anywhere=True),
            add("Go to &Line…", "Ctrl+G", self.go_to_line),
        ]
        self.comment = add("Co&mment Out or In", "Ctrl+/", self.toggle_comment)
        self.new_rule = add("&New Rule…", "Ctrl+Shift+N", self.add_rule, anywhere=True)
        self.edit_rule = add("&Edit Rule in a Form…", "Ctrl+Shift+E", self.change_rule)
        self.delete = add("De&lete Rule", "", self.delete_rule)
        self.withhold = add("&Withhold or Bring Back Condition", "Ctrl+W", self.withholder.toggle)
        self.breakpoint = add("Brea&kpoint On or Off", "F9", self.toggle_breakpoint)
        self.why_not = add("Wh&y Not?", "F4", self.ask_why_not)
        self.rename = add("&Rename…", "F2", self.renamer.ask)
        self.definition = add("Go to &Definition", "F12", self.go_to_definition)
        self.for_model = [
            [self.new_rule, self.edit_rule, self.delete, self.withhold],
            [self.breakpoint, self.why_not],
            [
                add("&Complete Word", "Ctrl+Space", self.suggest),
                add("E&xplain Word", "Ctrl+Shift+Space", self.explain),
                self.rename,
                add("Re-&indent", "Ctrl+I", self.reindent),
            ],
            [
                self.definition,
                add("Go to &Matching Bracket", "Ctrl+]", self.go_to_bracket),
                add("Go &Back", "Alt+Left", self.go_back),
            ],
        ]
        set_icon(self.new_rule, "plus")
        set_icon(self.finding[0], "search")
        document.opened.connect(self._forget_jumps)
        document.changed.connect(self._enable)

    def _add(
        self,
        title: str,
        key: str | QKeySequence.StandardKey,
        slot: Callable[[], object],
        anywhere: bool = False,
    ) -> QAction:
        """Add an action. Unless it works from `anywhere`, its key is free for other panels."""
        action = QAction(title, self)
        action.setShortcut(QKeySequence(key))
        if not anywhere:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        action.triggered.connect(self._come_forward)
        action.triggered.connect(slot)
        self._editor.addAction(action)
        return action

    @Slot()
    def _come_forward(self) -> None:
        if not self._editor.finder.isAncestorOf(self._editor.window().focusWidget()):
            self.wanted.emit()

    @Slot()
    def _enable(self) -> None:
        for group in self.for_model:
            for action in group:
                action.setEnabled(self._document.project.task.uses("model"))

    @Slot(QPoint)
    def _pop_up(self, point: QPoint) -> None:
        self.context_menu().popup(point)

    def context_menu(self) -> QMenu:
        editor, menu = self._editor, QMenu(self._editor.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if editor.is_lisp:
            self.withholder.fill(menu)
            menu.addSeparator()
            in_rule = editor.source.rule_at(editor.caret) is not None
            menu.addActions([self.why_not, self.breakpoint, self.edit_rule, self.delete] * in_rule)
            menu.addAction(self.new_rule)
            menu.addSeparator()
            menu.addActions(
                [self.definition, self.rename] * bool(use_at(editor.source, editor.caret))
            )
        menu.addAction(self.comment)
        menu.addSeparator()
        for title, slot in (("Cu&t", editor.cut), ("&Copy", editor.copy)):
            menu.addAction(title, slot).setEnabled(editor.textCursor().hasSelection())
        menu.addAction("&Paste", editor.paste)
        return menu

    @Slot()
    def find(self) -> None:
        self._editor.finder.open(replacing=False)

    @Slot()
    def replace(self) -> None:
        self._editor.finder.open(replacing=True)

    @Slot()
    def suggest(self) -> None:
        self._document.commit_edits()
        self._editor.suggest()
        if self._editor.suggestions.isHidden():
            self.said.emit("No known word fits here.")

    @Slot()
    def explain(self) -> None:
        editor = self._editor
        point: QPoint = editor.viewport().mapToGlobal(editor.cursorRect().center())
        editor.show_help(editor.caret, point)

    @Slot()
    def toggle_comment(self) -> None:
        editor = self._editor
        editor.perform(
            toggle_comment(editor.source, *editor.selection, ";" if editor.is_lisp else "#")
        )

    @Slot()
    def reindent(self) -> None:
        """Re-indent the selected lines, or else the rule or the line that the cursor is in."""
        editor, (start, end) = self._editor, self._editor.selection
        if start == end and (rule := editor.source.rule_at(start)):
            start, end = rule.start, rule.end
        editor.perform(reindent(editor.source, start, end))

    def _jump(self, start: int, end: int | None = None) -> None:
        self._jumps = [*self._jumps[-_MOST_JUMPS:], self._editor.textCursor()]
        self._editor.select(start, end)

    @Slot()
    def _forget_jumps(self) -> None:
        self._jumps.clear()

    @Slot()
    def go_back(self) -> None:
        if self._jumps:
            self._editor.select(self._editor.offset(self._jumps.pop().position()))

    @Slot()
    def go_to_line(self) -> None:
        editor = self._editor
        if line := dialogs.ask_number(
            editor, "Line", editor.line_of(editor.caret), editor.blockCount()
        ):
            self._jump(editor.offset_of_line(line))

    @Slot()
    def go_to_definition(self) -> None:
        if found := definition_at(self._editor.source, self._editor.caret):
            self._jump(found.node.start, found.node.end)
            is_defined = found.defines or found.kind == "header"
            self.said.emit(
                "" if is_defined else "The model does not define this. Here is its first use."
            )
        else:
            self.said.emit("The model defines nothing of this name.")

    @Slot()
    def go_to_bracket(self) -> None:
        source, at = self._editor.source, self._editor.caret
        bracket = source.bracket_near(at)
        other = (
            next(reversed(source.context(at).opened), None)
            if bracket is None
            else source.matching_bracket(bracket)
        )
        if other is not None:
            self._jump(other + (source.text[other] == ")"))

    def _rule(self) -> Node | None:
        rule = self._editor.source.rule_at(self._editor.caret)
        if rule is None:
            self.said.emit("Put the cursor in a rule first.")
        return rule

    @Slot()
    def toggle_breakpoint(self) -> None:
        if rule := self._rule():
            self._editor.breakpoint_toggled.emit(rule.value[1].value.lower())

    @Slot()
    def ask_why_not(self) -> None:
        if rule := self._rule():
            self._editor.why_not_asked.emit(rule.value[1].value.lower())

    @Slot()
    def add_rule(self) -> None:
        self._open_form(RuleDraft("", "", [ClauseDraft("=goal>")], [ClauseDraft("=goal>")]))

    @Slot()
    def change_rule(self) -> None:
        self._document.commit_edits()
        try:
            if rule := self._rule():
                self._open_form(RuleDraft.of(self._editor.source, rule))
        except WorkbenchError as error:
            dialogs.show_error(self._editor, str(error))

    @Slot()
    def delete_rule(self) -> None:
        self._document.commit_edits()
        if rule := self._rule():
            name, project = rule.value[1].value.lower(), self._document.project
            text = deletion(self._editor.text(), rule.start, rule.end).apply(self._editor.text())
            kept = without_rule(project.settings.learning.withheld, name)
            self._document.change({("model",): text, ("learning", "withheld"): kept})
            self.said.emit(f"Deleted {name}. Undo brings it back.")

    def _open_form(self, draft: RuleDraft) -> None:
        from workbench.gui.editor.rule_form import RuleForm  # Keeps the start quick.

        self._document.commit_edits()
        self.form = RuleForm(self._editor, self._document, draft)
        self.form.written.connect(self._show_rule)
        self.form.open()

    @Slot(str)
    def _show_rule(self, name: str) -> None:
        if rule := self._editor.source.rule_named(name):
            self._editor.go_to(self._editor.line_of(rule.start))
