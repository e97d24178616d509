import html

import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.gui.experiment.conditions_dialog import ConditionsDialog
from workbench.gui.experiment.rival_dialog import RivalDialog
from workbench.gui.results.chosen_menu import LabelDialog
from workbench.gui.shared.settings_form import SettingsForm
from workbench.gui.shared.trust import RUN_IT
from workbench.gui.tables.human_dialog import HumanDialog
from workbench.tasks.python.source import TEMPLATE


def opened(user, example):
    window = user.start(example)
    window.workspaces.go_to(window.workspaces.fit)
    return window.workspaces.fit


@pytest.fixture
def page(user):
    return opened(user, "fan-effect")


def press(user, button):
    assert button.isEnabled()
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
    user.wait_until_idle()


def start(user, name):
    action = getattr(user.window.fitting, name)
    assert action.isEnabled()
    action.trigger()
    user.wait_until_idle()


def type_in_cell(table, row, column, text):
    table.item(row, column).setText(text)


def test_peoples_means_are_plotted_and_then_the_models(user, page, tmp_path):
    outcome = page.outcome
    assert not any("RMSE" in each.note for each in outcome.view.contents.plot().subplots)
    user.type_into(page.form.fields["participants"], "2")
    start(user, "simulate")
    assert (
        "RMSE" in outcome.view.contents.plot().subplots[0].note
        and "2 participants" in outcome.view.headline.text()
    )
    assert [len(outcome.view.contents.table(name)) for name in ("trials", "means")] == [36, 18]
    user.answers = [tmp_path / "trials.csv"]
    with user.qtbot.waitSignal(outcome.view.export.exports.saved):
        next(a for a in outcome.view.export.menu().actions() if "Trials" in a.text()).trigger()
    assert len((tmp_path / "trials.csv").read_text("utf-8").splitlines()) == 37
    assert "changed" not in outcome.view.headline.detail.text()
    user.type_into(page.form.fields["seed"], "5")
    assert "has changed since" in outcome.view.headline.detail.text() and not user.errors


def test_one_click_applies_a_fit_and_undo_takes_it_back(user, page):
    document = user.window.document
    page.form.point_at("evaluations")
    user.type_into(page.form.fields["evaluations"], "30")
    before = document.project
    assert not page.outcome.apply.isVisible()
    start(user, "fit")
    assert (
        document.project == before and "not yet applied" in page.outcome.view.headline.detail.text()
    )
    name, *_, value = page.free.table.texts(0)
    assert name == "Retrieval latency factor (:lf)"
    assert float(value) == pytest.approx(page.outcome.found.parameters[":lf"], 1e-3)
    press(user, page.outcome.apply)
    assert f":lf {page.outcome.found.parameters[':lf']}" in user.window.editor.toPlainText()
    assert not page.outcome.apply.isVisible() and "applied" not in page.outcome.view.headline.text()
    document.undo()
    assert document.project == before and page.outcome.apply.isVisible() and page.isVisible()


def test_cancel_stops_a_fit_and_changes_nothing(user):
    page = opened(user, "paired-associates")
    fitting, headline = user.window.fitting, page.outcome.view.headline
    fitting.fit.trigger()
    assert "Fitting…" in headline.text() and not fitting.simulate.isEnabled()
    page.outcome.kinds.currentChanged.emit(0)  # Anything that redraws it.
    assert "Fitting…" in headline.text()
    user.press("stop")
    user.wait_until_idle()
    assert page.outcome.found is None and fitting.fit.isEnabled()
    assert "Press Simulate" in headline.text()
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
    start(user, "fit")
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
    start(user, "simulate")
    assert page.outcome.view.contents.plot().subplots[0].note.endswith("RMSE = 55.0 ms")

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
    user.window.workspaces.go_to(page)
    user.window.fitting.chooser.setCurrentIndex(1)
    start(user, "simulate")
    assert "q agent" in page.outcome.view.headline.text()


def test_a_python_task_is_simulated_only_after_a_question(user):
    page = opened(user, "lexical-decision")
    document = user.window.document
    document.set_project(document.project.changed(python=TEMPLATE, participants=2))
    user.answers = ["Cancel"]
    start(user, "simulate")
    assert page.outcome.simulation is None
    user.answers = [RUN_IT]
    start(user, "simulate")
    assert len(page.outcome.simulation.rows) == 4


def test_a_pomdp_has_nothing_to_fit(user):
    workspaces = user.start("tiger").workspaces
    assert not workspaces.entries[workspaces.fit].isEnabled()


