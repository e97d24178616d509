"""The small controls of the production form and the find bar."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QSizePolicy, QToolButton

from workbench.gui.shared import theme
from workbench.language.editing.vocabulary import Word


class WordBox(QComboBox):
    """An editable drop-down list, which takes any word and suggests those that fit."""

    def __init__(self, name: str, text: str, choices: Callable[[], Iterable[Word]]) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._choices = choices
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setEditText(text)
        entry, completer = self.lineEdit(), self.completer()
        assert entry and completer
        entry.setPlaceholderText(name)
        entry.setCursorPosition(0)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)  # Or "Dog" becomes "dog".
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        entry.textEdited.connect(self._drop_spent_list, Qt.ConnectionType.QueuedConnection)

    @Slot()
    def _drop_spent_list(self) -> None:
        """Hide a list that has only the word typed, as it would swallow the next click."""
        completer = self.completer()
        popup = completer and completer.popup()
        assert completer and popup
        if completer.completionCount() == 1 and completer.currentCompletion() == self.currentText():
            popup.hide()

    def refill(self) -> None:
        words = {word.text: word.note for word in self._choices()}
        if list(words) == [self.itemText(at) for at in range(self.count())]:
            return
        text = self.currentText()
        self.blockSignals(True)
        self.clear()
        for word, note in words.items():
            self.addItem(word)
            self.setItemData(self.count() - 1, theme.tooltip(note), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(self.findText(text))
        self.setEditText(text)
        self.blockSignals(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.refill()
        super().focusInEvent(event)

    def showPopup(self) -> None:
        self.refill()
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling the form must not change the rule.


class ChoiceBox(QComboBox):
    """A drop-down list of fixed options, which ignores the mouse wheel."""

    def __init__(self, name: str, options: dict[str, str], chosen: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for key, text in (
            {chosen: chosen.lower()} | options if chosen not in options else options
        ).items():
            self.addItem(text, key)
        self.setCurrentIndex(self.findData(chosen))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def text_box(name: str, text: str = "") -> QLineEdit:
    """Return a text box that shows its name while it is empty."""
    made = QLineEdit(text, placeholderText=name)
    made.setAccessibleName(name)
    return made


def tool_button(text: str, meaning: str, slot: Callable[[], object]) -> QToolButton:
    """Return a small flat button, with its meaning as a tooltip."""
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setToolTip(meaning)
    made.setAccessibleName(meaning)
    made.clicked.connect(slot)
    return made
