"""Settings that most agents have, each with a default of its own."""

from typing import Any

from workbench.settings import setting


def learning_rate(default: float) -> Any:
    return setting(default, "Learning rate", "The step towards each target.", gt=0, le=1)


def discount(default: float = 0.95) -> Any:
    return setting(default, "Discount", "The weight of the next step's value.", ge=0, le=1)


def last_epsilon(default: float) -> Any:
    return setting(default, "Last epsilon", "What that chance falls to.", ge=0, le=1)
