import pytest

import workbench

TWO = "(define-model first (p a ==> !stop!))\n(define-model second (p b ==> !stop!))\n"


def test_a_model_is_chosen_and_exported_from_the_file_menu(user, tmp_path):
    (tmp_path / "two.lisp").write_text(TWO)
    window = user.start(str(tmp_path / "two.lisp"))
    menu = window.files.lisp.models
    menu.aboutToShow.emit()
    assert [(a.text(), a.isChecked()) for a in menu.actions()] == [
        ("first", True),
        ("second", False),
    ]
    menu.actions()[1].trigger()
    assert window.editor.text() == TWO + ";; Model to run: second\n"
    user.answers.append(tmp_path / "x.lisp")
    window.files.lisp.export()
    assert "x.lisp is written" in user.messages.pop()
    assert workbench.open_project(tmp_path / "x.lisp").program().model.name == "SECOND"
    window.document.undo()
    assert window.editor.text() == TWO


def test_code_that_cannot_run_is_skipped_once_the_user_agrees(user, tmp_path):
    (tmp_path / "m.lisp").write_text('(define-model m (load "words") (p a ==> !stop!))\n')
    window = user.start(str(tmp_path / "m.lisp"))
    with pytest.raises(workbench.WorkbenchError, match="File > Skip Code That Cannot Run"):
        workbench.run_model(window.document.project)
    window.files.lisp.skip.trigger()
    assert window.editor.text().endswith(";; Skip code that cannot run\n")
    assert any("FIRED A" in line.text for line in workbench.run_model(window.document.project))


def test_the_retrieval_panel_shows_the_shares_of_the_selected_candidate(user, tmp_path):
    (tmp_path / "m.lisp").write_text(
        """(define-model m (sgp :esc t :mas 2 :ga 1) (chunk-type pair cue step)
        (add-dm (near cue salt) (far cue sugar)) (goal-focus (step 1 cue salt))
        (p ask =goal> step 1 ==> =goal> step 2 +retrieval> - cue nil))"""
    )
    panel = user.start(str(tmp_path / "m.lisp")).debugging.retrieval
    user.press("run")
    user.wait_for(lambda: panel.shares.rows)
    assert panel.shares.rows == [["near", "goal cue salt", "1.000", "1.307", "1.307"]]
    panel.table.selectRow(1)
    assert panel.shares.rows == [["far", "goal cue salt", "1.000", "0.000", "0.000"]]
