"""One condition or action of the production form: its buffer, and a row for each slot."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QFrame, QWidget

from workbench.gui.editor.boxes import ChoiceBox, WordBox, text_box, tool_button
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, column, icon_button, row
from workbench.language.editing import glossary
from workbench.language.editing.draft import ClauseDraft, SlotDraft, as_value
from workbench.language.editing.uses import buffer_of
from workbench.language.editing.vocabulary import Vocabulary, Word

_TESTS = {"=": "is", "-": "is not", "<": "<", ">": ">", "<=": "≤", ">=": "≥"}
_EXAMPLES = {
    "!OUTPUT!": "(the answer is =n)",
    "!MV-BIND!": "(=tens =ones) (floor =n 10)",
    "BIND!": "=next (+ =n 1)",
    "EVAL!": "(> =n 3)",
}


class SlotRow(QWidget):
    """A row of the production form: a slot, a comparison and a value."""

    changed = Signal()
    removed = Signal(object)

    def __init__(self, card: "ClauseCard", entry: SlotDraft) -> None:
        super().__init__()
        self._card, self.entry = card, entry
        self.slot = WordBox("slot", entry.slot, self._slots)
        self.test = ChoiceBox("comparison", _TESTS, entry.modifier)
        self.becomes = Label("becomes", "muted")
        self.becomes.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.becomes.setFixedWidth(
            max(self.test.sizeHint().width(), self.becomes.sizeHint().width())
        )
        self.value = WordBox("value", entry.value, self._values)
        self.remove = icon_button("Remove this row", self._remove, "x")
        self.setLayout(layout := row(self.slot, self.test, self.becomes, self.value, self.remove))
        layout.setStretch(0, 4)
        layout.setStretch(3, 5)
        self.slot.editTextChanged.connect(self._read)
        self.value.editTextChanged.connect(self._read)
        self.test.currentIndexChanged.connect(self._read)

    def show_tests(self, can_test: bool, verb: str) -> None:
        self.becomes.setText(verb)
        can_test = can_test or self.entry.modifier != "="
        self.test.setVisible(can_test)
        self.becomes.setVisible(not can_test)

    def _slots(self) -> Iterable[Word]:
        card = self._card
        named = (r.value.upper() for r in card.part.rows if r.slot.lower() in ("isa", "cmd"))
        yield from card.vocabulary.slots(card.header, next(named, ""))
        yield from [Word("isa", "chunk type")] * (not card.header.startswith("?"))

    def _values(self) -> Iterable[Word]:
        card, slot = self._card, self.entry.slot.upper()
        yield from card.vocabulary.values(card.header, slot)
        if not card.header.startswith("?") and slot not in ("ISA", "CMD"):
            yield from card.variables()
            yield Word(f"={slot.lower().lstrip(':=') or 'it'}", "a variable, to remember the value")

    @Slot()
    def _read(self) -> None:
        self.entry.slot = self.slot.currentText().strip()
        self.entry.value = as_value(self.value.currentText())
        self.entry.modifier = self.test.currentData()
        self.changed.emit()

    @Slot()
    def _remove(self) -> None:
        self.removed.emit(self)


class ClauseCard(QFrame):
    """The form for one condition or action. It edits its `part` in place."""

    changed = Signal()
    removed = Signal(object)

    def __init__(
        self,
        part: ClauseDraft,
        acting: bool,
        vocabulary: Vocabulary,
        variables: Callable[[], Iterable[Word]],
    ) -> None:
        super().__init__()
        self.part, self.vocabulary, self.variables = part, vocabulary, variables
        self._acting = acting
        self._signs = glossary.ACTIONS if acting else glossary.CONDITIONS
        self.rows: list[SlotRow] = []
        header, is_call = self.header, self.header.startswith("!")
        verbs = {sign: words[0] for sign, words in self._signs.items()}
        self.verb = ChoiceBox("kind", verbs, header[0])
        self.buffer = ChoiceBox(
            "buffer", {name: name.lower() for name in vocabulary.buffers}, header[1:-1]
        )
        self.words = text_box("contents", part.words)
        self.words.setPlaceholderText(
            next((e for k, e in _EXAMPLES.items() if header.endswith(k)), "")
        )
        self.add = tool_button("+ Slot", "Add a row", self.add_row)
        self.remove = icon_button(
            f"Remove this {'action' if acting else 'condition'}", self._remove, "x"
        )
        self._title = Label(glossary.CALLS.get(header, [part.header])[0].capitalize())
        self._title.setWordWrap(False)
        self._note = Label("With no slots, this only keeps the chunk in its buffer.", "muted")
        heading = [self._title] if is_call else [self.buffer, self.verb][:: -1 if acting else 1]
        self._rows = column()
        top = row(*heading, None, self.add, self.remove)
        self.setLayout(column(top, self.words, self._rows, self._note, margin=5))
        self.words.setVisible(bool(part.words) or not (buffer_of(header) or header == "!STOP!"))
        if header == "!POP!":
            self.words.setPlaceholderText("Write failure here if the subgoal has failed")
            self.words.show()
        for entry in part.rows:
            self._show_row(entry)
        self.verb.activated.connect(self._choose)
        self.buffer.activated.connect(self._choose)
        self.words.textEdited.connect(self._read_words)
        self._adapt()

    @property
    def header(self) -> str:
        return self.part.header.upper()

    def fields(self) -> list[QWidget]:
        """Return the widgets in the order in which Tab visits them."""
        heading = [self.buffer, self.verb][:: -1 if self._acting else 1]
        cells = (cell for r in self.rows for cell in (r.slot, r.test, r.value, r.remove))
        return [
            w for w in (*heading, self.words, *cells, self.add, self.remove) if self.isAncestorOf(w)
        ]

    def _adapt(self) -> None:
        header, buffer = self.header, buffer_of(self.header)
        kind = self.vocabulary.buffers.get(buffer)
        searches = header[0] == "+" and kind is not None and bool(kind.request_parameters)
        has_rows = bool(buffer) and header[0] != "-"
        self.add.setVisible(has_rows and (not self.part.words or header == "!POP!"))
        self._note.setVisible(
            self._acting and header[0] == "=" and not self.rows and not self.part.words
        )
        for each in self.rows:
            each.setVisible(has_rows)
            each.show_tests(searches or not self._acting, "is" if header[0] == "+" else "becomes")
        meaning = (glossary.CALLS.get(header) or self._signs.get(header[0], ("", "")))[1]
        for widget in (self.verb, self._title):
            widget.setToolTip(theme.tooltip(meaning))
        self.buffer.setToolTip(theme.tooltip(kind.description if kind else ""))

    @Slot()
    def _choose(self) -> None:
        sign = self.verb.currentData()
        self.part.header = f"{sign}{self.buffer.currentData().lower()}>"
        self.part.rows = [each.entry for each in self.rows if sign != "-"]
        self.part.words = "" if sign == "-" else self.words.text().strip()
        self._adapt()
        self.changed.emit()

    @Slot()
    def _read_words(self) -> None:
        self.part.words = self.words.text().strip()
        self._adapt()
        self.changed.emit()

    @Slot()
    def add_row(self, entry: SlotDraft | None = None) -> None:
        self.part.rows.append(entry or SlotDraft())
        self._show_row(self.part.rows[-1])
        self._adapt()
        self.rows[-1].slot.setFocus()
        self.changed.emit()

    def _show_row(self, entry: SlotDraft) -> None:
        self.rows.append(made := SlotRow(self, entry))
        self._rows.addWidget(made)
        made.changed.connect(self.changed)
        made.removed.connect(self._remove_row)

    @Slot(object)
    def _remove_row(self, gone: SlotRow) -> None:
        self.rows.remove(gone)
        self.part.rows = [each.entry for each in self.rows]
        self.add.setFocus()
        gone.hide()
        gone.deleteLater()
        self._adapt()
        self.changed.emit()

    @Slot()
    def _remove(self) -> None:
        self.removed.emit(self)
