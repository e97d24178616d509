"""Why a rule does not match, what goes wrong in a run, and what prints when the trace is off."""

import pytest

from workbench.engine import Simulation, compile_model
from workbench.engine.procedural.rule import Withheld
from workbench.errors import SimulationError


def simulate(forms, **options):
    text = f"(define-model m (chunk-type task step n) (goal-focus (step 1 n 5)) {forms})"
    return Simulation(compile_model(text), **options)


def test_why_not_judges_every_condition():
    simulation = simulate(
        """(p r =goal> step 2 n =n > n 3 =retrieval> n =m ?imaginal> state busy
                !eval! (> =n 4) !eval! (> =m 4) ==> +manual> cmd clear)"""
    )
    simulation.run(1)
    assert simulation.why_not("r") == [
        ("=goal>", "full", "full", True),
        ("=retrieval>", "full", "empty", False),
        ("=goal> step 2", "2", "1", False),
        ("=goal> n =n", "any value", "5", True),
        ("=goal> > n 3", "> 3", "5", True),
        ("=retrieval> n =m", "any value", "nil", False),
        ("?imaginal> state busy", "busy", "free", False),
        ("?manual> state free", "free", "free", True),
        ("!eval! (> =n 4)", "not nil", "t", True),
        ("!eval! (> =m 4)", "a value for =m", "none", None),
    ]


def test_why_not_survives_a_call_that_a_failed_test_would_have_guarded():
    simulation = simulate("(p r =goal> step =s - step 1 !eval! (/ 1 (1- =s)) ==>)")
    simulation.run(1)
    assert simulation.why_not("r")[-1].holds is None


def test_why_not_has_no_side_effects():
    simulation = simulate(
        '(p r =goal> step 2 !eval! (progn (model-output "x") (trigger-reward 1)) ==>)'
    )
    simulation.run(1)
    lines = []
    simulation.watch(lines.append)
    simulation.why_not("r")
    simulation.run(1)
    assert [line.module for line in lines] == ["------"]


def test_why_not_suggests_a_name():
    with pytest.raises(SimulationError, match="Did you mean count-up"):
        simulate("(p count-up ==>)").why_not("countup")


def test_a_withheld_test_goes_but_a_binding_stays():
    withheld = [Withheld(None, "=", "GOAL", slot) for slot in ("STEP", "N")]
    simulation = simulate("(p r =goal> step 2 n =n ==> +goal> step =n)", withheld=withheld)
    simulation.run(1)
    assert simulation.contents() == {"GOAL": {"STEP": 5}}


@pytest.mark.parametrize(("keep", "utility"), [(True, 0.2 * (10 - 0.05)), (False, 0)])
def test_a_reset_may_keep_learned_utilities(keep, utility):
    simulation = simulate("(sgp :esc t :ul t) (p r =goal> ==> -goal>) (spp r :reward 10)")
    simulation.run(1)
    simulation.reset(keep_learning=keep)
    assert simulation.procedural.rules[0].utility == pytest.approx(utility)


@pytest.mark.parametrize(
    ("forms", "message"),
    [
        ("(sgp :dat 0) (p spin ==>)", "rule spin keeps firing at 0.0 s"),
        ("(p r =goal> n =n ==> =goal> =n 1)", "rule r uses 5 as the name of a slot"),
        ("(p r =goal> n =n ==> +retrieval> =n)", "rule r uses 5 as a chunk"),
        ("(sgp :time-mult 0.001 :dat 0) (p spin ==> +temporal> isa time)", "rule spin"),
    ],
)
def test_a_run_that_cannot_go_on_names_the_rule(forms, message):
    with pytest.raises(SimulationError, match=message):
        simulate(forms).run(1)


@pytest.mark.parametrize(
    ("parameters", "detail", "count"),
    [("", "low", 2), ("", "off", 1), (":model-warnings nil", "low", 1)],
)
def test_only_some_warnings_can_be_silenced(parameters, detail, count):
    simulation = simulate(f"(sgp {parameters}) (p r ==> !bind! =v nil +goal> n fresh !stop!)")
    lines = []
    simulation.watch(lines.append, detail)
    simulation.run(1)
    warnings = [line.text for line in lines if "Warning" in line.text]
    assert len(warnings) == count and "Attempt to bind" in warnings[0]
    assert (detail == "off") == (len(lines) == count)
