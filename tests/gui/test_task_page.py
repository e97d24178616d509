from operator import attrgetter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

import workbench
from workbench.errors import WorkbenchError
from workbench.gui.tables.human_dialog import import_people
from workbench.gui.tables.import_dialog import ImportDialog
from workbench.tasks.screens import Screen, Trial


@pytest.fixture
def page(user, window):
    window.show_panel("Task")
    user.answers.append("mine")
    window.workspaces.task.page.bar.new_table.trigger()
    return window.workspaces.task.page


@pytest.fixture
def grid(page):
    return page.tables["trials"]


@pytest.fixture
def dialog(user, monkeypatch):
    """Each step is done in the next import dialog, which is then accepted if it allows that."""
    steps = []

    def run(opened):
        for step in [*steps, lambda _: None]:
            user.wait_for(lambda: not opened.is_busy)
            step(opened)
        steps.clear()
        return opened.ok.isEnabled()

    monkeypatch.setattr(ImportDialog, "exec", run)
    return steps


def paste(grid, text, row=0, column=0):
    QApplication.clipboard().setText(text)
    grid.view.go_to(row, column)
    grid.view.paste()


def cells(grid):
    model = grid.model
    return [[model.text(at, column) for column in model.columns] for at in range(len(model.rows))]


def type_keys(qtbot, grid, text):
    for sign in text:
        target = grid.view.indexWidget(grid.view.currentIndex()) or grid.view
        qtbot.keyClick(target, {"\t": Qt.Key.Key_Tab, "\n": Qt.Key.Key_Return}.get(sign, sign))
        qtbot.wait(1)


def test_trials_are_typed_as_in_a_spreadsheet(window, grid, qtbot):
    type_keys(qtbot, grid, "007\tJ\nNA\tf\tlow")
    assert window.document.as_shown().task.trials == (
        Trial(text="007", key="j"),
        Trial(text="NA", key="f", condition="low"),
    )
    assert window.document.project.task_name == "mine"


def test_a_wrong_entry_stays_in_its_cell_and_follows_its_row(window, grid, qtbot):
    paste(grid, "a\tj\r\nb\tjj\r\nc\tf\r\n")
    assert "Row 2, Correct key: The keyboard has no key" in grid.complaint.text()
    with pytest.raises(WorkbenchError, match="Row 2"):
        window.document.as_shown()
    grid.view.go_to(1)
    qtbot.keySequence(grid.view, QKeySequence("Alt+Up"))
    assert [row[:2] for row in cells(grid)] == [["b", "jj"], ["a", "j"], ["c", "f"]]
    paste(grid, "k", 0, 1)
    assert [trial.key for trial in window.document.as_shown().task.trials] == ["k", "j", "f"]


def test_rows_are_copied_filled_sorted_removed_and_undone(window, grid):
    paste(grid, "=b\tj\tx\n10\n9\n")
    grid.view.selectColumn(1)
    grid.view.fill_down()
    grid.view.go_to(0, 0)
    grid.sort()
    assert cells(grid) == [["9", "j", ""], ["10", "j", ""], ["=b", "j", "x"]]
    grid.view.selectRow(2)
    grid.view.cut()
    assert QApplication.clipboard().text() == "'=b\tj\tx\n"
    assert len(cells(grid)) == 2
    grid.view.go_to(0, 0)
    grid.view.paste()
    assert cells(grid)[0] == ["=b", "j", "x"]
    window.document.undo()
    window.document.undo()
    assert [row[0] for row in cells(grid)] == ["9", "10", "=b"]


def test_more_screens_and_columns_show_in_the_preview(user, window, page, grid):
    user.answers += ["Word length", "size", "letters"]
    grid.add_screen()
    grid.add_slot()
    grid.add_slot()
    assert "in use already" in user.errors.pop()
    paste(grid, "+\t500\tdog\tj\t\t3,5")
    assert "Write 500 ms" in grid.complaint.text()
    paste(grid, "500 ms", 0, 1)
    grid.view.go_to(0, 5)
    grid.rename_column()
    assert window.document.as_shown().task.trials == (
        Trial(
            screens=(Screen(text="+", timeout=0.5),), text="dog", key="j", slots={"letters": 3.5}
        ),
    )
    frames = page.content.preview.frames
    assert [(each.view.items[0][0], each.until.text()) for each in frames[:2]] == [
        ("+", "for 0.5 s"),
        ("dog", "until key j or 2 s"),
    ]


