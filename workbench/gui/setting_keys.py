"""A project's settings by their dotted keys: those that it has, and those that an edit changed.

A model's parameter has a key such as `parameters.lf`.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name
from workbench.gui.editor.parameters import parameter_groups
from workbench.gui.shared.fields import as_text
from workbench.learning.agents import AGENTS
from workbench.project import Project
from workbench.settings import Settings

_LONGEST_VALUE = 30


def declared_settings(project: Project) -> Iterator[tuple[str, str, FieldInfo]]:
    """Yield the key, the group's title and the declaration of each setting that has an effect."""
    settings, task, agent = project.settings, project.task, project.agent_name
    groups: dict[str, tuple[str, Settings]] = {
        "rewards": ("Rewards", settings.rewards),
        "learning": ("Learning problem", settings.learning),
        "training": ("Training", settings.training),
        f"agents.{agent}": (AGENTS[agent].TITLE, project.agent_settings),
        "experiment": ("Fit", settings.experiment),
        f"tasks.{project.task_name}": ("Task", task),
        f"tasks.{project.task_name}.people": ("People", project.model_task.people),
    }
    if not task.uses("experiment"):
        del groups[f"tasks.{project.task_name}.people"]
    for prefix, (title, group) in groups.items():
        for name, field in type(group).model_fields.items():
            if group is task and name not in {*task.form_fields(), "episodes", "measures"}:
                continue
            if prefix != "learning" or task.uses(f"learning.{name}"):
                yield f"{prefix}.{name}", title, field
    for names in parameter_groups().values():
        for name in names:
            yield f"parameters.{name}", parameter_name(name), Parameters.model_fields[name]


def changes(before: Settings, now: Settings, prefix: str = "") -> dict[str, str]:
    """Return the keys of the settings that differ, each with a few words on how it is now."""
    return dict(_differences(before, now, prefix))


def _differences(old: Any, new: Any, prefix: str) -> Iterator[tuple[str, str]]:
    olds, news = dict(old), dict(new)
    for name in olds | news:
        was, value = olds.get(name), news.get(name)
        if was is value or was == value:
            continue
        field = type(new).model_fields.get(name) if isinstance(new, Settings) else None
        title = (field and field.title) or name
        is_group = isinstance(value, Settings) or (not prefix and isinstance(value, Mapping))
        if is_group and type(was) is type(value):
            yield from _differences(was, value, f"{prefix}{name}.")
        elif field is None and None in (was, value):
            yield prefix + name, f"{name} is {'gone' if value is None else 'there again'}"
        elif isinstance(value, int | float | str) and len(text := as_text(value)) <= _LONGEST_VALUE:
            yield prefix + name, f"{title} is {text or 'empty'}"
        else:
            yield prefix + name, f"a change to {title}"
