"""The project's lexicons: their words, their settings, and the chunk that a word becomes."""

from functools import partial

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from workbench.exchange.tables.exporting import lexicon_table
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.widgets import Label, Panel, button, column, row, split, tighten
from workbench.gui.tables.grid import Grid
from workbench.gui.tables.import_source import ImportButton, Source
from workbench.gui.tables.imports import LexiconDialog
from workbench.gui.tables.sheets import LexiconSheet
from workbench.names import free_name
from workbench.project import Project
from workbench.project.lexicon import Lexicon
from workbench.project.lexicon_chunks import chunk_text, strength_text
from workbench.tables import Table

_PLACEHOLDER = (
    "A lexicon is a table of words with their frequencies. Each word becomes a chunk in memory,"
    " with a base level, in every task.\n\nImport one, or start a new one."
)


class _Words(Grid):
    def __init__(self, document: Document) -> None:
        self.sheet = LexiconSheet()
        super().__init__(document, self.sheet)

    def list_more_columns(self, menu: QMenu) -> None:
        menu.addAction("&New Column…", self.add_column)

    @Slot()
    def add_column(self) -> None:
        if name := self.ask_column_name():
            self.model.change(partial(self.sheet.with_column, name=name))


class LexiconPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.words = _Words(document)
        self.choice = QComboBox(minimumContentsLength=12)
        self.choice.setAccessibleName("Lexicon")
        self.choice.textActivated.connect(self.choose)
        self.import_button = ImportButton(document)
        self.import_button.chosen.connect(self._import)
        self.export_button = ExportButton("lexicon", table=self._table)
        self.new, self.rename = button("New", self._new), button("Rename…", self._rename)
        self.delete = button("Delete", self._delete)
        buttons = self.import_button, self.new, self.rename, self.delete, self.export_button
        tighten(*buttons)
        names = [name for name in Lexicon.model_fields if name != "words"]
        self.form = SettingsForm(
            "As chunks", Lexicon.model_fields, document, self._read, self._write, names
        )
        self.chunk, self.strength = Label(), Label()
        self.chunk.setFont(theme.code_font())
        side = FormPage()
        side.fill(self.form, self.chunk, self.strength)
        self.splitter = split({self.words: 700, side: 400})
        self._panel = Panel(_PLACEHOLDER, self.splitter)
        self.setLayout(column(row(self.choice, *buttons, None, margin=6), self._panel))
        self.words.view.table_pasted.connect(self._import)
        self.words.view.selectionModel().currentRowChanged.connect(self._describe)
        document.changed.connect(self._show)
        document.reviewed.connect(self._describe)
        self._show()

    @property
    def name(self) -> str:
        return self.words.sheet.name

    def _read(self, project: Project) -> Lexicon:
        return project.settings.lexicons.get(self.name) or Lexicon()

    def _write(self, project: Project, name: str, value: object) -> Project:
        return project.replaced({("lexicons", self.name, name): value})

    def _table(self) -> Table:
        return lexicon_table(self._document.as_shown(), self.name)

    @Slot(str)
    def choose(self, name: str) -> None:
        self._document.commit_edits()
        self.words.sheet.name = name
        self._show()

    @Slot()
    def _show(self) -> None:
        names = list(self._document.project.settings.lexicons)
        if self.name not in names:
            self.words.sheet.name = next(iter(names), "")
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentText(self.name)
        for each in (self.choice, self.rename, self.delete, self.export_button):
            each.setVisible(bool(names))
        self._panel.set_filled(bool(names))
        self.words.model.follow()
        self.form.follow()
        self._describe()

    @Slot()
    def _describe(self) -> None:
        if self.isVisible():
            lexicon, params = self._read(self._document.project), self._document.review.params
            self.chunk.setText(chunk_text(lexicon, self.words.view.currentIndex().row(), params))
            self.strength.setText(strength_text(lexicon, params))

    def showEvent(self, event: object) -> None:
        self._describe()

    def _put(self, name: str, lexicon: Lexicon) -> None:
        """Add an imported lexicon, without ever replacing one that is there."""
        name = free_name(name, self._document.project.settings.lexicons)
        self._document.change({("lexicons", name): lexicon})
        self.choose(name)

    @Slot()
    def _new(self) -> None:
        self._document.commit_edits()
        self._put("words", Lexicon())
        self.words.view.setFocus()

    @Slot()
    def _rename(self) -> None:
        self._document.commit_edits()
        old, lexicons = self.name, self._document.project.settings.lexicons
        if (new := dialogs.ask_text(self, "New name:", old)) and new != old:
            new = free_name(new, lexicons)
            self._document.change(
                {("lexicons",): {new if n == old else n: each for n, each in lexicons.items()}}
            )
            self.choose(new)

    @Slot()
    def _delete(self) -> None:
        if dialogs.ask(self, f"Delete the lexicon {self.name}?", ["Delete"]) != dialogs.CANCEL:
            self._document.commit_edits()
            lexicons = self._document.project.settings.lexicons
            self._document.change(
                {("lexicons",): {n: each for n, each in lexicons.items() if n != self.name}}
            )

    @Slot(object)
    @Slot(str)
    def _import(self, source: Source) -> None:
        self._document.commit_edits()
        if not (done := LexiconDialog(self, self._document.project).ask(source)):
            return
        lexicon, answer = done.project.settings.lexicons[done.name], "Keep Both"
        if self.name and not self.words.model.rows:
            answer = "Replace"
        elif self.name:
            question = f"Should this take the place of the lexicon {self.name}?"
            answer = dialogs.ask(self, question, ["Keep Both", "Replace"])
        if answer == "Replace":
            self._document.change({("lexicons", self.name): lexicon})
        elif answer != dialogs.CANCEL:
            self._put(done.name, lexicon)
