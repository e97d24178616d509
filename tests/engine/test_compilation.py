"""The rules that production compilation learns, and what a reset does to them."""

import json
import re
from pathlib import Path

import pytest

from tests.language.printing import print_production
from workbench.engine import Simulation, check_model, compile_model
from workbench.errors import SimulationError
from workbench.language.model import Clause

CASES = Path(__file__).parents[1] / "conformance" / "cases"

COUNT = """
(p first =goal> step 1 ==> =goal> step 2)
(p second =goal> step 2 ==> =goal> step 3)"""


def simulate(rules, settings=""):
    return Simulation(
        compile_model(f"""
        (define-model learner
          (sgp :esc t :epl t {settings})
          (chunk-type job step item)
          (add-dm (fact item 5))
          (goal-focus (step 1 item 0))
          {rules})""")
    )


def learned(simulation):
    return {rule.name: rule for rule in simulation.procedural.rules if rule.learned}


def text(rule):
    return " ".join(print_production(rule.production).split())


def up_to_slot_order(production):
    return production.documentation, [
        [(p.kind, p.buffer, set(p.tests)) if isinstance(p, Clause) else p for p in side]
        for side in (production.conditions, production.actions)
    ]


@pytest.mark.parametrize(
    "path", sorted(CASES.glob("compilation-*.values.json")), ids=lambda path: path.name
)
def test_learned_rules_are_those_that_actr_prints(path):
    model = path.with_name(path.name.replace("values.json", "lisp")).read_text(encoding="utf-8")
    simulation = Simulation(compile_model(model))
    simulation.run(float(re.match(r";; run (\S+)", model)[1]))
    rules = json.loads(path.read_text(encoding="utf-8"))["productions"]
    texts = {name: values["text"] for name, values in rules.items() if "text" in values}
    with_texts = model.rstrip().removesuffix(")") + "\n".join(texts.values()) + ")"
    expected = {p.name: p for p in check_model(with_texts).model.productions if p.name in texts}
    assert texts
    assert {name: up_to_slot_order(r.production) for name, r in learned(simulation).items()} == {
        name: up_to_slot_order(production) for name, production in expected.items()
    }


def test_a_reset_forgets_the_rules_and_their_numbers():
    simulation = simulate(COUNT)
    for _ in range(2):
        simulation.run(1)
        assert [text(rule) for rule in learned(simulation).values()] == [
            '(p production0 "FIRST & SECOND" =goal> step 1 ==> =goal> step 3)'
        ]
        simulation.reset()
        assert not learned(simulation)


def test_a_kept_rule_is_recognised_and_gains_its_first_parents_utility():
    simulation = simulate(COUNT, ":ul t :iu 8 :alpha 0.5")
    for utility in (0, 4, 6):
        simulation.run(1)
        assert {n: rule.utility for n, rule in learned(simulation).items()} == {
            "PRODUCTION0": utility
        }
        simulation.reset(keep_learning=True)


def test_numbering_goes_on_after_a_reset_that_keeps_the_rules():
    simulation = simulate(COUNT + "(p third =goal> step 3 ==> =goal> step 4)", ":nu 1")
    simulation.run(1)
    simulation.reset(keep_learning=True)
    simulation.run(1)
    assert learned(simulation)["PRODUCTION2"].production.documentation == "PRODUCTION0 & THIRD"


def test_no_rule_spans_a_reset():
    simulation = simulate(COUNT)
    simulation.run(0.05)
    simulation.reset(keep_learning=True)
    simulation.run(0.05)
    assert not learned(simulation)


def test_a_name_in_use_is_skipped():
    simulation = simulate(COUNT + "(p production0 =goal> step 9 ==>) (define-chunks production1)")
    simulation.run(1)
    assert list(learned(simulation)) == ["PRODUCTION2"]


