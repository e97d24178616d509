"""Activation, term by term, on numbers worked out from the equations."""

from math import exp, log

import pytest

from workbench.engine import Simulation, compile_model
from workbench.errors import SimulationError


def retrieval(parameters, forms, request):
    """Make one request at 1 s, and return the record of it."""
    text = f"""(define-model m (sgp :seed (1 0) :esc t :dat 1 {parameters})
      (chunk-type fact who where) (define-chunks ann bob park) {forms}
      (p ask ==> +retrieval> {request}))"""
    simulation, records = Simulation(compile_model(text)), []
    simulation.declarative.watcher = records.append
    simulation.run(1)
    [record] = records
    return record


def test_the_watcher_sees_each_term():
    record = retrieval(
        ":bll 0.5 :ol nil :mas 2 :ga 1 :mp 3 :lf 0.4 :rt -5",
        """(add-dm (f1 who ann where park) (f2 who bob where park))
        (goal-focus (who ann where park))
        (sdp f1 :reference-list (-3 -15)) (set-similarities (ann bob -0.5))""",
        "who ann",
    )
    base, from_ann, from_park = log(1 / 2 + 1 / 4), (2 - log(2)) / 2, (2 - log(3)) / 2
    terms = {candidate.chunk: candidate[1:] for candidate in record.candidates}
    assert terms["F1"] == pytest.approx((base, from_ann + from_park, 0, 0))
    assert terms["F2"] == pytest.approx((0, from_park, -1.5, 0))
    assert (record.chunk, record.time_ms, record.threshold) == ("F1", 1000, -5)
    assert record.latency_ms == round(400 * exp(-(base + from_ann + from_park)))


def test_the_watcher_sees_a_failure_and_its_noise():
    record = retrieval(":ans 0.5 :rt 50", "(add-dm (f1 who ann))", "who ann")
    assert record.chunk is None
    assert record.candidates[0].activation == pytest.approx(0.3350105 / 2)


@pytest.mark.parametrize("learning", ["", ":bll 0.5", ":bll 0.5 :ol nil", ":bll 0.5 :ol 2"])
def test_few_and_many_candidates_score_alike(learning):
    facts = " ".join(f"(f{i} who {('ann', 'bob')[i % 2]} where {i})" for i in range(60))
    levels = " ".join(f"(f{i} {1 + i % 40} {-10 * i - 1})" for i in range(50))
    forms = f"""(add-dm {facts}) (set-base-levels {levels}) (goal-focus (who ann where f3))
      (add-sji (ann f1 -0.7)) (set-similarities (ann bob -0.25))"""

    def scores(test):
        record = retrieval(f"{learning} :mas 5 :ga 1 :mp 2", forms, f"who ann - who park {test}")
        return {terms.chunk: terms[1:] for terms in record.candidates}

    many = scores("")
    few = scores("< where 20") | scores(">= where 20 < where 40") | scores(">= where 40")
    assert len(many) == 60
    assert few == {name: pytest.approx(terms) for name, terms in many.items()}


def test_an_integer_and_its_float_match_but_do_not_merge():
    simulation = Simulation(
        compile_model("""(define-model m (chunk-type t1 n) (add-dm (whole n 7)) (goal-focus (n 7.0))
          (p again =goal> n 7 ==> +goal> n 7.0))""")
    )
    simulation.run(0.15)
    counts = [(chunk.name, chunk.count) for chunk in simulation.memory.chunks]
    assert counts == [("WHOLE", 1), ("GOAL-CHUNK0-0", 3)]


def test_a_latency_too_long_to_count_names_the_parameters():
    with pytest.raises(SimulationError, match="Raise :rt or lower :le"):
        retrieval(":rt -1000", "", "who ann")


def test_a_wrong_override_names_itself():
    with pytest.raises(SimulationError, match=":bll-value must be below 1"):
        retrieval(":bll 0.5", "", "who ann :bll-value 2")
