"""The parameters of the motor module."""

from typing import Annotated

from pydantic import Field

from workbench.engine.parameters import LARGEST, ParameterGroup, seconds
from workbench.settings import setting

Interval = Annotated[float, Field(ge=0.001, le=LARGEST)]


class MotorParameters(ParameterGroup):
    motor_feature_prep_time: float = seconds(
        0.05, "Movement preparation", "Time to prepare each feature of a movement."
    )
    motor_initiation_time: float = seconds(0.05, "Movement initiation", "Time to start moving.")
    motor_burst_time: float = seconds(0.05, "Movement burst", "Shortest time of a stroke.")
    key_closure_time: float = seconds(0.01, "Key closure", "From touching a key to its signal.")
    peck_fitts_coeff: float = seconds(0.075, "Peck coefficient", "b of Fitts's law for fingers.")
    min_fitts_time: float = seconds(0.1, "Shortest aimed movement", "The floor of Fitts's law.")
    needs_mouse: bool | str = setting(
        False, "Mouse", "Give the model a mouse with a task's screen. A colour counts as t."
    )
    cursor_fitts_coeff: float = seconds(0.1, "Cursor coefficient", "b of Fitts's law for a hand.")
    default_target_width: float = setting(
        1.0, "Target width", "Width of a target that has no size.", "°", ge=0.001, lt=180
    )
    cursor_noise: bool = setting(False, "Cursor noise", "Miss the centre of a target a little.")
    incremental_mouse_moves: bool | Interval = setting(
        False, "Cursor steps", "Move the cursor in steps this far apart. t means 0.05.", "s"
    )
