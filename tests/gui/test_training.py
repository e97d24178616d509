import numpy as np
import pytest

import workbench
from workbench.gui.training.values import GREEDY
from workbench.learning.agents.tabular import QLearning
from workbench.reports.run_figures import GrowingCurve


def cells(view, row):
    """The features and the values, without the column that a narrow panel puts in front."""
    first = view.table.features.index("goal.state")
    return [view.item(row, column).text() for column in range(first, view.columnCount())]


def test_train_shows_the_agent_learning_the_rule_order(user, window):
    user.type_into(window.workspaces.train.agent.agents["q"].fields["alpha"], "0.1")
    run = user.train(600)
    display = window.display
    assert "(perfect): retrieving > lexeme-retrieved > finished" in display.values.order.text()
    assert f"learned at episode {run.summary.learned_at}" in display.progress.label.text()
    rows = [cells(display.values.view, row) for row in range(3)]
    assert rows[1][:4] == ["retrieving", "nil", '"elephant"', "free"]
    assert [cell.startswith(GREEDY) for cell in rows[1][4:]] == [True, False, False, False, False]
    steps = display.curves.plots["steps"]
    assert steps.reference.value() == 10
    assert steps.smoothed.yData[-1] == pytest.approx(run.curves["steps"][-6:].mean())
    assert not user.errors


def test_a_paused_stepped_and_edited_run_equals_the_scripted_one(user, window):
    user.set_episodes(400)
    expected = workbench.train(window.document.project, store=False)
    for _ in range(5):
        user.press("step")
    user.wait_for(lambda: "paused" in window.display.progress.label.text())
    user.replace_in_model(":lf 0.05", ":lf 0.9 (((")
    user.type_into(window.workspaces.train.rewards.rewards.fields["goal"], "50")
    user.press("pause")
    user.wait_until_idle()
    run = window.runs.current
    assert np.array_equal(run.curves["return"], expected.curves["return"])
    assert np.array_equal(run.table.values, expected.table.values)
    assert run.project.settings.rewards.goal == 1
    assert "(((" in window.document.project.model


def test_step_shows_one_decision_at_a_time(user, window):
    display = window.display
    user.press("step")
    user.wait_for(lambda: display.screen.choice.text().startswith("Next"))
    assert display.screen.time.text() == "0.000 s"
    assert [item[0] for item in display.screen.view.items] == ["elephant"]
    assert display.buffers.items["goal"].text(2) == "state retrieving"
    assert display.buffers.items.keys() >= {"retrieval", "visual", "manual", "imaginal"}
    user.press("step")
    user.wait_for(lambda: display.screen.time.text() == "0.085 s")
    assert 'value "elephant"' in display.buffers.items["visual"].text(2)
    assert cells(display.values.view, display.values.view.currentRow())[2] == '"elephant"'


def test_pause_holds_and_progress_gives_the_time_left(user, window, qtbot):
    user.set_episodes(5_000_000)
    user.press("train")
    user.wait_for(lambda: window.display.progress.label.text().endswith(" left"))
    user.press("pause")
    assert window.controls.pause.text() == "Res&ume"
    qtbot.wait(300)
    held = user.episodes_drawn()
    qtbot.wait(200)
    assert user.episodes_drawn() == held
    user.press("pause")
    user.wait_for(lambda: user.episodes_drawn() > held)


def test_a_stopped_run_is_stored_and_resumes_to_the_same_end(user, window):
    user.set_episodes(500)
    window.controls.speed.setValue(window.controls.speed.maximum() - 2)
    user.press("train")
    user.wait_for(user.episodes_drawn)
    user.press("stop")
    user.wait_until_idle()
    assert workbench.load_run(window.runs.current.path).summary.status == "stopped"
    window.controls.speed.setValue(window.controls.speed.maximum())
    window.runs.resume.click()
    user.wait_until_idle()
    expected = workbench.train(window.document.project, store=False)
    assert np.array_equal(window.runs.current.curves["steps"], expected.curves["steps"])
    assert window.runs.list.count() == 1


def test_closing_in_mid_run_stores_the_run(user, window):
    window.controls.task.textActivated.emit("4-stim")
    user.press("train")
    user.wait_for(user.episodes_drawn)
    user.answers.append("Don't Save")
    assert window.close()
    assert window.runner.job is None
    (path,) = workbench.stored_runs(window.document.project)
    assert workbench.load_run(path).summary.status == "stopped"


def test_an_error_in_the_model_at_run_time_arrives_in_words(user, window):
    user.replace_in_model("-retrieval>", "-retrieval> !eval! (/ 1 0)")
    user.train(50)
    (message,) = user.errors
    assert "lexeme-retrieved" in message
    assert "(/ 1 0)" in message
    assert window.controls.train.isEnabled()


def test_an_unexpected_error_in_the_worker_is_reported_and_the_run_kept(user, window, monkeypatch):
    learn = QLearning.learn_episode

    def break_down(agent, env, progress):
        if progress >= 0.5:
            raise KeyError("surprise")
        return learn(agent, env, progress)

    monkeypatch.setattr(QLearning, "learn_episode", break_down)
    run = user.train(20)
    assert "surprise" in user.errors[0]
    assert "Traceback" not in user.errors[0]
    assert (run.summary.status, run.summary.episodes) == ("failed", 10)


def test_a_thinned_curve_keeps_its_extremes_however_it_arrives():
    random = np.random.default_rng(0)
    values, series = random.normal(size=5003), GrowingCurve()
    for part in np.split(values, np.sort(random.integers(0, 5003, 40))):
        series.extend(part)
        _, extremes = series.raw(50)
    bins = [values[start : start + 50] for start in range(0, 5003, 50)]
    assert extremes.tolist() == [edge for part in bins for edge in (part.min(), part.max())]
    assert series.smoothed(50, 200)[1][-1] == pytest.approx(values[-200:].mean())
