import math

import pytest

from tests.language.printing import print_production
from workbench.engine import Simulation, check_model, compile_model
from workbench.engine.simulation import DECISION
from workbench.errors import SimulationError
from workbench.learning.goal_view import goal_view

LEARNING = ":esc t :expected-gain t :pl t"

WORKED_CASE = """(add-dm (fact key known)) (set-base-levels (fact 1))
(p p1 =goal> step 1 ==> =goal> step 2)
(p p2 =goal> step 2 ==> =goal> step 6 !push! step 3)
(p p3 =goal> step 3 ==> =goal> step 4 +retrieval> key unknown)
(p p4 =goal> step 4 ?retrieval> buffer failure ==> =goal> step 5 +retrieval> key known)
(p p5 =goal> step 5 =retrieval> ==> !pop!)
(p p6 =goal> step 6 ==> =goal> step 7)
(p p7 =goal> step 7 ==> !pop!)"""

NESTED = """(p outer =goal> step 1 ==> =goal> step 9 !push! step 2)
(p inner =goal> step 2 ==> =goal> step 8 !push! step 3)
(p work =goal> step 3 ==> =goal> step 4)
(p leave-inner =goal> step 4 ==> !pop! result 42)
(p leave-outer =goal> step 8 result =r ==> !pop! result =r)
(p finish =goal> step 9 result 42 ==> !output! solved !pop!)"""


def text_of(body, sgp=LEARNING):
    return f"""(define-model m (sgp {sgp}) (chunk-type job step key result parent)
(define-chunks known unknown) (goal-focus (step 1))\n{body})"""


def start(body, sgp=LEARNING, seed=1):
    return Simulation(compile_model(text_of(body, sgp)), seed)


def finished(body, sgp=LEARNING):
    simulation = start(body, sgp)
    simulation.run(10)
    return simulation


def trace_of(body, sgp=LEARNING):
    simulation, lines = start(body, sgp), []
    simulation.watch(lines.append, "low")
    simulation.run(10)
    return [line.text.strip() for line in lines]


def credits_of(simulation, quantities):
    """Each rule's latest outcome and effort."""
    credits = goal_view(simulation).credits
    return {c.rule: (c.success, c.effort) for c in credits if c.quantities == quantities}


def rules_of(simulation):
    return {rule.name: rule for rule in goal_view(simulation).rules}


def test_the_worked_case():
    simulation = finished(WORKED_CASE)
    own, eventual = credits_of(simulation, "q, a"), credits_of(simulation, "r, b")
    assert {rule: (*own[rule], *eventual[rule]) for rule in own} == {
        "p1": (True, 0.050, True, 1.668),
        "p2": (True, 1.568, True, 0.100),
        "p3": (False, 1.050, True, 0.468),
        "p4": (True, 0.418, True, 0.050),
        "p5": (True, 0.050, True, 0.050),
        "p6": (True, 0.050, True, 0.050),
        "p7": (True, 0.050, True, 0.050),
    }
    assert rules_of(simulation)["p3"][1:5] == pytest.approx((0.5, 0.55, 1, 0.734))
    assert "PUSH-GOAL LEVEL 2 VALUE 19.000 (step 3)" in trace_of(WORKED_CASE)


def test_each_credit_comes_when_it_is_due_and_names_its_cause():
    credits = goal_view(finished(WORKED_CASE)).credits
    assert [(c.seconds, c.rule, c.cause) for c in credits if c.quantities == "q, a"][:5] == [
        (0.05, "p1", "fired"),
        (1.15, "p3", "retrieval failed"),
        (1.568, "p4", "retrieval succeeded"),
        (1.618, "p5", "goal popped by p5"),
        (1.618, "p2", "subgoal popped by p5"),
    ]
    assert len(credits) == 14


def test_nested_subgoals_are_discounted_by_the_rules_that_push_them():
    simulation = start(NESTED + "(spp (outer :r 0.5 :b 2) (inner :r 0.75 :b 1))")
    simulation.run(0.12)
    view = goal_view(simulation)
    assert view.levels == (("step 9", 20, ""), ("step 8", 8, "outer"), ("step 3", 5, "inner"))
    assert rules_of(simulation)["work"].gain == pytest.approx(5 - 1.05)
    simulation.run(1)
    own = credits_of(simulation, "q, a")
    assert (own["inner"], own["outer"]) == ((True, 0.15), (True, 0.25))
    assert goal_view(simulation).levels == ()


@pytest.mark.parametrize("sgp", [LEARNING, "", ":esc t :ul t :egs 1", ":do-not-harvest nil"])
def test_results_pass_up_under_any_rule_of_choice(sgp):
    assert "SOLVED" in trace_of(NESTED, sgp)


def test_watching_changes_nothing():
    watched = start(WORKED_CASE)
    watched.watch(lambda _: None, "high")
    watched.run(10)
    assert goal_view(watched) == goal_view(finished(WORKED_CASE))


