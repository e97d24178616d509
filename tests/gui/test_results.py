"""The list of runs, the comparison, the history of a value and checkpoints, in the window."""

import errno
import os
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication

import workbench
from workbench.gui.results.chosen_menu import LabelDialog
from workbench.gui.shared import theme
from workbench.gui.shared.dialogs import CANCEL
from workbench.gui.shared.figure_editor import FigureEditor
from workbench.training import checkpointer


@pytest.fixture
def project(tmp_path):
    changed = workbench.open_project("lexical-decision").changed(episodes=20)
    return workbench.save_project(changed, tmp_path / "mine.actrproj")


def export(user, menu, text, path):
    user.answers.append(path)
    menu.aboutToShow.emit()
    with user.qtbot.waitSignal(menu.saved, timeout=60_000):
        next(action for action in menu.actions() if action.text() == text).trigger()
    return path.read_text("utf-8-sig")


def in_results(user):
    """Go to the Results workspace, and return its viewer once that shows what is selected."""
    workspaces = user.window.workspaces
    workspaces.go_to(workspaces.results)
    workspaces.results.viewer.follow()
    return workspaces.results.viewer


def compared(user):
    several = in_results(user).several
    user.wait_for(lambda: not several.reading.job)
    return several


def drawn(user, view):
    user.wait_for(lambda: view.is_current)
    return view.picture


def click_value(user, row, action):
    user.window.show_panel("Q-values")
    view = user.window.display.values.view
    cell = view.model().index(row, view.columnCount() - len(view.table.actions) + action)
    view.scrollTo(cell)
    place = view.visualRect(cell).center()
    user.qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    return user.window.display.values.history


def test_runs_are_named_deleted_and_brought_back(user, project):
    for seed in (1, 2, 3):
        workbench.train(project, seed=seed)
    runs = user.start(project.path).runs
    user.window.results.chosen.label.trigger()
    dialog = runs.findChild(LabelDialog)
    dialog.note.setPlainText("a note")
    user.type_into(dialog.name, "<b>best")
    assert runs.list.item(0).text().startswith("<b>best")
    assert workbench.latest_run(project).summary.note == "a note"
    user.window.results.chosen.delete.trigger()
    assert runs.current.summary.seed == 2
    runs.list.selectAll()
    user.window.results.chosen.delete.trigger()
    assert workbench.stored_runs(project) == [] and user.episodes_drawn() == 0
    for _ in range(2):
        user.window.results.chosen.undelete.trigger()
    assert runs.list.count() == 3 and runs.current.summary.name == "<b>best"
    user.window.results.chosen.restore.trigger()
    assert user.window.document.project.settings.training.seed == 3
    assert not user.errors


def test_what_a_terminal_did_is_seen_on_coming_back(user, project):
    first = workbench.train(project)
    runs = user.start(project.path).runs
    workbench.label_run(first.path, "first")
    workbench.train(project, seed=2)
    QApplication.sendEvent(runs, QEvent(QEvent.Type.WindowActivate))
    assert (runs.list.count(), runs.list.currentRow(), runs.current.summary.name) == (2, 1, "first")


def test_the_chosen_run_and_the_panels_export(user, window, tmp_path):
    run = user.train(20)
    stored = export(user, window.results.chosen.exports, "Episodes as CSV…", tmp_path / "a.csv")
    shown = export(user, window.display.curves.export.exports, "Table as CSV…", tmp_path / "b.csv")
    assert stored == shown and len(stored.splitlines()) == 21
    values = export(user, window.display.values.exports, "Table as CSV…", tmp_path / "c.csv")
    assert len(values.splitlines()) == 1 + run.table.values.size
    assert "<h2>Audit" in export(
        user, window.results.chosen.exports, "Report as HTML…", tmp_path / "a.html"
    )
    window.display.curves.export.exports.actions()[-1].trigger()
    assert window.findChild(FigureEditor).isVisible()


