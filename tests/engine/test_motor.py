"""The motor module as a task and a modeller meet it. Its traces are among the conformance cases."""

import pytest

from workbench.engine import Simulation, check_model, compile_model
from workbench.engine.motor.keyboard import KEYS
from workbench.errors import SimulationError

TARGET = "(define-chunks (spot screen-x 120 screen-y 80 distance 1080))"


def model(*requests, setup=""):
    rules = "".join(
        f"(p step-{n} =goal> step {n} ==> =goal> step {n + 1} +manual> {request})"
        for n, request in enumerate(requests)
    )
    return f"(define-model hands (chunk-type task step) {setup} (goal-focus (step 0)) {rules})"


def simulation_of(*requests, setup=""):
    simulation = Simulation(compile_model(model(*requests, setup=setup)))
    simulation.core.devices.update(("KEYBOARD", "MOUSE"))
    return simulation


def keys_pressed(simulation):
    keys = []
    simulation.motor.on_key = keys.append
    simulation.run(100)
    return keys


def test_every_key_reaches_the_task_under_its_own_name():
    requests = ('cmd press-key key "{}"'.format(key.replace("\\", "\\\\")) for key in KEYS)
    assert keys_pressed(simulation_of(*requests)) == list(KEYS)


@pytest.mark.parametrize(("name", "key"), [("comma", ","), ('"Period"', "."), ("7", "7")])
def test_other_names_for_a_key(name, key):
    assert keys_pressed(simulation_of(f"cmd press-key key {name}")) == [key]


def test_a_click_reports_where_the_cursor_is():
    requests = ("cmd click-mouse", "cmd move-cursor loc spot", "cmd click-mouse")
    simulation = simulation_of(
        *requests, setup=f"{TARGET} (start-hand-at-mouse) (set-cursor-position 5 6)"
    )
    clicks = []
    simulation.motor.on_click = lambda x, y: clicks.append((x, y))
    simulation.run(10)
    assert clicks == [(5, 6), (120, 80)]


def test_a_reset_in_mid_movement_puts_the_hands_back():
    peck = "cmd peck hand right finger index r 1 theta 0"
    simulation = simulation_of("cmd press-key key j", peck, "cmd hand-to-mouse")
    simulation.run(1.2)
    simulation.reset()
    assert keys_pressed(simulation) == ["j", "k"]


@pytest.mark.parametrize("request_", ["cmd hand-to-joystick1", "isa point-hand-at-key to-key a"])
def test_an_unsupported_command_is_named_before_the_run(request_):
    (diagnostic,) = check_model(model(request_)).diagnostics
    assert "is not supported" in diagnostic.message


@pytest.mark.parametrize(
    ("requests", "message"),
    [
        (["cmd punch hand up finger ring"], "hand cannot be up"),
        (["cmd punch hand left finger 3"], "finger cannot be 3"),
        (["cmd peck hand left finger ring r -1 theta 0"], "r cannot be -1"),
        (["cmd peck-recoil hand left finger ring r 1 theta up"], "theta cannot be up"),
        (["cmd prepare style ply hand right"], "style cannot be ply"),
        (["cmd prepare style punch hand left", "cmd execute"], "only partly prepared"),
        (["hand-to-joystick1"], "hand-to-joystick1 is not supported"),
    ],
)
def test_an_impossible_movement_stops_the_run_with_a_reason(requests, message):
    with pytest.raises(SimulationError, match=message):
        simulation_of(*requests).run(10)


@pytest.mark.parametrize(("y", "x", "seconds"), [(100, 200, 0.712), (0, 198, 0.565)])
def test_a_line_has_a_width_and_noise_only_along_its_length(y, x, seconds):
    """The numbers are those of ACT-R 7.28."""
    line = f"(define-chunks (thin screen-x 200 screen-y {y} distance 1080 width 50 height 0))"
    setup = f"(sgp :seed (1 0) :cursor-noise t) (start-hand-at-mouse) {line}"
    simulation = simulation_of("cmd move-cursor loc thin", setup=setup)
    simulation.run(5)
    assert (simulation.motor.cursor.position[:2], simulation.time) == ((x, y), seconds)
