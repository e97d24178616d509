"""The parameters that a fit may change."""

from workbench.engine import Parameters
from workbench.engine.parameters import parameter_name
from workbench.errors import SettingError
from workbench.project import Project
from workbench.settings import Settings
from workbench.tasks.experiment import FreeParameter
from workbench.tasks.task import ModelTask

# The bounds that are offered for the parameters most often fitted.
USUAL_BOUNDS = {
    ":lf": (0.01, 2.0),
    ":le": (0.05, 2.0),
    ":rt": (-5.0, 2.0),
    ":ans": (0.05, 1.0),
    ":bll": (0.1, 0.9),
    ":mas": (0.5, 5.0),
    ":mp": (0.1, 5.0),
    ":egs": (0.05, 5.0),
    ":alpha": (0.01, 1.0),
    ":dat": (0.01, 0.1),
}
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


def candidates(project: Project) -> dict[str, dict[str, str]]:
    """Return the names that might be fitted, with their titles, in groups."""
    numbers = {parameter_name(name): title for name, title in _numbers(Parameters).items()}
    rules = [rule.name.lower() for rule in project.checked().model.productions[:_MOST_RULES]]
    return {
        "": {name: numbers.pop(name) for name in USUAL_BOUNDS},
        "Other Parameters": numbers,
        "Task": _numbers(ModelTask),
        **{title: {f"{rule}:{name}": "" for rule in rules} for name, title in _OF_RULES.items()},
    }


def _numbers(kind: type[Settings]) -> dict[str, str]:
    fields = kind.model_fields.items()
    return {name: f.title or "" for name, f in fields if f.annotation in (float, float | None)}


def with_usual_bounds(project: Project, name: str) -> FreeParameter:
    """Return a free parameter with bounds to start from, which take in its present value."""
    value = present_value(project, name)
    around = sorted((value / 2, value * 2)) if value else (0.0, 10.0)
    low, high = USUAL_BOUNDS.get(name.lower(), around)
    return FreeParameter(name=name, low=min(low, value or low), high=max(high, value or high))