def test_an_outside_chooser_pushes_and_pops():
    simulation, depths = start(NESTED, ""), []
    while simulation.advance(10_000, pause=True) == DECISION:
        depths.append(len(goal_view(simulation).levels))
        if selection := simulation.procedural.resolve():
            simulation.procedural.select(selection)
    assert depths == [1, 2, 3, 3, 2, 1, 0]


def test_a_goal_with_no_rule_pops_with_failure():
    body = """(p try =goal> step 1 ==> =goal> step 9 !push! step 2)
    (p first =goal> step 2 ==> =goal> step 3) (p last =goal> step 3 ==> =goal> step 4)
    (p recover =goal> step 9 ==> !pop!)"""
    simulation = finished(body)
    assert credits_of(simulation, "q, a") == {
        "try": (False, 0.15),
        "first": (True, 0.05),
        "last": (False, 0.05),
        "recover": (True, 0.05),
    }
    eventual = credits_of(simulation, "r, b")
    assert [eventual[r] for r in ("try", "first", "last")] == [
        (True, 0.05),
        (False, 0.05),
        (False, 0),
    ]
    last = rules_of(simulation)["last"]
    assert (last.successes, last.failures, last.efforts) == (1, 1, 0.1)  # One firing, counted once.
    assert "POP-GOAL LEVEL 2 FAILURE (given up, as no rule fired)" in trace_of(body)


def test_a_rule_pops_with_failure_and_the_failure_spreads_upwards():
    simulation = finished(NESTED.replace("!pop! result 42", "!pop! failure key known"))
    own = credits_of(simulation, "q, a")
    assert [rule for rule in own if not own[rule][0]] == ["leave-inner", "inner", "outer"]
    assert not any(success for success, _ in credits_of(simulation, "r, b").values())
    assert {"STEP": 8, "KEY": "KNOWN"} in [chunk.slots for chunk in simulation.memory.chunks]


def test_an_unfinished_retrieval_fails_with_the_time_spent():
    simulation = finished("""(p ask =goal> step 1 ==> =goal> step 2 +retrieval> key known)
    (p ask-again =goal> step 2 ==> =goal> step 3 +retrieval> key known)
    (p idle =goal> step 3 ==> =goal> step 4) (p leave =goal> step 4 ==> !pop!)""")
    own = credits_of(simulation, "q, a")
    assert (own["ask"], own["ask-again"]) == ((False, 0.1), (False, 0.15))
    assert len(goal_view(simulation).credits) == 8


def test_a_rule_that_pushes_or_pops_answers_for_its_retrieval_too():
    simulation = finished("""(add-dm (key known))
    (p down =goal> step 1 ==> =goal> step 3 +retrieval> key unknown !push! step 2)
    (p up =goal> step 2 ?retrieval> buffer failure ==> +retrieval> key known !pop!)
    (p finish =goal> step 3 =retrieval> ==> !pop!)""")
    own = credits_of(simulation, "q, a")
    assert (own["down"], own["up"]) == ((False, 1.1), (True, 1.05))
    assert credits_of(simulation, "r, b")["up"] == (True, 1.05)


def test_retrieved_chunks_and_popped_goals_count_as_presentations():
    body = """(add-dm (fact key known) (old-goal step 4))
    (p down =goal> step 1 ==> =goal> step 5 !push! step 2)
    (p ask =goal> step 2 ==> =goal> step 3 +retrieval> key known)
    (p use =goal> step 3 =retrieval> ==> =goal> step 4 !pop!)
    (p probe =goal> step 5 ==> =goal> step 6 +retrieval> step 4)"""
    simulation = start(body, LEARNING + " :bll 0.5 :ol nil :rt -10 :lf 0")
    retrievals = []
    simulation.declarative.watcher = retrievals.append
    simulation.run(0.12)
    assert [chunk.count for chunk in simulation.memory.chunks] == [1, 1]  # A push stores nothing.
    simulation.run(1)
    assert [(chunk.slots, chunk.count) for chunk in simulation.memory.chunks] == [
        ({"KEY": "KNOWN"}, 2),
        ({"STEP": 4}, 2),
        ({"STEP": 6}, 1),
    ]
    assert retrievals[-1].candidates[0][1] == pytest.approx(math.log(0.2**-0.5 + 0.05**-0.5))


def test_a_goal_keeps_its_name_while_it_waits():
    lines = trace_of("""(p down =goal> step 1 ==> =goal> step 3 !push! step 2 parent =goal)
    (p up =goal> step 2 parent =parent ==> !pop! result =parent)
    (p same =goal> step 3 result =goal ==> !output! same !pop!)""")
    assert "SAME" in lines


RIVALS = "(p safe =goal> step 1 ==> !pop!) (p bold =goal> step 1 ==> !pop!)"


@pytest.mark.parametrize(
    ("sgp", "winner"),
    [(":g 20", "SAFE"), (":g 4", "BOLD"), (":g 2", None), (":g 2 :ut -0.1", "BOLD")],
)
def test_the_highest_gain_above_the_threshold_fires(sgp, winner):
    body = RIVALS + "(spp (safe :a 4) (bold :q 0.5 :a 0.25 :b 0.75 :u 100))"
    fired = [
        line.split()[1] for line in trace_of(body, f":expected-gain t {sgp}") if "FIRED" in line
    ]
    assert fired == ([winner] if winner else [])


