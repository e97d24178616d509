from PySide6.QtCore import Qt

import workbench
from workbench.gui.training.induction_dialog import InductionDialog
from workbench.project.levels import at_level


def test_missing_conditions_are_found_shown_and_applied(user, window, qtbot):
    window.document.open(at_level(workbench.open_project("add"), "C"))
    user.press("train")
    user.wait_until_idle()
    display, panel = window.display, window.display.conditions
    assert "100% on 8 held-out trials" in display.verdict.text()
    assert ["raise-total", "", "=goal> state raising-total"] in panel.table.rows
    assert window.editor.notes.texts["raise-total"] == "learned: =goal> state raising-total"
    assert user.episodes_drawn() > 10 and panel.isVisible()

    user.wait_for(display.verdict.apply.isVisible)
    assert window.editor.notes.are_good
    # The model did not work before, so there is nothing to compare the new one with.
    assert "not quite like yours" not in display.verdict.text()
    assert "reference" not in [side.title for side in display.graph.graph.sides]

    qtbot.mouseClick(display.verdict.remedy, Qt.MouseButton.LeftButton)
    user.wait_for(lambda: window.findChild(InductionDialog))
    window.findChild(InductionDialog).apply.click()
    assert "state raising-total" in window.document.project.model.split("(p raise-total")[1][:40]


def test_conditions_that_fail_are_not_shown_as_good(user, window):
    window.files.new()
    trials = [{"text": "f", "key": "k"}]
    window.document.set_project(window.document.project.changed(trials=trials, effort=2000))
    user.press("train")
    user.wait_until_idle()
    assert window.display.verdict.text().startswith("No working rules were found")
    assert not window.editor.notes.are_good


def test_a_search_is_stopped_and_resumed(user, window):
    window.document.open(at_level(workbench.open_project("subtract"), "C"))
    for _ in range(3):
        user.press("step")
        user.wait_for(lambda: window.display.conditions.table.rows)
    user.press("stop")
    user.wait_until_idle()
    assert window.runs.current.summary.status == "stopped"
    window.display.verdict.remedy.click()
    user.wait_until_idle()
    assert window.runs.current.summary.verified
