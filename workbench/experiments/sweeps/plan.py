"""What a sweep is to do. A point is one value of each setting; a cell is a point with a seed."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from workbench.errors import SettingError
from workbench.experiments.sweeps.values import MAX_VALUES, parse_values, spell_value
from workbench.learning.agents import AGENTS
from workbench.project import Project
from workbench.project.relevance import Work, check_used
from workbench.training.curriculum import stage_names, with_episodes

MAX_CELLS, MAX_AXES = 100_000, 12

_AGENT_SETTINGS = {name for agent in AGENTS.values() for name in agent.SETTINGS.model_fields}

Kind = Literal["training", "participants", "trained-participants"]
Point = tuple[int, ...]  # The position of each setting's value.

_WORK: dict[Kind, tuple[Work, ...]] = {
    "training": ("train",),
    "participants": ("simulate",),
    "trained-participants": ("train", "simulate", "trained"),
}


class Axis(NamedTuple):
    key: str
    values: tuple[Any, ...]

    @property
    def labels(self) -> list[str]:
        return [spell_value(value) for value in self.values]


@dataclass(frozen=True)
class Plan:
    project: Project
    of: Kind
    axes: tuple[Axis, ...]
    seeds: tuple[int, ...]

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.values) for axis in self.axes)

    @cached_property
    def points(self) -> list[Point]:
        return list(product(*map(range, self.shape)))

    @property
    def size(self) -> int:
        """How many cells it has."""
        return math.prod(self.shape) * len(self.seeds)

    def settings(self, point: Point) -> dict[str, Any]:
        return {axis.key: axis.values[at] for axis, at in zip(self.axes, point, strict=True)}


def varied(project: Project, settings: Mapping[str, Any]) -> Project:
    """Return the project at one point. As in training, `episodes` means those of every stage.

    An agent passes over the settings that only others have, so it can serve as their baseline.
    """
    agent = project.changed({k: v for k, v in settings.items() if k.endswith("agent")}).agent_name
    foreign = _AGENT_SETTINGS - AGENTS[agent].SETTINGS.model_fields.keys()
    own = {k: v for k, v in settings.items() if k.removeprefix("agent.") not in foreign}
    return with_episodes(project.changed(own), own.get("episodes"))


def tasks_in(plan: Plan) -> list[str]:
    """Return the names of the project's tasks that any cell could meet."""
    tasks = plan.project.settings.tasks
    is_varied = any(axis.key.endswith(("task", "curriculum")) for axis in plan.axes)
    return [name for name in tasks if is_varied or name in stage_names(plan.project)]


def default_kind(project: Project) -> Kind:
    return (
        "training"
        if project.is_for_training and not project.model_task.measures
        else "participants"
    )


def make_plan(
    project: Project,
    vary: Mapping[str, Any] | Iterable[tuple[str, Any]],
    seeds: int | Iterable[int] = 1,
    of: str | None = None,
) -> Plan:
    """Make a plan. Values are a list, or a text as it would be typed.

    A number of seeds starts at the project's. This is quick, and tries no value: see `check_plan`.
    """
    axes = [_axis(*pair) for pair in (vary.items() if isinstance(vary, Mapping) else vary)]
    keys = [axis.key for axis in axes]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise SettingError(twice, "It is varied twice. Put all its values in one list.")
    if listed := next((axis for axis in axes if axis.key in ("seed", "training.seed")), None):
        if seeds != 1:
            raise SettingError(listed.key, "List the seeds or give their number, but not both.")
        axes.remove(listed)
        seeds = listed.values
    if isinstance(seeds, int):
        first = project.settings.training.seed
        chosen = tuple(range(first, first + min(seeds, MAX_CELLS + 1)))
    else:
        chosen = _axis("seed", seeds).values
    if not chosen or not all(type(seed) is int and 0 <= seed < 2**31 for seed in chosen):
        raise SettingError("seed", f"Give at least one, each a whole number from 0 to {2**31 - 1}.")
    kind: Any = of or default_kind(project)
    if kind not in get_args(Kind):
        raise SettingError("of", f"Choose one of {', '.join(get_args(Kind))}, not {of}.")
    plan = Plan(project, kind, tuple(axes), chosen)
    if plan.size > MAX_CELLS or len(axes) > MAX_AXES:
        limit = f"A sweep has at most {MAX_CELLS:,} cells and {MAX_AXES} settings"
        raise SettingError("", f"{limit}. Use fewer values or seeds.")
    return plan


