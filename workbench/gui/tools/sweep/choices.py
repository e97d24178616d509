"""The settings that the form offers to vary. Any other can be typed."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import BaseModel

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name
from workbench.experiments.sweeps.values import spell_value
from workbench.gui.forms.fields import is_single_value
from workbench.learning.agents import AGENTS
from workbench.project import Project

_NOT_OFFERED = {"code", "pomdp", "python", "v", "trace_detail", "model_warnings", "lhst", "rhst"}
_GROUPS = ("rewards.", "learning.")


class Choice(NamedTuple):
    key: str
    title: str
    hint: str

    @property
    def text(self) -> str:
        return f"{self.title} ({self.key})"


def choices_for(project: Project, params: Parameters, of: str) -> list[Choice]:
    settings, trains = project.settings, of != "participants"
    found = []
    if trains:
        found.append(Choice("agent", "Agent", f"Any of: {', '.join(AGENTS)}."))
        found += _fields(project.agent_settings, "agent.")
    if len(settings.tasks) > 1:
        found.append(Choice("task", "Task", f"Any of: {', '.join(settings.tasks)}."))
    if project.task.uses("model"):
        found += _fields(params, "")
    if of != "training":
        found += [c for c in _fields(settings.experiment, "") if c.key == "participants"]
    if trains:
        found += [*_fields(settings.rewards, "rewards."), *_fields(settings.learning, "learning.")]
        found = [c for c in found if not c.key.startswith(_GROUPS) or project.task.uses(c.key)]
    return [*found, *_fields(project.task, "task.")]


def _fields(group: BaseModel, prefix: str) -> Iterator[Choice]:
    for name, field in type(group).model_fields.items():
        if is_single_value(field) and name not in _NOT_OFFERED:
            key = parameter_name(name) if isinstance(group, Parameters) else prefix + name
            value = getattr(group, name)
            now = f" It is now {spell_value(value):.40}." * (value != "")
            yield Choice(
                key.replace("task.episodes", "episodes"),
                field.title or name,
                f"{field.description}{now}",
            )
