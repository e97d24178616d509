"""Where hands can be, the movements that they make, and what those cost."""

from functools import lru_cache
from math import cos, log2, pi, sin
from typing import Final, NamedTuple, TypeAlias

from workbench.language.values import Value, single

Cell: TypeAlias = tuple[int, int]  # On the desk, in key widths: rightwards, then towards the body.

HANDS: Final = ("LEFT", "RIGHT")
FINGERS: Final = ("INDEX", "MIDDLE", "RING", "PINKIE", "THUMB")
FINGER_STYLES: Final = ("PUNCH", "PECK", "PECK-RECOIL")
# How many features describe a movement of each style, the style itself included. Styles with the
# same number count as one in preparation.
_FEATURES: Final = {"PUNCH": 3, "PECK": 5, "PECK-RECOIL": 5, "HAND-PLY": 4, "CURSOR-PLY": 4}


class Posture(NamedTuple):
    """One hand at rest."""

    device: str
    cell: Cell
    fingers: dict[str, Cell]


class Movement(NamedTuple):
    """`r` and `width` are in keys, or for the cursor in degrees. `theta` is in radians."""

    style: str
    hand: str
    finger: str = ""
    r: float = 0
    theta: float = 0
    width: float = 1
    goal: Value = None  # The hand's new posture, or the cursor's new position.


def resting(hand: str, device: str, x: int, y: int) -> Posture:
    """A hand with its index finger at x, y and the others as on the home row."""
    outwards = 1 if hand == "RIGHT" else -1
    fingers = {finger: (x + outwards * n, y) for n, finger in enumerate(FINGERS)}
    return Posture(device, (x, y), fingers | {"THUMB": (x - outwards, y + 2)})


@lru_cache(maxsize=256)
def reached(start: tuple[float, float], r: float, theta: float) -> Cell:
    """The nearest whole point. Halfway between two, ACT-R's 32-bit floats decide."""
    return round(single(start[0] + r * cos(theta))), round(single(start[1] + r * sin(theta)))


def fitts_time(coefficient: float, distance: float, width: float, shortest: float) -> float:
    return max(shortest, coefficient * log2(distance / width + 0.5))


def features_to_prepare(last: Movement | None, movement: Movement) -> int:
    """A change of style, hand or finger means preparing that feature and all below it."""
    features = _FEATURES[movement.style]
    if last is None or _FEATURES[last.style] != features:
        if movement.style in FINGER_STYLES:  # `prepare` may leave these two open.
            return features - (not movement.hand) - (not movement.finger)
        return features
    if last.hand != movement.hand:
        return features - 1
    if last.finger != movement.finger:
        return features - 2
    turn = abs(last.theta - movement.theta)
    return (abs(last.r - movement.r) >= 2) + (min(turn, 2 * pi - turn) >= pi / 4)
