"""The list of the project's stored results, newest first, with search."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QEvent, QItemSelectionModel, QRect, QSize, Qt, Signal, Slot
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.errors import FileError
from workbench.experiments.stored import KINDS, kind_of, list_results
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import Index
from workbench.gui.shared.widgets import Label, Panel, column, container, search_box, tone_icon
from workbench.jobs import Progress
from workbench.project import Project
from workbench.project.differences import contrasts
from workbench.project.results import Result, notes_among
from workbench.project.store import Listed, copy_result
from workbench.reports import wording
from workbench.reports.comparison import telling_settings
from workbench.training.runs.file import RUNS, ListedRun
from workbench.training.runs.run import Run

_ICONS = {
    ".actrrun": "trending-up",
    ".actrsweep": "grid-3x3",
    ".actrsim": "users",
    ".actrfit": "chart-scatter",
    ".actrrecovery": "target",
    ".actrcompare": "scale",
    ".actreach": "user-round-search",
}
_TIME, _WARNS, _WORDS, _GROUP = (Qt.ItemDataRole.UserRole + at for at in range(4))
_HINT = "Ctrl or Shift selects several, to compare."


class _EntryDelegate(QStyledItemDelegate):
    """Draws a result's icon and title with its time, over its verdict and any warning's mark."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 2 * option.fontMetrics.height() + theme.PAD + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, line, flags = theme.colours(), option.fontMetrics.height(), Qt.AlignmentFlag
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selected))
        area = option.rect.adjusted(theme.GAP, 6, -theme.GAP, -6)
        icon: QIcon = index.data(Qt.ItemDataRole.DecorationRole)
        icon.paint(painter, QRect(area.left(), area.top(), line, line))
        area.setLeft(area.left() + line + theme.GAP)
        title, _, verdict = index.data().partition("\n")
        verdict = " · ".join(filter(None, [verdict, index.data(_GROUP)]))
        time, warns = index.data(_TIME) or "", bool(index.data(_WARNS))
        if warns:
            mark = QRect(area.right() - line + 3, area.bottom() - line + 2, line - 2, line - 2)
            tone_icon("warning").paint(painter, mark)
        painter.setPen(QColor(colours.muted))
        painter.drawText(area, flags.AlignRight | flags.AlignTop, time)
        self._write(painter, area, verdict, warns * line, flags.AlignBottom)
        font = QFont(option.font)
        font.setWeight(QFont.Weight.Medium)
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        self._write(
            painter, area, title, option.fontMetrics.horizontalAdvance(time), flags.AlignTop
        )
        painter.restore()

    def _write(
        self, painter: QPainter, area: QRect, text: str, taken: int, side: Qt.AlignmentFlag
    ) -> None:
        room = area.width() - taken - theme.GAP
        modes = Qt.TextElideMode  # A title ends in its kind and seed, which must stay in sight.
        mode = modes.ElideLeft if ", seed " in text else modes.ElideRight
        shortened = painter.fontMetrics().elidedText(text, mode, room)
        painter.drawText(area, side, shortened)


