"""Mistakes that are well formed: each is named at its place, and sound models pass in silence."""

import re
from pathlib import Path

import pytest

from workbench.engine import check_model
from workbench.language.advice import ModelContext
from workbench.project import example_names, open_project
from workbench.project.checking import check_every_task, text_diagnostics
from workbench.project.file import new_project

CASES = Path(__file__).parents[1] / "conformance" / "cases"
MODEL = """(define-model m
(sgp :esc t :lf 0.1)
(chunk-type task state word)
(chunk-type entry form sense)
(add-dm (e1 isa entry form "dog" sense canine) (e2 isa entry form "cat" sense feline))
(goal-focus (isa task state reading))
(attend-visual-coordinates 160 106)
(p read
   =goal> state reading
   =visual> value =letters
 ==>
   =goal> state recalling
   +retrieval> form =letters)
(p answer
   =goal> state recalling
   =retrieval> sense canine
 ==>
   =goal> state reading
   +manual> cmd press-key key "j")
(p ask
   =goal> state reading word nil
 ==>
   =goal> word "cat"
   +retrieval> form "cat" sense feline)
)"""


def found(text, **surroundings):
    return check_model(text).all_diagnostics(ModelContext(**surroundings))


def changed(old, new):
    """The model with one change, and the line and column that ^ marks in it."""
    assert old in MODEL
    before, _, after = MODEL.replace(old, new, 1).partition("^")
    return before + after, (before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


MISTAKES = [
    ("state recalling\n   =retr", "^state recaling\n   =retr", "Did you mean recalling?"),
    ("state reading\n   +man", "^state raeding\n   +man", "Did you mean reading?"),
    ("state reading\n   =vis", '^state "reading"\n   =vis', "is a string, but state in the goal"),
    ("value =letters", "value =letters ^- value end", 'Did you mean "end"?'),
    ("=retrieval> sense canine", "=retrieval> ^sense bovine", "No chunk in memory can have"),
    ('+retrieval> form "cat"', "+retrieval> ^form cat", 'Did you mean "cat"?'),
    ('+retrieval> form "cat"', '+retrieval> ^form "catt"', 'always fails. Did you mean "cat"?'),
    ('+retrieval> form "cat"', '^+retrieval> form "dog"', "No one chunk in memory has"),
    ("+retrieval> form =letters", "+retrieval> ^sense =letters", "holds only symbols"),
    ("+retrieval> form =letters", "+retrieval> ^word =letters", "a value for word"),
    ("=retrieval> sense canine", "=retrieval> ^> sense 2", "compares numbers"),
    ("=retrieval> sense canine", "^=imaginal> sense canine", "Add a request, +imaginal>"),
    ("sense canine\n", "sense canine ^sense feline\n", "never hold together"),
    ("sense canine\n", "sense canine ?retrieval> ^buffer failure\n", "never hold together"),
    ("+manual> cmd press-key", "^+manual>", "Add cmd press-key"),
    ('+manual> cmd press-key key "j"', "^+manual> cmd press-key", "needs key"),
    ("cmd press-key", "^cmd presskey", "Did you mean press-key?"),
    ("+retrieval> form =letters", "+imaginal> ^form letters", "Did you mean =letters?"),
    (":esc t :lf 0.1", "^:lf 0.1 :ans 0.3", ":lf, :ans have no effect here. Add :esc t"),
    (":lf 0.1", "^:declarative-num-finsts 9", "No rule uses :recently-retrieved"),
    (
        ":lf 0.1",
        "^:time-noise 0.1 :time-mult 1.2",
        ":time-mult have no effect here. No rule starts",
    ),
    (":lf 0.1", "^:cursor-noise t", "No rule moves the cursor"),
    (":lf 0.1", "^:latency_factor 0.1", "pyactr's name. Write :lf."),
    (":lf 0.1", "^:activation-noise 0.1", "Did you mean :ans?"),
    (":lf 0.1", "^:visual_num_finsts 9", "Did you mean :visual-num-finsts?"),
    (":lf 0.1", "^:ga 1", "Add :mas"),
    (":lf 0.1", "^:mas 2", "Add :ga 1"),
    (":lf 0.1", "^:alpha 0.1", "Add :ul t"),
    ("(goal-focus", "^(set-similarities (e1 e2 -0.5)) (goal-focus", "Add :mp"),
    (" ==>\n   =goal> word", " ^=>\n   =goal> word", "Did you mean ==>?"),
    ("=goal> word", "^=goal word", "Did you mean =goal>?"),
    ("+manual>", "+ ^manual>", "Did you mean +manual>"),
    ("word nil", 'word nil ^-word "x"', "Did you mean - word"),
    ("=goal> state reading word", "=goal> ^state word", "state has no value"),
    ("=goal> state reading word", "=goal> ^task state reading word", "Did you mean isa task?"),
]


def test_the_model_is_sound():
    assert found(MODEL) == ()


@pytest.mark.parametrize(("old", "new", "words"), MISTAKES)
def test_a_mistake_leads_to_its_cause(old, new, words):
    text, place = changed(old, new)
    [remark] = found(text)
    assert (remark.line, remark.column) == place
    assert words in remark.message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(goal-focus (isa task state reading))", "", "Add (goal-focus"),
        ("(attend-visual-coordinates 160 106)", "", "Nothing moves attention"),
        ("(add-dm", "(define-chunks", "use add-dm"),
        ('=goal> word "cat"', "", "ask changes nothing that it tests"),
    ],
)
def test_what_is_left_out_is_missed(old, new, words):
    assert any(words in remark.message for remark in found(changed(old, new)[0]))


