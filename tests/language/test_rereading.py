"""Chunks are remembered from one reading of a text to the next, which must change nothing."""

import pytest

from workbench.engine.program import check_model
from workbench.language import reader

MODEL = """(define-model m
(chunk-type fact cue (size 1))
(define-chunks early)
(add-dm
 (a isa fact cue b) ; A comment.
 (isa fact cue "text")
 (b cue nil size 2)
 (fact0 cue late)
 (cue 3))
(define-chunks (other cue a))
(goal-focus a))"""

EDITS = [
    ("(size 1)", "(size 1.0)"),
    ("fact cue (", "fact ("),
    ("chunk-type fact", "chunk-type item"),
    ("early", "b"),
    ("(other", "(late"),
    ("(b cue", "(a cue"),
    ("(b cue", "(b (cue"),
    ("size 2", "size 1e99"),
    ("size 2", "size =two"),
    ("(fact0", "(c"),
    ("add-dm", "define-chunks"),
]


def read(text):
    program = check_model(text)
    return repr(program.model.statements), program.diagnostics


@pytest.mark.parametrize("entries", [1, 2, 10**9])
@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edited_text_is_read_as_if_for_the_first_time(old, new, entries, monkeypatch):
    edited = MODEL.replace(old, new)
    read("")
    fresh = read(edited)
    monkeypatch.setattr(reader, "ENTRIES_A_PIECE", entries)
    assert read(MODEL) != fresh
    assert read(edited) == fresh


def test_chunks_that_were_not_edited_are_not_made_again():
    before, after = (check_model(text).model.statements[1] for text in (MODEL, f" {MODEL}"))
    assert before.chunks[0] is after.chunks[0]


def test_a_chunk_without_a_name_leaves_later_names_free():
    names = [chunk.name for chunk in check_model(MODEL).model.statements[1].chunks]
    assert names == ["A", "FACT1", "B", "FACT0", "CHUNK0"]


def test_a_half_typed_chunk_is_marked_and_the_others_are_read():
    program = check_model(MODEL.replace(" (b cue", " (new cue\n (b cue"))
    assert [(d.line, d.column) for d in program.diagnostics] == [(7, 2)]
    assert "FACT0" in [chunk.name for chunk in program.model.statements[1].chunks]


def test_a_list_is_a_value_however_it_is_indented():
    program = check_model(MODEL.replace("(cue 3)", "(cue\n(x y))"))
    assert program.model.statements[1].chunks[-1].slots == {"CUE": ("X", "Y")}
