"""Try It, and a script that becomes a project's task."""

from PySide6.QtCore import Qt

from workbench.files import shipped


def try_it(user):
    user.window.workspaces.task.try_it.trigger()
    user.wait_until_idle()
    return user.window.workspaces.task.page


def choose(box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def test_a_table_is_shown_large_and_tried(user, qtbot):
    window = user.start("stroop")
    window.show_panel("Task")
    page = window.workspaces.task.page
    player, first = page.screen_player, window.document.project.task.trials[0]
    assert [item.text for item in player.view.items] == [first.text]
    qtbot.mouseClick(page.content.preview.frames[1], Qt.MouseButton.LeftButton)
    assert player.view.items == ()
    try_it(user)
    assert f"of {len(page.rows.rows)} trials right" in page.verdict.text()
    player.slider.setValue(player.slider.maximum())
    assert player.caption.text().endswith(page.rows.rows[-1]["key"])
    window.document.set_project(window.document.project.changed(timeout=1))
    assert page.verdict.isHidden()


def test_a_template_says_how_to_change_it_and_a_missed_trial_is_debugged(user):
    window = user.start()
    window.files.open("stroop")
    page, document = window.workspaces.task.page, window.document
    assert page.isVisible() and "For a new colour" in page.verdict.text()
    trials = [document.project.task.trials[0], {"text": "pink", "color": "pink", "key": "d"}]
    document.set_project(document.project.with_task({"trials": trials, "shuffle": False}))
    try_it(user)
    assert "no response was trial 2 (“pink”)" in page.verdict.text()
    page.rows.activated.emit(page.rows.model().index(1, 0))
    user.wait_until_idle()
    inspection = window.debugging.inspection
    assert window.workspaces.current is window.workspaces.debug
    assert inspection.recording.times_ms[inspection.step] == round(
        1000 * page.rows.rows[1]["onset"]
    )
    user.answers = ["Don't Save"]
    window.files.new()
    assert page.verdict.isHidden()


def test_an_opened_script_becomes_a_task_whose_result_is_explained(user):
    window = user.start()
    user.answers += ["Use as a Task", "experiment(blocks)", "experiment(1)"]
    window.files.open(shipped("models") / "scripts" / "odd_or_even.py")
    user.wait_for(lambda: window.workspaces.current is window.workspaces.task)
    user.wait_until_idle()
    assert "write a value in place of blocks" in user.questions[-1]
    result, document = window.workspaces.task.page.content.result, window.document
    assert result.isVisible() and "'digit':" in result.value.toPlainText()
    choose(result.choices["condition"], "results[*].digit")
    assert sorted(row["condition"] for row in result.table.rows) == [*range(1, 9)]
    choose(result.choices["rt"], "results[*].key")
    assert "must be a number" in result.complaint.text()
    document.undo()
    user.type_into(result.call.lineEdit(), "experiment(2)")
    user.wait_until_idle()
    task = document.project.task
    assert (task.call, task.rows_due, task.condition) == ("experiment(2)", None, "results[*].digit")
    assert len(result.table.rows) == 16
    choose(result.choices["rows"], "returned[*]")
    assert document.project.task.rt == "returned[*].time"
    document.set_project(document.project.changed(call="experiment('two')"))
    assert "could not finish. Line 35 of the script" in try_it(user).verdict.text()


def test_a_script_task_is_tried_only_after_consent(user):
    user.start("odd-or-even")
    user.answers += ["Cancel", "Run It"]
    assert not try_it(user).content.result.table.rows
    assert len(try_it(user).content.result.table.rows) == 24
