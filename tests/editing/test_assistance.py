import random

import pytest

import workbench
from workbench.language.editing.indentation import indentation, reindent, toggle_comment
from workbench.language.editing.source import SourceText
from workbench.language.edits import Edit, apply_all, difference
from workbench.language.reader import read
from workbench.project.assistance import Assistant
from workbench.project.schema import ProjectSettings
from workbench.project.withholding import with_withheld

HEAD = """(define-model count
(sgp :esc t)
(chunk-type number value next)
(chunk-type (prime (:include number)) rank)
(chunk-type job phase target)
(add-dm (one isa number value "uno" next two) (two isa number value 2)
        (p isa number value 3))
(p start "Begins." =goal> phase begin target =n ==> =goal> phase wait +retrieval> next =n)
"""


def at(text):
    """An assistant for a model that ends in `text`, and the place that $ marks."""
    text = HEAD + text
    project = workbench.Project(ProjectSettings(model=text.replace("$", "")))
    return Assistant(project), text.index("$")


def offered(text):
    assistant, offset = at(text)
    return [word.text for word in assistant.complete(offset).words]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("(p new =g$", ["=goal>"]),
        ("(p new ?vis$", ["?visual-location>", "?visual>"]),
        ("(p new =goal> ==> +ret$ next one)", ["+retrieval>"]),
        ("(p new =goal> ==> retr$", ["=retrieval>", "+retrieval>"]),
        ("(p new =goal> $", ["phase", "target"]),
        ("(p new =goal> phase $", ["begin", "wait", "nil"]),
        ("(p new =goal> - phase w$)", ["wait"]),
        ("(p new =retrieval> isa prime $", ["rank", "value", "next"]),
        ("(p new =retrieval> isa pr$", ["prime"]),
        ("(p new =retrieval> value un$", ['"uno"']),
        ("(p new =visual> scr$", ["screen-pos"]),
        ("(p new ?manual> $", ["buffer", "state"]),
        ("(p new ?manual> state $", ["free", "busy", "error"]),
        ("(p new =goal> ==> +manual> cmd pr$", ["press-key", "prepare"]),
        ("(p new =goal> ==> +manual> cmd press-key $", ["key"]),
        ("(p new =goal> ==> +retrieval> :rec$", [":recently-retrieved"]),
        ("(p new =goal> target =mine ==> +retrieval> next =$", ["=mine", "=goal"]),
        ("(p new =goal> target =mine !eval! (> =m$", ["=mine"]),
        (
            "(p broken =goal> target =x\n(p new =goal> target =y ==> =goal> target =$",
            ["=y", "=goal"],
        ),
        ("(sgp :visual-att$", [":visual-attention-latency"]),
        ("(sgp :trace-detail $", ["low", "medium", "high"]),
        ("(sgp :imaginal-a$", [":imaginal-activation"]),
        ("(spp st$", ["start"]),
        ("(spp start :re$", [":reward"]),
        ("(goal-focus t$", ["two"]),
        ("(add-dm (three isa number n$", ["next"]),
        ("(add-dm (three next o$", ["one"]),
        ("(goal-f$", ["goal-focus"]),
    ],
)
def test_completion_fits_the_place_in_half_typed_text(text, first):
    assert offered(text)[: len(first)] == first


@pytest.mark.parametrize(
    "text", ["; =g$", '(p new "a =g$', "#| (p x =g$ |#", "(p st$", "(p new +ret$", "(add-dm (o$"]
)
def test_nothing_is_offered_where_nothing_known_fits(text):
    assert offered(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(sgp :da$t 0.1)", ["Rule firing time", "Default: 0.05", "Unit: s"]),
        ("(spp start :$u 1)", ["Default"]),
        ("(p a =goal> ==> +retr$ieval>)", ["makes a request", "searches memory"]),
        ("(p a =go$al> ==>)", ["Holds if"]),
        ("(p a ?manual> sta$te free ==>)", ["free, busy, error"]),
        ("(p a =goal> target =$n ==>)", ["slot target in the goal buffer"]),
        ("(p a =goal> ==> =goal> target =$n)", ["Nothing gives"]),
        ("(p a =goal> target o$ne ==>)", ["line 6", "in memory", '(one isa number value "uno"']),
        ("(p a =goal> pha$se nil ==>)", ["job", "begin, wait"]),
        ("(spp sta$rt :u 1)", ["Begins."]),
        ("(set-base-le$vels)", ["(chunk level [created])"]),
    ],
)
def test_help_says_what_a_word_is(text, expected):
    assistant, offset = at(text)
    said = "\n".join(assistant.explain(offset))
    assert [part for part in expected if part not in said] == []


