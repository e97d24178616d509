"""Each typical mistake is reported at its place, with a remedy."""

import pytest

from workbench.engine import check_model, compile_model
from workbench.errors import ModelError

START = """(define-model m
(chunk-type task step count)
(add-dm (memo step 1))
"""

# The text of line 4, where ^ marks the place, and words that the message must contain.
ERRORS = [
    ("(p a ^=gaol> step 1 ==>)", "Did you mean goal?"),
    ("(p a =goal> isa ^taks ==>)", "Did you mean task?"),
    ("(p a =goal> step 1 ^count ==>)", "count has no value"),
    ("^(p a =goal> step 1 =goal> step 2)", "exactly one ==>"),
    ("(p a =goal> step =now ==> =goal> step ^=nwo)", "Did you mean =now?"),
    ("(p a =goal> - step ^=x ==>)", "never gets a value"),
    ("(p a ==> ^=goal> step 1)", "Add =goal> before ==>"),
    ("(p a =goal> ^=goal> ==>)", "tested twice"),
    ("(p a ^+retrieval> step 1 ==>)", "Move it after the ==>"),
    ("(p a ==> ^?goal> state free)", "Move it before the ==>"),
    ("(p a ?retrieval> ^recently-retrieved yes ==>)", "is never yes"),
    ("(p a ?goal> ^stat free ==>)", "Did you mean state?"),
    ("(p a ^?goal> ==>)", "needs a query"),
    ("(p a ==> +goal> step 1 ^step 2)", "two values"),
    ("(p a ==> +goal> ^- step 1)", "cannot test it"),
    ("(p a ==> +goal> ^nothing)", "is no chunk"),
    ("(p a ==> +retrieval> ^:recently-retrieved 3)", "Use t, nil or reset"),
    ("(p a ==> +retrieval> ^:rt-value high)", "valid number, not high"),
    ("(p a ==> +retrieval> ^:recently-retreived t)", "Did you mean :recently-retrieved?"),
    ("(p a =goal> step =s ==> ^!bind! =s 1)", "has a value already"),
    ("(p a ==> !eval! ^(lenght nil))", "Did you mean length?"),
    ("(p a ==> !eval! ^(abs 1 2))", "wrong number of arguments"),
    ("(p a ==> !eval! ^(list answer))", "Write =answer for a variable"),
    ("^(other isa task step 2)", "outside add-dm"),
    ("^(a =goal> step 1 ==> -goal>)", "starts with p"),
    ('(p a ==> !output! ^("~r" 1))', "~r is not supported"),
    ("(sgp ^:lf -1)", "greater than or equal to 0, not -1"),
    ("(sgp ^:esc 1)", "t or nil"),
    ("(sgp ^:egs nil)", "not nil"),
    ("(sgp ^:lf :rt 1)", ":lf has no value"),
    ("(sgp ^:aural-encoding-hook my-function)", "not supported"),
    ("(sgp ^:ignore-buffers (gaol))", "not a buffer"),
    ("(sgp :esc t ^:bll 1.5) ; :bll", "must be below 1"),
    ("(sgp :bll 0.5) (set-base-levels (memo ^-1))", "number of past uses"),
    ("(sgp :bll 0.5 :ol nil) (set-all-base-levels ^1e9)", "reference times"),
    ("(sdp memo ^:similarities ((memo 0)))", "Use set-similarities"),
    ("(goal-focus ^mem)", "Did you mean memo?"),
    ("(mod-chunk ^memo step 2)", "cannot be changed"),
    ("(add-dm (step 1 ^isa task))", "straight after"),
    ("^(goal-focsu memo)", "Did you mean goal-focus?"),
    ("^(p a =goal> step 1 ==> (p b ==>)", "never closed"),
    ('(add-dm (a step ^"open))', "never closed"),
    ("^#| open", "never closed"),
    ("(add-dm (a step ^1e99))", "too large"),
]
WARNINGS = [
    ("(spp ^b :u 1)", "no production called b"),
    ("^(load-words)", "kept but not run"),
    ("(p a =goal> ^stpe 1 ==>)", "Did you mean step?"),
    ("(p a =goal> step 1 ^isa task ==>)", "put it first"),
    ("(p a ==>) (p ^a ==>)", "replaces an earlier production"),
    ("(add-dm (^memo step 2))", "ignored"),
    ("(add-dm (a step later)) (add-dm (^later step 2))", "before its first use"),
    ("(define-chunks ^free)", "ACT-R has its own chunk"),
    ("^(define-chunks a (b step 1))", "not both"),
    ("(chunk-type ^task other)", "exists already"),
    ("(sgp ^:lff 1)", "Did you mean :lf?"),
    ("(sgp ^:production-hook note)", "not a known parameter"),
    ("(p a ?goal> ^state fre ==>)", "never fires. Use free, busy, error"),
    ("(p a ?goal> ^- buffer nil ==>)", "always holds"),
    ("(set-audloc-default :attended nil ^:onset lowest)", "ignored. Did you mean onset?"),
    ("(sgp ^:blt t)", "does not change the trace"),
    ("(p a ==>) (spp a ^:reward 1)", "needs :ul t"),
    ("(sdp memo ^:reference-count 3)", "needs a value for :bll"),
    ("(set-similarities (memo ^nothing -0.5))", "is no chunk"),
]


@pytest.mark.parametrize(
    ("severity", "line", "words"),
    [("error", *row) for row in ERRORS] + [("warning", *row) for row in WARNINGS],
)
def test_a_mistake_is_reported_at_its_place(severity, line, words):
    [found] = check_model(START + line.replace("^", "") + "\n)").diagnostics
    assert (found.severity, found.line, found.column) == (severity, 4, line.index("^") + 1)
    assert words in found.message


def test_several_mistakes_are_reported_at_once_in_order():
    text = START + "(sgp :lf -1 :rt x)\n(p a =gaol> ==>\n +goal> step 1 step 2)\n(p fine ==>))"
    program = check_model(text)
    assert [(d.line, d.column) for d in program.diagnostics] == [(4, 6), (4, 13), (5, 6), (6, 16)]
    assert program.model.productions[-1].name == "FINE"
    with pytest.raises(ModelError, match="Line 5 of the model"):
        compile_model(text)


def test_an_extra_bracket_shows_where_the_model_ended_early():
    [found] = check_model(START + ")\n(p a ==>)").diagnostics
    assert (found.line, "extra )" in found.message) == (5, True)


@pytest.mark.parametrize(
    "form",
    [
        "(goal-focus)",
        "(dm) (pp) (sgp) (spp) (sdp memo) (buffer-chunk goal)",
        "(sgp :act nil :show-focus t :style-warnings nil)",
        "(add-dm-fct '((other step 2)))",
        "(extend-possible-slots 'extra) (p a =goal> extra 1 ==>)",
        "(add-dm (isa task step 2)) (goal-focus task0)",
        "(p a ==> +goal> step later) (add-dm (later step 2))",
        "(declare-buffer-usage goal task :all)",
    ],
)
def test_harmless_forms_pass_without_a_word(form):
    assert check_model(START + form + ")").diagnostics == ()


def test_deep_nesting_is_refused():
    [found] = check_model(
        START + "(p a !eval! " + "(not " * 5000 + ")" * 5000 + " ==>))"
    ).diagnostics
    assert "nested" in found.message


def test_a_flood_of_mistakes_is_cut_short():
    rules = " ".join(f"(p r{i} =goal> slot{i} 1 ==> +goal> step =v{i})" for i in range(1000))
    assert len(check_model(START + rules + ")").diagnostics) == 200
