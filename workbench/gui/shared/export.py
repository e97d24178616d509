"""Export, as a menu and a button: asks for a file name, writes the file and reports errors."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeAlias

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QPushButton, QWidget

from workbench.experiments.stored import load_result
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import dialogs
from workbench.gui.shared.figure_editor import FigureEditor
from workbench.jobs import Progress
from workbench.project.results import Result
from workbench.reports.contents import Source
from workbench.reports.figures import FIGURE_KINDS, Plot
from workbench.reports.parts import Contents
from workbench.reports.report import save_report
from workbench.tables import Table, save_csv

TableOrMaker: TypeAlias = "Table | Callable[[], Table]"

_LIBRARIES = dict.fromkeys(FIGURE_KINDS, "matplotlib.figure") | {"csv": "pandas"}


class _Entry(NamedTuple):
    name: str
    kind: str
    make: Callable[[], Any]
    save: Callable[[Any, Path], object]


class ExportMenu(QMenu):
    """A menu that saves figures and tables to files, in a worker thread.

    What to export is fetched in the window's thread. If it is slow to make, fetch a function that
    makes it. That runs in the worker, so it must not touch a widget.
    """

    saved = Signal(object)  # The path.
    _folder: ClassVar[Path | None] = None  # That of the last export, from any menu.

    def __init__(
        self,
        parent: QWidget,
        name: str = "",
        plot: Callable[[], Plot] | None = None,
        table: Callable[[], TableOrMaker] | None = None,
    ) -> None:
        super().__init__("&Export", parent)
        self._owner = parent
        self._entries: dict[QAction, _Entry] = {}
        self._writing = JobQueue(self)
        self._writing.failed.connect(self._report)
        if plot:
            self.add_plot("Figure", plot)
        if table:
            self.add_table("Table", name, table)

    def add_plot(self, title: str, make: Callable[[], Plot]) -> QAction:
        """Add an entry that opens a plot in the figure editor, from where it is exported."""
        return self.addAction(f"{title}…", lambda: self.edit(make()))

    def add_contents(self, shown: Contents, results: Sequence[Source] = ()) -> None:
        """Add the report of any results, and then each of their figures and tables."""
        if results:
            self.add_file("Report", "report", "html", lambda: results, _save_report)
            self.addSeparator()
        for plot in shown.plots:
            self.add_plot(f"Figure: {plot.title}", partial(shown.plot, plot.name))
        self.addSeparator()
        for table in shown.tables:  # The worker makes it.
            self.add_table(table.title, table.name, partial(getattr, table, "make"))

    def edit(self, plot: Plot) -> FigureEditor:
        """Open a plot in the figure editor."""
        editor = FigureEditor(self._owner, plot, self.save)
        self.saved.connect(editor.tell_saved)
        editor.open()
        return editor

    def add_table(self, title: str, name: str, make: Callable[[], TableOrMaker]) -> QAction:
        return self.add_file(title, name, "csv", make, save_csv)

    def add_file(
        self,
        title: str,
        name: str,
        kind: str,
        make: Callable[[], Any],
        save: Callable[[Any, Path], object],
    ) -> QAction:
        """Add an entry that saves what `make` returns, by default as the file `name`.`kind`."""
        action = self.addAction(f"{title} as {kind.upper()}…")
        action.triggered.connect(self._export)
        self._entries[action] = _Entry(name, kind, make, save)
        return action

    def empty(self) -> None:
        """Remove every entry."""
        self._entries.clear()
        self.clear()

    def offer_on(self, widget: QWidget) -> None:
        """Make these entries the widget's context menu."""
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        widget.addAction(self.menuAction())

    @Slot()
    def _export(self) -> None:
        action = self.sender()
        assert isinstance(action, QAction)
        self.save(*self._entries[action])

    def save(
        self, name: str, kind: str, make: Callable[[], Any], save: Callable[[Any, Path], object]
    ) -> None:
        """Ask for a file, by default `name`.`kind`, and save in it what `make` returns."""
        name = re.sub(r"[^\w-]+", "-", name)
        if library := _LIBRARIES.get(kind):  # Slow, so it is done while the user chooses a name.
            self._writing.submit(Job(lambda progress: import_module(library)))
        suggestion = (ExportMenu._folder or Path.home()) / f"{name or 'export'}.{kind}"
        if path := dialogs.file_to_save(
            QApplication.activeModalWidget() or self._owner,
            suggestion,
            f"{kind.upper()} (*.{kind})",
        ):
            ExportMenu._folder = path.parent
            try:
                self._writing.submit(Job(partial(_write, save, make(), path)), self.saved.emit)
            except Exception as error:
                self._report(error)

    @Slot(object)
    def _report(self, error: Exception) -> None:
        dialogs.show_exception(self._owner, error)


def _save_report(results: Sequence[Source], path: Path) -> None:
    save_report([each if isinstance(each, Result) else load_result(each) for each in results], path)


def _write(
    save: Callable[[Any, Path], object], content: Any, path: Path, progress: Progress
) -> Path:
    save(content() if callable(content) else content, path)
    return path


class ExportButton(QPushButton):
    """A button that opens an `ExportMenu`."""

    def __init__(
        self,
        name: str = "",
        plot: Callable[[], Plot] | None = None,
        table: Callable[[], TableOrMaker] | None = None,
    ) -> None:
        super().__init__("Export")  # Alt+E belongs to the Edit menu.
        self.setAutoDefault(False)
        self.exports = ExportMenu(self, name, plot, table)
        self.setMenu(self.exports)