class ResultsList(Panel):
    """Lists the stored results of every kind, and reads the one that is chosen."""

    opened = Signal(object)  # A run, for the Train workspace to show.
    emptied = Signal()  # No run is open any more.
    wanted = Signal()  # The list should come into sight.
    run_wanted = Signal()  # The open run should.
    experiment_opened = Signal(object)  # A result that the user wants in the Fit workspace.
    resume_asked = Signal(object)  # A run.
    sweep_resume_asked = Signal(object)
    debug_asked = Signal(object)  # A run.
    list_changed = Signal()
    state_changed = Signal()  # What is chosen, or what can be done with it, may have changed.
    failed = Signal(object)
    said = Signal(str)

    def __init__(self, document: Document) -> None:
        self.search = search_box("Search results")
        self.list, self.hint = QListWidget(), Label(_HINT, "muted", role="small")
        content = container(column(self.search, self.list, self.hint, margin=theme.TIGHT))
        super().__init__("Nothing has been trained or simulated yet.", content)
        self._document = document
        self._made_here: dict[Path, None] = {}
        self._paths: list[Path] = []  # Of each row.
        self._damaged: list[str] = []
        self._groups: dict[str, str] = {}  # What tells a condition from others, by its fingerprint.
        self._naming = JobQueue(self)
        self.entries: list[Listed[Any]] = []  # Oldest first.
        self.chosen: Result | None = None  # That of the marked row.
        self.current: Run | None = None  # The run that the Train workspace shows.
        self.is_busy = False  # A job has the Train workspace, so results can only be looked at.
        self.list.setAccessibleName("Results")
        self.list.setItemDelegate(_EntryDelegate(self))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.currentRowChanged.connect(self._open)
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.search.textChanged.connect(self._filter)

    @property
    def listed(self) -> list[ListedRun]:
        """The runs among the results, oldest first."""
        return [entry for entry in self.entries if isinstance(entry, ListedRun)]

    def show_project(self) -> None:
        """List the results of a project that has just been opened, and open its latest run."""
        self._made_here.clear()
        self._groups.clear()
        self.search.clear()
        self.choose(None)
        self.refresh()
        if self._document.project.path and (runs := list(filter(RUNS.owns, self._paths))):
            self.open_row(self.row_of(runs[0]))

    @Slot()
    def refresh(self) -> None:
        """Read the folder again. A terminal or another window may have changed it."""
        entries, errors = list_results(self._document.project)
        damaged = [str(error) for error in errors]
        if (entries, damaged) != (self.entries, self._damaged):
            self.entries, self._damaged = entries, damaged
            selected, items = self.selected(), _items(entries, errors)
            self._paths = list(items)
            self.list.blockSignals(True)
            self.list.clear()
            for item in items.values():
                self.list.addItem(item)
            self.list.blockSignals(False)
            self._show_groups({})
            self._name_groups()
            self.set_filled(bool(items))
            if self.current and self.current.path not in items:
                self.current = None
            is_kept = self.chosen and self.chosen.path in items
            self.choose(self.chosen if is_kept else self.current)
            if len(selected) > 1:
                self.select(selected)
            self.list_changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self._name_groups()

    def _name_groups(self) -> None:
        """Find, in a worker, the settings that tell apart runs of one agent on one task."""
        if self.isVisible() and any(r.summary.condition not in self._groups for r in self.listed):
            job = Job(partial(_group_labels, self.listed))
            self._naming.submit(job, self._show_groups, key="names")

    def _show_groups(self, labels: dict[str, str]) -> None:
        self._groups |= labels
        items = {path: self.list.item(at) for at, path in enumerate(self._paths)}
        for run in self.listed:
            items[run.path].setData(_GROUP, self._groups.get(run.summary.condition))
        self._filter()

    def reload(self) -> None:
        """Read the folder and the chosen result again."""
        self.refresh()
        if self.chosen:
            self._open(self.list.currentRow())

    @Slot()
    def _filter(self) -> None:
        """Hide the results that lack any of the words that are searched for."""
        words, shown = self.search.text().casefold().split(), 0
        for item in map(self.list.item, range(self.list.count())):
            text = f"{item.data(_WORDS)} {item.data(_GROUP) or ''}".casefold()
            item.setHidden(not all(word in text for word in words))
            shown += not item.isHidden()
        self.hint.setText(f"{shown:,} of {self.list.count():,} match." if words else _HINT)

    def set_busy(self, is_busy: bool) -> None:
        if is_busy != self.is_busy:
            self.is_busy = is_busy
            self.state_changed.emit()

    def add_result(self, result: Result) -> None:
        """List and mark a result that has just been made."""
        self.adopt([result.path] if result.path else [])
        if (at := self.row_of(result.path)) >= 0:
            self.choose(replace(cast(Any, result), path=self._paths[at]))
        elif isinstance(result, Run):
            self.choose(None)

    def choose(self, result: Result | None) -> None:
        """Mark a result that the window shows."""
        self.chosen = result
        if isinstance(result, Run | None):
            self.current = result
        self._mark(self.row_of(result.path) if result else -1)
        self.state_changed.emit()

    def _mark(self, at: int) -> None:
        self.list.blockSignals(True)
        self.list.setCurrentRow(at, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.list.blockSignals(False)

    def open_row(self, at: int) -> None:
        self._mark(at)
        self._open(at)
        if self.current is None:
            self.emptied.emit()

    def row_of(self, path: Path | None) -> int:
        return next((at for at, p in enumerate(self._paths) if path and p.name == path.name), -1)

    def selected(self) -> list[Path]:
        """Return the files of the selected results that the search shows, oldest first."""
        rows = sorted((index.row() for index in self.list.selectedIndexes()), reverse=True)
        return [self._paths[at] for at in rows if not self.list.isRowHidden(at)]

    def select(self, paths: Collection[Path]) -> None:
        """Select these results, which compares them."""
        names = {path.name for path in paths}
        self.list.blockSignals(True)
        for at, path in enumerate(self._paths):
            self.list.item(at).setSelected(path.name in names)
        self.list.blockSignals(False)
        self._follow_selection()

    @Slot()
    def _follow_selection(self) -> None:
        """If one result is left selected, choose it, though the last click was on another."""
        selected = self.selected()
        if len(selected) == 1 and (at := self.row_of(selected[0])) != self.list.currentRow():
            self.open_row(at)
        self.state_changed.emit()

    @Slot()
    def restore_settings(self) -> None:
        if self.chosen:
            self._document.restore(self.chosen.project.settings)

    @Slot(object)
    def follow_move(self, before: Project) -> None:
        """Copy results to a project's new home: of an example, those made since it was opened."""
        shown, made = (self.current, self.chosen), list(self._made_here)
        self._made_here.clear()
        self.adopt([*(_stored(before) if before.path else ()), *made])
        for result in filter(None, shown):
            if (at := self.row_of(result.path)) >= 0:
                self.choose(replace(cast(Any, result), path=self._paths[at]))

    def adopt(self, paths: Iterable[Path]) -> None:
        """Make these results the project's own, by copying any that are stored elsewhere."""
        own = set(_stored(self._document.project))
        for path in filter(Path.exists, dict.fromkeys(paths)):
            try:
                path = path if path in own else copy_result(path, self._document.project)
            except FileError as error:
                self.failed.emit(error)
                break
            self._made_here[path] = None
        self.refresh()

    @Slot(int)
    def _open(self, at: int) -> None:
        self.chosen = None
        if not self.is_busy and (at < 0 or RUNS.owns(self._paths[at])):
            self.current = None
        if at >= 0:
            self.read(self._paths[at])
        self.state_changed.emit()

    def read(self, path: Path) -> None:
        """Make a file's result the chosen one, or report why it cannot be read."""
        try:
            result = kind_of(path).load(path)
            if isinstance(result, Run):
                result.changes(self._document.project)  # Its project must be readable.
        except FileError as error:
            return self.failed.emit(error)
        self.chosen = result
        self.open_run()

    def open_run(self) -> Run | None:
        """If a run is chosen, make it the one that the Train workspace shows, and return it."""
        if self.is_busy or not isinstance(self.chosen, Run):
            return None
        if self.current is not self.chosen:
            self.current = self.chosen
            self.opened.emit(self.current)
        return self.current

    def open_file(self, path: Path) -> None:
        """Show a result that may be stored anywhere."""
        self._mark(self.row_of(path))
        self.read(path)
        self.state_changed.emit()

    def catch_up(self) -> None:
        """Read the chosen result again if somebody else has labelled it, or taken it further."""
        self.refresh()
        is_listed = self.chosen and self.list.currentRow() >= 0
        if self.chosen and is_listed and all(e.summary != self.chosen.header for e in self.entries):
            self._open(self.list.currentRow())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and not self.is_busy:
            self.catch_up()
        return super().event(event)


def _stored(project: Project) -> list[Path]:
    return [path for kind in KINDS for path in kind.paths(project)]


def _group_labels(runs: list[ListedRun], progress: Progress) -> dict[str, str]:
    alike: dict[tuple[str, str], dict[str, Path]] = defaultdict(dict)
    for run in runs:
        alike[run.summary.task, run.summary.agent][run.summary.condition] = run.path
    labels = {run.summary.condition: "" for run in runs}
    for paths in (paths for paths in alike.values() if len(paths) > 1):
        projects = []
        with suppress(FileError):  # Choosing a damaged run tells of it.
            for path in paths.values():
                progress.check()
                projects.append(RUNS.load(path).project)
            labels |= dict(zip(paths, telling_settings(contrasts(projects)), strict=True))
    return labels | {"": ""}  # Older runs do not say which group they are in.


def _items(entries: list[Listed[Any]], errors: list[FileError]) -> dict[Path, QListWidgetItem]:
    """Return the list's rows, newest first. Seeds of one condition stay in their own order."""
    # Seeds that are trained side by side begin in any order.
    batches = groupby(entries, lambda each: isinstance(each, ListedRun) and each.summary.condition)
    rows = []
    for is_batch, own in batches:
        batch = list(own)
        ordered = sorted(batch, key=lambda each: each.summary.seed if is_batch else 0)
        for slot, entry in zip(batch, ordered, strict=True):
            rows.append((slot.summary.timestamp, entry.path, _item(entry)))
    for error in errors:
        path = Path(str(error.path))
        item = QListWidgetItem(tone_icon("bad"), f"{path.name}\ncannot be opened")
        item.setToolTip(theme.tooltip(error.problem))
        item.setData(_WORDS, item.text())
        rows.append((path.name, path, item))  # Its name mostly starts with its time too.
    return {path: item for _, path, item in sorted(rows, key=lambda row: row[0])[::-1]}


def _item(entry: Listed[Any]) -> QListWidgetItem:
    header, kind = entry.summary, kind_of(entry.path).noun
    verdict = "running" if entry.running else header.verdict
    if isinstance(entry, ListedRun):
        verdict = f"learned at {header.learned_at:,}" if header.learned_at else "not learned"
        if entry.state != "finished":
            verdict = f"{entry.state} at {header.episodes:,}"
    title = " ".join((header.name or header.title).split()) + " ✎" * bool(header.note)
    item = QListWidgetItem(
        theme.icon(_ICONS.get(entry.path.suffix, "chart-column"), "blue"), f"{title}\n{verdict}"
    )
    tip, started = "\n".join([wording.run_tip(entry), *header.warnings]), header.started
    item.setToolTip(theme.tooltip(tip))
    item.setData(
        _TIME, f"{started:%H:%M}" if started.date() == date.today() else f"{started:%d %b}"
    )
    item.setData(_WARNS, len(header.warnings) > len(notes_among(header.caveats)))
    item.setData(_WORDS, f"{kind} {verdict} {wording.run_tip(entry)}")
    return item
