"""A list of settings groups, such as a task's screens, as a table with a row for each."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Slot
from PySide6.QtWidgets import QCheckBox, QGroupBox, QHeaderView, QTableView

from workbench.errors import SettingError
from workbench.gui.document import Document
from workbench.gui.forms.fields import as_text, from_text, is_single_value
from workbench.gui.theme import tooltip
from workbench.gui.widgets import Label, button, column, row
from workbench.settings import Settings, validate
from workbench.tasks.screens import Task

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class RowsModel(QAbstractTableModel):
    def __init__(self, table: "RowsTable", kind: type[Settings]) -> None:
        super().__init__(table)
        self._table, self._kind = table, kind
        self.rows: tuple[Settings, ...] = ()
        fields = kind.model_fields
        names = [name for name, field in fields.items() if is_single_value(field)]
        # What is shown and what is right come before where it is shown.
        self.names = sorted(names, key=lambda name: name in ("x", "y", "color"))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.names)

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return at + 1 if role == Role.DisplayRole else None
        field = self._kind.model_fields[self.names[at]]
        texts: dict[int, Any] = {
            Role.DisplayRole: field.title,
            Role.ToolTipRole: tooltip(field.description or ""),
        }
        return texts.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if self._is_switch(index):
            return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def _is_switch(self, index: Index) -> bool:
        return self._kind.model_fields[self.names[index.column()]].annotation is bool

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        value = getattr(self.rows[index.row()], self.names[index.column()])
        if self._is_switch(index):
            state = Qt.CheckState.Checked if value else Qt.CheckState.Unchecked
            return state if role == Role.CheckStateRole else None
        return as_text(value) if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, entry: Any, role: int = Role.EditRole) -> bool:
        name, rows = self.names[index.column()], list(self.rows)
        try:
            if role == Role.CheckStateRole:
                value = Qt.CheckState(entry) == Qt.CheckState.Checked
            else:
                value = from_text(entry, self._kind.model_fields[name])
            rows[index.row()] = validate(self._kind, dict(rows[index.row()]) | {name: value})
        except SettingError as error:
            self._table.complain(f"Row {index.row() + 1} was not changed. {error.problem}")
            return False
        return self._table.write(rows)

    def show_rows(self, rows: tuple[Settings, ...]) -> None:
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows is not self.rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(self.names) - 1))


class RowsTable(QGroupBox):
    """Edits the field `name` of the chosen task."""

    def __init__(self, document: Document, name: str, kind: type[Settings]) -> None:
        field = Task.model_fields[name]
        super().__init__(field.title or name)
        self.setToolTip(tooltip(field.description or ""))
        self._document, self._name, self._kind = document, name, kind
        self.model, self.view = RowsModel(self, kind), QTableView()
        self.view.setTabKeyNavigation(False)
        self.view.setModel(self.model)
        self.view.setAccessibleName(self.title())
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.view.horizontalHeader()
        header.setResizeContentsPrecision(50)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setMinimumSectionSize(44)
        self.complaint = Label(colour="red")
        self.add_button, self.remove_button = (
            button("Add", self._add),
            button("Remove", self._remove),
        )
        self.up_button, self.down_button = button("Up", self._up), button("Down", self._down)
        self.all_columns = QCheckBox("All columns")
        self.all_columns.toggled.connect(self._show)
        self._need_rows = (self.remove_button, self.up_button, self.down_button, self.all_columns)
        for each in (self.add_button, *self._need_rows[:3]):
            each.setFixedWidth(self.fontMetrics().horizontalAdvance(each.text()) + 24)
        buttons = row(self.add_button, *self._need_rows[:3], None, self.all_columns)
        self.setLayout(column(self.view, self.complaint, buttons, margin=8))
        self.complain("")
        document.changed.connect(self._show)
        document.settling.connect(self._close_editor)

    def complain(self, problem: str) -> None:
        self.complaint.setText(problem)
        self.complaint.setVisible(bool(problem))

    def write(self, rows: list[Settings], current: int | None = None) -> bool:
        try:
            self._document.become(self._document.project.changed({f"task.{self._name}": rows}))
        except SettingError as error:
            self.complain(f"Nothing was changed. {error.problem}")
            return False
        self.complain("")
        if current is not None:
            self.view.setCurrentIndex(self.model.index(current, max(0, self.view.columnAt(0))))
        return True

    @Slot()
    def _show(self) -> None:
        rows = getattr(self._document.project.task, self._name)
        self.model.show_rows(rows)
        for each in (self.view, *self._need_rows):
            each.setVisible(bool(rows))
        height = self.view.verticalHeader().defaultSectionSize()
        self.view.setFixedHeight(height * (min(len(rows), 8) + 2))
        self._choose_columns(rows)

    def _choose_columns(self, rows: tuple[Settings, ...]) -> None:
        """Columns that no row uses are hidden, unless all are asked for."""
        fields, names, header = (
            self._kind.model_fields,
            self.model.names,
            self.view.horizontalHeader(),
        )
        used = [n for n in names if any(getattr(each, n) != fields[n].default for each in rows)]
        used = used if used and names[0] not in used else [*names[:2], *used]
        everything, modes = self.all_columns.isChecked(), QHeaderView.ResizeMode
        for at, name in enumerate(names):
            header.setSectionHidden(at, not (everything or name in used))
            stretches = name == used[0] and not everything
            header.setSectionResizeMode(at, modes.Stretch if stretches else modes.ResizeToContents)

    @Slot()
    def _close_editor(self) -> None:
        editor = self.view.indexWidget(self.view.currentIndex())
        if editor and self.view.state() == QTableView.State.EditingState:
            self.view.commitData(editor)

    @Slot()
    def _add(self) -> None:
        rows: list[Settings] = list(self.model.rows)
        at = self.view.currentIndex().row() + 1 or len(rows)
        rows.insert(at, self._kind())
        if self.write(rows, at):
            self.view.edit(self.view.currentIndex())

    @Slot()
    def _remove(self) -> None:
        chosen = {index.row() for index in self.view.selectedIndexes()}
        self.write([each for at, each in enumerate(self.model.rows) if at not in chosen])

    @Slot()
    def _up(self) -> None:
        self._move(-1)

    @Slot()
    def _down(self) -> None:
        self._move(1)

    def _move(self, by: int) -> None:
        rows, at = list(self.model.rows), self.view.currentIndex().row()
        if at >= 0 and 0 <= at + by < len(rows):
            rows.insert(at + by, rows.pop(at))
            self.write(rows, at + by)
