"""What differs between two projects, such as a run's and the present one."""

from workbench.project.project import Project
from workbench.settings import Settings


def differences(then: Project, now: Project) -> list[str]:
    """How `then` was, where that mattered to its task and its agent and is not so in `now`."""
    old, new, agent = then.settings, now.settings, then.agent_name
    found = ["the model"] if then.model != now.model and not then.is_pomdp else []
    found += _changed(old.rewards, new.rewards) + _changed(old.learning, new.learning)
    found += _changed(then.agent_settings, getattr(new.agents, agent))
    if task := new.tasks.get(then.task_name):
        found += _changed(then.task, task)
    elif then.task_name:
        found.append("the task")
    return found


def _changed(then: Settings, now: Settings) -> list[str]:
    found = []
    for name, field in type(then).model_fields.items():
        if (value := getattr(then, name)) != getattr(now, name):
            short = isinstance(value, int | float) or (isinstance(value, str) and len(value) < 30)
            title = (field.title or name).lower()
            found.append(f"{title} {value}" if short else f"the {title}")
    return found
