import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from workbench.gui.shared import theme
from workbench.gui.system_libraries import advice


def test_a_mistake_is_marked_listed_and_blocks_training(user, window):
    user.replace_in_model("+retrieval>", "+retreival>")
    user.wait_for(window.workspaces.model.problems.tree.topLevelItemCount)
    line = window.editor.textCursor().blockNumber() + 1
    assert window.editor.gutter.marks == {line: "error"}
    (span,) = window.editor.marks.spans("error")
    assert window.editor.text()[slice(*span)] == "+retreival>"
    assert "Did you mean retrieval?" in window.workspaces.model.problems.tree.topLevelItem(0).text(
        2
    )
    user.press("train")
    assert window.runner.job is None
    assert f"Line {line}" in user.errors[0]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_highlighting_follows_the_theme(window, scheme, qtbot):
    next(a for a in window.views.schemes.actions() if a.data() == scheme).trigger()
    qtbot.wait(10)
    window.editor.find("=letters")
    window.editor.grab()
    (style,) = window.editor.textCursor().block().layout().formats()
    assert style.format.foreground().color().name() == theme.colours().orange
    assert (window.palette().base().color().lightness() < 128) == (scheme == "dark")


def test_the_timing_form_edits_the_text_undoably(user, window):
    before = window.editor.text()
    fields = window.workspaces.train.rewards.timing.fields
    user.type_into(fields["dat"], "0,04")
    user.type_into(fields["lf"], "0.3")
    assert window.editor.text() == before.replace(":lf 0.05)", ":lf 0.3 :dat 0.04)")
    window.edits.undo.trigger()
    user.wait_for(lambda: fields["lf"].text() == "0.05")
    window.edits.undo.trigger()
    user.wait_for(lambda: not window.isWindowModified())
    assert fields["dat"].text() == "0.05"


def test_an_entry_that_is_still_being_typed_counts(user, window):
    user.set_episodes(3)
    user.type_into(
        window.workspaces.train.rewards.rewards.fields["rule_penalty"], "0.5", enter=False
    )
    user.press("train")
    user.wait_until_idle()
    assert window.runs.current.project.settings.rewards.rule_penalty == 0.5


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [("2", "less than or equal to 1"), ("fast", "not a number"), ("1,000", "two numbers")],
)
def test_a_wrong_entry_is_explained_and_nothing_runs_without_it(user, window, entry, complaint):
    form = window.workspaces.train.agent.agents["q"]
    user.type_into(form.fields["alpha"], entry)
    assert complaint in form.complaints["alpha"].text()
    assert complaint in window.workspaces.model.problems.tree.topLevelItem(0).text(2)
    user.press("train")
    assert window.runner.job is None
    assert "Learning rate" in user.errors[0]
    user.type_into(form.fields["alpha"], "0.001")
    assert not window.document.entry_errors


def test_a_feature_that_does_not_fit_the_model_is_a_problem(user, window):
    user.type_into(
        window.workspaces.train.agent.problem.fields["observe"], "goal.stat", enter=False
    )
    window.document.commit_edits()
    assert "Did you mean state?" in window.workspaces.model.problems.tree.topLevelItem(0).text(2)


def test_the_outline_leads_to_a_rule(window, qtbot):
    tree = window.workspaces.model.outline.tree
    place = tree.visualItemRect(window.workspaces.model.outline.groups["Rules"].child(3)).center()
    qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert window.editor.textCursor().block().text() == "(p finished"


def test_missing_libraries_are_named_with_their_packages():
    text = advice(["libEGL.so.1", "libxcb-icccm.so.4", "libxkbcommon-x11.so.0"])
    assert "apt install libegl1 libxcb-icccm4 libxkbcommon-x11-0" in text


def test_undo_takes_back_the_last_change_wherever_it_was_and_shows_it(user, window, qtbot):
    screens = window.workspaces.task.page.tables["screens"]
    user.replace_in_model("Press J", "Hit J")
    window.document.commit_edits()
    screens.view.selectRow(0)
    screens.remove_button.click()
    user.type_into(window.workspaces.train.rewards.rewards.fields["goal"], "3")
    shown = []
    for _ in range(3):
        window.edits.undo.trigger()
        project = window.document.project
        state = (
            project.settings.rewards.goal,
            len(project.task.screens),
            "Hit J" in window.editor.text(),
        )
        shown.append((window.workspaces.current.TITLE, *state))
    assert shown == [
        ("Train", 1, 1, True),
        ("Task", 1, 2, True),
        ("Model", 1, 2, False),
    ]
    assert not window.isWindowModified()
    window.edits.redo.trigger()
    assert "Hit J" in window.editor.text()
    qtbot.keySequence(window.editor, QKeySequence.StandardKey.Undo)
    assert "Hit J" not in window.editor.text()


def test_renaming_and_deleting_a_task_keep_the_curriculum_whole(user, window):
    window.document.set_project(window.document.project.changed(curriculum=["1-stim", "2-stim"]))
    user.answers += ["first", "Delete"]
    window.workspaces.task.page.rename.click()
    assert window.document.project.settings.training.curriculum == ("first", "2-stim")
    window.workspaces.task.page.delete.click()
    assert window.document.project.settings.training.curriculum == ("2-stim",)