def test_blocks_follow_their_trials_and_give_the_order(window, page, grid):
    blocks = page.tables["blocks"]
    grid.model.show_columns([("block",)])
    paste(blocks, "study\t\t2\n")
    paste(grid, "a\t\t\tstudy\nb\t\t\ttest\n")
    paste(blocks, "learn")
    assert [row[0] for row in cells(blocks)] == ["learn", "test"]
    page.order.parent().parent().setCurrentWidget(page.order)
    assert page.order.steps == [("learn #1", 0), ("learn #2", 0), ("test #1", 1)]
    blocks.view.go_to(0)
    blocks.remove_button.click()
    assert "Nothing was changed. Trial 1 is in learn" in blocks.complaint.text()


def test_a_file_is_imported_once_its_doubts_are_settled(user, window, grid, dialog, tmp_path):
    (tmp_path / "t.csv").write_bytes("cue;word;deadline\nx;café;50\n".encode("cp1252"))
    user.answers.append(tmp_path / "t.csv")

    def answer(complaint, box, choice):
        def step(opened):
            assert complaint in opened.complaint.text() and not opened.ok.isEnabled()
            attrgetter(box)(opened).setCurrentText(choice)
            attrgetter(box)(opened).activated.emit(1)

        return step

    dialog += [
        answer("not UTF-8", "reading.encoding", "Western"),
        answer("Choose the unit", "unit", "milliseconds"),
        lambda opened: opened.preview.choose("cue", "screen1.text"),
    ]
    grid.import_button.from_file.trigger()
    assert window.document.project.task.trials == (
        Trial(screens=(Screen(text="x"),), text="café", timeout=0.05),
    )


def test_pasted_headings_lead_to_the_preview(grid, dialog):
    paste(grid, "first")
    paste(grid, "corrAns\tword\nj\tnull\n")
    assert cells(grid) == [["first", "", ""], ["null", "j", ""]]


def test_human_data_come_from_the_clipboard(window, dialog):
    QApplication.clipboard().setText("condition\t% correct\nhigh\t97,5\n")
    dialog.append(ImportDialog.paste)
    import_people(window, window.document)
    (measure,) = window.document.project.task.measures
    assert (measure.of, measure.human[0].mean) == ("correct", 0.975)


def test_peoples_files_are_imported_with_questions_and_then_trimmed(
    user, window, page, dialog, tmp_path
):
    trials = [Trial(text="a", condition="high"), Trial(text="b", condition="low")]
    window.document.set_project(window.document.project.with_task({"trials": trials}))
    (folder := tmp_path / "raw").mkdir()
    for name, slow in ("ann", 700), ("bo", 9000):
        rows = "F,Q,rt,Score", "HF,x,500,C", "HF,y,600,E", "LF,x,700,C", f"LF,y,{slow},C"
        (folder / f"{name}.csv").write_text("\n".join(rows))

    def choose_condition(opened):
        assert list(opened.question.boxes) == ["F", "Q"] and not opened.ok.isEnabled()
        opened.question.boxes["F"].setChecked(True)
        opened.question.go_on.click()

    dialog += [
        lambda opened: opened.open_source((folder,)),
        choose_condition,
        lambda opened: opened.values.boxes["F", "HF"].setCurrentText("high"),
        lambda opened: opened.values.boxes["F", "LF"].setCurrentText("low"),
    ]
    panel = page.content.people
    page.content.tabs.setCurrentWidget(panel)
    panel.first_import.click()
    assert panel.headline.text() == "8 trials of 2 participants. From raw. Left out: none."
    user.type_into(panel.form.fields["slowest"], "2")
    means = workbench.means_table(window.document.as_shown(), "Response time")
    assert means.iloc[:, :2].to_numpy().tolist() == [["high", 0.5], ["low", 0.7]]
    assert "Left out: 1 too slow (12.5%)" in panel.headline.text()
    panel.only_excluded.setChecked(True)
    assert panel.trials.model().rowCount() == 1
    assert panel.people.rows == [["bo", "3", "1", "66.7%", "0.600 s"]]
    panel.remove.click()
    assert not window.document.project.task.people.data


