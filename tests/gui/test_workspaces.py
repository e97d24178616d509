"""The frame: workspaces, their layouts, forms, the palette, and the keyboard's habits."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QComboBox, QPushButton, QSplitter, QWidget

import workbench
from workbench.engine import Parameters
from workbench.errors import SettingError
from workbench.gui.setting_keys import declared_settings
from workbench.gui.shared import theme
from workbench.gui.shared.fields import from_text


@pytest.fixture
def active(window, qtbot):
    """The window, with the keyboard."""
    with qtbot.waitActive(window):
        window.activateWindow()
    return window


def press(qtbot, keys):
    qtbot.keySequence(QApplication.focusWidget(), QKeySequence(keys))


def titles(workspace):
    return {tab.title for deck in workspace.decks for tab in deck.tabs}


def test_each_workspace_has_its_key_one_main_button_and_fits_a_small_screen(active, qtbot):
    active.editor.setFocus()
    for number, workspace in enumerate(active.workspaces.all, 1):
        press(qtbot, f"Ctrl+{number}")
        assert [each for each in active.workspaces.all if each.isVisible()] == [workspace]
        buttons = workspace.bar.findChildren(QPushButton)
        assert sum(bool(b.property("primary")) and b.isVisible() for b in buttons) <= 1
        least = active.minimumSizeHint()
        assert least.width() <= 1366 and least.height() <= 700
    press(qtbot, "Ctrl+1")
    assert active.editor.viewport().width() > 80 * active.editor.fontMetrics().averageCharWidth()


def test_a_panel_is_there_only_if_it_applies(user, window):
    train, model = window.workspaces.train, window.workspaces.model
    assert not titles(train) & {"Goals", "Credit", "Controller", "Stack and tree"}
    window.files.open("parser")
    user.press("run")
    user.wait_until_idle()
    assert "Stack and tree" in titles(window.workspaces.debug)
    window.files.open("tiger")
    assert "Parameters" not in titles(model) and "Stack and tree" not in titles(train)


def test_a_layout_is_remembered_and_can_be_reset(user, window):
    model = window.workspaces.model
    model.findChild(QSplitter).moveSplitter(400, 1)
    model.set_closed(model.tabs["Problems"], True)
    model.move_tab(model.tabs["Parameters"], model.deck_of(model.tabs["Outline"]))
    width = model.deck_of(model.tabs["Outline"]).width()
    assert window.close()

    window = user.start()
    model = window.workspaces.model
    deck = model.deck_of(model.tabs["Outline"])
    assert {tab.title for tab in deck.tabs} == {"Outline", "Parameters"}
    assert not model.problems.isVisible() and deck.width() >= width > 300
    window.workspaces.reset_layouts()
    assert model.problems.isVisible() and model.parameters.isVisible() and deck.width() < 300
    model.restore_layout('{"usual": "damaged"')
    assert model.problems.isVisible()


def test_a_panel_in_its_own_window_stays_in_sight_and_goes_back(window):
    workspaces = window.workspaces
    workspaces.float_tab(workspaces.model.tabs["Model"])
    for workspace in (workspaces.fit, workspaces.train):
        workspaces.go_to(workspace)
        assert window.editor.isVisible() and window.editor.window() is not window
    workspaces.floating["Model"].close()
    assert window.editor.isVisible() and workspaces.train.isAncestorOf(window.editor)


def test_a_deck_fills_the_workspace_until_another_panel_is_wanted(window):
    model = window.workspaces.model
    model.deck_of(model.tabs["Model"]).bar.tabBarDoubleClicked.emit(0)
    assert window.editor.isVisible() and not model.problems.isVisible()
    window.show_panel("Problems")
    assert model.problems.isVisible() and model.outline.isVisible()


def test_the_view_menu_brings_a_panel_forward_and_never_closes_it(window):
    window.views.list_panels()
    entries = {action.text(): action for action in window.views.panels.actions()}
    train = window.workspaces.train
    for closed in (False, False, True):
        train.set_closed(train.tabs["Agent"], closed)
        entries["Agent"].trigger()
        assert train.agent.isVisible()


def test_a_form_folds_all_but_the_main_and_the_changed_settings(user, window):
    panel = window.workspaces.model.parameters
    assert "esc" in panel.form.shown_names() and "ans" not in panel.form.shown_names()
    user.qtbot.keyClicks(panel.search, "activation :ans")
    assert panel.form.shown_names()[0] == "ans" and "lf" not in panel.form.shown_names()
    user.type_into(panel.form.fields["ans"], "0.2")
    panel.search.clear()
    assert ":ans 0.2" in window.editor.text() and panel.form.fields["ans"].isVisible()
    assert not panel.form.fields["bll"].isVisible()
    panel.form.more.click()
    user.qtbot.wait(1)  # For the layout.
    tops = [field.y() for field in panel.form.fields.values() if field.isVisible()]
    assert len(tops) == len(panel.form.fields) > 50 and tops == sorted(tops)


def test_a_time_may_have_its_unit():
    fields = Parameters.model_fields
    entries = {"40 ms": 0.04, "33,3ms": 0.0333, "0.04 s": 0.04, "2 min": 120, "0.04": 0.04}
    assert {text: from_text(text, fields["dat"]) for text in entries} == entries
    for text, name in ("40 ms", "ans"), ("ms", "dat"), ("1,500 ms", "dat"), ("40 kg", "dat"):
        with pytest.raises(SettingError):
            from_text(text, fields[name])


def test_undo_works_in_a_field_and_stays_where_it_can_be_seen(user, active, qtbot):
    workspaces = active.workspaces
    workspaces.go_to(workspaces.fit)
    active.go_to_setting("training.seed")
    seed = QApplication.focusWidget()
    user.type_into(seed, "7")
    user.type_into(seed, "x")
    assert active.document.entry_errors
    press(qtbot, "Ctrl+Z")  # The typing goes first.
    assert (seed.text(), active.document.as_shown().settings.training.seed) == ("7", 7)
    press(qtbot, "Ctrl+Z")
    assert (seed.text(), workspaces.current) == ("1", workspaces.fit)
    assert active.statusBar().label.text() == "Undone: Seed is 1."


def test_undo_goes_to_a_folded_setting_in_another_workspace(active):
    active.document.change({("agents", "q", "epsilon_end"): 0.3})
    active.document.undo()
    field = active.workspaces.train.agent.agents["q"].fields["epsilon_end"]
    assert field.isVisible() and field.hasFocus()


@pytest.mark.parametrize("name", ["task", "fit"])
def test_undoing_an_import_of_people_stays_where_it_was_made(window, name):
    window.files.open("stroop")
    window.workspaces.go_to(workspace := getattr(window.workspaces, name))
    data = "participant,condition,rt,correct\n1,neutral,0.5,1\n"
    window.document.set_project(window.document.project.changed({"people.data": data}))
    window.document.undo()
    assert workspace.isVisible() and window.statusBar().label.text().startswith("Undone: ")


def test_tab_goes_from_find_to_replace_and_through_a_workspace_in_order(active, qtbot):
    active.commands.replace()
    press(qtbot, "Tab")
    assert active.editor.finder.replacement.hasFocus()
    active.editor.finder.leave()
    model = active.workspaces.model
    active.go_to_setting("parameters.dat")
    press(qtbot, "Tab")
    assert model.parameters.form.fields["lf"].hasFocus()
    order = active.tab_order()
    parts = model.bar_parts()[0], model.outline.filter, active.editor, model.parameters.search
    assert sorted(parts, key=order.index) == list(parts)


def test_the_text_can_be_enlarged_and_stays_so(user, active, qtbot):
    active.editor.setFocus()
    parts = active.editor, active.workspaces.model.parameters.form.fields["lf"]
    before = [part.fontMetrics().height() for part in parts]
    try:
        press(qtbot, "Ctrl+=")
        assert all(p.fontMetrics().height() > old for p, old in zip(parts, before, strict=True))
        assert user.start().editor.fontMetrics().height() > before[0]
    finally:
        theme.apply("light")


def test_the_palette_finds_a_rule_a_setting_and_a_command(user, active, qtbot):
    def choose(words):
        active.views.search.trigger()
        user.type_into(active.views.palette.search, words)

    choose("no-lex")
    assert active.editor.textCursor().block().text() == "(p no-lexeme-found"
    choose(":bll")
    assert active.focusWidget() is active.workspaces.model.parameters.form.fields["bll"]
    choose("step cap")
    assert active.focusWidget() is active.workspaces.train.agent.problem.fields["step_cap"]
    choose("no such words at all")
    assert active.views.palette.isVisible()
    choose("welcome")
    assert active.workspaces.welcome.isVisible()


def test_every_setting_has_a_place(window):
    window.document.open(workbench.open_project("word-frequency"))
    keys = [key for key, _, _ in declared_settings(window.document.project)]
    homeless = [key for key in keys if not window.workspaces.has_setting(key)]
    assert homeless == ["training.task", "training.agent"]  # They are in the toolbar.


def test_every_control_has_a_name_for_screen_readers(user, window):
    user.train(20)
    user.press("run")
    user.wait_until_idle()
    for workspace, tab in list(window.workspaces.places()):
        workspace.show_tab(tab)
        window.workspaces.go_to(workspace)
    window.commands.add_rule()
    window.views.search.trigger()
    window.help.show_manual()
    window.analyse.suite.trigger()
    window.analyse.cores.trigger()
    controls = [
        each
        for each in window.findChildren(QWidget)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not (each.focusProxy() or isinstance(each.parent(), QComboBox))
        and not each.window().inherits("QComboBoxPrivateContainer")
    ]
    nameless = {
        f"{type(each).__name__} in {type(each.parent()).__name__}"
        for each in controls
        if not any(map(str.isalnum, _spoken_name(each)))
        and not (isinstance(each, QPushButton) and each.isHidden())  # It gets its words later.
    }
    assert len(controls) > 200 and not nameless


def _spoken_name(widget):
    return widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(
        QAccessible.Text.Name
    )


def test_no_two_commands_share_a_key(window):
    """Qt carries out neither of them."""
    actions = window.menuBar().findChildren(QAction)
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert "F7" in keys
    assert {key for key in keys if keys.count(key) > 1} == set()
