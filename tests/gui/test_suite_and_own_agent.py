import pytest
from PySide6.QtCore import Qt

from workbench.gui.shared.trust import RUN_IT
from workbench.gui.training.suite_dialogs import SuiteResultsDialog
from workbench.learning.agents.custom.source import TEMPLATE


def test_an_example_opens_from_its_group(window):
    group = window.files.examples.actions()[-1].menu()
    group.actions()[-1].trigger()
    assert window.document.project.name == "tiger"


@pytest.mark.parametrize("agent", ["search", "custom"])
def test_the_suite_runs_from_the_menu_and_its_table_is_saved(user, window, tmp_path, agent):
    window.analyse.suite.trigger()
    form = window.analyse.suite_dialog
    form.agents.tick([])
    assert not form.start.isEnabled()
    form.agents.tick([agent])
    form.models.tick(["lexical-decision"])
    form.seeds.setValue(1)
    form.episodes.setValue(100)
    form.start.click()
    user.wait_until_idle()
    shown = window.findChild(SuiteResultsDialog)
    assert shown.table.rows[0][:7] == ["lexical-decision", "A", agent, "4", "1", "1", "1"]
    user.answers.append(tmp_path / "suite.csv")
    shown.save.click()
    assert "held_out_accuracy" in (tmp_path / "suite.csv").read_text("utf-8")


def test_what_is_typed_into_the_template_trains_unasked(user, window):
    window.controls.agent.textActivated.emit("custom")
    editor = window.workspaces.train.agent.own_agent.editor
    assert editor.source.toPlainText() == TEMPLATE
    user.qtbot.keyClicks(editor.source, "import math")
    user.qtbot.keyClick(editor.source, Qt.Key.Key_Return)
    run = user.train(20)
    assert run.project.agent_code == f"import math\n{TEMPLATE}"
    assert not user.questions and not user.errors


def test_a_loaded_agent_needs_consent_and_its_faults_are_shown(user, window, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(TEMPLATE.replace("0.95 * ahead", "ahed"))
    window.controls.agent.textActivated.emit("custom")
    editor = window.workspaces.train.agent.own_agent.editor
    user.answers.append(path)
    editor.load.click()
    assert editor.warning.isVisibleTo(editor)
    user.press("run")  # The model's own rules need no agent, so nothing is asked.
    user.wait_until_idle()
    user.answers.append("Cancel")
    user.press("train")
    assert window.runner.job is None
    user.answers.append(RUN_IT)
    user.train(5)
    assert "Line 23 of the agent: NameError" in user.errors[0]
    assert not editor.warning.isVisibleTo(editor)