def test_a_rule_that_would_name_a_chunk_yet_to_be_made_uses_up_a_number():
    simulation = simulate("""
        (p make =goal> step 1 ==> =goal> step 2 +imaginal> item 1)
        (p keep =goal> step 2 =imaginal> ?imaginal> state free
            ==> =goal> step 3 item =imaginal =imaginal>)
        (p end =goal> step 3 ==> =goal> step 4)""")
    lines = []
    simulation.watch(lambda line: lines.append(line.text))
    simulation.run(1)
    assert list(learned(simulation)) == ["PRODUCTION1"]
    assert any("No production defined for PRODUCTION0 (MAKE & KEEP)" in line for line in lines)


def test_a_rule_that_is_already_written_is_not_learned():
    simulation = simulate("(p both =goal> step 1 ==> =goal> step 3)" + COUNT)
    simulation.run(1)
    assert not learned(simulation)


def test_a_retrieved_chunk_keeps_its_meaning_in_later_episodes():
    simulation = simulate(
        """(p ask =goal> step 1 ==> =goal> step 2 +retrieval> item 5)
           (p keep =goal> step 2 =retrieval> ==> =goal> step 3 item =retrieval)""",
        ":nu 1",
    )
    simulation.run(2)
    simulation.reset(keep_learning=True)
    simulation.run(0.05)
    assert simulation.contents()["GOAL"] == {"STEP": 3, "ITEM": "FACT"}


def test_learning_draws_no_random_number_of_its_own():
    rules = """(p draw =goal> step 1 ==> !safe-bind! =n (act-r-random 1000) =goal> step 2 item =n)
               (p done =goal> step 2 ==> =goal> step 3)"""
    with_learning, without = (simulate(rules, f":seed (3 0) :epl {on}") for on in ("t", "nil"))
    with_learning.run(1)
    without.run(1)
    item = without.contents()["GOAL"]["ITEM"]
    assert with_learning.contents()["GOAL"]["ITEM"] == item
    assert f"item {item}" in text(learned(with_learning)["PRODUCTION0"])


def test_a_faulty_safe_bind_is_reported_in_its_own_rule():
    simulation = simulate("(p divide =goal> item =i ==> !safe-bind! =n (/ 1 =i) =goal> item =n)")
    with pytest.raises(SimulationError, match="divide"):
        simulation.run(1)


def test_a_rule_that_keeps_doubling_is_reported():
    simulation = simulate("(p chatter =goal> step 1 ==> !output! (hello))", ":nu 1")
    with pytest.raises(SimulationError, match="keeps joining with itself"):
        simulation.run(10)


def test_a_rule_that_was_made_twice_and_forgotten_is_learned_again():
    simulation = simulate(COUNT, ":nu -1")
    for keep_learning in (True, False):
        simulation.run(1)
        simulation.reset(keep_learning)
    simulation.run(1)
    assert list(learned(simulation)) == ["PRODUCTION0"]


def test_the_compilation_report_sorts_a_new_rule():
    rules = """
    (p first =goal> step 1 ==> =goal> step 2 +retrieval> item 5)
    (p second =goal> step 2 ==> =goal> step 3 +vocal> cmd clear)"""
    simulation = simulate(rules, ":pct t")
    simulation.run(1)
    actions = learned(simulation)["PRODUCTION0"].production.actions
    assert [action.buffer for action in actions] == ["GOAL", "VOCAL", "RETRIEVAL"]
    (warning,) = simulation.program.diagnostics
    assert "The report of :pct is not printed" in str(warning)


def test_a_slot_that_is_named_by_a_string_is_reported_and_not_compiled():
    text = """(define-model m (sgp :esc t :epl t) (chunk-type job step name)
      (add-dm (fact name "text")) (goal-focus (step 1))
      (p ask =goal> step 1 ==> =goal> step 2 +retrieval> name "text")
      (p use =goal> step 2 =retrieval> name =slot ==> =goal> step 3 =slot 1))"""
    with pytest.raises(SimulationError, match="as the name of a slot"):
        Simulation(compile_model(text)).run(5)
