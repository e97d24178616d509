import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.jobs import Progress


@pytest.fixture
def sweeper(user, window):
    window.document.set_project(window.document.project.changed(episodes=40))
    window.analyse.sweep.trigger()
    sweeper = window.workspaces.results.sweeps
    sweeper.form.seeds.setValue(2)
    yield sweeper
    sweeper.runner.stop_and_wait()


def vary(user, sweeper, *pairs):
    for old in sweeper.form.rows[:]:
        old.remove.click()
    for key, values in pairs:
        sweeper.form.add.click()
        sweeper.form.rows[-1].setting.setEditText(key)
        user.type_into(sweeper.form.rows[-1].values, values)


def finish(user, sweeper, press):
    press()
    user.wait_for(lambda: not sweeper.runner.job)
    viewer = user.window.workspaces.results.viewer
    viewer.follow()
    return viewer.sweep


def test_a_sweep_is_shown_exported_and_applied(user, window, sweeper, tmp_path):
    vary(user, sweeper, ("Agent (agent)", "q, sarsa, nobody"), ("alpha", "0,1; 0,5"))
    pane = finish(user, sweeper, sweeper.start.click)
    expected = workbench.sweep(
        window.document.project,
        {"agent": "q,sarsa", "alpha": "0.1,0.5"},
        seeds=2,
        workers=0,
        fresh=True,
    ).summary("training_return")
    assert "8 of 12 cells finished, 4 failed." in pane.headline.text()
    pane.measure.setCurrentText("Mean return in training")
    pane.refresh()
    assert pane.view().mean[:2].tolist() == expected.mean.tolist()
    assert f"to {expected.mean.max():.3g} (alpha" in pane.headline.text()
    assert "3 other cells: training.agent: There is no agent" in pane.tables["failures"].rows[0][0]

    pane.tabs.setCurrentWidget(pane.table_page)
    column = 3 + pane.sweep.measures.index("training_return")
    pane.table.setCurrentIndex(pane.table.model().index(0, column))
    user.qtbot.keyClicks(pane.table, "  ")
    assert pane.table.point == divmod(expected.mean.argmax(), 2)

    pane.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    pane.table.selectRow(3)
    pane.use.click()
    project = window.document.project
    assert (project.agent_name, project.agent_settings.alpha) == ("sarsa", 0.5)

    actions = {action.text(): action for action in pane.export.exports.actions()}
    user.answers.append(tmp_path / "means.csv")
    actions["Means as CSV…"].trigger()
    user.wait_for((tmp_path / "means.csv").exists)
    assert "sarsa" in (tmp_path / "means.csv").read_text("utf-8")
    pane.tabs.setCurrentIndex(1)
    user.wait_for(lambda: pane.figures["heat-map"].is_current)
    assert "sarsa" in pane.figures["heat-map"].picture.texts
    assert not user.errors


def test_a_stored_sweep_is_reopened_and_resumed_with_its_own_project(user, window, sweeper):
    project = window.document.project.changed({":lf": 0.2})
    stopped = workbench.sweep(
        project, {"gamma": [0.5, 1]}, workers=0, progress=Progress(lambda p: p.done and p.cancel())
    )
    window.runs.refresh()
    window.runs.open_row(0)
    pane, resume = finish(user, sweeper, window.analyse.sweep.trigger), window.results.chosen.resume
    assert [(r.key, r.values.text()) for r in sweeper.form.rows] == [("gamma", "0.5, 1")]
    assert "1 of 2 cells finished." in pane.headline.text()
    assert "It differs in: the model" in pane.warnings.text()
    finish(user, sweeper, resume.trigger)
    assert workbench.load_sweep(stopped.path).complete
    assert "2 of 2 cells finished." in pane.headline.text() and not resume.isEnabled()


def test_a_wrong_setting_is_told_beside_the_form(user, sweeper):
    vary(user, sweeper, ("alfa", "0.1, 0.2"))
    finish(user, sweeper, sweeper.start.click)
    assert sweeper.problem.isVisible()
    assert "Did you mean alpha?" in sweeper.problem.text()


def test_the_main_window_stays_free_and_its_closing_stops_the_sweep(user, window, sweeper):
    vary(user, sweeper, ("episodes", "10, 100000000"))
    sweeper.start.click()
    user.wait_for(lambda: "lines" in window.workspaces.results.viewer.sweep.figures)
    assert user.train(20).summary.episodes == 20 and sweeper.runner.job
    user.answers.append("Don't Save")
    window.close()
    assert not sweeper.runner.job
    assert workbench.load_sweep(sweeper.sweep.path).cells


def test_escape_stops_a_sweep(user, sweeper):
    vary(user, sweeper, ("episodes", "100000000"))
    sweeper.start.click()
    user.qtbot.keyClick(sweeper.stop, Qt.Key.Key_Escape)
    user.wait_for(lambda: not sweeper.runner.job)
    assert sweeper.start.isEnabled() and not user.errors
