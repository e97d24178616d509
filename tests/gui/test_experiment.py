import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.gui.results.chosen_menu import LabelDialog
from workbench.gui.shared.trust import RUN_IT
from workbench.gui.tables.human_dialog import HumanDialog
from workbench.tasks.python.source import TEMPLATE


def opened(user, example):
    window = user.start(example)
    window.show_panel("Experiment")
    return window.workspaces.fit.page


@pytest.fixture
def page(user):
    return opened(user, "fan-effect")


def press(user, button):
    assert button.isEnabled()
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    user.wait_until_idle()


def type_in_cell(table, row, column, text):
    table.item(row, column).setText(text)


def test_peoples_means_are_plotted_and_then_the_models(user, page, tmp_path):
    outcome = page.outcome
    assert not any("RMSE" in each.note for each in outcome.plots.plot.subplots)
    assert not outcome.export.isEnabled()
    user.type_into(page.form.fields["participants"], "2")
    press(user, page.simulate)
    assert (
        "RMSE" in outcome.plots.plot.subplots[0].note
        and "2 participants" in outcome.headline.text()
    )
    assert (outcome.trials.model().rowCount(), outcome.means.model().rowCount()) == (36, 18)
    user.answers = [tmp_path / "trials.csv"]
    with user.qtbot.waitSignal(outcome.export.exports.saved):
        next(a for a in outcome.export.menu().actions() if "Trials" in a.text()).trigger()
    assert len((tmp_path / "trials.csv").read_text("utf-8").splitlines()) == 37
    assert not outcome.note.text()
    user.type_into(page.form.fields["seed"], "5")
    assert "has changed since" in outcome.note.text() and not user.errors


def test_one_click_applies_a_fit_and_undo_takes_it_back(user, page):
    document = user.window.document
    user.type_into(page.limits.fields["evaluations"], "30")
    before = document.project
    assert not page.apply.isEnabled()
    press(user, page.fit)
    assert document.project == before and "not yet applied" in page.outcome.note.text()
    assert " to " in page.free.table.texts(0)[4]
    press(user, page.apply)
    assert f":lf {page.found.parameters[':lf']}" in user.window.editor.toPlainText()
    assert not page.apply.isEnabled() and not page.outcome.note.text()
    document.undo()
    assert document.project == before and page.apply.isEnabled() and page.isVisible()


def test_cancel_stops_a_fit_and_changes_nothing(user):
    page = opened(user, "paired-associates")
    page.fit.click()
    assert page.cancel.isVisible() and not page.simulate.isEnabled()
    press(user, page.cancel)
    assert page.found is None and page.fit.isEnabled() and not page.cancel.isVisible()
    assert not user.window.document.modified and not user.errors


def test_parameters_are_added_bounded_and_removed(user, page):
    box, document = page.free, user.window.document
    box.menu.aboutToShow.emit()
    offered = {action.data(): action for action in box.menu.actions()}
    assert not offered[":lf"].isEnabled()
    offered[":rt"].trigger()
    type_in_cell(box.table, 2, 1, "-3,5")
    assert document.project.settings.experiment.free[2].low == -3.5
    type_in_cell(box.table, 2, 2, "-9")
    assert "no room" in box.complaint.text() and box.table.texts(2)[2] == "2"
    box.table.setCurrentCell(0, 0)
    press(user, box.remove)
    assert [each.name for each in document.project.settings.experiment.free] == [":mas", ":rt"]


def test_human_data_are_typed_in_or_imported(user, monkeypatch):
    page = opened(user, "lexical-decision")
    press(user, page.fit)
    assert "no human data" in user.errors.pop()
    press(user, page.measures.edit)
    dialog = page.measures.dialog
    dialog.by.setText("stimulos")
    type_in_cell(dialog.points, 0, 0, "elephant")
    type_in_cell(dialog.points, 0, 1, "0,5")
    dialog.accept()
    assert "mean stimulus?" in dialog.complaint.text()
    dialog.by.setText("stimulus")
    dialog.accept()
    press(user, page.simulate)
    assert page.outcome.plots.plot.subplots[0].note.endswith("RMSE = 55.0 ms")

    def paste_and_accept(opened):
        opened.open_source("stimulus,mean\nelephant,0.9\n")
        user.wait_for(lambda: not opened.is_busy)
        return opened.ok.isEnabled()

    monkeypatch.setattr(HumanDialog, "exec", paste_and_accept)
    page.measures.table.selectRow(1)
    press(user, page.measures.load)
    assert [row[::2] for row in page.measures.table.rows] == [
        ["Response time (correct trials only)", "1 mean"],
        ["Accuracy", "1 mean"],
    ]


