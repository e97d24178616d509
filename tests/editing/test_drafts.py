import random
import re
from pathlib import Path

import pytest

import workbench
from workbench.errors import WorkbenchError
from workbench.language.editing.draft import ClauseDraft, RuleDraft, SlotDraft, as_value
from workbench.language.editing.draft_writer import write_draft
from workbench.language.editing.source import SourceText

TEXT = """(define-model m
(p One ; the first
   =goal>
     state  A   ; why a
     ;; in between
   - n 3
   ?manual>
     state free ; hands
 ==>
   =goal>
     state b)  ; after
(p two =goal> ==> -goal>))"""
CASES = sorted((Path(__file__).parents[1] / "conformance" / "cases").glob("*.lisp"))


def drafted(text, name):
    source = SourceText(text)
    return source, RuleDraft.of(source, source.rule_named(name))


def test_only_what_was_changed_is_touched():
    source, draft = drafted(TEXT, "one")
    goal = draft.conditions[0]
    goal.rows[0].modifier, goal.rows[1].modifier = "-", "="
    goal.rows.insert(1, SlotDraft("word", '"dog"'))
    del draft.conditions[1]
    draft.documentation = 'Say "hi".'
    draft.actions[0].rows.clear()
    draft.actions.append(ClauseDraft("+manual>", [SlotDraft("cmd", "press-key")]))
    assert write_draft(source, draft).apply(TEXT) == (
        """(define-model m
(p One ; the first
   "Say \\"hi\\"."
   =goal>
   - state  A   ; why a
     word "dog"
     ;; in between
     n 3
                ; hands
 ==>
   =goal>
   +manual>
     cmd press-key)  ; after
(p two =goal> ==> -goal>))"""
    )


@pytest.mark.parametrize(
    ("text", "near", "order"),
    [
        (TEXT, 20, ["ONE", "NEW", "TWO"]),
        (TEXT, 0, ["ONE", "TWO", "NEW"]),
        ("(define-model m)", 0, ["NEW"]),
        ("(clear-all) (define-model m (sgp :esc t) ; c\n)", 0, ["NEW"]),
    ],
)
def test_a_new_rule_goes_into_the_model(text, near, order):
    draft = RuleDraft("new", "", [ClauseDraft("=goal>")], [ClauseDraft("-goal>")])
    new = write_draft(SourceText(text), draft, near).apply(text)
    assert "\n(p new\n   =goal>\n ==>\n   -goal>)" in new
    assert [p.name for p in workbench.compile_model(new).model.productions] == order


def test_any_changes_to_any_rule_read_back_as_drafted_and_keep_its_comments():
    chance = random.Random(3)
    texts = [TEXT] * 30 + [workbench.open_project(name).model for name in ("hanoi", "parser")]
    for text in texts + [case.read_text() for case in CASES[::4]]:
        source = SourceText(text)
        for rule in source.rules_in(0, len(text)):
            draft = RuleDraft.of(source, rule)
            assert write_draft(source, draft).text == text[rule.start : rule.end]
            for side in (draft.conditions, draft.actions):
                side[:] = [part for part in side if chance.random() < 0.7]
                side.insert(
                    chance.randint(0, len(side)),
                    ClauseDraft("=imaginal>", [SlotDraft("a", "1", "<=")]),
                )
                for part in (part for part in side if not part.words and "!" not in part.header):
                    part.rows = [row for row in part.rows if chance.random() < 0.7]
                    for row in part.rows:
                        row.modifier, row.value = chance.choice(["=", "-", ">="]), '"a; b"'
                    part.rows.insert(chance.randint(0, len(part.rows)), SlotDraft("b", "nil"))
            draft.documentation = chance.choice(["", "New."])
            written = write_draft(source, draft).text
            assert drafted(written, draft.name.strip("|"))[1] == draft
            comments = (
                re.findall(";.*", re.sub('"[^"]*"', "", t))
                for t in (written, text[rule.start : rule.end])
            )
            assert next(comments) == next(comments)


@pytest.mark.parametrize(
    "part",
    [
        ClauseDraft("=goal>", [SlotDraft("a", "1) (sgp")]),
        ClauseDraft("=goal>", [SlotDraft("", "1")]),
        ClauseDraft("!eval!", [], "t) (a"),
    ],
)
def test_an_entry_cannot_reach_beyond_its_place(part):
    with pytest.raises(WorkbenchError):
        write_draft(SourceText(TEXT), RuleDraft("new", "", [part]))


def test_what_is_no_single_word_becomes_a_string():
    typed = ["dog", "=x", "0.5", '"a b"', "a b", "it's", "a)", "“j”", "a;b"]
    assert [as_value(each) for each in typed[:4]] == typed[:4]
    assert [as_value(each) for each in typed[4:]] == ['"a b"', '"it\'s"', '"a)"', '"j"', '"a;b"']
