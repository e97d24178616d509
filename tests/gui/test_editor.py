import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from workbench.gui.jobs import large_text
from workbench.gui.shared.dialogs import CANCEL
from workbench.project import Project

Key = Qt.Key


@pytest.fixture
def editor(user):
    window = user.start("lexical-decision")
    window.go_to_text()
    return window.editor


@pytest.fixture
def document(user, editor):
    return user.window.document


def after(editor, text):
    editor.select(editor.text().index(text) + len(text))


def point_of(editor, text):
    after(editor, text)
    editor.grab()
    return editor.cursorRect().center() - QPoint(8, 0)


def click_gutter(qtbot, editor, text, box):
    point = QPoint(editor.gutter.width() - 8 if box else 8, point_of(editor, text).y())
    qtbot.mouseClick(editor.gutter, Qt.MouseButton.LeftButton, pos=point)


def struck(editor):
    editor.grab()
    return [
        block.text().strip()
        for block in editor.visible_blocks()
        if any(each.format.fontStrikeOut() for each in block.layout().formats())
    ]


def choose(menu, start):
    next(a for a in menu.actions() if a.text().replace("&", "").startswith(start)).trigger()


def test_a_rule_is_typed_with_completion_and_indents_itself(editor, qtbot):
    after(editor, "state done)")
    for line in ["", "(p new", "=go\t", "st\t ret\t", "- state don", "==>", "-retr\t)"]:
        for piece in line.replace("\t", "\t\0").split("\0"):
            qtbot.keyClicks(editor, piece.rstrip("\t"))
            if piece.endswith("\t"):
                qtbot.keyClick(editor, Key.Key_Tab)
        qtbot.keyClick(editor, Key.Key_Return)
    assert (
        "\n(p new\n   =goal>\n     state retrieving\n   - state don\n ==>\n   -retrieval>)\n"
        in editor.text()
    )


def test_hovering_explains_a_word_and_its_problem_as_plain_text(user, editor, document):
    user.replace_in_model(":lf 0.05", ":lf <b>")
    document.commit_edits()
    point = point_of(editor, ":lf")
    QApplication.sendEvent(editor.viewport(), QHelpEvent(QHelpEvent.Type.ToolTip, point, point))
    assert "Default: 1.0" in QToolTip.text()
    assert "not &lt;b&gt;" in QToolTip.text()
    QToolTip.hideText()


def test_going_to_a_definition_and_back(editor):
    after(editor, "form =letters")
    here = editor.caret
    editor.window().commands.definition.trigger()
    assert editor.textCursor().block().text().strip() == "value =letters"
    editor.window().commands.go_back()
    assert editor.caret == here


def test_renaming_is_one_step_for_the_text_and_the_settings(user, editor, document):
    before = document.project
    after(editor, "(chunk-type task sta")
    user.answers.append("phase")
    editor.window().commands.rename.trigger()
    assert "phase retrieving" in editor.text()
    assert "state free" in editor.text()
    assert document.project.settings.learning.withheld == ("goal.phase",)
    assert editor.textCursor().block().text() == "(chunk-type task phase)"
    document.undo()
    assert (document.project, editor.text()) == (before, before.model)


def test_a_click_brings_a_condition_back_and_withholds_it_again(editor, document, qtbot):
    editor.insertPlainText("; 🙂\n")  # Qt counts this as two characters.
    line = "(p finished\n   =goal>\n     state"
    click_gutter(qtbot, editor, line, box=True)
    assert "state retrieving" not in struck(editor)
    assert len(document.project.settings.learning.withheld) == 3
    click_gutter(qtbot, editor, line, box=True)
    assert struck(editor)[-1] == "state retrieving"
    assert document.project.settings.learning.withheld == ("goal.state",)
    qtbot.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=point_of(editor, line))
    choose(editor.window().commands.context_menu(), "Bring Back goal.state in Every Rule")
    assert document.project.settings.learning.withheld == ()
    editor.window().commands.withhold.trigger()
    assert document.project.settings.learning.withheld == ("finished: goal.state",)