def _axis(key: str, given: Any) -> Axis:
    key = key.strip()
    if isinstance(given, str):
        given = parse_values(key, given)
    try:
        values = json.loads(json.dumps(list(given), allow_nan=False, default=np.generic.item))
    except (TypeError, ValueError):
        raise SettingError(key, "Give a list of finite numbers, words or lists.") from None
    if not 0 < len(values) <= MAX_VALUES:
        raise SettingError(key, f"Give from 1 to {MAX_VALUES:,} values, such as 0.1, 0.2.")
    axis = Axis(key, tuple(values))
    if len(set(labels := axis.labels)) < len(labels):
        twice = next(label for label in labels if labels.count(label) > 1)
        raise SettingError(key, f"{twice} is listed twice. Remove one, or write decimals like 0.5.")
    return axis


def check_plan(plan: Plan) -> None:
    """Refuse a setting that can take none of its values, or whose values would all do the same.

    Any other fault fails only the cells that have it.
    """
    for axis in plan.axes:
        _check_axis(plan, axis)
        if not axis.key.endswith(("task", "agent")):
            _check_read(plan, axis.key)


def check_fixed(plan: Plan, keys: Iterable[str]) -> None:
    """Refuse a change to every cell that the sweep overrules, or that none of them notices."""
    for key in keys:
        if any(axis.key == key for axis in plan.axes):
            raise SettingError(key, "It is also varied. Give it in only one place.")
        _check_read(plan, key)


def _check_read(plan: Plan, key: str) -> None:
    """Refuse a setting that no cell reads, with any of the agents and tasks."""
    projects = []
    for context in _contexts(plan, None):
        with suppress(SettingError):  # Those cells fail, or pass over another agent's setting.
            project = varied(plan.project, context)
            if ":" not in project.path_of(key)[0]:  # A varied parameter may switch another on.
                projects.append(project)
    if projects:
        check_used(projects, [key], *_WORK[plan.of])


def _check_axis(plan: Plan, axis: Axis) -> None:
    """Check one setting. It stops at the first proof, as each value may mean reading the model."""
    faults, is_usable = [], False
    for context in _contexts(plan, axis):
        first = None
        for value in axis.values:
            try:
                in_use = _in_use(varied(plan.project, context | {axis.key: value}), plan.of)
            except SettingError as error:
                faults.append(error)
                continue
            if len(axis.values) == 1 or first not in (None, in_use):
                return
            first, is_usable = in_use, True
    if not is_usable:
        raise faults[0]
    if not faults:
        problem = f"It would change nothing in this sweep of {plan.of}."
        raise SettingError(axis.key, f"{problem} Vary a setting that is in use.")


def _contexts(plan: Plan, axis: Axis | None) -> Iterator[dict[str, Any]]:
    """Yield each agent on each task, since these decide what a short key such as `alpha` means."""
    others = [a for a in plan.axes if a is not axis and a.key.endswith(("task", "agent"))]
    return map(dict, product(*([(a.key, value) for value in a.values] for a in others)))


def _in_use(project: Project, of: Kind) -> object:
    """Return a project's settings without those of the other agents and tasks."""
    settings = dict(project.settings)
    settings["tasks"] = [settings["tasks"].get(name) for name in stage_names(project)]
    settings["agents"] = project.agent_settings
    if of == "participants":  # The model's own rules choose.
        settings |= {"agents": None, "training": project.task_name}
    elif of == "training":
        del settings["experiment"]
    return settings
