"""Shows a table as it is read, lets the user say what each column is, and shows what results."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from PySide6.QtCore import QTimer, Signal, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSpinBox,
    QWidget,
)

from workbench.errors import FileError
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.tables.import_preview import ImportPreview
from workbench.gui.widgets import Label, Panel, button, column, holding, row
from workbench.tables.delimited import SEPARATORS
from workbench.tables.reading import CLIPBOARD, TABLE_SUFFIXES, parse_table, read_table
from workbench.tables.roles import IGNORE, SLOT, Roles
from workbench.tables.table import Table

_KINDS = f"Tables ({' '.join(f'*{suffix}' for suffix in (*TABLE_SUFFIXES, '.txt', '.dat'))})"
_ENCODINGS = {
    "Unicode": None,
    "Western": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Greek": "cp1253",
    "Turkish": "cp1254",
    "Hebrew": "cp1255",
    "Arabic": "cp1256",
    "Baltic": "cp1257",
    "Western, Mac": "mac-roman",
    "Japanese": "cp932",
    "Chinese, simplified": "gb18030",
    "Chinese, traditional": "cp950",
    "Korean": "cp949",
}
AUTOMATIC = {"automatic": None}

Source = Path | str  # A file, or the text of the clipboard.


class Plan(NamedTuple):
    """What to make of a table. Both run in another thread, and are given the chosen roles."""

    roles: Callable[[Table, Mapping[str, str]], Roles]
    make: Callable[[Table, Mapping[str, str]], tuple[Any, list[str]]]  # With its notes.


class _Outcome(NamedTuple):
    table: Table | None
    roles: Roles
    made: Any = None
    notes: tuple[str, ...] = ()
    error: Exception | None = None


def _attempt(read: Callable[[], Table], plan: Plan, chosen: Mapping[str, str]) -> _Outcome:
    table, roles = None, {}
    try:
        table = read()
        roles = plan.roles(table, chosen)
        made, notes = plan.make(table, chosen)
    except Exception as error:
        return _Outcome(table, roles, error=error)
    return _Outcome(table, roles, made, tuple(notes))


def choice(options: Mapping[str, Any]) -> QComboBox:
    box = QComboBox()
    for title, value in options.items():
        box.addItem(title, value)
    return box


def labelled(title: str, field: QWidget) -> QWidget:
    label = QLabel(title)
    label.setBuddy(field)
    field.setAccessibleName(title.replace("&", ""))
    layout = row(label, field)
    layout.setContentsMargins(0, 0, 10, 0)
    return holding(layout)


class ImportDialog(QDialog):
    """A subclass offers its roles and options, and makes a `Plan` of them."""

    SHARED_ROLES: ClassVar[tuple[str, ...]] = (IGNORE, SLOT)  # Any other is for one column.
    _folder: ClassVar[Path | None] = None
    _worker = ThreadPoolExecutor(1)

    def __init__(self, parent: QWidget, title: str, promise: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(980, 580)
        self.made: Any = None
        self.table: Table | None = None
        self._source: Source | None = None
        self._chosen: dict[str, str] = {}
        self._pending: Future[_Outcome] | None = None
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._collect)
        self.place = Label(colour="muted", wrap=False)
        self.sheet, self.encoding = choice({}), choice(_ENCODINGS)
        self.separator = choice(AUTOMATIC | {name: name for name in SEPARATORS})
        self.decimal = choice(AUTOMATIC | {"point (1.5)": "point", "comma (1,5)": "comma"})
        self.heading_row = QSpinBox(minimum=0, maximum=999)
        self.heading_row.setKeyboardTracking(False)
        self.heading_row.setSpecialValueText("none")
        self._heading_row: int | None = None
        self._reading = {
            self.sheet: labelled("&Sheet", self.sheet),
            self.encoding: labelled("&Encoding", self.encoding),
            self.separator: labelled("Se&parator", self.separator),
            self.decimal: labelled("&Decimal mark", self.decimal),
        }
        for box, part in self._reading.items():
            box.activated.connect(self._read_anew)
            part.hide()
        self.heading_row.valueChanged.connect(self._choose_heading_row)
        self._heading_part = labelled("&Headings in row", self.heading_row)
        self._heading_part.hide()
        self.preview = ImportPreview()
        self.preview.role_chosen.connect(self._choose_role)
        self._panel = Panel(promise, self.preview)
        self.notes, self.complaint = Label(), Label(colour="red")
        self.complaint.hide()
        kinds = QDialogButtonBox.StandardButton
        self._buttons = QDialogButtonBox(kinds.Cancel)
        self.ok = self._buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setEnabled(False)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)

    def lay_out(self, options: QLayout, beside: QWidget | None = None) -> None:
        sources = button("&Open a File…", self.choose_file), button("P&aste", self.paste)
        for each in sources:
            each.setAutoDefault(False)
        top = row(*sources, self.place)
        top.setStretch(2, 1)
        middle = row(self._panel, *([beside] if beside else []))
        middle.setStretch(0, 1)
        reading = row(*self._reading.values(), self._heading_part, None)
        layout = column(
            top, reading, middle, options, self.notes, self.complaint, self._buttons, margin=10
        )
        layout.setSpacing(8)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.ok.setDefault(True)

    def offered_roles(self) -> dict[str, str]:
        """Each with its title."""
        raise NotImplementedError

    def plan(self) -> Plan:
        raise NotImplementedError

    def show_made(self) -> None:
        """Show more of `made` than its notes say."""

    def ask(self, source: Source | None = None) -> Any:
        """Return what was made, or None if the user cancels."""
        if source is not None:
            self.open_source(source)
        made = self.made if self.exec() else None
        self._timer.stop()
        self.deleteLater()
        return made

    @classmethod
    def file_from_user(cls, parent: QWidget, project_file: Path | None = None) -> Path | None:
        path = dialogs.file_to_open(
            parent, ImportDialog._folder or dialogs.folder_of(project_file), _KINDS
        )
        if path:
            ImportDialog._folder = path.parent
        return path

    @Slot()
    def choose_file(self) -> None:
        if path := self.file_from_user(self):
            self.open_source(path)

    @Slot()
    def paste(self) -> None:
        self.open_source(QApplication.clipboard().text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            return self.paste()
        super().keyPressEvent(event)

    def open_source(self, source: Source) -> None:
        self._source = source
        self.place.setText(str(source) if isinstance(source, Path) else f"From {CLIPBOARD}")
        self.sheet.clear()
        for box in self._reading:
            box.setCurrentIndex(0)
        self._read_anew()

    @Slot()
    def _read_anew(self) -> None:
        if self.sender() is not self.decimal:
            self._heading_row, self._chosen = None, {}
        self.table = None
        self.refresh()

    @Slot(int)
    def _choose_heading_row(self, number: int) -> None:
        self._heading_row, self._chosen, self.table = number, {}, None
        self.refresh()

    @Slot(int, str)
    def _choose_role(self, at: int, role: str) -> None:
        """From now on nothing is guessed, so that other columns do not change by themselves."""
        roles = self.preview.roles()
        if role not in self.SHARED_ROLES:
            roles = [IGNORE if each == role else each for each in roles]
        roles[at] = role
        self._chosen = dict(zip(self.preview.headings, roles, strict=True))
        self.refresh()

    @Slot()
    def guess_again(self) -> None:
        self._chosen = {}
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        if self._source is None:
            return
        if self._pending:
            self._pending.cancel()
        self.ok.setEnabled(False)
        if self.table is None:
            self.notes.setText("Reading…")
        self._pending = self._worker.submit(_attempt, self._reader(), self.plan(), self._chosen)
        self._timer.start()

    @property
    def is_busy(self) -> bool:
        return self._pending is not None

    def _reader(self) -> Callable[[], Table]:
        if (table := self.table) is not None:
            return lambda: table
        how = {
            "separator": self.separator.currentData(),
            "decimal": self.decimal.currentData(),
            "heading_row": self._heading_row,
        }
        if not isinstance(self._source, Path):
            return partial(parse_table, self._source or "", **how)
        sheet, encoding = self.sheet.currentText() or None, self.encoding.currentData()
        return partial(read_table, self._source, sheet=sheet, encoding=encoding, **how)

    @Slot()
    def _collect(self) -> None:
        if not (self._pending and self._pending.done()):
            return
        self._timer.stop()
        outcome, self._pending = self._pending.result(), None
        self.table, self.made, error = outcome.table, outcome.made, outcome.error
        self._show_reading()
        self._panel.set_filled(True)
        self.preview.show_table(self.table, outcome.roles, self.offered_roles())
        self.notes.setText("\n".join(outcome.notes))
        self.notes.setVisible(error is None)
        self.complaint.setVisible(error is not None)
        if isinstance(error, FileError):
            is_in_a_row = error.line > max(1, self.table.heading_row if self.table else 0)
            self.complaint.setText(f"Row {error.line}. " * is_in_a_row + error.problem)
            self.preview.point_at(error.line, error.column - 1)
        elif error:
            self.complaint.setText(dialogs.in_words(error))
        self.ok.setEnabled(error is None)
        self.show_made()

    def _show_reading(self) -> None:
        if (table := self.table) is not None:
            self.sheet.clear()
            self.sheet.addItems(table.sheets)
            self.sheet.setCurrentText(table.sheet)
            self.heading_row.blockSignals(True)
            self.heading_row.setValue(table.heading_row)
            self.heading_row.blockSignals(False)
            self.separator.setItemText(
                0,
                f"automatic: {table.separator}"
                if not self.separator.currentIndex()
                else "automatic",
            )
        is_file = isinstance(self._source, Path)
        is_workbook = self.sheet.count() > 0 or (
            is_file and ".xls" in str(self._source).lower()[-5:]
        )
        shown = self.sheet.count() > 0, is_file and not is_workbook, not is_workbook, True
        for part, is_shown in zip(self._reading.values(), shown, strict=True):
            part.setVisible(is_shown)
        self._heading_part.show()


class ImportButton(QPushButton):
    chosen = Signal(object)  # A `Source`.

    def __init__(self, document: Document) -> None:
        super().__init__("Import")
        self._document = document
        self.setMenu(menu := QMenu(self))
        self.from_file = menu.addAction("From a &File…", self._choose_file)
        self.from_clipboard = menu.addAction("From the &Clipboard…", self._choose_clipboard)

    @Slot()
    def _choose_file(self) -> None:
        if path := ImportDialog.file_from_user(self, self._document.project.path):
            self.chosen.emit(path)

    @Slot()
    def _choose_clipboard(self) -> None:
        self.chosen.emit(QApplication.clipboard().text())
