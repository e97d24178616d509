"""The settings of the Train workspace: rewards and timing, and the agent."""

from types import SimpleNamespace

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QGroupBox

from workbench.gui.editor.parameters import MAIN_KEYS, MAIN_TIMES, parameters_form
from workbench.gui.shared.document import Document
from workbench.gui.shared.python_editor import AGENT, PythonEditor
from workbench.gui.shared.settings_form import FormPage, SettingsForm, group_form
from workbench.gui.shared.widgets import column
from workbench.learning.agents import AGENTS
from workbench.learning.problem import Problem, Rewards
from workbench.project import Project
from workbench.project.schema import TrainingSettings
from workbench.tasks.kinds import TASK_FIELDS

_CODE_LINES = 16
_AGENT_FIRST = "effort", "alpha", "gamma", "noise", "oracle", "cost", "trace_decay", "hidden"


class RewardsPage(FormPage):
    """What the agent is rewarded for, and the times that its actions take."""

    KEYS = "rewards.*", *MAIN_KEYS

    def __init__(self, document: Document) -> None:
        super().__init__()
        first = "goal_condition", "goal", "rule_penalty", "cost_per_second"
        self.rewards = group_form(document, "Rewards", Rewards, "rewards", first=first)
        self.timing = parameters_form(document, "Timing", MAIN_TIMES)
        self.fill(self.rewards, self.timing)


class CustomAgentBox(QGroupBox):
    """The editor for the project's own Python agent, in a titled box."""

    def __init__(self, document: Document) -> None:
        super().__init__(AGENTS["custom"].TITLE)
        self.editor = PythonEditor(document, AGENT)
        self.editor.source.setMinimumHeight(_CODE_LINES * self.fontMetrics().lineSpacing())
        self.setLayout(column(self.editor))


class AgentPage(FormPage):
    """The length of training, the chosen agent's settings, and what the agent has to learn."""

    KEYS = (
        "agents.*", "learning.*", "learning.withheld",
        "training.seed", "training.curriculum", "tasks.*.episodes",
    )  # fmt: skip

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.training = SettingsForm(
            "Training",
            TrainingSettings.model_fields | {"episodes": TASK_FIELDS["episodes"]},
            document,
            lambda p: SimpleNamespace(**dict(p.settings.training), episodes=p.task.episodes),
            _write_training,
            ["episodes", "seed", "curriculum"],
            first=["episodes", "seed"],
        )
        self.agents = {
            name: group_form(
                document, agent.TITLE, agent.SETTINGS, f"agents.{name}", first=_AGENT_FIRST
            )
            for name, agent in AGENTS.items()
            if name != "custom"
        }
        self.own_agent = CustomAgentBox(document)
        self.problem = group_form(
            document, "Learning problem", Problem, "learning", first=["withheld", "observe"]
        )
        self.fill(self.training, self.own_agent, *self.agents.values(), self.problem)
        document.changed.connect(self._show_what_applies)
        self._show_what_applies()

    @Slot()
    def _show_what_applies(self) -> None:
        project = self._document.project
        for name, form in self.agents.items():
            form.setVisible(name == project.agent_name)
        self.own_agent.setVisible(project.agent_name == "custom")
        masks = AGENTS[project.agent_name].MASKING or not project.settings.learning.observe
        usual = "on" if masks else "off"
        self.problem.notes["masking"].setText(f"By default {usual} for {project.agent_name}.")
        self.problem.show_only(n for n in self.problem.fields if project.task.uses(f"learning.{n}"))


def _write_training(project: Project, name: str, value: object) -> Project:
    if name == "episodes":  # Each task of a curriculum has its own.
        return project.with_task({name: value})
    return project.replaced({("training", name): value})
