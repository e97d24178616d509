from functools import partial

from PySide6.QtCore import Qt

import workbench
from workbench.gui.training.study_dialog import StudyDialog
from workbench.studies import shuttle_study


def test_a_pomdp_shows_its_optimum_queries_and_controller(user):
    window = user.start("shuttle")
    run = user.train(40)
    plots = window.display.curves.charts
    shown = [name for name, plot in plots.items() if plot.isVisible()]
    assert shown == ["steps", "return", "exploration", "queries"]
    assert round(plots["return"].axes.level, 3) == 7.974
    assert window.display.curves.seeds[1].episodes["queries"].values.sum() == run.summary.queries
    view = window.display.controller.view
    assert view.controller == workbench.load_run(run.path).controller
    assert view.controller.edges
    assert not view.grab().isNull()
    assert not user.errors


def test_a_pomdp_is_edited_and_checked_in_the_editor(user):
    window = user.start("tiger")
    user.replace_in_model("discount: 0.95", "discount: high")
    user.press("train")
    line = window.editor.textCursor().blockNumber() + 1
    assert f"Line {line}" in user.errors[0]
    assert "discount: high" in window.document.project.task.pomdp
    assert window.document.project.model == ""


def test_the_user_answers_as_the_oracle_and_can_stop_in_mid_question(user, window, qtbot):
    window.document.set_project(window.document.project.changed(agent="dual-policy", oracle="user"))
    bar = window.display.question
    user.press("train")
    for answer in ("wait", "retrieving"):
        user.wait_for(lambda: bar.isVisible() and bar.isEnabled())
        (button,) = [button for button in bar.answers.buttons() if button.text().endswith(answer)]
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    user.wait_for(bar.isEnabled)
    assert user.buffer("goal").endswith("state retrieval-done")
    user.press("stop")
    user.wait_until_idle()
    assert bar.isHidden()
    assert (window.runs.current.summary.status, window.runs.current.summary.queries) == (
        "stopped",
        2,
    )


def test_the_goal_stack_shows_each_levels_value_live(user):
    window = user.start("hanoi")
    levels = window.display.goals.levels
    window.controls.speed.setValue(3)
    user.press("run")
    user.wait_for(lambda: levels.rowCount() > 2)
    values = [float(row[0]) for row in levels.rows]
    assert values == sorted(values)
    assert values[0] < values[-1]


def test_a_rules_credits_are_listed(user):
    window = user.start("hanoi")
    run = user.train(10)
    rule = run.goals.credits[-1].rule
    rules = window.display.goals.rules
    rules.selectRow([row[0] for row in rules.rows].index(rule))
    credits = window.display.credit.table.rows
    assert {row[1] for row in credits} == {rule}
    assert credits[0][-1] == run.goals.credits[-1].cause


def test_the_shuttle_study_is_one_menu_item(user, window, tmp_path, monkeypatch):
    whole = shuttle_study.run_study
    monkeypatch.setattr(shuttle_study, "run_study", partial(whole, episodes=3))
    user.answers += [1, tmp_path]
    window.analyse.shuttle.trigger()
    user.wait_until_idle()
    assert window.findChild(StudyDialog).tabs.count() == 3