@pytest.mark.parametrize(
    ("text", "definition"),
    [
        ("(goal-focus t$wo)", "two isa"),
        ("(goal-focus $P)", "p isa"),
        ("(pdisable st$art)", 'start "Begins'),
        ("(p a =goal> isa jo$b ==>)", "job phase"),
        ("(p a =goal> ne$xt nil ==>)", "next)"),
        ("(p a =goal> - phase =n target =n ; here\n ==> !output! (=$n))", "=n ; here"),
        ("(p a =imaginal> ==> =goal> target =imag$inal)", "=imaginal> ==>"),
    ],
)
def test_a_name_leads_to_its_definition(text, definition):
    assistant, offset = at(text)
    assert assistant.source.text[assistant.definition(offset) :].startswith(definition)


def test_no_place_in_any_damaged_text_raises():
    chance, whole = random.Random(1), workbench.open_project("hanoi").model
    for _ in range(60):
        text = whole[: chance.randrange(len(whole))]
        for _ in range(8):
            place = chance.randrange(len(text) + 1)
            junk = chance.choice(
                [*"()\"|;'`,\\#\n", "#|", "()", "(())", "==>", " isa ", "nil", "1"]
            )
            text = text[:place] + junk + text[place + chance.randrange(9) :]
        assistant = Assistant(workbench.Project(ProjectSettings(model=text)))
        for offset in (0, len(text), *chance.choices(range(len(text) + 1), k=12)):
            start, end, *_ = assistant.complete(offset)
            assert start <= offset <= end
            assistant.explain(offset), assistant.definition(offset)
            indentation(assistant.source, offset), assistant.source.rule_at(offset)
        laid_out = apply_all(text, reindent(assistant.source, 0, len(text)))
        assert laid_out.split() == text.split()


def test_brackets_pair_up_past_strings_and_comments():
    source = SourceText('(a ")" ; )\n #| ( #| ) |# |# |x)| #\\) (b) )) (')
    end = source.text.index(" ))") + 1
    assert (source.matching_bracket(0), source.matching_bracket(end)) == (end, 0)
    assert source.matching_bracket(end + 1) is source.matching_bracket(len(source.text) - 1) is None
    assert sum(map(source.is_bracket, range(len(source.text)))) == 6


def test_landmarks_never_change_an_answer():
    chance = random.Random(2)
    source = SourceText("(add-dm\n" + '(a b "c (") ; d "\n' * 8000 + ")")
    for _ in range(40):
        place = chance.randrange(len(source.text))
        old, source = source, source.edited(Edit(place, place + 1, chance.choice('()";x')))
        assert difference(old.text, source.text).apply(old.text) == source.text
        for offset in chance.choices(range(len(source.text)), k=3):
            assert source.context(offset)[:2] == SourceText(source.text).context(offset)[:2]


TIDY = """(define-model m

(sgp :esc t
     :lf 0.1)
(add-dm
 (a isa b
   c "two
      lines"))

(p one
   "About it."
   ;; Why.
   =goal>
     state =x
   - state nil
  <= n 3
   !eval! (and =x
               t)
 ==>
   -goal>)
)"""


def test_reindenting_restores_the_usual_layout_and_leaves_strings_alone():
    lines = [line if "lines" in line else "\t" + line.strip() for line in TIDY.split("\n")]
    text = "\n".join(lines)
    assert apply_all(text, reindent(SourceText(text), 0, len(text))) == TIDY


def test_a_new_line_follows_its_rules_own_layout():
    text = "(p a\n  =goal>\n        state 1\n"
    assert indentation(SourceText(text), len(text)) == 8
    assert indentation(SourceText(text + "?manual>"), len(text)) == 2


def test_commenting_out_keeps_the_rule_whole_and_can_be_taken_back():
    start = TIDY.index("     state =x")
    out = apply_all(TIDY, toggle_comment(SourceText(TIDY), start, TIDY.index("  <= n")))
    assert "\n   ;   state =x\n   ; - state nil\n  <= n" in out
    assert apply_all(out, toggle_comment(SourceText(out), start, out.index("  <= n"))) == TIDY
    last = TIDY.index("-goal>")
    (model,) = read(apply_all(TIDY, toggle_comment(SourceText(TIDY), last, last)))
    assert model.value[-1].value[-1].value == "==>"


def test_one_condition_leaves_and_rejoins_a_general_entry():
    entries, rules = ("?manual.state", "Goal.State", "b: goal.n"), ["A", "B", "C"]
    fewer = with_withheld(entries, "goal.state", ["B"], rules, False)
    assert fewer == ("?manual.state", "a: goal.state", "c: goal.state", "b: goal.n")
    assert with_withheld(fewer, "goal.state", ["B"], rules, True)[1:] == ("goal.state", "b: goal.n")
