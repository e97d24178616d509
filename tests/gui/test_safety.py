import errno
import logging
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QThread, QTimer
from PySide6.QtWidgets import QPushButton

import workbench
from workbench.gui.exception_handler import ExceptionHandler
from workbench.gui.files import autosave
from workbench.gui.files import watcher as home_file
from workbench.gui.shared import dialogs
from workbench.gui.shared.dialogs import CANCEL
from workbench.project.locking import WriteLock
from workbench.project.recovery import RecoveryCopy, unsaved_work


@pytest.fixture(autouse=True)
def quick_timers(monkeypatch):
    monkeypatch.setattr(autosave, "_DELAY_MS", 20)
    monkeypatch.setattr(home_file, "_POLL_MS", 20)


@pytest.fixture
def saved(user, window, tmp_path):
    path = tmp_path / "mes modèles" / "décision 1.actrproj"
    user.answers.append(path)
    assert window.files.save()
    return path


def copies(data_folder):
    return list(data_folder.glob("recovery/*.recovery"))


@pytest.fixture
def crash(user, data_folder, monkeypatch):
    """Ends the window as a kill would: nothing is cleaned up, but the system drops its locks."""
    locks, take = [], WriteLock.acquire
    monkeypatch.setattr(WriteLock, "acquire", lambda lock: locks.append(lock) or take(lock))

    def crash():
        user.window.document.commit_edits()
        user.wait_for(lambda: any(b"Hit J" in copy.read_bytes() for copy in copies(data_folder)))
        user.windows.pop().deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        for lock in locks:
            lock.release()

    return crash


def change_elsewhere(path):
    workbench.save_project(workbench.open_project(path).changed(seed=77), path)


def press(window, title):
    buttons = window.files.notices.findChildren(QPushButton)
    next(button for button in reversed(buttons) if button.text() == title).click()


def test_untitled_work_comes_back_after_a_crash(user, window, crash, data_folder):
    user.replace_in_model("Press J", "Hit J")
    user.type_into(window.workspaces.train.rewards.rewards.fields["goal"], "3")
    before = window.document.as_shown()
    crash()
    user.answers.append("Recover")
    again = user.start()
    assert again.document.project == before
    assert again.isWindowModified()
    assert len(copies(data_folder)) == 1
    user.answers.append("Don't Save")
    assert again.close()
    assert copies(data_folder) == []


def test_recovery_leaves_the_file_alone_and_notices_that_it_changed(user, window, saved, crash):
    user.replace_in_model("Press J", "Hit J")
    crash()
    assert "Press J" in workbench.open_project(saved).model
    change_elsewhere(saved)
    user.answers.append("Recover")
    again = user.start(saved)
    assert "Hit J" in again.editor.text()
    user.answers.append(CANCEL)
    assert not again.files.save()
    assert "changed by another" in user.questions[-1]


def test_a_copy_is_kept_until_it_is_discarded(user, window, crash, data_folder):
    user.replace_in_model("Press J", "Hit J")
    crash()
    user.answers.append(CANCEL)
    again = user.start()
    assert "File > Recover" in again.files.notices.text
    again.files.recover.aboutToShow.emit()
    user.answers.append("Discard")
    again.files.recover.actions()[0].trigger()
    assert copies(data_folder) == []


def test_a_living_windows_copy_is_not_offered_and_goes_with_a_save(
    user, window, saved, data_folder
):
    user.replace_in_model("Press J", "Hit J")
    user.wait_for(lambda: copies(data_folder))
    assert unsaved_work() == []
    assert window.files.save()
    assert copies(data_folder) == []


@pytest.mark.parametrize("name", workbench.example_names())
def test_a_copy_holds_the_whole_project(name):
    project, copy = workbench.open_project(name), RecoveryCopy()
    copy.write(project, "as it was")
    back, on_disk = copy.read()
    assert (back, back.source, back.name, on_disk) == (project, project.source, name, "as it was")


def test_a_second_window_cannot_write_over_the_first(user, window, saved):
    second = user.start(saved)
    assert "open in another window" in second.files.notices.text
    user.replace_in_model("Press J", "Hit J")
    user.answers += ["Save As…", saved]
    assert not second.files.save()
    assert "Press J" in workbench.open_project(saved).model
    window.close()
    user.wait_for(lambda: not second.files.notices.text)
    assert second.files.save()
    assert "Hit J" in workbench.open_project(saved).model


