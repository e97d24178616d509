"""Blending, on numbers worked by hand. The conformance cases hold ACT-R's own traces."""

import pytest

from workbench.engine import Simulation, compile_model
from workbench.errors import SimulationError


def blend(settings="", request="kind 1", levels=(1, 0.5), values=(10, 20)):
    simulation = Simulation(
        compile_model(f"""
        (require-extra "blending")
        (define-model blend
          (sgp :esc t :tmp 0.5 :lf 0.2 {settings})
          (chunk-type fact kind size) (chunk-type job step)
          (add-dm (a kind 1 size {values[0]}) (b kind 1 size {values[1]}))
          (set-base-levels (a {levels[0]}) (b {levels[1]}))
          (goal-focus (step 1))
          (p ask =goal> step 1 ==> =goal> step 2 +blending> {request}))""")
    )
    simulation.run(10)
    return simulation


def test_numbers_are_weighted_by_the_chance_of_recall():
    simulation = blend()
    assert simulation.contents()["BLENDING"] == {"KIND": 1, "SIZE": pytest.approx(12.689414)}
    assert simulation.time == 0.096


def test_chunks_too_weak_alone_pass_the_threshold_together():
    assert "BLENDING" in blend(":rt 1.4").contents()
    assert "BLENDING" not in blend(":rt 1.5").contents()


@pytest.mark.parametrize("level", [500, -500])
def test_extreme_activations_still_blend(level):
    simulation = blend(":le 0 :rt -1000", levels=(level, level))
    assert simulation.contents()["BLENDING"]["SIZE"] == 15


def test_a_reset_drops_a_blend_under_way():
    simulation = blend()
    simulation.reset()
    simulation.run(0.06)
    simulation.reset()
    simulation.run(10)
    assert simulation.time == 0.096


def test_ignored_slots_must_be_a_list():
    with pytest.raises(SimulationError, match=":ignore-slots is not a list"):
        blend(request="kind 1 :ignore-slots size")


def test_a_number_beyond_32_bit_floats_is_reported():
    with pytest.raises(SimulationError, match="too large"):
        blend(values=(10**60, 1))
