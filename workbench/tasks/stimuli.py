"""A screen's text and extra columns, as things that a model can see."""

from collections.abc import Collection, Mapping
from typing import Any

from workbench.engine.vision.features import Feature, text_features
from workbench.language.model import Model
from workbench.language.values import Slots, Text
from workbench.tasks.screens import Screen
from workbench.tasks.task import ModelTask


def symbolic_slots(model: Model) -> frozenset[str]:
    """The slots of what is seen that rules compare with bare words, not with strings."""
    return frozenset(
        test.slot
        for rule in model.productions
        for clause in rule.clauses
        if clause.buffer in ("VISUAL", "VISUAL-LOCATION")
        for test in clause.tests
        if type(test.slot) is str and type(test.value) is str
    )


def features_of(
    task: ModelTask, screen: Screen, eye_distance: int, symbolic: Collection[str] = ()
) -> list[Feature]:
    features = []
    for item, (text, x, y, color) in zip((screen, *screen.also), task.layout(screen), strict=True):
        words = text_features(text, x, y, color.upper(), eye_distance)
        if extra := _slots(item.slots, symbolic):
            words = [
                Feature(w.kind, w.location | extra, w.content | extra, w.traits | extra)
                for w in words
            ]
        features += words
    return features


def _slots(columns: Mapping[str, Any], symbolic: Collection[str]) -> Slots:
    slots: Slots = {}
    for name, value in columns.items():
        slot = name.upper()
        if not isinstance(value, str):
            slots[slot] = value
        elif value and slot not in symbolic:
            slots[slot] = Text(value)
        elif value.upper() not in ("", "NIL"):
            slots[slot] = value.upper()
    return slots
