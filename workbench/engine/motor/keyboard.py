"""Which finger presses each key from the home row, and how far it must reach."""

from typing import NamedTuple


class Stroke(NamedTuple):
    """A punch straight down, or with a distance `r` in keys and a direction, a peck-recoil."""

    key: str
    hand: str
    finger: str
    r: float = 0
    theta: float = 0


_FINGERS = [("LEFT", finger) for finger in ("PINKIE", "RING", "MIDDLE", "INDEX")]
_FINGERS += [("RIGHT", finger) for _, finger in reversed(_FINGERS)]
_ROWS = {"asdfjkl;": (0, 0), "qweruiop": (1, -1.57), "zxcvm,./": (1, 1.57), "12347890": (2, -1.57)}
_REACHES: dict[tuple[str, str], dict[str, tuple[float, float]]] = {
    ("LEFT", "THUMB"): {"space": (0, 0)},
    ("LEFT", "INDEX"): {"g": (1, 0), "t": (1.41, -0.79), "b": (1.41, 0.79), "5": (2.24, -1.11)},
    ("RIGHT", "INDEX"): {"h": (1, 3.14), "y": (1.41, -2.36), "n": (1.41, 2.36), "6": (2.24, -2.03)},
    ("LEFT", "PINKIE"): {"tab": (1.41, -2.36), "shift": (1.41, 2.36), "`": (2.24, -2.03)},
    ("RIGHT", "PINKIE"): {
        "'": (1, 0), "return": (2, 0), "[": (1.41, -0.78), "]": (2.24, -0.46),
        "\\": (3.16, -0.32), "-": (2.24, -1.11), "=": (2.83, -0.78), "delete": (3.6, -0.59),
    },
}  # fmt: skip

KEYS = {
    key: Stroke(key, *finger, *reach)
    for row, reach in _ROWS.items()
    for key, finger in zip(row, _FINGERS, strict=True)
} | {
    key: Stroke(key, *finger, *reach)
    for finger, reaches in _REACHES.items()
    for key, reach in reaches.items()
}
