"""What differs between projects, such as a run's and the present one, as far as results go."""

import json
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from workbench.engine.parameters import parameter_name
from workbench.project.project import Project
from workbench.settings import Settings

_SGP = re.compile(r"\(sgp\s(?:[^()]|\([^()]*+\))*+\)", re.IGNORECASE)
_NOT_TRAINING = {"measures", "people"}  # A task's, for simulated experiments.
_DEFAULTS = 2  # Raise it when a default changes, so that unlike runs are not taken for seeds.
_SHORT = 30  # Characters. A longer value is not spelt out.


def differences(then: Project, now: Project) -> list[str]:
    """Describe the settings that `then` was trained with, and that are different in `now`."""
    old, new, agent = then.settings, now.settings, then.agent_name
    uses = then.task.uses
    found = [f"the {n}" for n in ("model", "lexicons") if uses(n) and dict(old)[n] != dict(new)[n]]
    found += _changed(old.rewards, new.rewards) if uses("rewards") else []
    found += _changed(old.learning, new.learning)
    found += _changed(then.agent_settings, getattr(new.agents, agent))
    if type(task := new.tasks.get(then.task_name)) is type(then.task) and task:
        found += _changed(then.task, task)
    elif then.task_name:
        found.append("the task")
    return found


def experiment_differences(then: Project, now: Project) -> list[str]:
    """Describe the settings that `then` was simulated with, and that are different in `now`.

    The number of participants and the seed are left out: those change nothing but the sample.
    """
    old, new = then.settings, now.settings
    found = [f"the {name}" for name in ("model", "lexicons") if dict(old)[name] != dict(new)[name]]
    if type(task := new.tasks.get(then.task_name)) is not type(then.task) or not task:
        return [*found, "the task"]
    found += _changed(then.task, task.model_copy(update={"episodes": then.task.episodes}))
    if dict(then.task)["measures"] != dict(task)["measures"]:
        found.append("the measures or human data")
    if dict(then.task)["people"] != dict(task)["people"]:
        found.append("people's trials or the exclusions")
    limit = old.experiment.time_limit
    return found + [f"time limit {limit}"] * (limit != new.experiment.time_limit)


def _changed(then: Settings, now: Settings) -> list[str]:
    found = []
    for name, field in type(then).model_fields.items():
        if (value := getattr(then, name)) != getattr(now, name) and name not in _NOT_TRAINING:
            short = isinstance(value, int | float | str) and len(str(value)) < _SHORT
            title = (field.title or name).lower()
            found.append(f"{title} {value}" if short else f"the {title}")
    return found


def training_settings(project: Project, with_defaults: bool = True) -> dict[str, Any]:
    """Return all that decides a run apart from its seed, by the keys that `--set` takes."""
    settings = project.settings
    groups: dict[str, Settings] = {"agent": project.agent_settings, "task": project.task}
    groups["learning"] = settings.learning
    groups |= {f"tasks.{name}": settings.tasks[name] for name in settings.training.curriculum}
    found: dict[str, Any] = {"task": project.task_name, "agent": project.agent_name}
    found["curriculum"] = list(settings.training.curriculum)
    if project.task.uses("model"):
        found["model"], groups["rewards"] = project.model, settings.rewards
        groups |= {f"lexicons.{name}": lexicon for name, lexicon in settings.lexicons.items()}
    for prefix, group in groups.items():
        values = group.model_dump(
            mode="json", exclude=_NOT_TRAINING, exclude_defaults=not with_defaults
        )
        found |= {f"{prefix}.{name}": value for name, value in values.items()}
    return found


def condition_of(project: Project) -> str:
    """Return a fingerprint that projects share if their runs differ only in seed.

    Defaults are left out, so that it stays the same when a later version has more settings.
    """
    text = json.dumps([_DEFAULTS, training_settings(project, with_defaults=False)], sort_keys=True)
    return sha256(text.encode()).hexdigest()[:20]


def contrasts(projects: Sequence[Project]) -> list[dict[str, Any]]:
    """Return each project's values of the settings in which the projects differ.

    Values that are too long to show are called "version 1", "version 2" and so on.
    """
    every = [training_settings(project) for project in projects]
    if len({settings["model"] for settings in every if "model" in settings}) > 1:
        for project, settings in zip(projects, every, strict=True):
            if "model" in settings:  # Parameters are named one by one, apart from the rest.
                settings["model"] = _SGP.sub("", project.model).split()
                params = project.checked().params.model_dump(mode="json")
                settings |= {parameter_name(name): value for name, value in params.items()}
    if len({tuple(project.settings.lexicons) for project in projects}) > 1:
        for project, settings in zip(projects, every, strict=True):
            settings["lexicons"] = list(project.settings.lexicons)
    found: list[dict[str, Any]] = [{} for _ in projects]
    for key in dict.fromkeys(key for settings in every for key in settings):
        texts = {at: json.dumps(each[key]) for at, each in enumerate(every) if key in each}
        versions = {text: n for n, text in enumerate(dict.fromkeys(texts.values()), 1)}
        if len(versions) > 1:
            shown = {at: _briefly(every[at][key]) for at in texts}
            is_long = key not in ("task", "agent") and any(
                len(str(value)) > 2 * _SHORT for value in shown.values()
            )
            for at, text in texts.items():
                found[at][key] = f"version {versions[text]}" if is_long else shown[at]
    return found


def _briefly(value: Any) -> Any:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "not set" if value is None else value if not isinstance(value, dict) else str(value)
