import numpy as np
import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.gui.shared.chart import Axes, Chart, Line, Stroke
from workbench.gui.training.values import GREEDY
from workbench.learning.agents.tabular import QLearning
from workbench.reports.run_figures import GrowingCurve


def cells(view, row):
    return [view.item(row, column).text() for column in range(view.columnCount())]


def note_at(window, rule):
    """Scroll to a rule, and return the note that is drawn beside it."""
    window.go_to_rule(rule)
    window.editor.grab()
    line = window.editor.textCursor().blockNumber() + 1
    return window.editor.notes.in_sight[min(n for n in window.editor.notes.in_sight if n >= line)]


def test_train_shows_the_agent_learning_the_rule_order(user, window):
    user.type_into(window.workspaces.train.agent.agents["q"].fields["alpha"], "0.1")
    run = user.train(600)
    display, learned_at = window.display, run.summary.learned_at
    assert display.verdict.text().startswith(f"Learned in {learned_at} episodes. 100% of trials")
    assert "(perfect): retrieving > lexeme-retrieved > finished" in display.values.order.text()
    state, *values = cells(display.values.view, 1)
    assert state == 'retrieving, visual "elephant"'
    assert [cell.startswith(GREEDY) for cell in values] == [True, False, False, False, False]
    steps = display.curves.charts["steps"]
    _, exploring, greedy = steps.lines
    assert (steps.axes.level, steps.axes.mark) == (10, (learned_at, f"learned at {learned_at}"))
    assert exploring.y[-1] == pytest.approx(run.curves["steps"][-6:].mean())
    assert greedy.y[-1] == 10 < greedy.y[0]

    user.wait_for(display.verdict.apply.isVisible)
    assert note_at(window, "retrieving") == "learned: the same as withheld"
    assert note_at(window, "lexeme-retrieved") == "learned: no condition is needed"
    display.verdict.apply.click()
    assert window.document.project.model == workbench.induce(run).model
    assert "now in the model" in display.verdict.text() and display.verdict.apply.isHidden()
    window.document.undo()
    assert display.verdict.apply.isVisible() and not user.errors


def test_several_seeds_are_trained_together_as_each_is_alone(user, window):
    window.document.set_project(window.document.project.changed(alpha=0.1))
    window.workspaces.train.seeds.setValue(3)
    user.train(60)
    display, projects = window.display, workbench.with_seeds(window.document.project, 3)
    alone = [workbench.train(project, store=False) for project in projects]
    assert [run.curves["return"].tolist() for run in display.runs] == [
        run.curves["return"].tolist() for run in alone
    ]
    assert len(workbench.stored_runs(window.document.project)) == 3
    assert display.verdict.text().startswith("All 3 seeds learned")
    display.curves.smooth.click()
    chart, tests = display.curves.charts["return"], [run.evaluations["return"] for run in alone]
    *_, third, band, mean = chart.lines
    assert mean.y == pytest.approx(np.mean(tests, axis=0))
    assert band.low == pytest.approx(np.min(tests, axis=0))
    display.curves.legend.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert chart.lines[-1].y == pytest.approx(np.mean(tests[1:], axis=0))
    assert chart.lines[-3].stroke == third.stroke
    display.verdict.seed.activated.emit(2)
    assert window.runs.current.summary.seed == 3
    assert np.array_equal(display.values.view.table.values, alone[2].table.values)


def test_the_best_values_are_in_sight_however_many_features_there_are(user):
    window = user.start("parser")
    window.workspaces.go_to(window.workspaces.train)
    for _ in range(2):
        user.press("step")
    view = window.display.values.view
    user.wait_for(lambda: view.table and view.isVisible())
    assert len(view.table.features) > 10
    assert cells(view, 0)[1].startswith(GREEDY + view.table.actions[view.table.values[0].argmax()])
    assert view.viewport().rect().contains(view.visualItemRect(view.item(0, 1)))


def test_only_the_panels_that_apply_are_there(user, window):
    def titles(workspace):
        return {tab.title for deck in workspace.decks for tab in deck.tabs}

    train, debug = window.workspaces.train, window.workspaces.debug
    assert {"Screen", "Audit"} <= titles(train)
    assert not {"Goals", "Credit", "Controller", "Stack and tree"} & titles(train)
    assert "Utilities" not in titles(debug)
    window.document.change(
        {("model",): "(define-model m (sgp :esc t :ul t) (p a =goal> ==> -goal>))"}
    )
    assert "Utilities" in titles(debug) and not {"Screen", "Retrieval"} & titles(debug)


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


def test_step_shows_one_decision_at_a_time(user, window, qtbot):
    display = window.display
    user.press("step")
    user.wait_for(lambda: display.screen.choice.text().startswith("Next"))
    assert display.screen.time.text() == "0.000 s"
    assert [item[0] for item in display.screen.view.items] == ["elephant"]
    assert user.buffer("goal") == "goal (free): state retrieving"
    assert list(display.buffers.cards.buffers) == ["goal", "retrieval", "visual", "manual"]
    user.press("step")
    user.wait_for(lambda: display.screen.time.text() == "0.085 s")
    assert user.buffer("visual") == 'visual (free): value "elephant"'
    assert display.buffers.cards.changed == {"visual": {"value"}}
    assert '"elephant"' in cells(display.values.view, display.values.view.currentRow())[0]
    display.buffers.show_all.trigger()
    assert "color black" in user.buffer("visual") and user.buffer("imaginal")
    while not (lit := window.editor.marks.spans("moment")):
        user.press("step")
        qtbot.wait(60)
    rule = display.screen.choice.text().removeprefix("Next: ")
    assert window.editor.text()[lit[0][0] :].startswith(f"(p {rule}\n")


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
    window.results.chosen.resume.trigger()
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
    assert message in window.display.verdict.text() and window.display.verdict.tone == "bad"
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
    assert window.display.verdict.text().startswith("Training failed after 10 episodes.")
    assert (run.summary.status, run.summary.episodes) == ("failed", 10)


def test_a_thinned_curve_keeps_its_extremes_however_it_arrives():
    random = np.random.default_rng(0)
    values, series = random.normal(size=5003), GrowingCurve()
    for part in np.split(values, np.sort(random.integers(1, 5003, 40))):
        series.extend(part)
        highs, _ = series.extremes(np.append(np.arange(50, series.size, 50), series.size))
    assert highs.tolist() == [values[start : start + 50].max() for start in range(0, 5003, 50)]
    assert series.means(np.array([4803]), np.array([5003])) == pytest.approx(values[-200:].mean())


def test_a_chart_that_grows_strip_by_strip_looks_as_if_drawn_at_once(qtbot):
    def pixels(picture):
        image = picture.toImage()
        return np.frombuffer(image.constBits(), np.uint8).astype(int)

    chart, random = Chart("Return", "episode"), np.random.default_rng(0)
    qtbot.addWidget(chart)
    chart.resize(400, 200)
    with qtbot.waitExposed(chart):
        chart.show()
    x, y = np.arange(100.0), random.random(100)
    for size in range(5, 100, 7):
        shown = np.append(y[: size - 1], random.random())  # The last point is still to change.
        chart.plot([Line(Stroke("blue", 2), x[:size], shown)], Axes((0, 100), (0, 1)))
        qtbot.wait(1)
    on_screen = chart.screen().grabWindow(chart.winId())
    differences = np.abs(pixels(on_screen) - pixels(chart.grab()))
    assert (differences > 64).sum() < 40  # Qt smooths a clipped line a little differently.
