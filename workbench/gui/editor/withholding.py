"""Withholds the conditions that are pointed at, and brings them back."""

from PySide6.QtCore import QObject, QPoint, Qt, Signal, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from workbench.gui.editor.text_view import TextView
from workbench.gui.shared.document import Document
from workbench.language.editing.uses import WrittenCondition, conditions
from workbench.project.withholding import is_withheld, with_withheld, withheld_set


class Withholder(QObject):
    """Withholds the condition at the cursor or on a line from training, or brings it back."""

    said = Signal(str)

    def __init__(self, view: TextView, document: Document) -> None:
        super().__init__(view)
        self._view, self._document = view, document

    def _on_line(self, offset: int) -> list[WrittenCondition]:
        source = self._view.source
        start, end = source.line_start(offset), source.line_end(offset)
        found = (each for rule in source.rules_in(start, end) for each in conditions(rule))
        return [each for each in found if start <= each.start <= end]

    def _at_cursor(self) -> WrittenCondition | None:
        at = self._view.caret
        found = self._on_line(at)
        return min(found, key=lambda each: max(each.start - at, at - each.end), default=None)

    def _is_withheld(self, rule: str, place: str) -> bool:
        withheld = withheld_set(self._document.project.settings.learning.withheld)
        return is_withheld(withheld, rule, place)

    def _testers(self, condition: WrittenCondition) -> dict[str, None]:
        self._document.commit_edits()
        return self._document.review.names.testers.get(condition.place, {}) | {condition.rule: None}

    def _set(self, condition: WrittenCondition, everywhere: bool, withhold: bool) -> None:
        rule, place, *_ = condition
        testers = self._testers(condition)
        entries = self._document.project.settings.learning.withheld
        new = with_withheld(entries, place, testers if everywhere else {rule}, testers, withhold)
        self._document.change({("learning", "withheld"): new})
        where = "every rule" if everywhere else rule.lower()
        self.said.emit(f"Training {'withholds' if withhold else 'tests'} {place} in {where}.")

    def _flip(self, condition: WrittenCondition) -> None:
        self._set(condition, False, not self._is_withheld(*condition[:2]))

    @Slot()
    def toggle(self) -> None:
        if condition := self._at_cursor():
            self._flip(condition)
        else:
            self.said.emit("Put the cursor on a slot of a rule's conditions first.")

    @Slot(int, QPoint)
    def toggle_line(self, line: int, point: QPoint) -> None:
        """Withhold or bring back a line's condition. If it has several, show a menu of them."""
        found = {each[:2]: each for each in self._on_line(self._view.offset_of_line(line))}
        if len(found) == 1:
            self._flip(*found.values())
            return
        menu = QMenu(self._view.window())
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for (rule, place), condition in found.items():
            withheld = self._is_withheld(rule, place)
            action = self._offer(menu, f"Test {place}", condition, False, not withheld)
            action.setCheckable(True)
            action.setChecked(not withheld)
        menu.popup(point)

    def fill(self, menu: QMenu) -> None:
        """Add to a menu what can be done to the condition at the cursor."""
        if (condition := self._at_cursor()) is None:
            return
        rule, place, *_ = condition
        verbs, withheld = {True: "Withhold", False: "Bring Back"}, self._is_withheld(rule, place)
        self._offer(
            menu, f"{verbs[not withheld]} {place} Here\tCtrl+W", condition, False, not withheld
        )
        if len(self._testers(condition)) > 1:
            self._offer(
                menu, f"{verbs[not withheld]} {place} in Every Rule", condition, True, not withheld
            )

    def _offer(
        self, menu: QMenu, title: str, condition: WrittenCondition, everywhere: bool, withhold: bool
    ) -> QAction:
        action = menu.addAction(title.replace("&", "&&"))
        action.setData([*condition, everywhere, withhold])
        action.triggered.connect(self._choose)
        return action

    @Slot()
    def _choose(self) -> None:
        if isinstance(action := self.sender(), QAction):
            *condition, everywhere, withhold = action.data()
            self._set(WrittenCondition(*condition), everywhere, withhold)