def test_several_seeds_are_trained_and_overlaid_on_earlier_runs(user, project, tmp_path):
    workbench.train(project, agent="planner")
    window = user.start(project.path)
    user.answers.append(3)
    window.results.seeds.trigger()
    user.wait_until_idle()
    rows = [window.runs.list.item(at).text() for at in range(window.runs.list.count())]
    assert [row.partition("\n")[0][-6:] for row in rows] == ["seed 3", "seed 2", "seed 1", "seed 1"]
    (group,) = compared(user).comparison.groups
    seeds = [workbench.train(project, seed=seed, store=False) for seed in (1, 2, 3)]
    means = np.mean([run.curves["return"] for run in seeds], axis=0)
    assert group.curves["return"].mean == pytest.approx(means)
    window.runs.list.selectAll()
    view = compared(user).view
    assert [row[:2] for row in view.tables["groups"].rows] == [["planner", "1"], ["q", "3"]]
    assert {"Episode", "95% CI over seeds"} <= set(drawn(user, view.figures["curves"]).texts)
    assert '"agent"' in export(user, view.export.exports, "Groups as CSV…", tmp_path / "a.csv")
    window.runs.search.setText("PLANNER run")
    assert [path.name for path in window.runs.selected()] == [window.runs.listed[0].path.name]


def test_runs_that_look_alike_are_found_by_their_settings(user, project):
    runs = [workbench.train(project, alpha=alpha) for alpha in (0.25, 0.5)]
    panel = user.start(project.path).runs
    in_results(user)
    panel.search.setText("alpha 0.25")
    user.wait_for(lambda: not panel.list.isRowHidden(panel.row_of(runs[0].path)))
    assert panel.list.isRowHidden(panel.row_of(runs[1].path))


def test_results_can_be_looked_at_while_training_has_the_panels(user, project):
    first = workbench.train(project)
    window = user.start(project.path)
    user.set_episodes(5_000_000)
    user.press("train")
    user.wait_for(lambda: user.episodes_drawn() > 20)
    window.runs.open_row(window.runs.row_of(first.path))
    assert "episodes 20" in in_results(user).single.warnings.text()
    assert user.episodes_drawn() > 20 and not window.results.chosen.delete.isEnabled()


def test_simulations_are_compared_and_their_trials_open_in_the_debugger(user, tmp_path):
    project = workbench.save_project(workbench.open_project("fan-effect"), tmp_path / "f.actrproj")
    _, far = (
        workbench.simulate(project.changed({":lf": lf}), participants=2, workers=0)
        for lf in (0.6, 2)
    )
    window = user.start(project.path)
    window.results.compare.trigger()
    view = compared(user).view
    assert "“1. Simulation” is closest" in view.headline.text()
    assert view.contents.table("results")[":lf"].tolist() == ["0.6", "2"]
    assert "<h2>" in export(user, view.export.exports, "Report as HTML…", tmp_path / "a.html")
    window.runs.open_row(window.runs.row_of(far.path))
    trials = in_results(user).single.tables["trials"]
    trials.activated.emit(trials.model().index(20, 0))
    user.wait_until_idle()
    inspection, onset = window.debugging.inspection, far.table["onset"][20]
    assert window.workspaces.current is window.workspaces.debug
    assert inspection.recording.times_ms[inspection.step] == round(1000 * onset) > 0


def test_a_figure_follows_the_theme_and_is_edited_and_exported(user, project, tmp_path):
    workbench.train(project)
    user.start(project.path)
    view = in_results(user).single
    assert drawn(user, view.figures["curves"]).image.pixelColor(0, 0).name() == "#ffffff"
    theme.apply("dark")
    try:
        assert drawn(user, view.figures["curves"]).image.pixelColor(0, 0).name() == theme.DARK.base
    finally:
        theme.apply("light")
    next(a for a in view.export.exports.actions() if "Learning curves" in a.text()).trigger()
    editor = view.findChild(FigureEditor)
    user.type_into(editor.fields["width"], "400")
    assert "between 1 and 60 in" in editor.problem.text()
    user.type_into(editor.fields["width"], "4")
    user.type_into(editor.fields["height"], "2,5")
    editor.panels["Accuracy"].click()
    drawn(user, editor.preview)
    assert "1,200 \N{MULTIPLICATION SIGN} 750 pixels" in editor.status.text()
    user.type_into(editor.labels["Return"], "Reward earned")
    user.answers.append(tmp_path / "a.svg")
    with user.qtbot.waitSignal(view.export.exports.saved, timeout=60_000):
        editor.exports["svg"].click()
    svg = (tmp_path / "a.svg").read_text("utf-8")
    assert (
        'width="288pt" height="180pt"' in svg and "Reward earned" in svg and "Accuracy" not in svg
    )
    editor.reset.click()
    editor.close()


