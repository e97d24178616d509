"""The Learning and Timing pages."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QGroupBox, QScrollArea, QWidget

from workbench.engine import Parameters
from workbench.engine.architecture import GROUPS
from workbench.engine.parameters import parameter_name
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import kinds_of
from workbench.gui.shared.python_editor import AGENT, PythonEditor
from workbench.gui.shared.settings_form import SettingsForm
from workbench.gui.shared.widgets import Label, column, holding
from workbench.learning.agents import AGENTS
from workbench.learning.problem import Problem, Rewards
from workbench.project import Project
from workbench.project.schema import TrainingSettings
from workbench.settings import Settings

_CODE_LINES = 16
_TIMING_FIRST = (
    "dat",
    "lf",
    "visual_attention_latency",
    "motor_feature_prep_time",
    "imaginal_delay",
)


class FormPage(QScrollArea):
    """A scrolling page of forms."""

    def fill(self, *parts: QWidget) -> None:
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.parts = column(*parts, None, margin=8)
        self.setWidget(holding(self.parts))


class CustomAgentBox(QGroupBox):
    """The editor for the project's own Python agent, in a titled box."""

    def __init__(self, document: Document) -> None:
        super().__init__(AGENTS["custom"].TITLE)
        self.editor = PythonEditor(document, AGENT)
        self.editor.source.setMinimumHeight(_CODE_LINES * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.editor))


class LearningPage(FormPage):
    """The Learning page: the settings of the rewards, the problem, the agent and training."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rewards = self._form("Rewards", Rewards, "rewards")
        self.problem = self._form("Learning problem", Problem, "learning")
        self.agents = {
            name: self._form(agent.TITLE, agent.SETTINGS, "agents", name)
            for name, agent in AGENTS.items()
            if name != "custom"
        }
        self.own_agent = CustomAgentBox(document)
        others = [name for name in TrainingSettings.model_fields if name not in ("task", "agent")]
        self.training = self._form("Training", TrainingSettings, "training", names=others)
        self.fill(self.own_agent, self.rewards, self.problem, *self.agents.values(), self.training)
        document.changed.connect(self._show_what_applies)

    def _form(
        self, title: str, kind: type[Settings], *path: str, names: list[str] | None = None
    ) -> SettingsForm:
        return SettingsForm(
            title,
            kind.model_fields,
            self._document,
            lambda project: reduce(getattr, path, project.settings),
            lambda project, name, value: project.replaced({(*path, name): value}),
            names,
        )

    @Slot()
    def _show_what_applies(self) -> None:
        project = self._document.project
        for name, form in self.agents.items():
            form.setVisible(name == project.agent_name)
        self.own_agent.setVisible(project.agent_name == "custom")
        masks = AGENTS[project.agent_name].MASKING or not project.settings.learning.observe
        usual = "on" if masks else "off"
        self.problem.notes["masking"].setText(f"By default {usual} for {project.agent_name}.")
        self.rewards.setVisible(project.task.uses("rewards"))
        self.problem.show_only(n for n in self.problem.fields if project.task.uses(f"learning.{n}"))


class TimingPage(FormPage):
    """The Timing page: forms that read and edit the `sgp` parameters in the model's text."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        kinds: Mapping[str, Any] = GROUPS
        groups = {"Main times": list(_TIMING_FIRST)} | {
            title: [
                name
                for name, field in kind.model_fields.items()
                if name not in _TIMING_FIRST and tuple not in kinds_of(field.annotation)
            ]
            for title, kind in kinds.items()
        }

        def read(_: Project) -> Settings:
            return document.review.params

        self.forms = {
            title: SettingsForm(
                title, Parameters.model_fields, document, read, _write, names, parameter_name
            )
            for title, names in groups.items()
            if names
        }
        note = Label("These are the model's sgp parameters. A change here edits its text.", "muted")
        self.fill(note, *self.forms.values())


def _write(project: Project, name: str, value: Any) -> Project:
    if value == getattr(project.checked().params, name):
        return project
    return project.changed({parameter_name(name): value})