def test_a_lexicon_is_imported_edited_and_described(user, window, page, dialog):
    panel = page.content.lexicons
    page.content.tabs.setCurrentWidget(panel)
    QApplication.clipboard().setText("Word\tFreq\tPoS\ncat\t1000\tnoun\ncafé\t2\tnoun\n")
    panel.import_button.from_clipboard.trigger()
    paste(panel.words, "often", 1, 1)
    assert "not a number" in panel.words.complaint.text()
    paste(panel.words, "0,5", 1, 1)
    user.type_into(panel.form.fields["years"], "10")
    lexicon = window.document.as_shown().settings.lexicons["words"]
    assert lexicon.words == "form,frequency,pos\ncat,1000,noun\ncafé,0.5,noun\n"
    assert 'form "café"\npos noun\n; 56 uses, base level -5.07' in panel.chunk.text()
    assert "Below the retrieval threshold (:rt 0): 1." in panel.strength.text()


def test_python_from_a_file_needs_consent_even_after_typing(user, window, page, qtbot, tmp_path):
    editor, document = page.content.python, window.document
    user.answers.append("code")
    page.bar.new_python.trigger()
    qtbot.keyClicks(editor.source, "(")
    assert not document.as_shown().needs_trust
    assert "not valid Python" in editor.complaint.text()
    (tmp_path / "t.py").write_text("async def task(lab):\n    pass\n", encoding="utf-8")
    user.answers.append(tmp_path / "t.py")
    editor.load.click()
    qtbot.keyClicks(editor.source, "#")
    assert document.as_shown().needs_trust and editor.allow.isVisible()
    editor.allow.click()
    assert not document.as_shown().needs_trust


def test_the_first_trial_gives_a_plain_model_a_task(user, tmp_path, qtbot):
    path = tmp_path / "m.lisp"
    path.write_text(workbench.open_project("lexical-decision").model, encoding="utf-8")
    window = user.start(path)
    window.show_panel("Task")
    type_keys(qtbot, window.workspaces.task.page.tables["trials"], "dog\tj\n")
    assert window.document.project.settings.tasks["task"].trials == (Trial(text="dog", key="j"),)


def test_a_narrow_page_keeps_its_settings_within_reach(window, page):
    page.setFixedWidth(450)
    assert page.content.tabs.indexOf(page.settings) >= 0
    page.setFixedWidth(1000)
    assert page.content.tabs.indexOf(page.settings) < 0


def test_no_go_and_spoken_trials_are_typed_and_previewed(window, page, grid):
    def captions(row):
        grid.view.go_to(row, 0)
        frame = page.content.preview.frames[0]
        return frame.what.text(), frame.until.text()

    paste(grid, "X\tj\nO\tNone\nQ\t\tno-go\nblue")
    grid.model.show_columns([*grid.model.columns, ("say",)])
    paste(grid, "Red", 3, grid.model.columns.index(("say",)))
    assert captions(1) == captions(2) == ("no response is right", "for 2 s")
    assert captions(3) == ("correct words: red", "until said or 2 s")
    paste(grid, "j", 3, 1)
    assert "not both" in grid.complaint.text()


def test_a_button_is_added_and_previewed(window, page, grid):
    grid.add_shape()
    grid.model.show_columns([*grid.model.columns, ("click",), ("sound",)])
    for column, text in [
        (("also", 0, "shape"), "Button"),
        (("also", 0, "text"), "Go"),
        (("click",), "go"),
        (("sound",), "440 Hz"),
    ]:
        paste(grid, text, 0, grid.model.columns.index(column))
    grid.view.go_to(0, 0)
    frame = page.content.preview.frames[0]
    assert [(item.shape, item.text) for item in frame.view.items] == [("button", "Go")]
    assert frame.what.text() == "plays 440 Hz, correct click: go"


def test_a_no_go_trial_is_refused_in_a_task_with_no_time_out(window, grid):
    window.document.set_project(window.document.project.with_task({"timeout": 0}))
    paste(grid, "O\tj")
    paste(grid, "none", 0, 1)
    assert "Give it or the task a timeout" in grid.complaint.text()
    assert window.document.project.task.trials[0].key == "j"