def test_a_change_elsewhere_is_loaded_and_can_be_undone(user, window, saved):
    change_elsewhere(saved)
    user.wait_for(lambda: window.document.project.settings.training.seed == 77)
    assert not window.isWindowModified()
    assert "loaded again" in window.files.notices.text
    window.document.undo()
    assert window.document.project.settings.training.seed == 1


def test_a_change_elsewhere_never_replaces_unsaved_work_unasked(user, window, saved):
    user.replace_in_model("Press J", "Hit J")
    change_elsewhere(saved)
    user.wait_for(lambda: "changed by another" in window.files.notices.text)
    assert "Hit J" in window.editor.text()
    press(window, "Load That Version")
    assert window.document.project == workbench.open_project(saved)
    window.document.undo()
    assert "Hit J" in window.editor.text()


def test_a_file_that_was_damaged_elsewhere_makes_the_work_unsaved(user, window, saved):
    saved.write_text("format = ")
    user.wait_for(window.isWindowModified)
    user.answers += ["Save", "Overwrite"]
    assert window.close()
    assert "Press J" in workbench.open_project(saved).model


def test_a_project_that_moves_while_open_is_followed(user, window, saved, tmp_path):
    user.train(3)
    moved = saved.parent.rename(tmp_path / "ailleurs") / saved.name
    user.wait_for(lambda: "moved or deleted" in window.files.notices.text)
    user.answers.append(moved)
    press(window, "Find It…")
    assert window.files.save()
    assert not saved.parent.exists()
    assert workbench.open_project(moved).task.episodes == 3
    assert len(workbench.stored_runs(workbench.open_project(moved))) == 1


@pytest.mark.parametrize(
    ("call", "code", "cause"),
    [("fsync", errno.ENOSPC, "disk is full"), ("replace", errno.EROFS, "read-only")],
)
def test_a_failed_write_loses_nothing(user, window, saved, monkeypatch, call, code, cause):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    before = saved.read_bytes()
    with monkeypatch.context() as broken:
        broken.setattr(os, call, fail)
        user.replace_in_model("Press J", "Hit J")
        user.wait_for(lambda: "No recovery copy" in window.files.notices.text)
        user.answers.append("Save")
        assert not window.close()
    assert cause in user.errors[0]
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])
    assert window.files.save()
    assert not window.files.notices.text


def test_a_read_only_file_is_not_replaced(user, window, saved, monkeypatch):
    monkeypatch.setattr(
        os, "access", lambda path, mode: (path, mode) != (saved, os.W_OK)
    )  # For root.
    user.replace_in_model("Press J", "Hit J")
    assert not window.files.save()
    assert "read-only" in user.errors[0]
    assert "Press J" in workbench.open_project(saved).model


def test_work_is_saved_even_without_a_data_folder(user, data_folder, tmp_path):
    data_folder.write_text("A file is in its way.")
    window = user.start("hanoi")
    user.answers.append(tmp_path / "mine.actrproj")
    assert window.files.save()


def test_a_question_can_be_answered_before_the_programs_loop_runs(qapp):
    QTimer.singleShot(50, lambda: qapp.activeModalWidget().defaultButton().click())
    assert dialogs.ask(None, "Recover it?", ["Recover", "Discard"]) == "Recover"


class Failing(QThread):
    def run(self):
        raise KeyError("in Qt's thread")


@pytest.mark.qt_no_exception_capture
def test_unexpected_errors_are_logged_and_shown_once(
    user, window, saved, monkeypatch, caplog, data_folder
):
    for module, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    ExceptionHandler(window, window.files).install()
    window.document.changed.connect(lambda: 1 / 0)
    for word in ("Hit J", "Tap J"):
        window.editor.insertPlainText(f"; {word}\n")
        window.document.commit_edits()
    threading.Thread(target=lambda: [][0]).start()
    (thread := Failing(window)).start()
    user.wait_for(lambda: len(user.errors) == 3 and thread.isFinished())
    logged = [r.exc_info[0].__name__ for r in caplog.records if r.levelno == logging.ERROR]
    assert sorted(logged) == ["IndexError", "KeyError", "ZeroDivisionError", "ZeroDivisionError"]
    assert b"Tap J" in copies(data_folder)[0].read_bytes()
    assert window.files.save()
    assert "Tap J" in workbench.open_project(saved).model


def test_a_process_killed_while_saving_loses_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "killed_saves.py"
    done = subprocess.run([sys.executable, script, "4"], capture_output=True, text=True)
    assert "0 lost, 0 unreadable" in done.stdout, done.stderr