def test_noise_spreads_the_choices_and_needs_no_subsymbolic_level():
    simulation, lines = start(RIVALS + "(spp safe :a 1.05)", ":expected-gain t :egs 1"), []
    simulation.watch(lines.append, "low")
    for _ in range(1000):
        simulation.reset()
        simulation.run(1)
    texts = [line.text for line in lines]
    # The difference of two logistic variables is below 1 with this chance.
    expected = math.e * (math.e - 2) / (math.e - 1) ** 2
    assert texts.count("PRODUCTION-FIRED BOLD") / 1000 == pytest.approx(expected, abs=0.05)
    assert not any("Warning" in text for text in texts)


@pytest.mark.parametrize(
    ("spp", "counts"),
    [
        (":q 0.25 :a 2", (0.25, 0.75, 2, 1, 0, 1)),
        (":successes 3 :failures 1", (3, 1, 0.2, 1, 0, 1)),
        (":eventual-successes 10 :r 0.5 :b 2", (1, 0, 0.05, 5, 5, 20)),
        (":failures 4) (spp safe :successes 0 :efforts 8", (0, 4, 8, 1, 0, 1)),
    ],
)
def test_priors_become_counts(spp, counts):
    assert rules_of(start(f"{RIVALS} (spp safe {spp})"))["safe"][6:] == pytest.approx(counts)


def test_only_a_plain_reset_undoes_learning():
    untrained, simulation = goal_view(start(WORKED_CASE)), finished(WORKED_CASE)
    learned = rules_of(simulation)
    simulation.reset(keep_learning=True)
    assert rules_of(simulation) == learned
    simulation.run(0.5)  # Into the subgoal, with a retrieval under way.
    assert goal_view(simulation).levels[1].value == pytest.approx(20 - learned["p2"].b)
    simulation.reset()
    assert goal_view(simulation) == untrained
    simulation.run(10)
    assert rules_of(simulation) == learned


def test_nothing_is_learned_without_pl():
    sgp = ":esc t :expected-gain t"
    assert goal_view(finished(WORKED_CASE, sgp))[1:] == goal_view(start(WORKED_CASE, sgp))[1:]


def test_other_models_have_no_view_and_keep_their_goal():
    simulation = finished("(p go =goal> step 1 ==> =goal> step 2)", "")
    assert goal_view(simulation) is None
    assert simulation.contents() == {"GOAL": {"STEP": 2}}


def test_an_endless_push_names_its_rule():
    with pytest.raises(SimulationError, match=r"rule dig \(line 3\).*limit of 1,000 levels"):
        start("(p dig =goal> step 1 ==> !push! step 1)", "").run(100)


def test_rules_are_never_joined_across_a_push_or_a_pop():
    body = """(p a =goal> step 1 ==> =goal> step 2) (p b =goal> step 2 ==> =goal> step 3)
    (p down =goal> step 3 ==> =goal> step 6 !push! step 4)
    (p c =goal> step 4 ==> =goal> step 5)
    (p d =goal> step 6 ==> =goal> step 7) (p up =goal> step 7 ==> !pop!)"""
    rules = finished(body, LEARNING + " :epl t").procedural.rules
    assert [rule.production.documentation for rule in rules if rule.learned] == ["A & B"]


@pytest.mark.parametrize(
    ("body", "place", "message"),
    [
        ("(p a !pop! ==>)", "!pop!", "is an action"),
        ("(p a ==> !push!)", "!push!", "needs a subgoal"),
        ("(p a ==> !push! step 1 key)", "key", "has no value"),
        ("(p a ==> !push! - step 1)", "- step", "cannot test it"),
        ("(p a ==> !push! step =x)", "=x", "never gets a value"),
        ("(p a ==> !push! stepp 1)", "stepp", "Did you mean step?"),
        ("(p a ==> !psuh! step 1)", "!psuh!", "Did you mean !push!?"),
        ("(p a ==> !pop! fail)", "fail", "!pop! failure"),
        ("(p a ==> !pop! !push! step 1)", "!push!", "cannot share a rule with !pop!"),
        ("(p a ==> +goal> step 2 !push! step 1)", "+goal>", "cannot share a rule"),
        ("(p a ==>) (spp a :q 2)", ":q", "less than or equal to 1"),
        ("(p a ==>) (spp a :successes 0)", ":successes", "no :successes and no :failures"),
        ("(sgp :pl t)", ":pl", "has no effect"),
    ],
)
def test_a_mistake_is_reported_at_its_place(body, place, message):
    (diagnostic,) = check_model(text_of(body, "")).diagnostics
    assert (diagnostic.line, diagnostic.column) == (3, body.index(place) + 1)
    assert message in diagnostic.message


def test_printed_rules_read_back_the_same():
    body = NESTED + "(p fail ==> !pop! failure key 1) (p named ==> !push! known)"
    rules = compile_model(text_of(body)).model.productions
    assert compile_model(text_of("".join(map(print_production, rules)))).model.productions == rules
