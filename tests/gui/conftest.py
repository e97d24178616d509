import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt

from workbench.gui.jobs.job import JobQueue
from workbench.gui.shared import dialogs
from workbench.gui.training.buffers import in_words
from workbench.gui.window import MainWindow


class User:
    """Answers dialogs from a script, and presses buttons."""

    def __init__(self, qtbot, monkeypatch):
        self.qtbot = qtbot
        self.answers, self.questions, self.errors, self.messages = [], [], [], []
        self.windows = []
        monkeypatch.setattr(dialogs, "show_error", lambda _, text: self.errors.append(text))
        monkeypatch.setattr(dialogs, "show_message", lambda _, text: self.messages.append(text))
        asking = "ask ask_text ask_or_choose ask_number file_to_open file_to_save choose_folder"
        for name in asking.split():
            monkeypatch.setattr(dialogs, name, self._answer)

    def _answer(self, _, question, *rest):
        self.questions.append(question)
        return self.answers.pop(0)

    def start(self, file=None):
        self.window = window = MainWindow()
        self.windows.append(window)
        window.resize(1366, 768)
        window.show()
        window.files.open_at_start(file and str(file))
        return window

    def press(self, name):
        """Click a toolbar's button, in this workspace, or else in Train or another that has it."""
        action, workspaces = getattr(self.window.controls, name), self.window.workspaces
        for workspace in (workspaces.current, workspaces.train, *workspaces.all):
            for button in workspace.bar_parts():
                if getattr(button, "action", None) is action:
                    workspaces.go_to(workspace)
                    assert button.isEnabled()
                    return self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        raise AssertionError(f"No toolbar has {name}.")

    def type_into(self, field, text, enter=True):
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        if enter:
            self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def replace_in_model(self, old, new):
        editor = self.window.editor
        editor.go_to(1)
        assert editor.find(old)
        self.qtbot.keyClicks(editor, new)

    def set_episodes(self, count):
        document = self.window.document
        document.commit_edits()
        document.set_project(document.project.with_task({"episodes": count}))

    def wait_for(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=100_000)

    def wait_until_idle(self):
        self.wait_for(lambda: self.window.runner.job is None)
        self.wait_for(lambda: not self.window.debugging.inspection.questions.job)

    def train(self, episodes):
        self.set_episodes(episodes)
        self.press("train")
        self.wait_until_idle()
        return self.window.runs.current

    def episodes_drawn(self):
        return sum(seed.size for seed in self.window.display.curves.seeds.values())

    def buffer(self, name):
        return in_words(self.window.display.buffers.cards.buffers[name])


@pytest.fixture
def user(qtbot, monkeypatch):
    gc.disable()  # As in the program: a worker thread must never collect Qt objects.
    user = User(qtbot, monkeypatch)
    yield user
    for window in user.windows:
        window.debugging.inspection.close()
        for queue in window.findChildren(JobQueue):
            queue.stop_and_wait()
        window.display.curves.deleteLater()  # Until it is shown it has no parent.
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    assert not user.answers


@pytest.fixture
def window(user):
    return user.start()
