import os
import sys

import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction

import workbench
from workbench.gui.shared.dialogs import CANCEL


@pytest.fixture
def saved(user, window, tmp_path):
    path = tmp_path / "mon modèle & co.actrproj"
    user.answers.append(path)
    assert window.files.save()
    return path


def test_everything_is_there_tomorrow(user, window, tmp_path):
    user.replace_in_model('key "f"', 'key "d"')
    user.type_into(window.workspaces.train.rewards.rewards.fields["goal"], "2")
    run = user.train(60)
    user.answers.append(tmp_path / "mine.actrproj")
    window.files.save()
    assert not window.isWindowModified()
    assert window.close()

    tomorrow = user.start()
    assert tomorrow.windowTitle().startswith("mine")
    assert 'key "d"' in tomorrow.editor.text()
    assert tomorrow.workspaces.train.rewards.rewards.fields["goal"].text() == "2"
    assert tomorrow.runs.current.path.parent == tmp_path / "mine.runs"
    assert np.array_equal(
        tomorrow.display.curves.seeds[1].episodes["return"].values, run.curves["return"]
    )
    assert np.array_equal(tomorrow.display.values.view.table.values, run.table.values)


def test_unsaved_work_is_never_dropped_unasked(user, window, saved):
    user.replace_in_model("Press J", "Hit J")
    user.answers += [CANCEL, CANCEL]
    assert not window.close()
    window.files.new()
    assert "Hit J" in window.editor.text()
    user.answers.append("Save")
    window.files.new()
    assert "Hit J" in workbench.open_project(saved).model
    assert "my-model" in window.editor.text()


def test_cancelling_save_as_cancels_closing(user, window):
    user.replace_in_model("Press J", "Hit J")
    user.answers += ["Save", None]
    assert not window.close()


def test_recent_files_reopen(user, window, saved):
    window.files.new()
    window.files.recent.aboutToShow.emit()
    window.files.recent.actions()[0].trigger()
    assert window.document.project.path == saved


@pytest.mark.parametrize(
    ("text", "complaint"), [("format = 1\nmodel = '''(def", "damaged"), ("format = 99", "newer")]
)
def test_a_file_that_cannot_be_opened_is_left_alone(user, window, tmp_path, text, complaint):
    path = tmp_path / "bad.actrproj"
    path.write_text(text)
    user.answers.append(path)
    window.files.choose_and_open()
    assert complaint in user.errors[0]
    assert path.read_text() == text
    assert window.document.project.name == "lexical-decision"


def test_a_change_by_another_program_is_not_overwritten_unasked(user, window, saved):
    theirs = saved.read_text(encoding="utf-8") + "# theirs\n"
    saved.write_text(theirs, encoding="utf-8")
    user.answers.append(CANCEL)
    assert not window.files.save()
    assert saved.read_text(encoding="utf-8") == theirs


def test_a_run_under_way_follows_the_project_to_its_new_file(user, window, tmp_path):
    user.press("step")
    user.answers.append(tmp_path / "moved.actrproj")
    window.files.save_as()
    user.press("stop")
    user.wait_until_idle()
    assert window.runs.current.path.parent == tmp_path / "moved.runs"


def test_a_damaged_run_is_listed_and_explained(user, window, saved):
    path = user.train(5).path
    path.write_bytes(path.read_bytes()[:200])
    user.answers.append("Don't Save")
    window.files.open(saved)
    assert "cannot be opened" in window.runs.list.item(0).text()
    assert "damaged" in user.errors[0]


def test_an_old_run_says_how_it_differs_and_can_be_restored(user, window):
    penalty = window.workspaces.train.rewards.rewards.fields["rule_penalty"]
    user.train(5)
    user.type_into(penalty, "0.5")
    user.train(5)
    window.workspaces.go_to(window.workspaces.results)
    warnings = window.workspaces.results.viewer.single.warnings
    assert warnings.isHidden()
    window.runs.list.setCurrentRow(1)
    user.wait_for(lambda: "It differs in: rule penalty 0.15." in warnings.text())
    window.results.chosen.restore.trigger()
    assert penalty.text() == "0.15"


def test_opening_another_project_asks_before_it_stops_a_run(user, window):
    user.press("step")
    user.answers.append(CANCEL)
    assert not window.files.open("hanoi")
    assert window.runner.job
    user.answers.append("Stop It")
    assert window.files.open("hanoi")
    assert len(workbench.stored_runs(workbench.open_project("lexical-decision"))) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow no such name.")
def test_a_project_works_in_a_folder_whose_name_is_not_utf8(user, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    project = workbench.open_project("lexical-decision").changed(agent="q")
    path = workbench.save_project(project, tmp_path / name / f"{name}.actrproj").path
    window = user.start(path)
    assert user.train(3).path.parent == path.with_suffix(".runs")
    assert window.files.autosave.write_now() and window.files.save()
    assert workbench.open_project(path).task.episodes == 3
    window.files.recent.aboutToShow.emit()
    window.files.recent.actions()[0].trigger()
    assert window.document.project.path == path and not user.errors


def test_a_large_project_is_saved_without_holding_up_the_window(user, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.gui.files.menu._MANY_TRIALS", 1)
    path = workbench.save_project(workbench.open_project("flanker"), tmp_path / "a.actrproj").path
    window = user.start(path)
    document = window.document
    document.set_project(document.project.changed(seed=5))
    next(a for a in window.findChildren(QAction) if a.text() == "&Save").trigger()
    assert document.modified
    document.set_project(document.project.changed(episodes=7))  # An edit meanwhile is saved too.
    user.wait_for(lambda: not document.modified)
    saved = workbench.open_project(path)
    assert (saved.settings.training.seed, saved.task.episodes) == (5, 7)
    document.set_project(document.project.changed(seed=6))
    user.answers, was_unsaved = ["Save"], []
    QTimer.singleShot(0, window, lambda: was_unsaved.append(document.modified))
    assert window.files.may_leave() and was_unsaved == [True]
    assert workbench.open_project(path).settings.training.seed == 6