def test_a_trial_of_the_table_opens_in_the_debugger(user):
    page = opened(user, "probability-learning")
    user.type_into(page.form.fields["participants"], "2")
    start(user, "simulate")
    results, table = page.outcome.simulation, page.outcome.view.tables["trials"]
    page.outcome.view.tabs.setCurrentWidget(table.parent())
    user.wait_for(lambda: table.rows)
    at = len(results.rows) - 3
    table.activated.emit(table.model().index(at, 0))
    user.wait_until_idle()
    trial = dict(zip(results.columns, results.rows[at], strict=True))
    snapshot = user.window.debugging.inspection.view.moment.snapshot
    assert (trial["participant"], snapshot.seconds) == (2, trial["onset"])
    keys = [row[results.columns.index("key")] for row in results.rows[:at]]
    assert list(snapshot.keys) == keys[-12:]
    assert user.window.workspaces.debug.isVisible()


def test_a_fit_outlasts_the_window_and_is_labelled_applied_and_deleted(user, tmp_path):
    example = workbench.open_project("fan-effect").changed(participants=1, evaluations=10)
    path = workbench.save_project(example, tmp_path / "fan.actrproj").path
    page = opened(user, path)
    start(user, "fit")
    fitted = page.outcome.found.parameters
    assert user.window.close()
    window = user.start(path)
    runs, page = window.runs, window.workspaces.fit
    assert "fit" in runs.list.item(0).text() and page.outcome.found is None
    runs.list.setCurrentRow(0)
    window.results.chosen.open.trigger()
    assert page.isVisible() and page.outcome.found.parameters == fitted
    window.results.chosen.label.trigger()
    dialog = runs.findChild(LabelDialog)
    dialog.name.setText("First try")
    dialog.accept()
    assert runs.list.item(0).text().startswith("First try")
    press(user, page.outcome.apply)
    assert window.document.project == page.outcome.found.project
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
    start(user, "fit")
    document.undo()
    assert "human data" in page.outcome.view.warnings.text() and not page.outcome.apply.isVisible()
    assert page.outcome.simulation.means.attrs["warnings"] and not page.free.table.texts(0)[3]
    document.redo()
    assert "has changed" not in page.outcome.view.warnings.text() and page.outcome.apply.isVisible()


def test_a_stalled_participant_opens_in_the_debugger(user, page):
    document = user.window.document
    document.set_project(document.project.changed(rt=5, timeout=0, participants=2))
    start(user, "simulate")
    stall = page.outcome.simulation.stalls[0]
    assert "stalled" in page.outcome.view.warnings.text()
    assert page.outcome.simulation.means["no_response"].max() == 1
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


def with_people(user, **changes):
    """Open a small Stroop study, whose four people were simulated with :lf 0.3."""
    page = opened(user, "stroop")
    document = user.window.document
    trials = workbench.simulate("stroop", participants=4, lf=0.3, workers=0, store=False).table
    small = {"participants": 4, "evaluations": 10, "studies": 3, "simulations": 200}
    small["free"] = document.project.settings.experiment.free[:1]
    data = {"people.data": trials.to_csv(index=False)}
    document.set_project(document.project.changed(data, **small | changes))
    return page


def test_conditions_that_the_task_lacks_are_named_before_any_fit(user):
    page = with_people(user)
    document = user.window.document
    data = document.project.task.people.data.replace("neutral", "control")
    document.set_project(document.project.changed({"people.data": data}))
    assert "lacks: “control”. The task has" in page.outcome.view.warnings.text()
    start(user, "fit")
    assert "lacks: “control”" in user.errors.pop()
    measure = {"name": "Time", "by": ["repetition"], "human": [{"at": 0, "mean": 0.5}]}
    document.set_project(document.project.with_task({"measures": [measure]}))
    assert "repetition “0”" in page.outcome.view.warnings.text()


def test_conditions_are_renamed_in_the_task_and_in_peoples_data(user):
    page = with_people(user)
    document = user.window.document
    data = document.project.task.people.data.replace("neutral", "control")
    published = {"name": "Time", "human": [{"at": "congruent", "mean": 0.5}]}
    before = document.project.changed({"people.data": data}).with_task({"measures": [published]})
    document.set_project(before)
    user.window.fitting.rename.trigger()
    dialog = user.window.findChild(ConditionsDialog)
    rows = {name: (at, where) for at, (name, where, _) in enumerate(dialog.table.rows)}
    assert rows["control"][1] == "people's data" and rows["neutral"][1] == "the task"
    type_in_cell(dialog.table, rows["control"][0], 2, "neutral")
    type_in_cell(dialog.table, rows["congruent"][0], 2, "same")
    dialog.accept()
    task, names = document.project.task, {"same", "incongruent", "neutral"}
    assert {each.condition for each in task.trials} == task.people.distinct("condition") == names
    assert task.measures[0].human[0].at == ("same",) and not page.outcome.view.warnings.text()
    assert task.people.distinct("rt") == before.task.people.distinct("rt")


