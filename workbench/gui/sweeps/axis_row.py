"""One setting to vary, and its values."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel
from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QWidget

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name
from workbench.experiments.sweeps.values import spell_value
from workbench.gui.shared.fields import is_single_value
from workbench.gui.shared.widgets import Label, column, icon_button, row
from workbench.learning.agents import AGENTS
from workbench.project import Project

_NOT_OFFERED = {"code", "pomdp", "python", "v", "trace_detail", "model_warnings", "lhst", "rhst"}
_GROUPS = ("rewards.", "learning.")


class SweepableSetting(NamedTuple):
    """A setting that the form offers to vary."""

    key: str
    title: str
    hint: str

    @property
    def text(self) -> str:
        return f"{self.title} ({self.key})"


def choices_for(project: Project, params: Parameters, of: str) -> list[SweepableSetting]:
    """Return the settings that are offered to vary. Any other can be typed."""
    settings, trains = project.settings, of != "participants"
    found = []
    if trains:
        found.append(SweepableSetting("agent", "Agent", f"Any of: {', '.join(AGENTS)}."))
        found += _fields(project.agent_settings, "agent.")
    if len(settings.tasks) > 1:
        found.append(SweepableSetting("task", "Task", f"Any of: {', '.join(settings.tasks)}."))
    if project.task.uses("model"):
        found += _fields(params, "")
    if of != "training":
        found += [c for c in _fields(settings.experiment, "") if c.key == "participants"]
    if trains:
        found += [*_fields(settings.rewards, "rewards."), *_fields(settings.learning, "learning.")]
        found = [c for c in found if not c.key.startswith(_GROUPS) or project.task.uses(c.key)]
    return [*found, *_fields(project.task, "task.")]


def _fields(group: BaseModel, prefix: str) -> Iterator[SweepableSetting]:
    for name, field in type(group).model_fields.items():
        if is_single_value(field) and name not in _NOT_OFFERED:
            key = parameter_name(name) if isinstance(group, Parameters) else prefix + name
            value = getattr(group, name)
            now = f" It is now {spell_value(value):.40}." * (value != "")
            yield SweepableSetting(
                key.replace("task.episodes", "episodes"),
                field.title or name,
                f"{field.description}{now}",
            )


class AxisRow(QWidget):
    """A row of the sweep form: a setting to vary, and the values to give it."""

    changed = Signal()
    removed = Signal()

    def __init__(self, choices: list[SweepableSetting], key: str, values: str) -> None:
        super().__init__()
        self.setting = QComboBox(editable=True, maxVisibleItems=20, minimumContentsLength=12)
        self.setting.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.setting.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setting.setAccessibleName("Setting to vary")
        self._typed, completer = self.setting.lineEdit(), self.setting.completer()
        assert self._typed and completer
        self._typed.setPlaceholderText("Choose a setting, or type to search")
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.values = QLineEdit(values, placeholderText="0.1, 0.2, 0.5   or   0 to 1 by 0.25")
        self.values.setAccessibleName("Its values")
        self.remove = icon_button("Do not vary this", self.removed.emit, "x")
        self._hint = Label(colour="muted")
        self._choices: dict[str, SweepableSetting] = {}
        self.setLayout(column(row(self.setting, self.remove), self.values, self._hint))
        self.setTabOrder(self.setting, self.values)
        self.setTabOrder(self.values, self.remove)
        self.setting.setEditText(key)
        self.offer(choices)
        self.setting.editTextChanged.connect(self._explain)
        self.setting.editTextChanged.connect(self.changed)
        self.values.textChanged.connect(self.changed)

    @property
    def key(self) -> str:
        text = self.setting.currentText().strip()
        return self._choices[text].key if text in self._choices else text

    def offer(self, choices: list[SweepableSetting]) -> None:
        key = self.key
        self._choices = {choice.text: choice for choice in choices}
        self.setting.blockSignals(True)
        self.setting.clear()
        self.setting.addItems(list(self._choices))
        known = self._choice(key)
        self.setting.setCurrentIndex(choices.index(known) if known else -1)
        self.setting.setEditText(known.text if known else key)
        self.setting.blockSignals(False)
        self._explain()

    def _choice(self, key: str) -> SweepableSetting | None:
        return next((choice for choice in self._choices.values() if choice.key == key), None)

    @Slot()
    def _explain(self) -> None:
        known = self._choice(self.key) or self._choice(f"agent.{self.key}")
        self._hint.say(known.hint if known else "")
