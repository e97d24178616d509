"""How a model parameter is declared."""

from typing import Any

from pydantic import ConfigDict

from workbench.settings import Settings, setting

LARGEST = 1e6


class ParameterGroup(Settings):
    """The field `visual_num_finsts` is the parameter `:visual-num-finsts`."""

    model_config = ConfigDict(strict=True)  # Or `t` would pass for the number 1.


def seconds(default: float, title: str, description: str) -> Any:
    return setting(default, title, description, "s", ge=0, le=LARGEST)


def number(default: float | None, title: str, description: str, **limits: float) -> Any:
    lowest = {} if "gt" in limits else {"ge": -LARGEST}
    highest = {} if "lt" in limits else {"le": LARGEST}
    return setting(default, title, description, **(lowest | highest | limits))  # type: ignore[arg-type]
