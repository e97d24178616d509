"""Each typical mistake leads to its cause: in the checks, or at the end of a run, unasked."""

import pytest

import workbench
from workbench.debugger.moment import verdict_on

MODEL = """(define-model parity
(sgp :esc t :lf 0.2)
(chunk-type task state)
(chunk-type fact digit key)
(define-chunks looking reading recalling done)
(add-dm (three isa fact digit "3" key "f") (four isa fact digit "4" key "j"))
(goal-focus (isa task state looking))
(p look
   =goal> state looking
   =visual-location>
   ?manual> state free
 ==>
   =goal> state reading
   +visual> cmd move-attention screen-pos =visual-location)
(p recall
   =goal> state reading
   =visual> value =digit
 ==>
   =goal> state recalling
   +retrieval> digit =digit)
(p answer
   =goal> state recalling
   =retrieval> key =key
 ==>
   =goal> state done
   +manual> cmd press-key key =key))
"""
PEEK = "(p peek =goal> state recalling =retrieval> key =k ==> =goal> state looking2)"

# What is replaced, by what, and words that must then be said.
MISTAKES = {
    "a misspelt state": ("==>\n   =goal> state reading", "==> =goal> state raeding", "raeding"),
    "no first goal": ("(goal-focus (isa task state looking))", "", "goal-focus"),
    "a misspelt slot": ("=retrieval> key", "=retrieval> kye", "Did you mean key"),
    "a misspelt buffer": ("+retrieval>", "+retreival>", "Did you mean retrieval"),
    "an unbound variable": ("digit =digit", "digit =digti", "Did you mean =digit"),
    "no arrow": (" ==>\n   =goal> state done", "   =goal> state done", "==>"),
    "a missing bracket": ("digit =digit)", "digit =digit", "never closed"),
    "a string for a symbol": ("state recalling\n   =r", 'state "recalling" =r', "string"),
    "numbers in memory, strings on the screen": ('digit "3"', "digit 3", "is a string"),
    "facts that are not in memory": ("(add-dm", "(define-chunks", "add-dm"),
    "a missing fact": ('(three isa fact digit "3" key "f")', "", 'no chunk has digit "3"'),
    "a threshold too high": (":lf 0.2", ":rt 2", "below the threshold of 2"),
    "noise without :esc": (":esc t", ":ans 0.3", ":esc"),
    "a change for a request": ("+retrieval> digit", "=retrieval> digit", "write +retrieval>"),
    "no request": ("+retrieval> digit =digit", "", "+retrieval>"),
    "no shift of attention": (
        "+visual> cmd move-attention screen-pos =visual-location", "", "move attention",
    ),
    "strict harvesting": (
        "(p answer\n   =goal> state recalling",
        f"{PEEK} (p answer =goal> state looking2",
        "strict harvesting",
    ),
    "a slot that the chunk lacks": ('digit "3" key "f"', 'digit "3"', "has no key"),
    "one variable for two values": ("key =key\n", "key =key digit =key\n", 'finds "3"'),
    "a rule that never moves on": (
        "=goal> state recalling\n   +retrieval>", "=visual> +retrieval>", "recall fired again",
    ),
    "two rules of one name": ("(p answer", "(p recall", "replaces an earlier production"),
    "a module that is not busy": ("?manual> state free", "?manual> state busy", "finds free"),
    "a misspelt parameter": (":lf 0.2", ":lff 0.2", "Did you mean :lf"),
}  # fmt: skip


def project(text):
    return workbench.open_project("lexical-decision").replaced(
        {
            ("model",): text,
            ("learning",): {},
            ("training",): {},
            ("tasks",): {"digit": {"screens": [{"text": "3", "key": "f"}]}},
        }
    )


def said_unasked(text):
    """What Problems lists, and then what Why not opens with."""
    diagnostics = workbench.check_project(project(text))
    said = [diagnostic.message for diagnostic in diagnostics]
    if all(diagnostic.severity != "error" for diagnostic in diagnostics):
        moment = workbench.debug(project(text)).moment()
        said.append(moment.headline)
        if moment.stalled:
            said.append(verdict_on(moment.nearest[0], moment))
    return "\n".join(said)


def test_the_model_without_mistakes_raises_no_alarm():
    assert workbench.check_project(project(MODEL)) == []
    assert not workbench.debug(project(MODEL)).moment().stalled


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_leads_to_its_cause(name):
    old, new, cause = MISTAKES[name]
    assert old in MODEL
    assert cause in said_unasked(MODEL.replace(old, new, 1))


def test_a_retrieval_that_fails_by_its_mismatch_is_not_blamed_on_the_base_level():
    said = said_unasked(MODEL.replace(":lf 0.2", ":mp 10").replace('digit "3"', 'digit "5"'))
    assert "set-similarities" in said and "base level" not in said


def test_a_rule_that_starts_the_model_is_not_the_nearest_once_there_is_a_goal():
    start = "(p start ?goal> buffer empty ==> +goal> state looking)"
    text = MODEL.replace("(goal-focus (isa task state looking))", start).replace('"3"', '"5"')
    debugger = workbench.debug(project(text))
    assert debugger.moment().nearest[0].rule == "answer"
    assert debugger.why_not("start").summary.endswith("It became full at 0.050 s by start.")
