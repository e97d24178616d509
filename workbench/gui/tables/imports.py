"""The dialogs that import trials and a lexicon."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from workbench.exchange.tables import flat
from workbench.exchange.tables.headings import IGNORE, SLOT
from workbench.exchange.tables.importing import import_lexicon, import_trials
from workbench.exchange.tables.lexicons import lexicon_roles
from workbench.exchange.tables.trials import TrialList, kind_in, trial_roles
from workbench.exchange.tables.units import TIMES, TITLES, Unit
from workbench.gui.shared.widgets import row
from workbench.gui.tables.import_dialog import ImportDialog, ImportPlan
from workbench.gui.tables.import_source import AUTOMATIC, choice, labelled
from workbench.project import Project
from workbench.tables import Table

_LAST_ROLES = {SLOT: "Extra slot", IGNORE: "Ignore"}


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
        placeholder = (
            "Open or paste a table with a row for each word, and its frequency if it has one."
        )
        super().__init__(parent, "Import a Lexicon", placeholder)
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