def test_the_debugger_can_point_at_a_rule_and_be_asked(editor, qtbot):
    start = editor.text().index("buffer failure")
    editor.show_moment("no-lexeme-found", [(start, start + 14)])
    first, last = editor.visible_span()
    assert (editor.caret, first < start < last) == (0, True)
    assert len(editor.marks.spans("moment")) == 11
    assert editor.marks.spans("failed") == [(start, start + 14)]
    editor.show_moment(None)
    assert editor.extraSelections() == []
    with qtbot.waitSignal(editor.breakpoint_toggled) as toggled:
        click_gutter(qtbot, editor, "(p finished", box=False)
    with qtbot.waitSignal(editor.why_not_asked) as asked:
        choose(editor.window().commands.context_menu(), "Why Not")
    assert toggled.args == asked.args == ["finished"]


def test_brackets_are_paired(user, editor):
    after(editor, "state done)")
    user.wait_for(lambda: editor.marks.spans("pair"))
    assert editor.text()[editor.marks.spans("pair")[1][0] :].startswith("(p finished")
    editor.insertPlainText("))")
    user.wait_for(lambda: editor.marks.spans("unpaired"))


def test_commenting_and_indenting_are_steps_of_their_own(editor, document, qtbot):
    before = editor.text()
    editor.select(before.index("(p finished"), before.index("state done)"))
    qtbot.keyClick(editor, Key.Key_Tab)
    assert "\n  (p finished\n     =goal>" in editor.text()
    editor.window().commands.reindent()
    assert editor.text() == before
    editor.window().commands.comment.trigger()
    assert "FINISHED" not in document.review.names.rules
    document.undo()
    assert editor.text() == before


def test_find_and_replace(user, editor, document, qtbot):
    before, finder = editor.text(), editor.finder
    editor.window().commands.replace()
    qtbot.keyClicks(finder.wanted, "DONE")
    user.wait_for(lambda: finder.count.text() == "1 of 6")
    finder.whole_words.click()
    qtbot.keyClick(finder.wanted, Key.Key_Return)
    assert editor.textCursor().block().text() == "     state done)"
    finder.replacement.setFocus()
    user.type_into(finder.replacement, "over")
    assert (editor.text().count(" over)"), editor.text().count(" done)")) == (1, 1)
    finder.whole_words.click()
    finder.replace_every.click()
    assert ("done" in editor.text(), finder.count.text()) == (False, "5 replaced")
    document.undo()
    document.undo()
    assert editor.text() == before


def test_the_editors_copy_of_the_text_never_drifts(editor, document):
    chance, steps = random.Random(1), []
    for _ in range(100):
        size = len(editor.text())
        editor.select(*(chance.choice([0, size, chance.randint(0, size)]) for _ in "ab"))
        editor.insertPlainText("".join(chance.choices(["🙂", "é", "\n", "(a ", "\xa0"], k=9)))
        assert editor.text() == editor.document().toRawText().replace("\u2029", "\n")
        steps.append(document.project.model)
        editor.perform([])
        document.change({("description",): str(len(steps))})
    for step in reversed(steps[-30:]):
        document.undo(), document.undo()
        assert editor.text() == step


def test_a_rule_is_added_in_the_form_without_any_lisp(user, editor, document, qtbot):
    before = editor.text()
    editor.window().commands.new_rule.trigger()
    form = editor.window().commands.form
    form.accept()
    assert "needs a name" in form.problems.text()
    qtbot.keyClicks(form.name, "give up")
    (goal,) = form.conditions.cards[0].rows
    goal.slot.refill()
    assert goal.slot.itemText(0) == "state"
    qtbot.keyClicks(goal.slot, "state")
    qtbot.keyClicks(goal.value, "=x")
    choose(form.actions_side.menu, "Say")
    form.actions_side.cards[1].rows[1].value.setEditText("no idea")
    choose(form.actions_side.menu, "Read what")
    form.actions_side.cards[0].remove.click()
    form.accept()
    rule = (
        "(p give-up\n   =goal>\n     state =x\n   =visual-location>\n ==>\n   +vocal>\n"
        '     cmd speak\n     string "no idea"\n   +visual>\n     cmd move-attention\n'
        "     screen-pos =visual-location)"
    )
    assert editor.text() == before.replace("state done)", f"state done)\n\n{rule}")
    assert not document.project.checked().has_errors
    editor.window().commands.delete.trigger()
    assert editor.text().split() == before.split()