def test_a_trained_agent_can_be_chosen(user):
    page = opened(user, "lexical-decision")
    user.window.document.set_project(
        user.window.document.project.changed(episodes=20, participants=2)
    )
    user.press("train")
    user.wait_until_idle()
    user.window.show_panel("Experiment")
    page.chooser.setCurrentIndex(1)
    press(user, page.simulate)
    assert "with the q agent" in page.outcome.headline.text()


def test_a_python_task_is_simulated_only_after_a_question(user):
    page = opened(user, "lexical-decision")
    document = user.window.document
    document.set_project(document.project.changed(python=TEMPLATE, participants=2))
    user.answers = ["Don't Run"]
    press(user, page.simulate)
    assert page.outcome.results is None
    user.answers = [RUN_IT]
    press(user, page.simulate)
    assert page.outcome.trials.model().rowCount() == 4


def test_a_pomdp_has_nothing_to_fit(user):
    workspaces = user.start("tiger").workspaces
    assert not workspaces.entries[workspaces.fit].isEnabled()


def test_a_trial_of_the_table_opens_in_the_debugger(user):
    page = opened(user, "probability-learning")
    user.type_into(page.form.fields["participants"], "2")
    press(user, page.simulate)
    results, table = page.outcome.results, page.outcome.trials
    at = len(results.rows) - 3
    table.activated.emit(table.model().index(at, 0))
    user.wait_until_idle()
    trial = dict(zip(results.columns, results.rows[at], strict=True))
    snapshot = user.window.debugging.inspection.view.moment.snapshot
    assert (trial["participant"], snapshot.seconds) == (2, trial["onset"])
    keys = [row[results.columns.index("key")] for row in results.rows[:at]]
    assert list(snapshot.keys) == keys[-12:]
    assert not page.isVisible()  # It would be squeezed by the debugger's panels.


def test_a_fit_outlasts_the_window_and_is_labelled_applied_and_deleted(user, tmp_path):
    example = workbench.open_project("fan-effect").changed(participants=1, evaluations=10)
    path = workbench.save_project(example, tmp_path / "fan.actrproj").path
    page = opened(user, path)
    press(user, page.fit)
    fitted = page.found.parameters
    assert user.window.close()
    window = user.start(path)
    runs, page = window.runs, window.workspaces.fit.page
    assert "fit" in runs.list.item(0).text() and page.found is None
    runs.list.setCurrentRow(0)
    window.results.chosen.open.trigger()
    assert page.isVisible() and page.found.parameters == fitted
    window.results.chosen.label.trigger()
    dialog = runs.findChild(LabelDialog)
    dialog.name.setText("First try")
    dialog.accept()
    assert runs.list.item(0).text().startswith("First try")
    press(user, page.apply)
    assert window.document.project == page.found.project
    window.results.chosen.delete.trigger()
    assert not workbench.list_results(window.document.project).results
    window.results.chosen.undelete.trigger()
    assert runs.list.count() == 1 and not user.errors


def test_a_fit_goes_stale_when_its_data_are_undone(user, page):
    document = user.window.document
    document.set_project(document.project.changed(participants=1, evaluations=10))
    (measure,) = document.project.task.measures
    document.set_project(
        document.project.changed(measures=[dict(measure) | {"human": measure.human[1:]}])
    )
    press(user, page.fit)
    document.undo()
    assert "human data" in page.outcome.warnings.text() and not page.apply.isEnabled()
    assert page.outcome.results.means.attrs["warnings"] and not page.free.table.texts(0)[3]
    document.redo()
    assert "has changed" not in page.outcome.warnings.text() and page.apply.isEnabled()


def test_a_stalled_participant_opens_in_the_debugger(user, page):
    document = user.window.document
    document.set_project(document.project.changed(rt=5, timeout=0, participants=2))
    press(user, page.simulate)
    stall = page.outcome.results.stalls[0]
    assert "stalled" in page.outcome.warnings.text()
    assert "100%" in [cells[4] for cells in page.outcome.means.rows]
    press(user, page.outcome.debug_stall)
    snapshot = user.window.debugging.inspection.view.moment.snapshot
    assert snapshot.seconds == stall.seconds and not user.errors


def test_a_stored_sweep_is_shown_from_the_list(user, page):
    window = user.window
    workbench.sweep("fan-effect", {":lf": [0.5, 1]}, participants=1, workers=0)
    window.runs.refresh()
    window.runs.list.setCurrentRow(0)
    window.workspaces.go_to(window.workspaces.results)
    assert len(window.workspaces.results.viewer.sweep.sweep.cells) == 2
