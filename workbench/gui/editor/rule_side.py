"""The conditions, or the actions, of the production form."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGroupBox, QMenu, QPushButton, QWidget

from workbench.gui.editor.clause_card import ClauseCard
from workbench.gui.shared.widgets import column, container, row, scrolling
from workbench.language.editing import glossary
from workbench.language.editing.draft import ClauseDraft, SlotDraft
from workbench.language.editing.vocabulary import Vocabulary, Word

# What rules most often say: each a header, then slots and values. An empty one is to be filled in.
_CONDITIONS = {
    "The goal holds…": ("=goal>", "", ""),
    "A chunk was recalled that has…": ("=retrieval>", "", ""),
    "Recall has failed": ("?retrieval>", "buffer", "failure"),
    "Something was found on the screen": ("=visual-location>",),
    "The model sees…": ("=visual>", "value", "=seen"),
    "The hands are free": ("?manual>", "state", "free"),
    "Another buffer holds…": ("=imaginal>", "", ""),
    "Another buffer has the status…": ("?visual>", "state", "free"),
}
_ACTIONS = {
    "Change the goal…": ("=goal>", "", ""),
    "Recall a chunk that has…": ("+retrieval>", "", ""),
    "Look for something new on the screen": ("+visual-location>", ":attended", "nil"),
    "Read what was found": ("+visual>", "cmd", "move-attention", "screen-pos", "=visual-location"),
    "Press a key…": ("+manual>", "cmd", "press-key", "key", '"j"'),
    "Say…": ("+vocal>", "cmd", "speak", "string", '"yes"'),
    "Keep in mind…": ("+imaginal>", "", ""),
    "Clear a buffer": ("-goal>",),
}


class RuleSide(QGroupBox):
    """A column of cards, one for each condition or action. It edits `parts` in place."""

    changed = Signal()

    def __init__(
        self,
        parts: list[ClauseDraft],
        acting: bool,
        vocabulary: Vocabulary,
        variables: Callable[[], Iterable[Word]],
    ) -> None:
        super().__init__("Then" if acting else "If all of these hold")
        self._parts, self._details = parts, (acting, vocabulary, variables)
        self.cards: list[ClauseCard] = []
        self._cards = column()
        self._scroller = scrolling(container(column(self._cards, None)))
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.add = QPushButton("Add &Action" if acting else "Add &Condition", autoDefault=False)
        self.menu = QMenu(self.add)
        for title, words in (_ACTIONS if acting else _CONDITIONS).items():
            self.menu.addAction(title).setData(list(words))
        self.menu.addSeparator()
        for call in glossary.CALLS if acting else glossary.CALLS_IN_CONDITIONS:
            if "SAFE" not in call:
                title = glossary.CALLS[call][0]
                self.menu.addAction(title[0].upper() + title[1:]).setData([call.lower()])
        self.menu.triggered.connect(self._add_part)
        self.add.setMenu(self.menu)
        self.setLayout(column(self._scroller, row(self.add, None), margin=6))
        for part in parts:
            self._show(part)

    def fields(self) -> list[QWidget]:
        return [*(field for card in self.cards for field in card.fields()), self.add]

    def _show(self, part: ClauseDraft) -> ClauseCard:
        self.cards.append(card := ClauseCard(part, *self._details))
        self._cards.addWidget(card)
        card.changed.connect(self.changed)
        card.removed.connect(self._remove)
        return card

    @Slot(QAction)
    def _add_part(self, action: QAction) -> None:
        header, *words = action.data()
        # A buffer is tested, or changed, in one place only.
        joins = header[0] in "=?" and not action.text().startswith("Another")
        card = next((c for c in self.cards if joins and c.header == header.upper()), None)
        if card is None:
            self._parts.append(ClauseDraft(header))
            card = self._show(self._parts[-1])
            card.show()
        for entry in map(SlotDraft, words[::2], words[1::2]):
            card.add_row(entry)
        if words and words[-2]:
            card.rows[-1].value.setFocus(Qt.FocusReason.TabFocusReason)  # Typing replaces it.
        elif not words:
            card.fields()[0].setFocus()
        QTimer.singleShot(50, self, self._reveal)  # It has no place until it is laid out.
        self.changed.emit()

    @Slot()
    def _reveal(self) -> None:
        if self._scroller.isAncestorOf(focus := self.focusWidget()):
            self._scroller.ensureWidgetVisible(focus)

    @Slot(object)
    def _remove(self, card: ClauseCard) -> None:
        self.cards.remove(card)
        self._parts[:] = [each.part for each in self.cards]
        self.add.setFocus()
        card.hide()
        card.deleteLater()
        self.changed.emit()