def test_the_form_changes_only_what_was_changed_and_shows_mistakes(user, editor, document, qtbot):
    document.change({("learning", "withheld"): ("retrieving: goal.state",)})
    before = editor.text()
    after(editor, "(p retrieving")
    editor.window().commands.edit_rule.trigger()
    form = editor.window().commands.form
    form.actions_side.cards[2].rows[0].value.setEditText("=leters")
    user.wait_for(lambda: "Did you mean =letters" in form.problems.text())
    user.answers.append(CANCEL)
    form.reject()
    form.actions_side.cards[2].rows[0].value.setEditText("nil")
    user.type_into(form.name, "look-up")
    assert editor.text() == before.replace("form =letters", "form nil").replace(
        "(p retrieving", "(p look-up"
    )
    assert document.project.settings.learning.withheld == ("look-up: goal.state",)
    document.undo()
    assert editor.text() == before


def test_the_form_keeps_the_comments_and_spellings_inside_a_rule(editor, document, qtbot):
    rule = '(p odd =goal> state "finished" !eval! (and t ; why\n  t) ==>\n =goal> state "Finished")'
    document.change({("model",): editor.text().replace("(p finished", f"{rule}\n(p finished")})
    before = editor.text()
    after(editor, "(p odd")
    editor.window().commands.edit_rule.trigger()
    form = editor.window().commands.form
    value = form.actions_side.cards[0].rows[0].value
    value.refill()
    value.lineEdit().editingFinished.emit()
    words = form.conditions.cards[1].words
    words.setCursorPosition(len(words.text()) - 1)
    qtbot.keyClicks(words, " 1")
    form.accept()
    assert editor.text() == before.replace("  t) ==>", "  t 1) ==>")


def test_a_long_problem_is_shown_whole(user, editor, qtbot):
    problems = user.window.workspaces.model.problems
    user.window.show_panel(problems)
    user.window.document.set_entry_error("entry", "A long story. " * 40 + "The remedy.")
    user.window.document.set_entry_error("other", "Short.")
    rows = [problems.tree.topLevelItem(at) for at in (0, 1)]
    height = lambda at: problems.tree.visualItemRect(rows[at]).height()  # noqa: E731
    user.wait_for(lambda: height(0) > 2 * height(1))
    assert problems.tree.header().length() <= problems.tree.viewport().width()


def test_the_outline_is_filtered_and_outlasts_a_missing_bracket(user, editor, document):
    user.replace_in_model('key "j")', 'key "j"')
    document.commit_edits()
    assert user.window.workspaces.model.outline.groups["Rules"].childCount() == 4
    user.type_into(user.window.workspaces.model.outline.filter, "dog")
    assert editor.textCursor().block().text().startswith(" (dog isa")


def test_a_large_text_is_never_checked_in_the_windows_process(user, editor, document, monkeypatch):
    monkeypatch.setattr(large_text, "LARGE", 0)
    monkeypatch.setattr(Project, "checked", lambda _: pytest.fail("It was checked here."))
    after(editor, "(p finish")
    user.answers.append("end")
    editor.window().commands.rename.trigger()
    user.wait_for(lambda: "END" in document.review.names.rules)
    user.replace_in_model("+retrieval>", "+retreival>")
    user.wait_for(lambda: "error" in editor.gutter.marks.values())
    assert editor.text()[slice(*editor.marks.spans("error")[0])] == "+retreival>"
