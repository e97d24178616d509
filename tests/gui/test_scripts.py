from workbench.gui.files.scripts import ScriptWindow


def test_a_script_runs_only_after_consent_and_shows_its_output(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    path = tmp_path / "task.py"
    path.write_text("import actr, time\nprint('<b>time', actr.mp_time())")
    window = user.start()
    user.answers += ["Don't Run", "Run It"]
    window.files.open(path)
    assert not window.findChildren(ScriptWindow)
    window.files.open(path)
    shown = window.findChild(ScriptWindow)
    user.wait_for(lambda: shown.status.text() == "Finished.")
    assert shown.output.toPlainText().startswith("<b>time 0.0\n")
    user.type_into(shown.call, "time.sleep(100)")
    assert shown.status.text() == "Running…"
    shown.stop.click()
    assert shown.status.text() == "Stopped."


def test_opening_a_lisp_experiment_offers_its_model(user, tmp_path):
    (tmp_path / "model.lisp").write_text("(define-model found (p a ==> !stop!))")
    (tmp_path / "task.lisp").write_text('(load-act-r-model "model.lisp") (defun go () (run 1))')
    user.answers.append("Open the Model")
    window = user.start(tmp_path / "task.lisp")
    assert "experiment written in Lisp" in user.questions[0]
    assert window.document.project.path == tmp_path / "model.lisp"
