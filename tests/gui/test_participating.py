"""A person does the task in the window."""

import pytest
from PySide6.QtCore import QPointF, Qt

import workbench
from workbench.gui.participate import task_window
from workbench.gui.participate.script_window import PersonDialog
from workbench.gui.participate.task_window import TaskWindow
from workbench.jobs import Cancelled
from workbench.tasks.scene import PersonResponse, Scene

PROJECT = """format = 3
model = "(define-model m)"
[tasks.t]
advance = "any-key"
timeout = 60.0
trials = [
    { text = "a", key = "f" },
    { text = "Yes", shape = "button", click = "Yes" },
    { text = "say", say = "red" },
    { text = "b", key = "j" },
]
"""


def test_keys_clicks_and_typed_words_become_peoples_trials(user, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(task_window, "_READY_MS", 0)
    (path := tmp_path / "mine.actrproj").write_text(PROJECT)
    main = user.start(path)
    main.workspaces.task.do_it.trigger()
    window = main.findChild(TaskWindow)
    stage = window.stage
    qtbot.mouseClick(window.start, Qt.MouseButton.LeftButton)
    user.wait_for(lambda: stage.scene.drawings)
    qtbot.keyClick(stage, Qt.Key.Key_F)
    button = stage.scene.drawings[0]
    place = stage.to_pixels().map(QPointF(button.x + 3, button.y + 3)).toPoint()
    qtbot.mouseClick(stage, Qt.MouseButton.LeftButton, pos=place)
    qtbot.keyClicks(stage, "Rex\bd\r")

    def saved_keys():  # What a crash at this moment would leave.
        files = (tmp_path / "mine.runs" / "people").glob("*-p1.csv")
        return [key for file in files for key in workbench.read_table(file)["key"]]

    user.wait_for(lambda: saved_keys() == ["f", "yes", "red"])
    qtbot.keyClick(stage, Qt.Key.Key_Escape)
    assert window.headline.text().startswith("Stopped early. 3 trials, 100% correct")
    qtbot.mouseClick(window.add, Qt.MouseButton.LeftButton)
    rows = main.document.project.model_task.people.rows()["p1"]
    assert [row["key"] for row in rows] == ["f", "yes", "red"]
    main.document.undo()
    assert not main.document.project.model_task.people.data


def test_a_scripts_window_passes_on_keys_until_it_is_closed(qtbot):
    qtbot.addWidget(dialog := PersonDialog())
    qtbot.mouseClick(dialog.start, Qt.MouseButton.LeftButton)
    qtbot.keyClick(dialog.stage, Qt.Key.Key_Space)
    assert dialog.exchange(Scene()) == [PersonResponse("key", "space")]
    qtbot.keyClick(dialog.stage, Qt.Key.Key_Escape)
    with pytest.raises(Cancelled):
        dialog.exchange(Scene())
