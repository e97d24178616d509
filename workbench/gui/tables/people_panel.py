"""People's trials, the exclusions, and how many trials those leave out."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QCheckBox, QTableView, QTabWidget, QWidget

from workbench.experiments.caveats import unmatched_conditions
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.settings_form import SettingsForm
from workbench.gui.shared.table_views import Index, TableModel, TextTable, set_up_for_reading
from workbench.gui.shared.widgets import (
    Headline,
    Label,
    Panel,
    button,
    column,
    container,
    primary_button,
    scrolling,
    split,
)
from workbench.names import counted
from workbench.project import Project
from workbench.tables import Table
from workbench.tasks.measures import level
from workbench.tasks.measuring import exclusions_in_words, kept_people, people_remarks
from workbench.tasks.people import People

_PLACEHOLDER = (
    "People's trials give every measure its human data, and let each person be fitted.\n"
    "Import their files as PsychoPy, jsPsych, E-Prime, Gorilla or OpenSesame saved them, or any"
    " table with a row for each trial."
)
_EXCLUSIONS = "skip_people", "skip_blocks", "lowest_accuracy", "fastest", "slowest", "trim_sd"


def exclusions_form(
    document: Document, title: str, first: Sequence[str] | None = None
) -> SettingsForm:
    """Return a form for the chosen task's exclusions, with all but the `first` folded away."""

    def read(project: Project) -> People:
        return project.model_task.people

    def write(project: Project, name: str, value: object) -> Project:
        return project.with_task({"people": dict(read(project)) | {name: value}})

    return SettingsForm(title, People.model_fields, document, read, write, _EXCLUSIONS, first=first)


class _Trials(TableModel):
    """People's trials for Qt. The last cell of each says why it is left out, if it is."""

    rows: list[tuple[Any, ...]]

    def show_rows(self, columns: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
        self.rows = rows
        headings = *columns[:2], "left out", *columns[2:]
        places = [0, 1, -1, *range(2, len(columns))]
        self.fill(headings, range(len(rows)), lambda down, at: level(rows[down][places[at]]))

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.ForegroundRole and self.rows[index.row()][-1]:
            return theme.translucent(theme.colours().text, 0.5)
        return super().data(index, role)


class PeoplePanel(QWidget):
    """The chosen task's `People`. It is filled only while it can be seen."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: tuple[object, ...] = ()
        self.first_import = primary_button("Import People's Data…", self._import)
        self.import_button = button("Import…", self._import)
        self.export_button = ExportButton("people", table=self._table)
        self.remove = button("Remove", self._remove)
        self.headline = Headline(self.import_button, self.export_button, self.remove)
        self.trials, self._trials = QTableView(), _Trials(self)
        self.trials.setModel(self._trials)
        set_up_for_reading(self.trials, "People's trials")
        self.trials.horizontalHeader().setStretchLastSection(True)
        self.only_excluded = QCheckBox("Only those left out")
        self.only_excluded.toggled.connect(self._show)
        headings = "Participant", "Kept", "Left out", "Correct", "Median time"
        self.people = TextTable(headings, name="Each person")
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.trials, "Every trial")
        self.tabs.addTab(self.people, "Each person")
        self.tabs.setCornerWidget(self.only_excluded)
        self.form = exclusions_form(document, "Exclusions")
        hint = "They apply in this order. Blocks and times are left out of the model's trials too."
        side = scrolling(
            container(column(self.form, Label(hint, "muted"), None, margin=theme.TIGHT))
        )
        filled = column(self.headline, split({self.tabs: 680, side: 400}), stretch=1)
        self._panel = Panel(_PLACEHOLDER, container(filled), "users", self.first_import)
        self.setLayout(column(self._panel))
        document.changed.connect(self._show)
        self.form.follow()

    def _table(self) -> Table:
        return kept_people(self._document.as_shown().model_task.people).table

    def showEvent(self, event: object) -> None:
        self._show()

    @Slot()
    def _show(self) -> None:
        task, only_excluded = self._document.project.model_task, self.only_excluded.isChecked()
        people = task.people
        if not self.isVisible() or self._shown == (state := (task, only_excluded)):
            return
        self._shown = state
        self._panel.set_filled(bool(people.data))
        kept = kept_people(people)
        remarks = [*filter(None, [unmatched_conditions(task)]), *people_remarks(task)]
        left_out = exclusions_in_words(kept.excluded, kept.count) if kept.excluded else "none"
        source = f"From {people.source}. " * bool(people.source)
        self.headline.say(
            f"{counted(kept.count, 'trial')} of {counted(len(kept.rows), 'participant')}.",
            " ".join([f"{source}Left out: {left_out}.", *remarks]),
            "warning" if remarks or not kept.count else "plain",
        )
        rows = [row for row in people.marked() if row[-1] or not only_excluded]
        self._trials.show_rows(people.columns or ("", ""), rows)
        self.trials.resizeColumnsToContents()
        for at in range(self._trials.columnCount()):
            self.trials.setColumnWidth(at, self.trials.columnWidth(at) + theme.PAD)
        self.trials.setColumnHidden(2, not kept.excluded)
        longest = max(map(self.fontMetrics().horizontalAdvance, ["left out", *kept.excluded]))
        self.trials.setColumnWidth(2, longest + theme.WIDE)
        self.people.show_rows(
            [
                _person(name, len(own), kept.rows.get(name, []))
                for name, own in people.rows().items()
                if not only_excluded or len(kept.rows.get(name, ())) < len(own)
            ]
        )

    @Slot()
    def _import(self) -> None:
        from workbench.gui.tables.human_dialog import import_people

        import_people(self, self._document)

    @Slot()
    def _remove(self) -> None:
        self._document.commit_edits()
        self._document.set_project(self._document.project.with_task({"people": People()}))


def _person(name: str, total: int, kept: list[dict[str, Any]]) -> tuple[str, ...]:
    scores, times = ([row[c] for row in kept if row.get(c) is not None] for c in ("correct", "rt"))
    return (
        name,
        f"{len(kept):,}",
        f"{total - len(kept):,}",
        f"{sum(scores) / len(scores):.1%}" if scores else "",
        f"{median(times):.3f} s" if times else "",
    )
