"""The grid of a task's trials, blocks or screens."""

from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from workbench.errors import SettingError
from workbench.exchange.tables import flat
from workbench.exchange.tables.exporting import trials_table
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.widgets import tighten
from workbench.gui.tables.grid import Grid
from workbench.gui.tables.import_source import ImportButton, Source
from workbench.gui.tables.imports import TrialsDialog
from workbench.gui.tables.sheets import Column, TaskSheet
from workbench.tables import Table
from workbench.tasks.task import Block


class TaskGrid(Grid):
    def __init__(self, document: Document, sheet: TaskSheet) -> None:
        super().__init__(document, sheet)
        self._sheet, self._kind = sheet, sheet.kind
        self._where: Any = sheet.name
        self._switches: dict[QAction, Column] = {}
        self.columns_menu.triggered.connect(self._switch)
        if self._kind is Block:
            self.view.table_pasted.connect(self._refuse_table)
            return
        self.import_button = ImportButton(document)
        self.import_button.chosen.connect(self._import)
        self.export_button = ExportButton(sheet.name, table=self._table)
        tighten(self.import_button, self.export_button)
        self.bar.addWidget(self.import_button)
        self.bar.addWidget(self.export_button)
        self.view.table_pasted.connect(self._add_pasted)

    def _table(self) -> Table:
        return trials_table(self.document.as_shown(), where=self._where)

    def list_more_columns(self, menu: QMenu) -> None:
        self._switches.clear()
        self._list_switches(menu, (), self._kind)
        for prefix in dict.fromkeys(c[:2] for c in self.model.columns if c[0] in flat.PARTS):
            title = flat.title_of(self._kind, (*prefix, "text"))
            self._list_switches(menu.addMenu(title), prefix, flat.PARTS[prefix[0]])
        menu.addSeparator()
        for name, title, slot in (
            ("slots", "&New Column for Rules to Test…", self.add_slot),
            ("screens", "Another Screen &Before the Text", self.add_screen),
            ("also", "Another &Text on the Screen", self.add_item),
            ("also", "A Button or &Shape on the Screen", self.add_shape),
        ):
            if name in self._kind.model_fields:
                menu.addAction(title, slot)

    def _list_switches(self, menu: QMenu, prefix: Column, kind: Any) -> None:
        for name in flat.plain_fields(kind):
            if (column := (*prefix, name)) not in self._sheet.usual:
                action = menu.addAction(flat.title_of(kind, (name,)))
                action.setCheckable(True)
                action.setChecked(column in self.model.columns)
                self._switches[action] = column

    @Slot(QAction)
    def _switch(self, action: QAction) -> None:
        if (column := self._switches.get(action)) and action.isChecked():
            self._show(column)
        elif column:
            self.model.show_columns([each for each in self.model.columns if each != column])
            if column in self.model.columns:
                self.model.complained.emit("This column is in use. To empty it, delete it.")

    def _show(self, *columns: Column) -> None:
        self.model.show_columns([*self.model.columns, *columns])
        self.view.go_to(self.view.currentIndex().row(), self.model.columns.index(columns[0]))
        self.view.setFocus()

    @Slot()
    def add_slot(self) -> None:
        if name := self.ask_column_name():
            try:
                flat.row_of(self._kind, {("slots", name): 1})
            except SettingError as error:
                return dialogs.show_error(self, error.problem)
            self._show(("slots", name))

    @Slot()
    def add_screen(self) -> None:
        self._add_part("screens", "text", "timeout")

    @Slot()
    def add_item(self) -> None:
        self._add_part("also", "text", "x", "y")

    @Slot()
    def add_shape(self) -> None:
        self._add_part("also", "shape", "text", "x", "y", "color")

    def _add_part(self, part: str, *names: str) -> None:
        at = 1 + max((column[1] for column in self.model.columns if column[0] == part), default=-1)
        self._show(*((part, at, name) for name in names))

    @Slot(str)
    def _add_pasted(self, text: str) -> None:
        self._import(text, append=True)

    @Slot(object)
    def _import(self, source: Source, append: bool = False) -> None:
        self.document.commit_edits()
        dialog = TrialsDialog(self, self.document.project, self._where)
        dialog.append.setChecked(append)
        if project := dialog.ask(source):
            self.document.set_project(project)

    @Slot()
    def _refuse_table(self) -> None:
        self.model.complained.emit("Nothing was pasted. Copy only cells that fit these columns.")
