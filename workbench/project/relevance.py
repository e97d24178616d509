"""Which settings each kind of work reads, so that a keyword that changes nothing is refused."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from workbench.engine import Parameters
from workbench.errors import SettingError
from workbench.learning.agents import AGENTS
from workbench.project.checking import text_diagnostics
from workbench.project.project import Project

# "replay" is one participant's run, and "trained" means that a run's agent chooses the rules.
Work: TypeAlias = Literal[
    "train",
    "environment",
    "simulate",
    "fit",
    "each",
    "recover",
    "run",
    "replay",
    "trained",
    "export",
]

_DOING: dict[Work, str] = {
    "train": "training",
    "environment": "an environment",
    "simulate": "a simulation",
    "fit": "a fit",
    "each": "a fit of each person",
    "recover": "a parameter recovery",
    "run": "a plain run",
    "replay": "a participant's run",
    "trained": "a trained agent's participants",
    "export": "an exported model",
}
_LEARNING: tuple[Work, ...] = ("train", "environment")
# The first pattern that matches a setting's dotted key says what reads it. All work reads the rest.
_READERS: dict[str, tuple[Work, ...]] = {
    r"description": (),
    r"learning\.(?!stack|node_).*": _LEARNING,
    r"rewards\.goal_condition": (*_LEARNING, "run", "replay", "trained"),
    r"rewards\..*|training\.agent": _LEARNING,
    r"agents\..*|training\.curriculum|tasks\..*\.(episodes|held_out)": ("train",),
    r"experiment\.participants": ("simulate", "fit"),
    r"tasks\..*\.(measures|people(\.\w+)?)": ("simulate", "fit", "each"),
    r"experiment\.time_limit": ("simulate", "fit", "each", "replay"),
    r"experiment\.free": ("fit", "each"),
    r"experiment\.simulations": ("each",),
    r"experiment\.stud.*": ("recover",),
    r"experiment\..*": ("fit",),
}


def changed_for(project: Project, changes: Mapping[str, Any], *work: Work) -> Project:
    """Return `project.changed(changes)`, but refuse a change that this work would not notice.

    Without `work`, nothing is refused: the caller does not know it yet, and calls `check_used`.
    """
    try:
        changed = project.changed(changes)
    except SettingError as error:
        is_agents = any(error.key in agent.SETTINGS.model_fields for agent in AGENTS.values())
        if is_agents and work and "train" not in work:
            # Choosing an agent that has this setting, as `changed` advises, would not help.
            raise SettingError(error.key, _not_read(error.key, ["train"], work)) from None
        raise
    check_used([changed], changes if work else (), *work)
    return changed


def run_work(participant: int | None, run: object = None) -> tuple[Work, ...]:
    """Return the kinds of work that a single run is: plain, or a participant's."""
    return ("run",) if participant is None else with_agent("replay", run)


def with_agent(work: Work, run: object) -> tuple[Work, ...]:
    """Return this work, done by the agent of a `run` if there is one."""
    return (work, "trained") if run else (work,)


def check_used(projects: Sequence[Project], keys: Iterable[str], *work: Work) -> None:
    """Refuse a setting or parameter that has no effect on this work, in any of the projects."""
    for key in keys:
        if key.replace("-", "_") not in ("model_name", "skip_code"):
            reasons = (why_unused(project, key, work) for project in projects)
            if (reason := next(reasons)) and all(reasons):
                raise SettingError(key, reason)


def why_unused(project: Project, key: str, work: Sequence[Work]) -> str:
    """Return why a setting or parameter has no effect on this work, or "" if it has."""
    path = project.path_of(key)
    dotted, task = ".".join(path), project.task
    part = "model" if ":" in path[0] or path[0] == "lexicons" else dotted
    if part.startswith(("model", "learning", "rewards")) and not task.uses(part):
        return f"It has no effect on a {task.TITLE}. Leave it out."
    if ":" in path[0]:
        return _why_switched_off(project, path[0], work)
    readers = next((r for keys, r in _READERS.items() if re.fullmatch(keys, dotted)), work)
    if not set(readers) & set(work):
        return _not_read(path[-1], readers, work)
    if path[0] == "agents" and path[1] != project.agent_name:
        return f"The agent is {project.agent_name}. Choose the agent {path[1]}, or leave this out."
    earlier = project.settings.training.curriculum if "train" in work else ()
    if path[0] == "tasks" and path[1] not in (project.task_name, *earlier):
        return f"The task is {project.task_name}. Choose the task {path[1]}, or leave this out."
    return ""


def _not_read(name: str, readers: Sequence[Work], work: Sequence[Work]) -> str:
    only = f", only on {_DOING[readers[0]]}" if readers else ""
    remedy = "Leave it out."
    if name in Parameters.model_fields:
        remedy = f"For the model's parameter, write :{name} (in Python, **{{':{name}': ...}})."
    return f"It has no effect on {_DOING[work[0]]}{only}. {remedy}"


def _why_switched_off(project: Project, name: str, work: Sequence[Work]) -> str:
    """Return the checker's warning that a parameter needs another, such as :esc, to be set."""
    agent = AGENTS[project.agent_name]
    needed = agent.model_parameters(project.agent_settings, project.checked().params)
    if "trained" in work or (needed and set(_LEARNING) & set(work)):
        return ""  # The agent may switch it on.
    for diagnostic in text_diagnostics(project):
        listed, is_idle, remedy = diagnostic.message.partition(" no effect here. ")
        if is_idle and name.lower() in re.findall(r":[\w-]+", listed):
            return f"It has no effect on this model. {remedy}"
    return ""
