"""Where the keys are, and how a touch typist presses each one."""

from math import atan2, hypot
from typing import NamedTuple

from workbench.engine.motor.movements import Cell, Movement, Posture, resting

# From the top row down. A wide key appears once for each cell that it covers, and ~ is a gap.
_ROWS = (
    "ESC ~ F1 f2 f3 f4 ~ F5 f6 f7 f8 ~ F9 f10 f11 f12 ~ f13 f14 f15",
    "",
    "` 1 2 3 4 5 6 7 8 9 0 - = delete ~ help home pageup ~ clear keypad-= keypad-/ keypad-*",
    "tab q w e r t y u i o p [ ] \\ ~ forward-delete end pagedown ~"
    " keypad-7 keypad-8 keypad-9 keypad--",
    "caps-lock a s d f g h j k l ; ' return return ~ ~ ~ ~ ~ keypad-4 keypad-5 keypad-6 keypad-+",
    "shift z x c v b n m , . / right-shift right-shift right-shift ~ ~ up-arrow ~ ~"
    " keypad-1 keypad-2 keypad-3 enter",
    f"control option command {'space ' * 8} right-command right-option right-control ~"
    " left-arrow down-arrow right-arrow ~ keypad-0 keypad-0 keypad-. enter",
)
LAYOUT: dict[Cell, str] = {
    (x, y): key for y, row in enumerate(_ROWS) for x, key in enumerate(row.split()) if key != "~"
}
LAST_CELL = max(LAYOUT)

HOME = {"LEFT": resting("LEFT", "KEYBOARD", 4, 4), "RIGHT": resting("RIGHT", "KEYBOARD", 7, 4)}
KEYPAD = Posture(
    "KEYBOARD",
    (19, 4),
    {"INDEX": (19, 4), "MIDDLE": (20, 4), "RING": (21, 4), "PINKIE": (22, 5), "THUMB": (19, 6)},
)

_ALIASES = {
    "backquote": "`", "hyphen": "-", "equal": "=", "left-bracket": "[", "right-bracket": "]",
    "backslash": "\\", "semicolon": ";", "quote": "'", "comma": ",", "period": ".", "dot": ".",
    "slash": "/", "newline": "return", "left-shift": "shift", "left-control": "control",
    "left-option": "option", "left-command": "command", "keypad-minus": "keypad--",
    "keypad-plus": "keypad-+", "keypad-period": "keypad-.",
}  # fmt: skip


class Stroke(NamedTuple):
    """The movement presses its key only if the hand starts from this posture."""

    movement: Movement
    posture: Posture


def _strokes(hand: str, posture: Posture, **keys_by_finger: str) -> dict[str, Stroke]:
    return {
        key: Stroke(_stroke(hand, finger.upper(), posture, key), posture)
        for finger, keys in keys_by_finger.items()
        for key in keys.split()
    }


def _stroke(hand: str, finger: str, posture: Posture, key: str) -> Movement:
    """Go to the key's nearest cell. ACT-R knows distance and direction to two decimals."""
    x, y = posture.fingers[finger]
    cells = (cell for cell, name in LAYOUT.items() if name == key)
    r, theta = min((hypot(i - x, j - y), atan2(j - y, i - x)) for i, j in cells)
    if not r:
        return Movement("PUNCH", hand, finger)
    r, theta = _IRREGULAR.get(key, (round(r, 2), round(theta, 2)))
    return Movement("PECK-RECOIL", hand, finger, r, theta)


# ACT-R rounds these the other way.
_IRREGULAR = {
    "[": (1.41, -0.78),
    "=": (2.83, -0.78),
    "right-shift": (1.41, 0.78),
    "delete": (3.6, -0.59),
    "right-option": (2.83, 0.78),
    "right-control": (3.6, 0.59),
}

# The keys that can be pressed from the home row, under the names that `on_key` gives them.
KEYS = _strokes(
    "LEFT",
    HOME["LEFT"],
    index="4 5 r t f g v b",
    middle="3 e d c",
    ring="2 w s x command",
    pinkie="` 1 tab q caps-lock a shift z control option",
    thumb="space",
) | _strokes(
    "RIGHT",
    HOME["RIGHT"],
    index="6 7 y u h j n m",
    middle="8 i k ,",
    ring="9 o l .",
    pinkie="0 - = delete p [ ] \\ ; ' return / right-shift right-command right-option"
    " right-control",
)

# Every name that `press-key` takes.
STROKES = KEYS | _strokes(
    "RIGHT",
    KEYPAD,
    index="clear keypad-7 keypad-4 keypad-1",
    middle="keypad-= keypad-8 keypad-5 keypad-2",
    ring="keypad-/ keypad-9 keypad-6 keypad-3 keypad-.",
    pinkie="keypad-* keypad-- keypad-+ enter",
    thumb="keypad-0",
)
STROKES |= {alias: STROKES[key] for alias, key in _ALIASES.items()}
