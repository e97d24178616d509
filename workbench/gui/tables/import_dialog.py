"""Shows a table as it is read, lets the user say what each column is, and shows what results."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from PySide6.QtCore import Slot
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QLayout,
    QPushButton,
    QWidget,
)

from workbench.errors import FileError
from workbench.exchange.tables.headings import IGNORE, SLOT, Roles
from workbench.exchange.tables.reading import CLIPBOARD
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import dialogs
from workbench.gui.shared.widgets import Label, Panel, button, column, row
from workbench.gui.tables.import_preview import ImportPreview
from workbench.gui.tables.import_source import ImportButton, ReadingOptions, Source
from workbench.tables import Table


class ImportPlan(NamedTuple):
    """What to make of a table. Both run in another thread, `make` first, given the chosen roles."""

    roles: Callable[[Table, Mapping[str, str]], Roles]
    make: Callable[[Table, Mapping[str, str]], tuple[Any, list[str]]]  # With its notes.


class _Outcome(NamedTuple):
    table: Table | None
    roles: Roles
    made: Any = None
    notes: tuple[str, ...] = ()
    error: Exception | None = None


def _attempt(read: Callable[[], Table], plan: ImportPlan, chosen: Mapping[str, str]) -> _Outcome:
    table, roles = None, {}
    try:
        table = read()
        try:
            made, notes = plan.make(table, chosen)
        finally:
            roles = plan.roles(table, chosen)
    except Exception as error:
        return _Outcome(table, roles, error=error)
    return _Outcome(table, roles, made, tuple(notes))


class ImportDialog(QDialog):
    """Previews a table. A subclass offers roles and options, and makes an `ImportPlan` of them."""

    SHARED_ROLES: ClassVar[tuple[str, ...]] = (IGNORE, SLOT)  # Any other is for one column.

    def __init__(self, parent: QWidget, title: str, placeholder: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.resize(980, 580)
        self.made: Any = None
        self.error: Exception | None = None
        self.table: Table | None = None
        self._source: Source | None = None
        self.chosen: dict[str, str] = {}
        self._reading = JobQueue(self)
        self.place = Label(colour="muted", wrap=False)
        self.reading = ReadingOptions()
        self.reading.changed.connect(self._read_anew)
        self.preview = ImportPreview()
        self.preview.role_chosen.connect(self.choose_role)
        self._panel = Panel(placeholder, self.preview)
        self.notes, self.complaint = Label(), Label(colour="red")
        self.complaint.hide()
        kinds = QDialogButtonBox.StandardButton
        self._buttons = QDialogButtonBox(kinds.Cancel)
        self.ok = self._buttons.addButton("&Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setEnabled(False)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)

    def lay_out(self, options: QLayout, beside: QWidget | None = None, *more: QPushButton) -> None:
        """Put a subclass's options below the table, and its `more` ways to open one above."""
        self.open_button = button("&Open a File…", self.choose_file)
        sources = self.open_button, *more, button("P&aste", self.paste)
        for each in sources:
            each.setAutoDefault(False)
        top = row(*sources, self.place, stretch=len(sources))
        middle = row(self._panel, *([beside] if beside else []), stretch=0)
        parts = top, self.reading, middle, options, self.notes, self.complaint, self._buttons
        self.setLayout(column(*parts, margin=10, stretch=2, spacing=8))
        self.reading.hide()
        self.ok.setDefault(True)

    def offered_roles(self) -> dict[str, str]:
        """Return the roles that a column can have, each with its title."""
        raise NotImplementedError

    def plan(self) -> ImportPlan:
        raise NotImplementedError

    def show_made(self) -> None:
        """Show the result of the import. By default only its notes are shown."""

    def ask(self, source: Source | None = None) -> Any:
        """Return what was made, or None if the user cancels."""
        if source is not None:
            self.open_source(source)
        made = self.made if self.exec() else None
        self._reading.discard()
        self.deleteLater()
        return made

    @Slot()
    def choose_file(self) -> None:
        if path := ImportButton.file_from_user(self):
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
        places = source if isinstance(source, tuple) else [source]
        self.place.setText(
            f"From {CLIPBOARD}" if isinstance(source, str) else ", ".join(map(str, places))
        )
        self.reading.reset()
        self._read_anew(True)

    @Slot(bool)
    def _read_anew(self, has_other_columns: bool) -> None:
        self.table, self.chosen = None, {} if has_other_columns else self.chosen
        self.refresh()

    @Slot(int, str)
    def choose_role(self, at: int, role: str) -> None:
        """Give a column a role, and fix the others so that they do not change by themselves."""
        roles = self.preview.roles()
        if role not in self.SHARED_ROLES:
            roles = [IGNORE if each == role else each for each in roles]
        roles[at] = role
        self.chosen = dict(zip(self.preview.headings, roles, strict=True))
        self.refresh()

    @Slot()
    def guess_again(self) -> None:
        self.chosen = {}
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        if self._source is None:
            return
        self._reading.discard()
        self.ok.setEnabled(False)
        if (table := self.table) is None:
            self.notes.setText("Reading…")
        read = self.reading.reader(self._source) if table is None else lambda: table
        plan, chosen = self.plan(), self.chosen
        job = Job(lambda progress: _attempt(read, plan, chosen))
        self._reading.submit(job, self._show, key="preview")

    @property
    def is_busy(self) -> bool:
        return self._reading.job is not None

    def _show(self, outcome: _Outcome) -> None:
        self.table, self.made, self.error = outcome.table, outcome.made, outcome.error
        error = self.error
        self.reading.show_read(self._source or "", self.table)
        self._panel.set_filled(True)
        self.preview.show_table(self.table, outcome.roles, self.offered_roles())
        self.notes.setText("\n".join(outcome.notes))
        self.notes.setVisible(error is None)
        self.complaint.setVisible(error is not None)
        if isinstance(error, FileError):
            heading_row = 0 if self.table is None else self.table.attrs["heading_row"]
            is_in_a_row = error.line > max(1, heading_row)
            file = Path(str(error.path)).name
            is_one_of_many = isinstance(self._source, tuple) and self._source != (
                Path(str(error.path)),
            )
            place = f"{file}. " * is_one_of_many + f"Row {error.line}. " * is_in_a_row
            self.complaint.setText(place + error.problem)
            if not is_one_of_many:
                self.preview.point_at(error.line, error.column - 1)
        elif error:
            self.complaint.setText(dialogs.error_message(error))
        self.ok.setEnabled(error is None)
        self.show_made()
