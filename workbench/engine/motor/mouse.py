"""The mouse's place on the desk, and the geometry of pointing with its cursor."""

from math import atan2, cos, dist, pi, radians, sin, tan
from typing import Final, NamedTuple

from workbench.engine.clock import ms
from workbench.engine.module import Core
from workbench.engine.motor.movements import Movement, reached, resting
from workbench.engine.vision.features import eye_distance, visual_angle
from workbench.errors import SimulationError
from workbench.language.values import NUMBERS, Slots, Value

ON_MOUSE: Final = resting("RIGHT", "MOUSE", 28, 2)
BUTTONS: Final = {cell: finger for finger, cell in ON_MOUSE.fingers.items()}

_NOISE_PER_WIDTH: Final = 1 / 7.8  # With this logistic scale, 96% of moves end on the target.
_STEP_MS: Final = 50
_MOST_STEPS: Final = 100_000
_THINNEST, _LONGEST = 1e-9, 1e12  # Pixels.


class Point(NamedTuple):
    """In pixels. `z` is the distance from the eyes."""

    x: Value  # Compiled code would turn a whole number into a float.
    y: Value
    z: Value


def _is_length(value: Value) -> bool:
    return type(value) in NUMBERS and abs(value) <= _LONGEST


def point_of(location: Slots | None) -> Point | None:
    values = [(location or {}).get(slot) for slot in ("SCREEN-X", "SCREEN-Y", "DISTANCE")]
    return Point._make(values) if all(map(_is_length, values)) else None


class Cursor:
    def __init__(self, core: Core) -> None:
        self._params, self._random = core.params, core.random
        self._distance = eye_distance(core.params)
        # ACT-R rounds the distance of what is seen, but not that of the hand's own movements.
        self._exact_distance = core.params.viewing_distance * core.params.pixels_per_inch
        self._origin = Point(0, 0, self._distance)
        self.reset()

    def reset(self) -> None:
        # The next move is planned from where the last prepared one will end.
        self.position = self.heading_for = self._origin

    def place(self, x: Value, y: Value) -> None:
        self.position = self.heading_for = Point(x, y, self._distance)

    def aim(self, hand: str, goal: Point, target: Slots) -> Movement:
        """Plan a move to a point in a target."""
        start = self.heading_for
        width = self._approach_width(target, _direction(start, goal))
        if not width:  # As for a line. The move then has no noise.
            width = self._params.default_target_width
        elif self._params.cursor_noise:
            miss = self._random.noise(self._pixels(width) * _NOISE_PER_WIDTH)
            goal = Point(*reached(goal[:2], miss, pi * self._random.uniform()), goal.z)
        r = visual_angle(dist(start[:2], goal[:2]), self._exact_distance)
        return Movement("CURSOR-PLY", hand, "", r, _direction(start, goal), width, goal)

    def path(self, movement: Movement, total_ms: int) -> list[tuple[int, Point]]:
        """When the cursor is seen where. Steps on the way follow a minimum-jerk curve."""
        start, steps, interval = self.position, [], self._params.incremental_mouse_moves
        step_ms = _STEP_MS if interval is True else ms(interval)
        count = round(total_ms / step_ms) if step_ms else 0
        if count > _MOST_STEPS:
            raise SimulationError(
                f"A cursor move would take {count} steps. Raise :incremental-mouse-moves."
            )
        for n in range(1, count):
            t = n * step_ms / total_ms
            covered = self._pixels(movement.r * t**3 * (10 - 15 * t + 6 * t**2))
            point = Point(*reached(start[:2], covered, movement.theta), start.z)
            steps.append((n * step_ms, point))
        return [*steps, (total_ms, movement.goal)]

    def _approach_width(self, target: Slots, theta: float) -> float:
        """The angle of the line through a rectangle's centre, in the direction of the move."""
        sides: list[Value] = [target.get("WIDTH"), target.get("HEIGHT")]
        if not all(_is_length(side) and side >= 0 for side in sides):
            return self._params.default_target_width
        if min(sides) <= _THINNEST:
            return visual_angle(sides[0], self._distance) if abs(sin(theta)) < _THINNEST else 0.0
        chord = 1 / max(abs(cos(theta)) / sides[0], abs(sin(theta)) / sides[1])
        return visual_angle(chord, self._distance)

    def _pixels(self, angle: float) -> int:
        return round(2 * self._exact_distance * tan(radians(angle / 2)))


def _direction(start: Point, goal: Point) -> float:
    return atan2(goal.y - start.y, goal.x - start.x)
