from functools import partial

import pytest
from PySide6.QtCore import Qt

import workbench
from workbench.gui.training.induction_dialog import InductionDialog
from workbench.gui.training.study_dialog import StudyDialog
from workbench.gui.training.verdict import RemedyButton
from workbench.learning.agents import AGENTS
from workbench.learning.agents.neural import NeuralAgent
from workbench.studies import paper_study
from workbench.training.audit.findings import Remedy


def choose(window, **changes):
    window.document.set_project(window.document.project.changed(changes))


@pytest.mark.parametrize("agent", AGENTS)
def test_every_agent_trains_in_the_window_as_in_python(user, window, agent):
    if issubclass(AGENTS[agent], NeuralAgent):
        pytest.importorskip("torch")
    window.controls.agent.textActivated.emit(agent)
    page = window.workspaces.train.agent
    assert (page.agents | {"custom": page.own_agent})[agent].isVisibleTo(page)
    run = user.train(30)
    expected = workbench.train(window.document.project, store=False)
    assert not user.errors
    assert run.curves["return"].tolist() == expected.curves["return"].tolist()
    assert run.findings == expected.findings
    assert window.display.values.view.rowCount() == len(expected.table.states)


def test_a_finding_leads_to_its_state_its_rule_and_its_remedy(user, window):
    choose(window, task="2-stim", alpha=0.1)
    run = user.train(30)
    audit = window.display.audit
    window.display.verdict.findings.click()
    table = audit.table

    def in_sight():
        return sum(not table.isRowHidden(row) for row in range(table.rowCount()))

    assert audit.isVisible() and 1 < (causes := in_sight()) < len(run.findings)
    assert table.rows[0][1] == "Observing ?retrieval.state tells them apart."
    for row in (0, 1):  # The cause, and its first case.
        place = table.visualItemRect(table.item(row, 0)).center()
        user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert in_sight() == causes + run.summary.audit.aliased
    assert window.display.values.view.currentRow() == run.findings[0].row
    assert window.editor.textCursor().block().text() == f"(p {run.findings[0].rule}"
    table.cellWidget(0, 2).findChild(RemedyButton).click()
    user.wait_until_idle()
    mended = window.runs.current
    assert mended.table.features[-1] == "?retrieval.state" and not mended.summary.audit.aliased


def test_a_failure_says_what_to_do_and_its_button_does_it(user, window):
    user.train(2)
    verdict = window.display.verdict
    assert verdict.text().startswith("Not learned in 2 episodes.") and verdict.tone == "bad"
    assert verdict.remedy.text() == "Train for 100 episodes"
    verdict.remedy.click()
    user.wait_until_idle()
    assert window.runs.current.summary.episodes == 100
    window.document.undo()
    assert "Changed since" in verdict.text()


def test_induced_rules_are_shown_exported_and_applied(user, window, tmp_path):
    choose(window, task="4-stim", agent="planner")
    user.train(100)
    before = window.editor.text()
    window.analyse.induce.trigger()
    user.wait_until_idle()
    dialog = window.findChild(InductionDialog)
    assert dialog.rules.item(0, 1).text() == "=goal> state retrieving"
    user.answers.append(tmp_path / "induced.lisp")
    dialog.export.click()
    dialog.apply.click()
    assert before != window.editor.text() == workbench.open_project(tmp_path / "induced.lisp").model
    window.edits.undo.trigger()
    assert window.editor.text() == before


def test_a_curriculum_stores_each_stage(user, window):
    choose(window, task="2-stim", curriculum=["1-stim"], **{"tasks.1-stim.episodes": 40})
    run = user.train(25)
    assert window.runs.list.count() == 2
    assert [stage.episodes for stage in run.summary.earlier] == [40]
    assert user.episodes_drawn() == 25


def test_the_parser_draws_its_stack_and_tree_as_they_grow(user):
    window = user.start("parser")
    view = window.display.structure.view
    window.controls.speed.setValue(3)
    user.press("run")
    user.wait_for(lambda: len(view.stack) > 1 and view.trees)
    assert not view.grab().isNull()
    window.controls.speed.setValue(window.controls.speed.maximum())
    user.wait_until_idle()
    assert (view.stack, [tree.label for tree in view.trees]) == ((), ["s"])


def test_the_papers_study_is_one_menu_item(user, window, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    whole = paper_study.run_study
    monkeypatch.setattr(paper_study, "run_study", partial(whole, episodes=10))
    user.answers += [1, tmp_path]
    window.analyse.study.trigger()
    user.wait_until_idle()
    assert window.findChild(StudyDialog).tabs.count() == 3
    assert (tmp_path / "paper-study" / "table.csv").exists()


def test_observing_a_feature_keeps_the_found_ones_and_masking(user, window):
    window.document.set_project(workbench.open_project("count").changed(agent="planner"))
    run = user.train(3)
    window.display.audit.remedy_chosen.emit(run, Remedy("", "observe", "goal.now = goal.limit"))
    problem = window.document.project.settings.learning
    assert problem.observe == (*run.table.features, "goal.now = goal.limit") and problem.masking
