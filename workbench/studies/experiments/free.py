"""The parameters that a fit may change."""

from workbench.engine.parameters import Parameters
from workbench.engine.parameters.reading import parameter_name
from workbench.errors import SettingError
from workbench.project import Project
from workbench.tasks.experiment import Free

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


def check_free(project: Project) -> None:
    """Each must exist, be listed once, and take any number within its bounds."""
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


def candidates(project: Project) -> list[str]:
    """What might be fitted, the likeliest first. Any other setting may be named too."""
    numbers = [
        parameter_name(name)
        for name, field in Parameters.model_fields.items()
        if field.annotation in (float, float | None)
    ]
    rules = [rule.name.lower() for rule in project.checked().model.productions]
    of_rules = [f"{rule}:{name}" for rule in rules for name in ("u", "reward", "at")]
    return list(dict.fromkeys([*USUAL_BOUNDS, "reward_right", "reward_wrong", *numbers, *of_rules]))


def with_usual_bounds(project: Project, name: str) -> Free:
    """Bounds to start from, which take in its present value."""
    value = present_value(project, name)
    around = sorted((value / 2, value * 2)) if value else (0.0, 10.0)
    low, high = USUAL_BOUNDS.get(name.lower(), around)
    return Free(name=name, low=min(low, value or low), high=max(high, value or high))
