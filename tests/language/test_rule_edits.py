import pytest

from workbench.engine import Simulation, compile_model
from workbench.language.edits import rule_parameter, set_rule_parameter

RULES = "(define-model m (sgp :esc t) (p a ==>) (p b ==>) "


@pytest.mark.parametrize(
    ("settings", "forms"),
    [
        ("", 1),
        ("(spp a :at 0.1 :u 2) (spp b :u 2)", 2),
        ("(spp a :u 1) (spp :u 2)", 3),
        ("(spp a :u 1) (spp (a b) :u 2)", 3),
    ],
)
def test_only_that_rule_gets_the_value(settings, forms):
    source = f"{RULES}{settings})"
    changed = set_rule_parameter(source, "a", ":u", 7.5).apply(source)
    program = compile_model(changed)
    utilities = [rule.utility for rule in Simulation(program).procedural.rules]
    assert utilities == [7.5, 2 if settings else 0] and changed.count("(spp") == forms
    assert rule_parameter(program.model, "a", ":u") == 7.5


def test_a_name_that_needs_bars_keeps_them():
    source = "(define-model m (sgp :esc t) (p |A (B)| ==>))"
    changed = set_rule_parameter(source, "a (b)", ":u", 7.5).apply(source)
    assert rule_parameter(compile_model(changed).model, "a (b)", ":u") == 7.5