def test_a_request_for_nothing_but_a_type_is_named_in_a_model_for_act_r_6():
    text = MODEL.replace("+retrieval> form =letters", "+retrieval> isa entry")
    text = text.replace("cmd press-key", "isa press-key")
    [remark] = found(text.replace('+retrieval> form "cat"', '+retrieval> isa task form "cat"'))
    assert "chunks of any type, not only entry" in remark.message


def test_rules_that_only_a_type_tells_apart_are_named():
    rules = (
        "(p a =goal> isa task word =w ==> -goal>) (p b =goal> isa entry word =w ==> -goal>) (p ask"
    )
    [remark] = found(MODEL.replace("(p ask", rules))
    assert "does not test isa" in remark.message


@pytest.mark.parametrize(
    "source",
    [
        '(p more =goal> word nil ==> !bind! =w (read-from-string "x") =goal> word 1 state =w)',
        "(p more =goal> word nil ==> +goal> other) ",
        "(declare-buffer-usage goal task :all)",
    ],
)
def test_a_value_may_come_from_a_call_a_whole_chunk_or_outside(source):
    test = "(define-chunks (other state elsewhere)) (p t1 =goal> state elsewhere ==> -goal>)"
    assert len(found(MODEL[:-1] + test + ")")) == 1
    assert found(MODEL[:-1] + test + source + ")") == ()


def test_chunks_that_rules_store_can_be_retrieved():
    asks = MODEL.replace('> form "cat" sense feline', "> sense learned")
    assert len(found(asks)) == 1
    assert found(asks.replace("+manual>", "+imaginal> sense learned +manual>")) == ()
    assert found(asks, memory_slots=frozenset({"SENSE"})) == ()
    assert found(asks, has_code=True) == ()
    assert found(asks.replace(":lf 0.1", ":mp 1")) == ()


def test_a_slip_is_named_even_where_code_could_supply_any_value():
    text, place = changed("state recalling\n   =retr", "^state recaling\n   =retr")
    [remark] = found(text, has_code=True)
    assert (remark.line, remark.column) == place
    assert "Did you mean recalling?" in remark.message


def test_a_request_may_be_meant_to_fail():
    text = MODEL.replace('form "cat" sense feline', 'form "zebra"')
    assert found(text[:-1] + "(p none ?retrieval> buffer failure ==> -goal>))") == ()


def test_a_word_that_no_task_shows_is_named():
    project = new_project()
    typo = project.changed(model=project.model.replace('     value "END"', '     value "EDN"'))
    [remark] = text_diagnostics(typo)
    assert 'No task shows "EDN"' in remark.message


@pytest.mark.parametrize("name", example_names())
def test_the_examples_raise_no_alarm(name):
    assert check_every_task(open_project(name)) == []


def test_in_the_conformance_models_only_rules_that_never_fire_are_doubted():
    for path in CASES.glob("*.lisp"):
        program = check_model(path.read_text(encoding="utf-8"))
        trace = path.with_suffix(".trace").read_text(encoding="utf-8")
        for remark in program.all_diagnostics(ModelContext()):
            above = [rule for rule in program.model.productions if rule.line <= remark.line]
            if above:
                assert f"PRODUCTION-FIRED {above[-1].name}\n" not in trace, path.name
            else:
                assert ":esc is currently nil" in trace, path.name


def test_a_half_typed_rule_neither_hides_nor_invents_problems():
    new = '(p new "doc" =goal> state recalling ?manual> state free ==> +manual> cmd clear)'
    faulty = MODEL.replace("sense canine\n", "sense cannine\n").replace("(p read", "\n(p read")
    [other] = found(faulty)
    for typed in range(1, len(new)):
        remarks = found(faulty.replace("\n\n(p read", f"\n{new[:typed]}\n(p read"))
        assert [remark.line for remark in remarks] == [8, other.line], new[:typed]


def test_a_damaged_rule_still_supplies_its_values():
    for cut in re.finditer(r"\(p read|==>|=goal>|=visual>", MODEL[: MODEL.index("(p answer")]):
        text = MODEL[: cut.end() - 1] + MODEL[cut.end() :]
        assert all(8 <= remark.line <= 13 for remark in found(text))


def test_a_rule_that_was_read_before_is_placed_and_checked_afresh():
    first = check_model(MODEL).model.productions[1]
    moved = check_model(";; More\n" + MODEL).model.productions[1]
    assert (moved, moved.line) == (first, first.line + 1)
    assert moved.tested()[0].spans[0][0] == first.tested()[0].spans[0][0] + len(";; More\n")
    [remark] = found(MODEL.replace("state word)", "state)"))
    assert "slot called word" in remark.message
