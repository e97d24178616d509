"""Hearing and speech as a task meets them. Their traces are among the conformance cases."""

import pytest

from workbench.engine import Simulation, check_model, compile_model
from workbench.engine.audio.module import Audio
from workbench.engine.speech import Speech
from workbench.errors import SimulationError
from workbench.language.values import Text

LISTEN = "(p attend =aural-location> - location self ==> +aural> event =aural-location)"
ECHO = "(p echo =aural> content =word ==> +vocal> cmd {} string =word)"


def simulation_of(rules):
    return Simulation(compile_model(f"(define-model ears {rules})"))


@pytest.mark.parametrize(
    ("method", "arguments", "kind", "content", "heard_at"),
    [
        ("new_tone_sound", (440, 0.1), "TONE", 440, 1.385),
        ("new_digit_sound", (7,), "DIGIT", 7, 1.85),
        ("new_word_sound", ("elephant", 2), "WORD", Text("elephant"), 2.6),
    ],
)
def test_a_task_makes_a_sound_during_a_run(method, arguments, kind, content, heard_at):
    simulation = simulation_of(LISTEN)
    simulation.clock.after(1000, lambda _: getattr(simulation.module(Audio), method)(*arguments))
    simulation.run(10)
    heard = {"KIND": kind, "CONTENT": content, "EVENT": "AUDIO-EVENT0"}
    assert (simulation.contents()["AURAL"], simulation.time) == (heard, heard_at)


@pytest.mark.parametrize(
    ("command", "devices", "expected"),
    [("speak", {"MICROPHONE"}, ["Hello"]), ("speak", (), []), ("subvocalize", {"MICROPHONE"}, [])],
)
def test_a_microphone_hears_only_what_is_said_aloud(command, devices, expected):
    simulation = simulation_of(f'(new-word-sound "Hello") {LISTEN} {ECHO.format(command)}')
    simulation.core.devices.update(devices)
    said = []
    simulation.module(Speech).on_speech = said.append
    simulation.run(10)
    assert said == expected


def test_a_reset_forgets_a_tasks_sounds():
    simulation = simulation_of("(p find ?aural-location> buffer empty ==> +aural-location>)")
    simulation.module(Audio).new_tone_sound(440, 5)
    simulation.run(1)
    assert "AURAL-LOCATION" in simulation.contents()
    simulation.reset()
    simulation.run(1)
    assert "AURAL-LOCATION" not in simulation.contents()


@pytest.mark.parametrize(("duration", "onset"), [(-1, 0), (1, -1), (float("inf"), 0)])
def test_an_impossible_sound_is_refused(duration, onset):
    with pytest.raises(SimulationError):
        simulation_of("").module(Audio).new_tone_sound(440, duration, onset)


@pytest.mark.parametrize(
    "text",
    [
        "(p sing ==> +vocal> cmd sing)",
        "(p ask ?aural> last-command none ==> +aural> cmd clear)",
        '(register-articulation-time "x" 1)',
        "(sgp :aural-loc-hook choose)",
    ],
)
def test_what_is_not_supported_is_refused_before_the_run(text):
    assert check_model(f"(define-model ears {text})").has_errors
