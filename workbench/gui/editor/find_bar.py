"""Find and replace, in a bar under the text."""

from itertools import islice

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from workbench.gui.editor.boxes import text_box, tool_button
from workbench.gui.editor.text_view import TextView
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, icon_button, row
from workbench.language.editing.searching import TextSearch
from workbench.language.edits import Edit

_MOST_COUNTED = 5000
_PAUSE_MS = 200


class FindBar(QWidget):
    """The editor's bar for finding and replacing text."""

    changed = Signal()  # In its size, or in what it looks for.
    replacing = Signal(object)  # Edits, to be made as one step.

    def __init__(self, view: TextView) -> None:
        super().__init__(view, autoFillBackground=True)
        self.setFont(theme.text_font())
        self._view = view
        self.wanted = text_box("Find")
        self.replacement = text_box("Replace with")
        self.count = Label(colour="muted")
        self.count.setFixedWidth(self.fontMetrics().horizontalAdvance("0,000 of 0,000"))
        self.match_case = tool_button("Aa", "Match upper and lower case", self._look)
        self.whole_words = tool_button("Word", "Whole words only", self._look)
        self.replace_one = tool_button(
            "Replace", "Replace this one, and find the next (Enter)", self.replace
        )
        self.replace_every = tool_button(
            "Replace All", "Undo takes them all back", self.replace_all
        )
        back = icon_button("Previous (Shift+Enter)", self.previous, "arrow-up")
        on = icon_button("Next (Enter)", self.next, "arrow-down")
        close = icon_button("Close (Esc)", self.leave, "x")
        grid = QGridLayout(self)
        grid.setSpacing(4)
        grid.setColumnStretch(0, 1)
        grid.setContentsMargins(6, 6, 4, 6)
        grid.addWidget(self.wanted, 0, 0)
        grid.addLayout(row(self.match_case, self.whole_words, back, on, None, close), 0, 1)
        grid.addWidget(self.replacement, 1, 0)
        grid.addLayout(row(self.replace_one, self.replace_every, None), 1, 1)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.wanted.setLayout(row(None, self.count, margin=6))
        self.wanted.setTextMargins(0, 0, self.count.width(), 0)
        self.setTabOrder(self.wanted, self.replacement)
        for option in (self.match_case, self.whole_words):
            option.setCheckable(True)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._count)
        self.wanted.textChanged.connect(self._look)
        view.textChanged.connect(self._count_soon)
        self.hide()

    @property
    def search(self) -> TextSearch:
        return TextSearch(
            self.wanted.text(), self.match_case.isChecked(), self.whole_words.isChecked()
        )

    def open(self, replacing: bool) -> None:
        selected = self._view.text()[slice(*self._view.selection)]
        if selected and "\n" not in selected:
            self.wanted.setText(selected)
        for part in (self.replacement, self.replace_one, self.replace_every):
            part.setVisible(replacing)
        self.show()
        self.wanted.setFocus()
        self.wanted.selectAll()
        self._count_soon()
        self.changed.emit()

    @Slot()
    def leave(self) -> None:
        self._view.setFocus()
        self.hide()
        self.changed.emit()

    @Slot()
    def _look(self) -> None:
        self._go(self.search.after(self._view.text(), self._view.selection[0]))
        self.changed.emit()

    @Slot()
    def next(self) -> None:
        self._go(self.search.after(self._view.text(), self._view.selection[1]))

    @Slot()
    def previous(self) -> None:
        self._go(self.search.before(self._view.text(), self._view.selection[0]))

    def _go(self, span: tuple[int, int] | None) -> None:
        if span:
            self._view.select(*span)
            self._count_soon()
        else:
            self._pause.stop()
            self.count.setText("not found" if self.wanted.text() else "")

    @Slot()
    def _count_soon(self) -> None:
        if not self.isHidden():
            self._pause.start()

    @Slot()
    def _count(self) -> None:
        spans = list(islice(self.search.spans(self._view.text()), _MOST_COUNTED))
        total = f"{len(spans):,}{'+' * (len(spans) == _MOST_COUNTED)}"
        if (chosen := self._view.selection) in spans:
            self.count.setText(f"{spans.index(chosen) + 1:,} of {total}")
        elif self.wanted.text():
            self.count.setText(f"{total} found" if spans else "not found")

    @Slot()
    def replace(self) -> None:
        chosen = self._view.selection
        if chosen in self.search.spans(self._view.text(), *chosen):
            self.replacing.emit([Edit(*chosen, self.replacement.text())])
            self._view.select(chosen[0] + len(self.replacement.text()))
        self.next()

    @Slot()
    def replace_all(self) -> None:
        new = self.replacement.text()
        edits = [Edit(*span, new) for span in self.search.spans(self._view.text())]
        self.replacing.emit(edits)
        self._pause.stop()
        self.count.setText(f"{len(edits):,} replaced")

    def focusNextPrevChild(self, forward: bool) -> bool:
        return self.window().focusNextPrevChild(forward)  # The editor would keep Tab for itself.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # No key is passed on, or it would be typed into the text.
        if event.key() == Qt.Key.Key_Escape:
            self.leave()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if isinstance(focus := self.focusWidget(), QToolButton):
                focus.click()
            elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.previous()
            else:
                self.replace() if focus is self.replacement else self.next()
