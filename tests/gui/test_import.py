SCRIPT = """
import pathlib, pyactr
pathlib.Path("ran").touch()
model = pyactr.ACTRModel()
model.productionstring("greet", "?g> buffer empty ==> +g> said hello")
"""


def test_a_script_is_imported_once_the_user_agrees(user, window, tmp_path):
    script, project = tmp_path / "hello.py", tmp_path / "hello.actrproj"
    script.write_text(SCRIPT)
    user.answers += [script, "Cancel"]
    window.files.importer.action.trigger()
    assert not window.runner.job
    assert not (tmp_path / "ran").exists()
    user.answers += [script, "Run It", project]
    window.files.importer.action.trigger()
    user.wait_for(lambda: user.messages)
    assert user.messages[0].startswith("Imported 1 rule, 0 chunks")
    assert window.document.project.path == project
    assert "(p greet" in window.editor.toPlainText()


def test_stop_ends_a_script_that_would_not(user, window, tmp_path):
    script = tmp_path / "endless.py"
    script.write_text(SCRIPT + "while True: pass")
    user.answers += [script, "Run It"]
    window.files.importer.action.trigger()
    user.wait_for((tmp_path / "ran").exists)
    user.press("stop")
    user.wait_until_idle()
    assert window.document.project.name == "lexical-decision"
    assert not user.errors
