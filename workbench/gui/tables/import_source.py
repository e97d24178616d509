"""Where a table comes from, and how it is to be read."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QMenu, QPushButton, QSpinBox, QWidget

from workbench.exchange.tables.delimited import SEPARATORS
from workbench.exchange.tables.reading import DATA_SUFFIXES, parse_table, read_tables
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import container, row
from workbench.tables import Table

_KINDS = f"Tables ({' '.join(f'*{suffix}' for suffix in DATA_SUFFIXES)})"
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

Source = Path | tuple[Path, ...] | str  # A file, files and folders, or the clipboard's text.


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
    return container(layout)


class ImportButton(QPushButton):
    chosen = Signal(object)  # A `Source`.
    _folder: ClassVar[Path | None] = None  # That of the last import.

    def __init__(self, document: Document) -> None:
        super().__init__("Import")
        self._document = document
        self.setMenu(menu := QMenu(self))
        self.from_file = menu.addAction("From a &File…", self._choose_file)
        self.from_clipboard = menu.addAction("From the &Clipboard…", self._choose_clipboard)

    @classmethod
    def file_from_user(cls, parent: QWidget, project_file: Path | None = None) -> Path | None:
        path = dialogs.file_to_open(parent, cls._folder or dialogs.folder_of(project_file), _KINDS)
        if path:
            cls._folder = path.parent
        return path

    @classmethod
    def files_from_user(cls, parent: QWidget, project_file: Path | None) -> tuple[Path, ...]:
        paths = dialogs.files_to_open(
            parent, cls._folder or dialogs.folder_of(project_file), _KINDS
        )
        if paths:
            cls._folder = paths[0].parent
        return paths

    @Slot()
    def _choose_file(self) -> None:
        if path := self.file_from_user(self, self._document.project.path):
            self.chosen.emit(path)

    @Slot()
    def _choose_clipboard(self) -> None:
        self.chosen.emit(QApplication.clipboard().text())


class ReadingOptions(QWidget):
    """The choices for reading a table. Only those that apply to the source are shown."""

    changed = Signal(bool)  # Whether the columns may now be others.

    def __init__(self) -> None:
        super().__init__()
        self.sheet, self.encoding = choice({}), choice(_ENCODINGS)
        self.separator = choice(AUTOMATIC | {name: name for name in SEPARATORS})
        self.decimal = choice(AUTOMATIC | {"point (1.5)": "point", "comma (1,5)": "comma"})
        self.heading_row = QSpinBox(minimum=0, maximum=999)
        self.heading_row.setKeyboardTracking(False)
        self.heading_row.setSpecialValueText("none")
        self._heading_row: int | None = None  # If the user chose it.
        self._parts = {
            self.sheet: labelled("&Sheet", self.sheet),
            self.encoding: labelled("&Encoding", self.encoding),
            self.separator: labelled("Se&parator", self.separator),
            self.decimal: labelled("&Decimal mark", self.decimal),
        }
        for box in self._parts:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(self._chose)
        self.heading_row.valueChanged.connect(self._chose_heading_row)
        self.setLayout(
            row(*self._parts.values(), labelled("&Headings in row", self.heading_row), None)
        )

    def reset(self) -> None:
        self._heading_row = None
        self.sheet.clear()
        for box in self._parts:
            box.setCurrentIndex(0)

    @Slot()
    def _chose(self) -> None:
        if reshapes := self.sender() is not self.decimal:
            self._heading_row = None
        self.changed.emit(reshapes)

    @Slot(int)
    def _chose_heading_row(self, number: int) -> None:
        self._heading_row = number
        self.changed.emit(True)

    def reader(self, source: Source) -> Callable[[], Table]:
        """Return a function that reads the source with these choices, and touches no widget."""
        how = {
            "separator": self.separator.currentData(),
            "decimal": self.decimal.currentData(),
            "heading_row": self._heading_row,
        }
        if isinstance(source, str):
            return partial(parse_table, source, **how)
        sheet, encoding = self.sheet.currentText() or None, self.encoding.currentData()
        paths = source if isinstance(source, tuple) else [source]
        return partial(read_tables, paths, sheet=sheet, encoding=encoding, **how)

    def show_read(self, source: Source, table: Table | None) -> None:
        if table is not None:
            self.sheet.clear()
            self.sheet.addItems(table.attrs.get("sheets", ()))
            self.sheet.setCurrentText(table.attrs.get("sheet", ""))
            self.heading_row.blockSignals(True)
            self.heading_row.setValue(table.attrs["heading_row"])
            self.heading_row.blockSignals(False)
            if not self.separator.currentData():
                self.separator.setItemText(0, f"automatic: {table.attrs.get('separator', '')}")
        is_file, has_sheets = not isinstance(source, str), self.sheet.count() > 0
        shown = has_sheets, is_file and not has_sheets, not has_sheets, True
        for part, is_shown in zip(self._parts.values(), shown, strict=True):
            part.setVisible(is_shown)
        self.show()
