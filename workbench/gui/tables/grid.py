"""A grid with its buttons and menus, and a line that says what is wrong."""

from functools import partial
from itertools import chain

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from workbench.exchange.tables import flat
from workbench.exchange.tables.headings import slot_name
from workbench.exchange.tables.numbers import read_number
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, button, column, menu_button, row, tighten
from workbench.gui.tables.grid_model import GridModel
from workbench.gui.tables.grid_view import GridView
from workbench.gui.tables.sheets import Column, Sheet


class Grid(QWidget):
    def __init__(self, document: Document, sheet: Sheet) -> None:
        super().__init__()
        self.document = document
        self.model = GridModel(self, document, sheet)
        self.view = view = GridView(self.model)
        self.complaint = Label(colour="red")
        self.add_button = button("Add", view.add_row)
        self.remove_button = button("Remove", view.remove_rows)
        self.up_button = button("Up", view.move_up)
        self.down_button = button("Down", view.move_down)
        self.columns_button, self.columns_menu = menu_button("Columns")
        self.finder = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.finder.setAccessibleName(f"Find in {sheet.title}")
        self.finder.setMaximumWidth(160)
        self.finder.textEdited.connect(self._find_here)
        self.finder.returnPressed.connect(self._find_next)
        buttons = self.add_button, self.remove_button, self.up_button, self.down_button
        tighten(*buttons, self.columns_button)
        self.bar = row(*buttons, self.columns_button, self.finder, None)
        self.setLayout(column(self.bar, view, self.complaint, margin=6))
        self.complaint.hide()
        self.columns_menu.aboutToShow.connect(self._list_columns)
        self.model.complained.connect(self.complaint.say)
        for widget, slot in (
            (view, self._offer_commands),
            (view.horizontalHeader(), self._offer_for_column),
        ):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(slot)
        document.commit_requested.connect(view.settle)

    def list_more_columns(self, menu: QMenu) -> None:
        """Add the entries that bring further columns."""
        raise NotImplementedError

    @Slot()
    def _list_columns(self) -> None:
        self.columns_menu.clear()
        self.list_more_columns(self.columns_menu)
        self.columns_menu.addSeparator()
        self._list_for_column(self.columns_menu)

    def _list_for_column(self, menu: QMenu) -> None:
        title = self.model.sheet.heading(self._column)[0].replace("&", "&&")
        menu.addAction(f"&Sort by {title:.30}", self.sort)
        rename = menu.addAction(f"&Rename the Column {title:.30}…", self.rename_column)
        rename.setEnabled(flat.is_slot(self._column))
        menu.addAction(f"&Delete the Column {title:.30}", self.delete_column)

    @property
    def _column(self) -> Column:
        return self.model.columns[max(0, self.view.currentIndex().column())]

    def _popup(self) -> QMenu:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        return menu

    @Slot(QPoint)
    def _offer_commands(self, point: QPoint) -> None:
        menu = self._popup()
        for title, keys, command in self.view.commands:
            if title == "&Add a Row":
                menu.addSeparator()
            menu.addAction(f"{title}\t{keys.toString(keys.SequenceFormat.NativeText)}", command)
        menu.popup(self.view.viewport().mapToGlobal(point))

    @Slot(QPoint)
    def _offer_for_column(self, point: QPoint) -> None:
        header = self.view.horizontalHeader()
        if (at := header.logicalIndexAt(point)) >= 0:
            self.view.go_to(self.view.currentIndex().row(), at)
            self._list_for_column(menu := self._popup())
            menu.popup(header.mapToGlobal(point))

    def ask_column_name(self, suggestion: str = "") -> str:
        """Ask for a column's name. Return "" if the user cancels, or gives one that is taken."""
        self.document.commit_edits()
        answer = dialogs.ask_text(
            self, "Name of the column, which rules use as a slot:", suggestion
        )
        name = slot_name(answer) if answer else ""
        if ("slots", name) not in self.model.columns:
            return name
        if name != suggestion:
            dialogs.show_error(self, f"There is a column called {name}. Choose another name.")
        return ""

    @Slot()
    def rename_column(self) -> None:
        old = self._column
        if name := self.ask_column_name(old[-1]):
            self._replace_column(old, name)

    @Slot()
    def delete_column(self) -> None:
        self._replace_column(self._column, None)

    def _replace_column(self, old: Column, name: str | None) -> None:
        model, new = self.model, [(*old[:-1], name)] if name else []
        shown = [each for column in model.columns for each in (new if column == old else [column])]
        if model.change(partial(model.sheet.renamed, column=old, name=name)):
            model.show_columns(shown)

    @Slot()
    def sort(self) -> None:
        """Sort the rows upwards, or downwards if they are in that order already."""
        texts = [self.model.text(at, self._column) for at in range(len(self.model.rows))]
        ranks = {
            text: (0, number.value, "")
            if (number := read_number(text, "point"))
            else (1, 0, text.casefold())
            for text in set(texts)
        }
        places = list(range(len(texts)))
        order = sorted(places, key=lambda at: ranks[texts[at]])
        if order == places:
            order.sort(key=lambda at: ranks[texts[at]], reverse=True)
        self.model.rearrange(order)

    @Slot()
    def _find_here(self) -> None:
        self._find(0)

    @Slot()
    def _find_next(self) -> None:
        self._find(self.view.currentIndex().row() + 1)

    def _find(self, start: int) -> None:
        """Go to the next cell of the present column that starts with the text to find."""
        model, wanted, column = self.model, self.finder.text().casefold(), self._column
        for at in chain(range(start, len(model.rows)), range(min(start, len(model.rows)))):
            if model.text(at, column).casefold().startswith(wanted):
                self.complaint.say("")
                return self.view.go_to(at)
        self.complaint.say(
            f"Nothing under {model.sheet.heading(column)[0]} starts with “{wanted:.40}”."
        )
