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
from workbench.gui.shared.dialogs import CANCEL
from workbench.gui.shared.figure_editor import FigureEditor
from workbench.training import checkpointer


@pytest.fixture
def project(tmp_path):
    changed = workbench.open_project("lexical-decision").changed(episodes=20)
    return workbench.save_project(changed, tmp_path / "mine.actrproj")


def export(user, menu, text, path):
    user.answers.append(path)
    with user.qtbot.waitSignal(menu.saved, timeout=60_000):
        next(action for action in menu.actions() if action.text() == text).trigger()
    return path.read_text("utf-8-sig")


def compared(user):
    window = user.window.results.comparing
    user.qtbot.wait(1)
    user.wait_for(lambda: not window.reading.job)
    return window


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
    stored = export(user, window.results.chosen.exports, "Curves as CSV…", tmp_path / "a.csv")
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
    assert window.runs.list.count() == 4
    (line,) = compared(user).plots["return"].lines
    seeds = [workbench.train(project, seed=seed, store=False) for seed in (1, 2, 3)]
    assert line.y == pytest.approx(np.mean([run.curves["return"] for run in seeds], axis=0))
    assert (line.band[0] < line.y).any()
    comparing = window.results.comparing
    comparing.picker.filter.setText("planner")
    comparing.picker.all.click()
    assert [row[:2] for row in compared(user).groups.rows] == [["planner", "1"], ["q", "3"]]
    assert "95% confidence" in comparing.caption.text()
    assert '"agent"' in export(user, comparing.export.exports, "Groups as CSV…", tmp_path / "a.csv")
    window.results.chosen.delete.trigger()
    assert compared(user).groups.rows[1][:2] == ["q", "2"]
    comparing.picker.none.click()
    assert "Tick runs" in compared(user).panel.placeholder.text()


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
    runs.resume.click()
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
