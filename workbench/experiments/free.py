"""The parameters that a fit may change, and their bounds."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic.fields import FieldInfo

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name, source_buffer
from workbench.engine.procedural.parameters import RuleParameters
from workbench.errors import SettingError
from workbench.project import Project
from workbench.settings import Bounds, Settings, usual_range
from workbench.tasks.experiment import FreeParameter
from workbench.tasks.task import ModelTask

Free: TypeAlias = Mapping[str, Bounds] | Sequence[str]

_OFTEN_FITTED = ":lf :le :rt :ans :bll :mas :mp :egs :alpha :dat".split()
_DIGITS = 4  # Of a parameter's range, in a fitted value.
_REACH = 5.0  # To either side of a parameter that may be negative, and has no usual range.
_OF_RULES = {"u": "A Rule's Utility", "reward": "A Rule's Reward", "at": "A Rule's Time"}
_MOST_RULES = 100  # That are offered. Any may be named.


def check_free(project: Project) -> None:
    """Refuse a free parameter that does not exist, is listed twice, or cannot span its bounds."""
    listed = project.settings.experiment.free
    for number, free in enumerate(listed):
        key, middle = f"experiment.free.{number}", free.low + (free.high - free.low) * 0.3711
        try:
            *_, changed = [project.changed({free.name: v}) for v in (free.low, free.high, middle)]
        except SettingError as error:
            problem = f"{free.name} cannot be fitted from {free.low:g} to {free.high:g}."
            raise SettingError(key, f"{problem} {error.problem}") from None
        for other in (earlier.name for earlier in listed[:number]):
            if changed.value_of(other) != project.value_of(other):
                raise SettingError(key, f"{free.name} is the same as {other}. Remove one.")


def present_value(project: Project, name: str) -> float | None:
    value = project.value_of(name)
    return float(value) if type(value) in (int, float) else None


def can_widen(project: Project, free: FreeParameter, bound: float) -> bool:
    """Return whether a parameter may take values beyond one of its bounds."""
    least, most = _limits(_declaration(project, free.name))
    return bound > least if bound == free.low else bound < most


def values_at(free: Sequence[FreeParameter], point: Iterable[float]) -> dict[str, float]:
    """Return the parameters' values at a point of the unit cube, rounded and within the bounds."""
    values = {}
    for each, share in zip(free, map(float, point), strict=True):
        low, high = each.low, each.high
        digits = _DIGITS - math.floor(math.log10(high - low))
        values[each.name] = min(max(round(low + share * (high - low), digits), low), high)
    return values


def candidates(project: Project) -> dict[str, dict[str, str]]:
    """Return the names that might be fitted, with their titles, in groups."""
    numbers = {parameter_name(name): title for name, title in _numbers(Parameters).items()}
    rules = [rule.name.lower() for rule in project.checked().model.productions[:_MOST_RULES]]
    return {
        "": {name: numbers.pop(name) for name in _OFTEN_FITTED},
        "Other Parameters": numbers,
        "Task": _numbers(ModelTask),
        **{title: {f"{rule}:{name}": "" for rule in rules} for name, title in _OF_RULES.items()},
    }


def title_of(project: Project, name: str) -> str:
    """Return a parameter's name in words, or nothing if the project has no such parameter."""
    try:
        field = _declaration(project, name)
    except SettingError:
        return ""
    return (field.title or "") if field else ""


def label_of(project: Project, name: str) -> str:
    """Return a parameter's title with its name, such as "Decay (:bll)"."""
    return f"{title} ({name})" if (title := title_of(project, name)) else name


def _numbers(kind: type[Settings]) -> dict[str, str]:
    fields = kind.model_fields.items()
    return {name: f.title or "" for name, f in fields if f.annotation in (float, float | None)}


def with_usual_bounds(project: Project, name: str) -> FreeParameter:
    """Return a free parameter with bounds that suit it, and take in its present value."""
    field, value = _declaration(project, name), present_value(project, name) or 0.0
    least, most = _limits(field)
    if usual := field and usual_range(field):
        low, high = usual
    elif most - least <= 1:
        low, high = least, most
    elif least >= 0:
        low, high = (value / 4, value * 4) if value else (least, 1.0)
    else:
        low, high = -_REACH, _REACH
    if value and not low <= value <= high:
        around = (value / 2, value * 2) if low >= 0 else (value - _REACH, value + _REACH)
        low, high = min(low, *around), max(high, *around)
    return FreeParameter(name=name, low=max(low, least), high=min(high, most))


def with_free(project: Project, free: Free | None) -> Project:
    """Return the project with these free parameters.

    One without bounds keeps those that it has in the project, or else gets its usual ones.
    """
    if free is None:
        return project
    names = [free] if isinstance(free, str) else free
    given = names if isinstance(names, Mapping) else dict.fromkeys(names)
    own = {each.name.lower(): each for each in project.settings.experiment.free}
    listed: list[Any] = []
    for name, bounds in given.items():
        if bounds is None:
            listed.append(own.get(name.lower()) or with_usual_bounds(project, name))
        elif isinstance(bounds, Collection) and len(bounds) == 2:
            listed.append(dict(zip(("name", "low", "high"), (name, *bounds), strict=True)))
        else:
            raise SettingError("free", f"{name} needs two bounds. Write them like (0.1, 2).")
    check_free(project := project.changed(free=listed))
    return project


def _declaration(project: Project, name: str) -> FieldInfo | None:
    *groups, last = project.path_of(name)
    rule, is_parameter, own = last.lower().replace("-", "_").rpartition(":")
    if source_buffer(last.upper()):
        return Parameters.model_fields["sources"]
    if is_parameter:
        return (RuleParameters if rule else Parameters).model_fields.get(own)
    group: Any = project.settings
    for part in groups:
        group = dict(group).get(part, project.task)  # A project may have no task yet.
    return type(group).model_fields.get(last)


def _limits(field: FieldInfo | None) -> tuple[float, float]:
    """Return the least and the greatest value that a declaration allows."""
    return _limit(field, "ge", "gt", -math.inf), _limit(field, "le", "lt", math.inf)


def _limit(field: FieldInfo | None, closed: str, opened: str, otherwise: float) -> float:
    for limit in field.metadata if field else ():
        if hasattr(limit, closed):
            return getattr(limit, closed)
        if hasattr(limit, opened):
            return getattr(limit, opened) - math.copysign(1e-3, otherwise)
    return otherwise


def latin_hypercube(count: int, dimensions: int, random: Generator) -> NDArray[Any]:
    """Return points of the unit cube, one in each of `count` equal parts of every dimension.

    scipy.stats has this too, but takes longer to import than many a fit takes.
    """
    within = random.uniform(size=(count, dimensions))
    parts = np.column_stack([random.permutation(count) for _ in range(dimensions)])
    return (parts + 1 - within) / count
