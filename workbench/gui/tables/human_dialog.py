"""The dialog that imports people's data, and asks whatever their files leave open."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from workbench.exchange.tables.headings import IGNORE, Roles
from workbench.exchange.tables.human import (
    HumanImport,
    HumanOptions,
    ImportedPeople,
    unknown_conditions,
)
from workbench.exchange.tables.human_roles import BY, CORRECT, KEEP, KEY, ROLE_TITLES, levels_in
from workbench.exchange.tables.human_values import Question
from workbench.exchange.tables.units import SHARES, TIMES, TITLES
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import (
    Card,
    Label,
    button,
    column,
    container,
    primary_button,
    row,
    scrolling,
)
from workbench.gui.tables.import_dialog import ImportDialog, ImportPlan
from workbench.gui.tables.import_source import AUTOMATIC, ImportButton, Source, choice, labelled
from workbench.project import Project
from workbench.tables import Table
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import measures_with_people

_PLACEHOLDER = (
    "Open people's files, as PsychoPy, jsPsych, E-Prime, Gorilla or OpenSesame saved them, or any"
    " table with a row for each trial.\nA table of means will do too."
)
_SHOWN_MEANS = 200
_MOST_VALUES = 12  # A column with more different values is not offered for replacing.


class _QuestionCard(Card):
    """A question, with a tick box for each choice."""

    answered = Signal(object)  # The choices that were ticked.

    def __init__(self) -> None:
        self.text, self._list = Label(colour="blue", role="heading"), column()
        self.boxes: dict[str, QCheckBox] = {}
        self.go_on = primary_button("Continue", self._answer)
        self.none = button("None of These", self._decline)
        for each in self.go_on, self.none:
            each.setAutoDefault(False)
        parts = self.text, self._list, row(self.go_on, self.none, None), None
        content = scrolling(container(column(*parts, spacing=theme.PAD)))
        super().__init__("A question", content, margin=theme.GAP)

    def ask(self, question: Question) -> None:
        for box in self.boxes.values():
            box.hide()
            box.deleteLater()
        self.boxes = {k: QCheckBox(v.replace("&", "&&")) for k, v in question.choices.items()}
        for box in self.boxes.values():
            self._list.addWidget(box)
            box.toggled.connect(self._enable)
        is_role = question.about == "role"
        title = ROLE_TITLES.get(question.subject, question.subject.removeprefix(BY))
        self.text.setText(f"Which column is “{title}”?" if is_role else question.opening)
        self.none.setVisible(is_role)
        self._enable()

    def _ticked(self) -> list[str]:
        return [name for name, box in self.boxes.items() if box.isChecked()]

    @Slot()
    def _enable(self) -> None:
        self.go_on.setEnabled(bool(self._ticked()))

    @Slot()
    def _answer(self) -> None:
        self.answered.emit(self._ticked())

    @Slot()
    def _decline(self) -> None:
        self.answered.emit([])


class _ValuesTable(TextTable):
    """The values of some columns, each with a box for what it is to become."""

    replaced = Signal(str, str, str)  # A heading, the old value and the new.

    def __init__(self) -> None:
        super().__init__(["Column", "Value", "Becomes"], name="Values")
        self.verticalHeader().setDefaultSectionSize(QComboBox().sizeHint().height())
        self.boxes: dict[tuple[str, str], QComboBox] = {}

    def offer(self, values: Mapping[tuple[str, str], list[str]]) -> None:
        """Show each value of a column with its choices, of which the first is the present one."""
        if list(values) == list(self.boxes):
            return
        self.show_rows([])
        self.show_rows([(*place, "") for place in values])
        self.boxes = {place: QComboBox(editable=True) for place in values}
        for down, (place, box) in enumerate(self.boxes.items()):
            box.addItems(list(dict.fromkeys(values[place])))
            box.setAccessibleName(f"What {place[1]} in {place[0]} becomes")
            box.currentTextChanged.connect(self._replace)
            self.setCellWidget(down, 2, box)

    @Slot(str)
    def _replace(self, text: str) -> None:
        place = next(place for place, box in self.boxes.items() if box is self.sender())
        self.replaced.emit(*place, text.strip())


class HumanDialog(ImportDialog):
    """Imports people's data. `ask` returns `ImportedPeople`."""

    def __init__(self, parent: QWidget, project: Project, measure: Measure | None = None) -> None:
        """A table of means goes to `measure`. Single trials feed every measure."""
        super().__init__(parent, "Import People's Data", _PLACEHOLDER)
        self.resize(1240, 720)
        self._project, self._measure = project, measure
        self._levels = levels_in(project.model_task)
        self._options = HumanOptions()
        self._asked: Question | None = None
        self.of = choice(AUTOMATIC | {"response times": "rt", "accuracy": CORRECT})
        self.unit = choice(AUTOMATIC | {TITLES[unit]: unit for unit in TIMES + SHARES})
        self.unused = QCheckBox("Show u&nused columns")
        self.again = button("&Start Again", self.guess_again)
        self.again.setAutoDefault(False)
        self.of.activated.connect(self.refresh)
        self.unit.activated.connect(self.refresh)
        self.unused.toggled.connect(self._hide_unused)
        self.question, self.values = _QuestionCard(), _ValuesTable()
        self.question.answered.connect(self._answer)
        self.values.replaced.connect(self._replace)
        self.means = TextTable(["Condition", "Mean", "SE"], wide=0, name="The means")
        self.unknown = Label(colour="orange")
        self.unknown.setContentsMargins(theme.TIGHT, 0, theme.TIGHT, 0)
        self._values = Card("Values", column(self.unknown, self.values))
        self._means = Card("Means", self.means)
        self._side = container(side := column(spacing=theme.GAP))
        for card in self.question, self._values, self._means:
            side.addWidget(card, 1)
        self._side.setFixedWidth(self.fontMetrics().averageCharWidth() * 48)
        options = labelled("&Measure", self.of), labelled("&Unit", self.unit), self.unused
        folder = button("Open a &Folder…", self.choose_folder)
        self.lay_out(row(*options, None, self.again), self._side, folder)
        self.open_button.setText("&Open Files…")
        self._side.hide()

    def accept(self) -> None:
        question = f"{self.unknown.text()}\n\nThe model cannot be fitted until the names match."
        answers = ["Replace the Names", "Import Anyway"]
        if not self.unknown.text() or dialogs.ask(self, question, answers) == answers[1]:
            super().accept()

    @Slot()
    def choose_file(self) -> None:
        if paths := ImportButton.files_from_user(self, self._project.path):
            self.open_source(paths)

    @Slot()
    def choose_folder(self) -> None:
        if folder := dialogs.choose_folder(self, "A Folder of People's Files"):
            self.open_source((folder,))

    def open_source(self, source: Source) -> None:
        self._options = HumanOptions()
        self.values.offer({})
        super().open_source((source,) if isinstance(source, Path) else source)

    @Slot()
    def guess_again(self) -> None:
        self._options = HumanOptions()
        self.values.offer({})
        super().guess_again()

    def offered_roles(self) -> dict[str, str]:
        names = (name for name in (*self._levels, "repetition") if BY + name not in ROLE_TITLES)
        return ROLE_TITLES | {BY + name: f"The task's {name}" for name in names}

    @Slot(int, str)
    def choose_role(self, at: int, role: str) -> None:
        """Give a column a role. The others are still guessed, as they may depend on it."""
        self.chosen = self.chosen | {self.preview.headings[at]: role}
        self.refresh()

    @Slot(object)
    def _answer(self, ticked: list[str]) -> None:
        asked, options = self._asked, self._options
        assert asked
        if asked.about == "rows":
            self._options = replace(options, only={**options.only, asked.subject: ticked})
        elif ticked:
            self.chosen = self.chosen | dict.fromkeys(ticked, asked.subject)
        else:
            self._options = replace(options, without=(*options.without, asked.subject))
        self.refresh()

    @Slot(str, str, str)
    def _replace(self, heading: str, old: str, new: str) -> None:
        values = self._options.values
        changed = {**values, heading: {**values.get(heading, {}), old: new}}
        self._options = replace(self._options, values=changed)
        self.refresh()

    def plan(self) -> ImportPlan:
        project, of, measure = self._project, self.of.currentData(), self._measure
        options = replace(self._options, of=of, unit=self.unit.currentData())
        reading: list[HumanImport] = []

        def make(table: Table, chosen: Mapping[str, str]) -> tuple[Any, list[str]]:
            task = project.model_task
            # Without "by.", a role only names its column, and leaves the measures' grouping alone.
            named = {h: r.removeprefix(BY) if r in ROLE_TITLES else r for h, r in chosen.items()}
            reading.append(HumanImport(table, task, replace(options, columns=named), measure))
            data = reading[0].read()
            measures_with_people(project.with_task(data.changes).model_task)  # Cached from now on.
            return data, data.notes

        def roles(table: Table, chosen: Mapping[str, str]) -> Roles:
            found = reading[0].roles.roles if reading else {}
            return dict.fromkeys(range(table.shape[1]), KEEP) | found

        return ImportPlan(roles, make)

    def show_made(self) -> None:
        data: ImportedPeople | None = self.made
        asked = self._asked = self.error if isinstance(self.error, Question) else None
        is_choice = asked is not None and asked.about != "values"
        if asked and is_choice:
            self.question.ask(asked)
            self.complaint.hide()
        self.question.setVisible(is_choice)
        self.values.offer(self._replaceable())
        self._values.setVisible(bool(self.values.boxes) and not is_choice)
        self._means.setVisible(data is not None)
        self.unknown.say(" ".join(unknown_conditions(data.measure, self._levels) if data else ()))
        if data:
            unit = " s" * data.measure.is_time
            rows = (
                (
                    ", ".join(at) or "all",
                    f"{mean:.3f}{unit}",
                    "" if error is None else f"{error:.3f}",
                )
                for at, mean, error in (dict(p).values() for p in data.measure.human[:_SHOWN_MEANS])
            )
            self.means.show_rows(list(rows))
            self._means.title.setText(data.measure.title)
        self._side.setVisible(bool(data or asked or self.values.boxes))
        self._hide_unused()

    def _replaceable(self) -> dict[tuple[str, str], list[str]]:
        """Return the values that may need other names, each with what it could become."""
        found, asked = {}, self._asked
        keys = sorted({trial.answer for trial in self._project.model_task.trials if trial.answer})
        for heading, role in zip(self.preview.headings, self.preview.roles(), strict=True):
            replaced = self._options.values.get(heading, {})
            known = [*self._levels.get(role.removeprefix(BY), {}).values()]
            offers = {CORRECT: ["1", "0", ""], KEY: keys}.get(role, known)[:100]
            values = list(replaced)
            if self.table is not None and (
                role == f"{BY}condition" or (offers and role != CORRECT)
            ):
                own = sorted({*self.table[heading].unique()[: _MOST_VALUES + 1]} - {""})
                values = own if len(own) <= _MOST_VALUES else values
            if asked and asked.about == "values" and asked.subject == heading:
                values += asked.choices
            if any(place[0] == heading for place in self.values.boxes) and role == CORRECT:
                values = [value for name, value in self.values.boxes if name == heading] + values
            for value in values:
                found[heading, value] = [replaced.get(value, value), value, *offers, ""]
        return found

    @Slot()
    def _hide_unused(self) -> None:
        for at, role in enumerate(self.preview.roles()):
            is_chosen = self.preview.headings[at] in self.chosen
            self.preview.setColumnHidden(
                at, role == IGNORE and not (is_chosen or self.unused.isChecked())
            )


def import_people(
    parent: QWidget,
    document: Document,
    measure: Measure | None = None,
    source: Source | None = None,
) -> None:
    """Let the user import people's data into the document's task."""
    document.commit_edits()
    if data := HumanDialog(parent, document.project, measure).ask(source):
        document.set_project(document.project.with_task(data.changes))
