import pytest

import workbench
from workbench.jobs import Progress


@pytest.fixture
def sweeper(user, window):
    window.document.set_project(window.document.project.changed(episodes=40))
    window.analyse.sweep.trigger()
    sweeper = window.analyse.sweep_window
    sweeper.form.seeds.setValue(2)
    yield sweeper
    sweeper.runner.stop_and_wait()
    sweeper.close()


def vary(user, sweeper, *pairs):
    for old in sweeper.form.rows[:]:
        old.remove.click()
    for key, values in pairs:
        sweeper.form.add.click()
        sweeper.form.rows[-1].setting.setEditText(key)
        user.type_into(sweeper.form.rows[-1].values, values)


def finish(user, sweeper, button):
    button.click()
    user.wait_for(lambda: not sweeper.runner.job and not sweeper.stored.runner.job)


def test_a_sweep_is_shown_exported_and_applied(user, window, sweeper, tmp_path):
    vary(user, sweeper, ("Agent (agent)", "q, sarsa, nobody"), ("alpha", "0,1; 0,5"))
    finish(user, sweeper, sweeper.start)
    pane = sweeper.results
    expected = workbench.sweep(
        window.document.project,
        {"agent": "q,sarsa", "alpha": "0.1,0.5"},
        seeds=2,
        workers=0,
        fresh=True,
    ).summary("training_return")
    assert sweeper.progress.label.text() == "8 of 12 cells finished, 4 failed."
    pane.measure.setCurrentText("Mean return in training")
    pane.refresh()
    assert pane.lines.view.mean[:2].tolist() == expected.mean.tolist()
    assert "sarsa" in pane.lines.legend.text()
    pane.tabs.setCurrentWidget(pane.faults)
    assert "3 other cells: training.agent: There is no agent" in pane.faults.toPlainText()

    pane.tabs.setCurrentWidget(pane.table)
    column = 3 + pane.sweep.measures.index("training_return")
    pane.table.setCurrentIndex(pane.table.model().index(0, column))
    user.qtbot.keyClicks(pane.table, "  ")
    assert pane.table.point == divmod(expected.mean.argmax(), 2)

    pane.tabs.setCurrentWidget(pane.heat_map)
    tiles = pane.heat_map.tiles
    tiles.setCurrentIndex(tiles.model().index(1, 1))
    assert float(tiles.currentIndex().data()) == pytest.approx(expected.mean[1, 1], abs=0.01)
    pane.use.click()
    project = window.document.project
    assert (project.agent_name, project.agent_settings.alpha) == ("sarsa", 0.5)

    actions = {action.text(): action for action in pane.export.exports.actions()}
    for title, name in (("Heat Map as SVG…", "heat.svg"), ("Means as CSV…", "means.csv")):
        user.answers.append(tmp_path / name)
        actions[title].trigger()
        user.wait_for((tmp_path / name).exists)
        assert "sarsa" in (tmp_path / name).read_text("utf-8")
    assert not user.errors


def test_a_stored_sweep_is_reopened_and_resumed_with_its_own_project(user, window, sweeper):
    project = window.document.project.changed({":lf": 0.2})
    stopped = workbench.sweep(
        project, {"gamma": [0.5, 1]}, workers=0, progress=Progress(lambda p: p.done and p.cancel())
    )
    sweeper.stored.read()
    user.wait_for(sweeper.stored.list.topLevelItemCount)
    sweeper.stored.list.setCurrentItem(sweeper.stored.list.topLevelItem(0))
    assert [(r.key, r.values.text()) for r in sweeper.form.rows] == [("gamma", "0.5, 1")]
    assert sweeper.progress.label.text().startswith("1 of 2 cells finished.")
    assert "It differs in: the model" in sweeper.results.warnings.text()
    finish(user, sweeper, sweeper.resume)
    assert workbench.load_sweep(stopped.path).complete
    assert not sweeper.resume.isEnabled()


def test_a_wrong_setting_is_told_beside_the_form(user, sweeper):
    vary(user, sweeper, ("alfa", "0.1, 0.2"))
    finish(user, sweeper, sweeper.start)
    assert sweeper.problem.isVisible()
    assert "Did you mean alpha?" in sweeper.problem.text()


def test_the_main_window_stays_free_and_its_closing_stops_the_sweep(user, window, sweeper):
    vary(user, sweeper, ("episodes", "10, 100000000"))
    sweeper.start.click()
    user.wait_for(lambda: sweeper.results.lines.view)
    assert user.train(20).summary.episodes == 20
    user.answers += ["Cancel", "Don't Save"]
    assert not sweeper.close()
    assert sweeper.runner.job
    window.close()
    assert not sweeper.runner.job
    assert not sweeper.isVisible()
    assert workbench.load_sweep(sweeper.results.sweep.path).cells