def test_a_click_on_a_value_plots_its_history_while_training_and_afterwards(user, window):
    user.set_episodes(5_000_000)
    user.press("train")
    user.wait_for(lambda: window.display.values.view.rowCount() > 1)
    history = click_value(user, 1, 2)
    state, reached = history.state.text().partition(": ")[2], history.plot.lines[2].x[-1]
    assert history.legend.currentItem().text() == "no-lexeme-found"
    user.wait_for(lambda: history.plot.lines[2].x[-1] > reached)
    user.press("stop")
    user.wait_until_idle()
    run = window.runs.current
    user.wait_for(lambda: history.plot.lines[2].x[-1] == run.summary.episodes)
    row = list(map(run.table.state_name, range(len(run.table.states)))).index(state)
    assert history.plot.lines[2].y[-1] == run.table.values[row, 2]


def test_a_released_run_says_that_it_has_no_history(user, window):
    window.display.show_run(
        workbench.load_run(Path(__file__).parents[1] / "released/0.1/q.actrrun")
    )
    assert "earlier version" in click_value(user, 0, 0).panel.placeholder.text()


def test_values_that_are_not_numbers_can_be_shown(user, window):
    table = workbench.train("lexical-decision", episodes=2, store=False).table
    table.values[0], table.values[1, 0] = np.nan, np.inf
    window.show_panel("Q-values")
    window.display.values.show_table(table)
    assert "nan" in window.display.values.view.item(0, 1).text()
    assert click_value(user, 1, 0).plot.lines


def test_what_a_crash_leaves_is_resumed_to_the_same_end(user, project, monkeypatch):
    monkeypatch.setattr(checkpointer, "FIRST_CHECKPOINT_S", 0)
    window = user.start(project.path)
    window.runner.set_rate(30)
    user.press("train")
    user.wait_for(lambda: workbench.stored_runs(project))
    (path,) = workbench.stored_runs(project)
    left = path.read_bytes()
    window.runner.stop_and_wait()
    path.write_bytes(left)
    runs = user.start(project.path).runs
    assert "interrupted" in runs.list.item(0).text()
    user.window.results.chosen.resume.trigger()
    user.wait_until_idle()
    np.testing.assert_equal(runs.current.table, workbench.train(project, store=False).table)
    assert workbench.stored_runs(project) == [path]


def test_with_a_full_disk_the_window_asks_until_the_run_is_stored(user, project, monkeypatch):
    window, sync = user.start(project.path), os.fsync

    def fsync(file):
        if user.answers:
            raise OSError(errno.ENOSPC, "No space left on device")
        sync(file)

    monkeypatch.setattr(os, "fsync", fsync)
    user.answers += ["Try Again", CANCEL, "Keep It", "Try Again"]
    user.press("train")
    user.wait_until_idle()
    assert len(user.errors) == 1
    assert workbench.stored_runs(project) == [window.runs.current.path]
    assert window.runs.current.summary.audit


def test_stop_does_not_wait_for_the_solver(user, monkeypatch):
    solved = Event()
    monkeypatch.setattr(
        "workbench.tasks.pomdp.task.solve", lambda _, check_in: (solved.wait(), check_in())
    )
    window = user.start("tiger")
    user.press("train")
    user.press("stop")
    try:
        user.wait_until_idle()
    finally:
        solved.set()
    assert "Stopped" in window.display.progress.label.text() and not user.errors


def test_exports_from_train_carry_the_runs_warnings(user, window, tmp_path):
    window.document.set_project(window.document.project.changed(step_cap=3))
    [warning] = user.train(5).warnings
    exports = window.display.curves.export.exports
    for menu in (exports, window.display.values.exports):
        assert warning in export(user, menu, "Table as CSV…", tmp_path / "table.csv")
    exports.actions()[-1].trigger()
    assert "warnings" in window.findChild(FigureEditor).switches
