"""The parameters of the motor module."""

from workbench.engine.parameters.declaration import ParameterGroup, seconds


class MotorParameters(ParameterGroup):
    motor_feature_prep_time: float = seconds(
        0.05, "Movement preparation", "Time to prepare each feature of a movement."
    )
    motor_initiation_time: float = seconds(0.05, "Movement initiation", "Time to start moving.")
    motor_burst_time: float = seconds(0.05, "Movement burst", "Shortest time of a stroke.")
    key_closure_time: float = seconds(0.01, "Key closure", "From touching a key to its signal.")
    peck_fitts_coeff: float = seconds(0.075, "Peck coefficient", "b of Fitts's law for fingers.")
    min_fitts_time: float = seconds(0.1, "Shortest aimed movement", "The floor of Fitts's law.")
