"""Vision beyond the conformance traces: colours, lines, the focus, and what is refused."""

import pytest

from workbench.engine import Simulation, compile_model
from workbench.engine.vision.features import centred, text_features
from workbench.engine.vision.items import TextItem
from workbench.engine.vision.screen import Window
from workbench.engine.vision.visicon import position
from workbench.errors import ModelError, SimulationError
from workbench.language.values import Text

ATTEND = "=visual-location> ==> +visual> cmd move-attention screen-pos =visual-location"


def model(*steps, settings=""):
    """Rules that fire in order, each written as `conditions ==> actions`."""
    rules = "".join(
        f"(p rule-{n} =goal> step {n} {step.replace('==>', f'==> =goal> step {n + 1}')})"
        for n, step in enumerate(steps)
    )
    return f"(define-model test (chunk-type task step) {settings} (goal-focus (step 0)) {rules})"


def shown(text, *items):
    simulation = Simulation(compile_model(text))
    simulation.vision.screen.install(window := Window(x=0, y=0))
    window.add(*(TextItem(*item) for item in items))
    return simulation


def test_text_is_cut_into_words_and_punctuation_line_by_line():
    features = text_features("ab, c_d\n\n  two", 100, 100, "RED", 1080)
    assert [(f.content["VALUE"].spelling, *position(f.location)) for f in features] == [
        ("ab", 108, 106),
        (",", 119, 106),
        ("c", 133, 106),
        ("_", 140, 106),
        ("d", 147, 106),
        ("two", 125, 130),
    ]


@pytest.mark.parametrize("word", ["a", "to", "dog", "elephant"])
def test_centred_text_is_found_at_the_centre(word):
    (feature,) = text_features(word, *centred(word, 160, 106), "BLACK", 1080)
    assert position(feature.location) == (160, 106)


def test_colour_tells_overlapping_words_apart():
    text = model("==> +visual-location> color red", ATTEND)
    simulation = shown(text, ("sky", 50, 50, "BLUE"), ("sun", 50, 50, "RED"))
    simulation.run(1)
    assert simulation.contents()["VISUAL"]["VALUE"] == Text("sun")


def test_focus_follows_attention_until_it_is_cleared():
    simulation = shown(model(ATTEND, "=visual> ==> +visual> cmd clear"), ("dog", 100, 100, "RED"))
    assert simulation.vision.focus is None
    simulation.run(0.15)
    assert simulation.vision.focus == (111, 106)
    simulation.run(1)
    assert simulation.vision.focus is None


def test_a_reset_returns_the_focus_to_where_the_model_put_it():
    text = model(ATTEND, settings="(attend-visual-coordinates 5 6)")
    simulation = shown(text, ("dog", 100, 100, "RED"))
    simulation.run(1)
    simulation.reset()
    assert simulation.vision.focus == (5, 6)


@pytest.mark.parametrize(("offset", "seen"), [(190, True), (191, False), (-190, True)])
def test_tolerance_is_the_tangent_of_its_angle(offset, seen):
    spot = f"(define-chunks (spot screen-x {511 + offset} screen-y 106))"
    text = model(
        "==> +visual> cmd move-attention screen-pos spot",
        settings=f"(sgp :visual-movement-tolerance 10) {spot}",
    )
    simulation = shown(text, ("dog", 500, 100, "RED"), ("far", 500, 900, "RED"))
    simulation.run(1)
    assert ("VISUAL" in simulation.contents()) == seen


@pytest.mark.parametrize(
    "step",
    [
        "==> +visual-location> :center red",
        "?visual> scene-change-value 0.5 ==>",
    ],
)
def test_the_checker_refuses_what_is_not_supported(step):
    with pytest.raises(ModelError):
        compile_model(model(step))


def test_a_clockwise_search_is_refused():
    simulation = shown(model("==> +visual-location> :nearest clockwise"), ("a", 0, 0, "RED"))
    with pytest.raises(SimulationError, match="clockwise is not supported"):
        simulation.run(1)


@pytest.mark.parametrize("place", ["3", '"here"', "red", "nil"])
def test_a_shift_to_no_place_only_warns(place):
    simulation = shown(model(f"==> +visual> cmd move-attention screen-pos {place}"))
    lines = []
    simulation.watch(lines.append)
    simulation.run(1)
    assert any("was not a valid chunk" in line.text for line in lines)
    assert simulation.vision.focus is None
