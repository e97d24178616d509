"""The dialogs that import trials, a lexicon and people's data."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from workbench.exchange.tables import flat
from workbench.exchange.tables.headings import IGNORE, SLOT
from workbench.exchange.tables.human import human_data_in
from workbench.exchange.tables.human_roles import (
    BY,
    ERRORS,
    PARTICIPANT,
    VALUE,
    human_roles,
    levels_in,
    likeliest_measure,
    new_measure,
)
from workbench.exchange.tables.importing import import_lexicon, import_trials
from workbench.exchange.tables.lexicons import lexicon_roles
from workbench.exchange.tables.trials import TrialList, kind_in, trial_roles
from workbench.exchange.tables.units import SHARES, TIMES, TITLES, Unit
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import row
from workbench.gui.tables.import_dialog import ImportDialog, ImportPlan
from workbench.gui.tables.import_source import AUTOMATIC, choice, labelled
from workbench.names import free_name
from workbench.project import Project
from workbench.tables import Table
from workbench.tasks.measures import Measure

_LAST_ROLES = {SLOT: "Extra slot", IGNORE: "Ignore"}
_SHOWN_MEANS = 200


def _units(units: Sequence[Unit]) -> QComboBox:
    return choice(AUTOMATIC | {TITLES[unit]: unit for unit in units})


class TrialsDialog(ImportDialog):
    """Imports trials. `ask` returns the project with them."""

    def __init__(self, parent: QWidget, project: Project, where: TrialList) -> None:
        super().__init__(
            parent, "Import Trials", "Open or paste a table with a row for each trial."
        )
        self._project, self._where, self._kind = project, where, kind_in(where)
        count = len(getattr(project.model_task, where))
        self.unit = _units(TIMES)
        self.append = QCheckBox(f"&Keep the {count:,} that are there, and add these")
        self.unit.activated.connect(self.refresh)
        self.append.toggled.connect(self.refresh)
        self.lay_out(row(labelled("&Time-outs are in", self.unit), self.append, None))
        self.append.setVisible(count > 0)

    def offered_roles(self) -> dict[str, str]:
        columns: list[flat.Column] = [(name,) for name in flat.plain_fields(self._kind)]
        if "screens" in self._kind.model_fields:
            columns += [("screens", at, n) for at in range(3) for n in ("text", "timeout", "key")]
        columns += [("also", at, name) for at in range(2) for name in ("text", "shape", "x", "y")]
        named = {
            flat.role_of(self._kind, c): flat.title_of(self._kind, c, unit=False) for c in columns
        }
        return _LAST_ROLES | named

    def plan(self) -> ImportPlan:
        project, unit, append = self._project, self.unit.currentData(), self.append.isChecked()
        where = self._where

        def make(table: Table, chosen: Mapping[str, str]) -> tuple[Any, list[str]]:
            done = import_trials(project, table, chosen, where=where, unit=unit, append=append)
            return done.project, done.notes

        return ImportPlan(partial(trial_roles, kind=self._kind), make)


class LexiconDialog(ImportDialog):
    """Imports a lexicon. `ask` returns an `ImportedTable`."""

    def __init__(self, parent: QWidget, project: Project) -> None:
        promise = "Open or paste a table with a row for each word, and its frequency if it has one."
        super().__init__(parent, "Import a Lexicon", promise)
        self._project = project
        self.kind, self.slot = QLineEdit("word"), QLineEdit("form")
        self.scale = choice(AUTOMATIC | {name: name for name in ("linear", "log10", "ln", "zipf")})
        self.skip = QCheckBox("S&kip incomplete rows")
        self.uses = QLineEdit(placeholderText="automatic")
        self.uses.setToolTip("How many past uses each unit of frequency stands for.")
        for field in (self.kind, self.slot, self.uses):
            field.setFixedWidth(100)
            field.textEdited.connect(self.refresh)
        self.scale.activated.connect(self.refresh)
        self.skip.toggled.connect(self.refresh)
        names = labelled("Chunk &type", self.kind), labelled("Slot for the &word", self.slot)
        frequency = labelled("&Frequency scale", self.scale), labelled("&Uses", self.uses)
        self.lay_out(row(*names, *frequency, self.skip, None))

    def offered_roles(self) -> dict[str, str]:
        return {"word": "Word", "frequency": "Frequency"} | _LAST_ROLES

    def plan(self) -> ImportPlan:
        project = self._project
        options: dict[str, Any] = {
            "type": self.kind.text().strip(),
            "slot": self.slot.text().strip(),
            "scale": self.scale.currentData(),
            "uses": self.uses.text().strip() or None,
            "skip_incomplete": self.skip.isChecked(),
        }

        def make(table: Table, chosen: Mapping[str, str]) -> tuple[Any, list[str]]:
            done = import_lexicon(project, table, chosen, **options)
            return done, done.notes

        return ImportPlan(lexicon_roles, make)


class HumanDialog(ImportDialog):
    """Imports people's data. `ask` returns a `Measure` that holds them."""

    SHARED_ROLES = (IGNORE, VALUE, ERRORS)

    def __init__(self, parent: QWidget, project: Project, measure: Measure | None) -> None:
        promise = "Open or paste a table of condition means, participants' means or single trials."
        super().__init__(parent, "Import Human Data", promise)
        self._task, self._measure = project.model_task, measure
        self._names = [*(measure.by if measure else ()), "condition", *levels_in(self._task)]
        self.of = choice(AUTOMATIC | {"reaction times": "rt", "accuracy": "correct"})
        self.unit = _units(
            TIMES + SHARES if measure is None else TIMES if measure.is_time else SHARES
        )
        self.of.activated.connect(self.guess_again)
        self.unit.activated.connect(self.refresh)
        self.means = TextTable(["Condition", "Mean", "SE"], wide=0)
        self.means.setAccessibleName("The means")
        self.means.setFixedWidth(250)
        what = labelled("The &values are", self.of)
        self.lay_out(row(what, labelled("&Unit", self.unit), None), self.means)
        what.setVisible(measure is None)
        self.means.hide()

    def offered_roles(self) -> dict[str, str]:
        groups = dict.fromkeys([*self._names, "block", "repetition", "word", "stimulus"])
        return {
            VALUE: "Values",
            ERRORS: "Error rates",
            **{BY + name: f"Group: {name}" for name in groups},
            PARTICIPANT: "Participant",
            "se": "Standard error",
            "correct": "Correct or not",
            IGNORE: "Ignore",
        }

    def plan(self) -> ImportPlan:
        task, unit, of = self._task, self.unit.currentData(), self.of.currentData()
        given = self._measure or (new_measure(of) if of else None)

        def measure(table: Table) -> Measure:
            return given or likeliest_measure(table)

        return ImportPlan(
            lambda table, chosen: human_roles(table, measure(table), task, chosen),
            lambda table, chosen: human_data_in(table, measure(table), task, chosen, unit),
        )

    def show_made(self) -> None:
        measure: Measure | None = self.made
        points = measure.human[:_SHOWN_MEANS] if measure else ()
        unit = " s" if measure and measure.is_time else ""
        self.means.show_rows(
            [
                (
                    ", ".join(p.at),
                    f"{p.mean:.3f}{unit}",
                    "" if p.error is None else f"{p.error:.3f}",
                )
                for p in points
            ]
        )
        self.means.show()


def ask_human_data(parent: QWidget, project: Project, measure: Measure | None) -> Measure | None:
    """Return the measure with imported data, or a new one with a free name. None if cancelled."""
    made: Measure | None = HumanDialog(parent, project, measure).ask()
    if made is None or measure is not None:
        return made
    return made.model_copy(
        update={"name": free_name(made.name, [m.name for m in project.model_task.measures])}
    )
