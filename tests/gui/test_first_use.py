import re

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QGuiApplication

import workbench
from workbench.files import shipped
from workbench.gui.help.manual import contents
from workbench.gui.help.welcome import Welcome


def test_the_welcome_page_opens_an_example(user, window, qtbot):
    window.start(None)
    welcome = window.workspaces.welcome
    assert welcome.isVisible() and not window.editor.isVisible()
    assert set(workbench.example_names()) < welcome.cards.keys()
    qtbot.keyClick(welcome.cards["hanoi"], Qt.Key.Key_Return)
    assert window.document.project.name == "hanoi"
    assert window.editor.isVisible() and not welcome.isVisible()


def test_there_is_no_welcome_page_for_a_file_of_ones_own(user, window, tmp_path):
    workbench.save_project(window.document.project, tmp_path / "mine.actrproj")
    window.start(str(tmp_path / "mine.actrproj"))
    window.start(None)
    assert (window.workspaces.welcome, window.document.project.name) == (None, "mine")


def test_the_manual_has_every_page_follows_links_and_searches(user, window, qtbot):
    listed = {name for pages in contents().values() for name in pages}
    docs = shipped("docs")
    assert listed == {page.relative_to(docs).as_posix() for page in docs.rglob("*.md")}
    window.help.show_tutorial()
    manual = window.help.manual
    assert "(define-model odd-or-even" in manual.reader.toPlainText()
    manual.reader.anchorClicked.emit(QUrl("copy:0"))
    assert re.fullmatch(r"(?s)\(define-model odd-or-even.*\n\)", QGuiApplication.clipboard().text())
    manual.reader.anchorClicked.emit(QUrl("how-to/fit-data.md"))
    picture = manual.reader.document().resource(2, QUrl("../images/fit.png"))  # 2 is an image.
    assert not picture.isNull()
    manual.reader.anchorClicked.emit(QUrl("../reference/fitting.md#intervals"))
    assert manual.reader.page == "reference/fitting.md"
    assert manual.tree.currentItem().text(0) == "Fitting"
    assert manual.reader.verticalScrollBar().value() > 0
    manual.back.click()
    manual.back.click()
    assert manual.reader.page == "tutorial.md"
    qtbot.keyClicks(manual.search, "define-model odd-or-even")
    assert manual.reader.textCursor().selectedText() == "define-model odd-or-even"
    found = manual.tree.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
    assert [item.text(0) for item in found if item.parent() and not item.isHidden()] == ["Tutorial"]


def test_the_tutorial_goes_as_it_says(user, window):
    page = (shipped("docs") / "tutorial.md").read_text(encoding="utf-8")
    model, condition, rule = re.findall(r"```lisp\n(.*?)\n```", page, re.DOTALL)
    document, why_not = window.document, window.debugging.why_not

    def run(text):
        window.editor.setPlainText(text)
        user.press("run")
        user.wait_until_idle()
        return why_not.headline.text()

    window.files.new()
    trials = [{"text": "3", "key": "f"}, {"text": "4", "key": "j"}]
    document.set_project(document.project.changed(trials=trials))
    assert "stalled" in run(model)
    assert 'no chunk has digit "END"' in why_not.verdict.text()
    model = model.replace("value =digit", f"value =digit\n{condition}")
    assert "stalled" not in run(f"{model[:-1]}{rule})")

    document.set_project(document.project.changed(withheld=["visual.value"]))
    trained = user.train(2000)
    assert f"`{' > '.join(trained.summary.greedy.rules)}`" in page
    panel = window.display.conditions
    assert window.display.verdict.text().startswith("Learned in") and panel.isVisible()
    found = [(rule, tests) for rule, _, tests in panel.table.rows if tests != "no condition"]
    assert len(found) == 2 and all(f"`{tests}` for `{rule}`" in page for rule, tests in found)

    agent = re.search(r"Choose the agent `(.+?)`", page)[1]
    document.set_project(document.project.changed(agent=agent))
    assert user.train(2000).summary.learned_at


def test_a_run_shows_a_warning_until_the_model_is_edited(user, window):
    window.files.new()
    user.replace_in_model(":esc t", ":esc t :lff 0.2")
    user.press("run")
    user.wait_until_idle()
    warning = window.debugging.why_not.warning
    assert warning.isVisible()
    assert "Did you mean :lf" in warning.text()
    user.replace_in_model(":lff", ":lf")
    user.wait_for(warning.isHidden)


def test_an_empty_model_opens_without_a_complaint_from_qt(window, qtlog):
    window.document.open(window.document.project.replaced({("model",): ""}))
    assert window.editor.text() == ""
    assert not [record for record in qtlog.records if "out of range" in record.message]


def test_the_gallery_pictures_a_template_by_its_own_screens(window, qtbot):
    window.start(None)
    window.show()
    screens = window.findChild(Welcome).cards["stroop"].thumbnail.screens
    qtbot.waitUntil(lambda: len(screens) == 3)
    assert {view.items[0].color for view in screens} == {"red", "green", "blue"}