def test_peoples_means_are_listed_and_limits_in_milliseconds_are_noticed(user):
    page, document = opened(user, "stroop"), user.window.document
    data = "participant,condition,rt,correct\n1,neutral,0.5,1\n2,neutral,0.7,1\n3,neutral,0.9,0\n"
    document.set_project(document.project.changed({"people.data": data}, lowest_accuracy=0.5))
    view = page.outcome.view
    assert list(view.contents.table().iloc[0, 2:]) == pytest.approx([0.6, 0.1])
    assert "No trial is kept of participant 3." in view.headline.text()
    document.set_project(document.project.changed(slowest=2000))
    assert "If you meant milliseconds, write 2." in view.warnings.text()
    document.set_project(document.project.changed(fastest=200))
    assert "leave none" in view.headline.text() and "write 0.2." in view.warnings.text()


def test_an_import_asks_about_unknown_conditions_and_then_shows_the_people(user):
    page = opened(user, "stroop")
    document = user.window.document
    document.set_project(document.project.changed(participants=2))
    start(user, "simulate")
    dialog = HumanDialog(page, document.project)
    dialog.open_source("participant,condition,rt,correct\n1,odd,0.5,1\n1,odd,0.6,1\n")
    user.wait_for(lambda: not dialog.is_busy)
    user.answers = ["Replace the Names", "Import Anyway"]
    dialog.accept()
    assert not dialog.result()
    dialog.accept()
    assert dialog.result()
    document.set_project(document.project.with_task(dialog.made.changes))
    assert page.outcome.result is None and "“odd”" in page.outcome.view.warnings.text()


def test_exclusions_are_set_beside_the_plot_and_are_no_warning(user):
    page = with_people(user)
    user.window.go_to_setting("tasks.colours.people.slowest")
    form = page.exclusions.findChild(SettingsForm)
    assert form.isVisible()
    user.type_into(form.fields["slowest"], "1.2")
    start(user, "simulate")
    view = page.outcome.view
    assert "too slow" in view.headline.text() and view.headline.tone == "plain"


def test_a_new_measure_is_grouped_from_a_menu_and_names_itself(user):
    page = with_people(user)
    press(user, page.measures.add)
    dialog = page.measures.dialog
    next(each for each in dialog.choices.actions() if each.data() == "color").trigger()
    dialog.accept()
    assert page.measures.table.rows[-1] == ["Mean response time", "condition, color", "4 people"]


def test_a_fit_is_checked_and_one_report_gathers_it_all(user, tmp_path):
    page = with_people(user)
    assert "72 trials of 4" in page.outcome.view.headline.text()
    start(user, "fit")
    start(user, "recover")
    user.window.fitting.compare.trigger()
    dialog = user.window.findChild(RivalDialog)
    dialog.accept()
    assert "The two models are the same" in dialog.complaint.text()
    (noise,) = dialog.free.findItems(":ans ", Qt.MatchFlag.MatchStartsWith)
    noise.setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    user.wait_until_idle()
    kinds, compared = page.outcome.kinds, page.outcome.result
    titles = [kinds.tabText(at) for at in range(kinds.count())]
    assert titles == ["Group fit", "Recovery", "Comparison"] and not user.errors
    assert list(compared.table["free"]) == [1, 2]
    kinds.setCurrentIndex(0)
    assert page.outcome.apply.isVisible()
    export, user.answers = page.outcome.view.export, [tmp_path / "report.html"]
    with user.qtbot.waitSignal(export.exports.saved, timeout=60_000):
        next(a for a in export.menu().actions() if "Report" in a.text()).trigger()
    report = html.unescape((tmp_path / "report.html").read_text("utf-8"))
    assert compared.verdict in report and page.outcome.found.verdict in report


def test_each_person_is_fitted_and_can_be_simulated(user):
    pytest.importorskip("zuko")
    page = with_people(user)
    start(user, "fit_each")
    fits, table = page.outcome.result, page.outcome.view.tables["estimates"]
    assert page.outcome.view.tabs.widget(1).isAncestorOf(table)
    summary = page.outcome.view.contents.table("summary")
    assert summary["median"][0] == pytest.approx(fits.table["value"].median())
    results = user.window.workspaces.results
    user.window.workspaces.go_to(results)
    user.wait_for(lambda: "estimates" in results.viewer.single.tables)
    results.viewer.single.tables["estimates"].activated.emit(table.model().index(2, 0))
    user.wait_until_idle()
    assert page.outcome.kinds.tabText(0) == "Participant 3"
    used = page.outcome.simulation.project.checked().params.lf
    assert used == fits.people[2].parameters[":lf"] and not user.errors
    assert "Participant 3" in page.outcome.view.headline.text()
    assert "changed" not in page.outcome.view.warnings.text()
    project, own = user.window.document.project, page.outcome.simulation
    assert own.changes(project) == own.changes(project.changed(lf=0.4, seed=7)) == []
    assert own.changes(project.changed(ans=0.5)) == ["the model"]
    assert own.changes(project.changed(slowest=2)) == ["people's trials or the exclusions"]
