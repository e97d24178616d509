"""The screens that a script shows, as a task."""

import re
from collections.abc import Mapping
from statistics import mode
from typing import Any

from workbench.engine.motor.keyboard import KEYS
from workbench.engine.vision.features import centred
from workbench.engine.vision.module import COLORS
from workbench.errors import SettingError
from workbench.exchange.pyactr.parameters import finite
from workbench.exchange.pyactr.spelling import visible
from workbench.exchange.pyactr.stand_in import Environment, Simulation
from workbench.settings import validate
from workbench.tasks.table import TableTask

_LONGEST_S = 86_400


def task_of(simulation: Simulation, remarks: list[str]) -> TableTask | None:
    if simulation.process is None:
        return None
    try:
        if getattr(simulation.process, "__func__", None) is not Environment.environment_process:
            raise ValueError("they come from a Python function of the script's own")
        return validate(TableTask, _settings(remarks, **simulation.display))
    except (ValueError, TypeError, LookupError, AttributeError, SettingError) as error:
        cause = "each needs a text and a position" if isinstance(error, LookupError) else error
        remarks.append(f"The stimuli are left out ({cause}). Give the project a task.")
        return None


def is_one_object(text: str) -> bool:
    """Return whether ACT-R sees a text as one object: a run of letters and digits, or of marks."""
    return bool(re.fullmatch(r"\s*([^\W_]*|([^\w\s]|_)*)\s*", text))


def _settings(
    remarks: list[str], stimuli: Any, triggers: Any = "", times: Any = 1, start_time: Any = 0
) -> dict[str, Any]:
    shown = [stimuli] if isinstance(stimuli, Mapping) else list(stimuli)
    keys = [_keys(each) for each in ([triggers] if isinstance(triggers, str) else triggers or [""])]
    lengths = [finite(time) for time in (times if hasattr(times, "__iter__") else [times])]
    count = max(len(shown), len(keys))
    shown, keys = _for_each(shown, count), _for_each(keys, count)
    lengths = [length if length < _LONGEST_S else 0 for length in _for_each(lengths, count)]
    places = [_position(item) for items in shown for item in items.values()]
    centre, timeout = mode(places or [(320, 180)]), mode(lengths)
    screens = []
    for items, ending, length in zip(shown, keys, lengths, strict=True):
        first, *others = [_item(item, centre) for item in items.values()] or [{}]
        screens.append(
            first
            | ({"also": others} if others else {})
            | ({"key": ending[0]} if len(ending) == 1 else {})
            | ({"timeout": length} if length != timeout else {})
        )
    if any(not str(item["text"]).strip() for items in shown for item in items.values()):
        remarks.append(
            "pyactr sees a blank text as an object, and ACT-R sees nothing there. So a space is"
            " written ␣ and an empty text ∅, on the screens and in the model."
        )
    any_key = any(len(ending) > 1 for ending in keys)
    if any_key:
        remarks.append(
            "Several keys could end a screen in the script. Here any key ends any screen."
        )
    return {
        "screens": screens,
        "advance": "any-key" if any_key else "correct-key",
        "timeout": timeout,
        "centre_x": centre[0],
        "centre_y": centre[1],
    }


def _for_each(row: list[Any], count: int) -> list[Any]:
    if len(row) != 1 and len(row) < count:
        raise ValueError("the lists of stimuli, triggers and times differ in length")
    return (row * count)[:count] if len(row) == 1 else row[:count]


def _keys(trigger: Any) -> list[str]:
    """Return a trigger's keys, without those that the keyboard lacks and so cannot press."""
    names = [trigger] if isinstance(trigger, str) else trigger
    return sorted({str(name).lower() for name in names} & KEYS.keys())


def _position(item: Mapping[str, Any]) -> tuple[int, int]:
    return round(item["position"][0]), round(item["position"][1])


def _item(item: Mapping[str, Any], centre: tuple[int, int]) -> dict[str, Any]:
    """A script gives the centre of a text, and a task its corner."""
    text, position, colour = (
        visible(str(item["text"])),
        _position(item),
        str(item.get("color")).lower(),
    )
    corner = dict(zip("xy", centred(text, *position), strict=True)) if position != centre else {}
    return {"text": text} | corner | ({"color": colour} if colour in COLORS.split() else {})
