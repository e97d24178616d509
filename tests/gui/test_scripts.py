import sys
from subprocess import PIPE, Popen

from workbench.files import shipped
from workbench.gui.files.scripts import ScriptWindow


def test_a_script_runs_only_after_consent_and_shows_its_output(user, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    path = tmp_path / "task.py"
    path.write_text("import actr, time\nprint('<b>time', actr.mp_time())")
    window = user.start()
    user.answers += ["Cancel", "Run It"]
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


def test_a_script_that_has_run_offers_its_calls_and_becomes_a_task_to_debug(user, tmp_path):
    for name in "odd_or_even.py", "odd_or_even.lisp":
        text = (shipped("models") / "scripts" / name).read_text()
        (tmp_path / name).write_text(text.replace('"f" if digit % 2', '"f" if digit % 4 == 1'))
    window = user.start()
    user.answers += ["Run It", "experiment(1)"]
    window.files.open(tmp_path / "odd_or_even.py")
    shown = window.findChild(ScriptWindow)
    assert shown.calls.itemText(0) == "experiment(2)" and window.files.folder() == tmp_path
    shown.as_task.click()
    user.wait_for(lambda: window.workspaces.current is window.workspaces.task)
    user.wait_until_idle()
    user.press("run")
    user.wait_until_idle()
    window.debugging.score.failure.click()
    user.wait_until_idle()
    assert "This trial goes wrong" in window.debugging.why_not.headline.text()


def test_a_scripts_process_ends_when_the_window_is_gone(tmp_path):
    (path := tmp_path / "task.py").write_text("import time\nprint('begun')\ntime.sleep(100)")
    words = "-u", "-m", "workbench.gui.files.script_process", "script", path, "--trust"
    with Popen([sys.executable, *words], stdin=PIPE, stdout=PIPE) as process:
        assert process.stdout.readline().strip() == b"begun"
        process.stdin.close()  # As the system does for a window that is killed.
        assert process.wait(30) == 1


def test_opening_a_lisp_experiment_offers_its_model(user, tmp_path):
    (tmp_path / "model.lisp").write_text("(define-model found (p a ==> !stop!))")
    (tmp_path / "task.lisp").write_text('(load-act-r-model "model.lisp") (defun go () (run 1))')
    user.answers.append("Open the Model")
    window = user.start(tmp_path / "task.lisp")
    assert "experiment written in Lisp" in user.questions[0]
    assert window.document.project.path == tmp_path / "model.lisp"
