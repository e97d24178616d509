from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

import workbench
from tests.tasks.test_shapes_and_sounds import POINTING
from workbench.gui.debugger.episode_dialog import EpisodeDialog
from workbench.reports.activation_figure import utilities_plot


def run(user):
    user.press("run")
    user.wait_until_idle()
    return user.window.debugging


def move(user, name):
    user.window.debug.moves[name].trigger()
    user.wait_until_idle()
    return user.window.debugging.inspection.view.moment


def lines(view):
    return [view.lines.index(row).data() for row in range(view.lines.rowCount())]


def marked(view):
    return " ".join(lines(view)[row] for row in view.lines.marked)


def failing(window):
    editor = window.editor
    return [editor.text()[start:end] for start, end in editor.marks.spans("failed")]


def in_front(window, panel):
    QApplication.processEvents()
    return not panel.visibleRegion().isEmpty()


def test_run_shows_the_same_trace_as_python(user, window):
    expected = workbench.run_model("lexical-decision")
    shown = lines(run(user).run_panel.trace)
    assert workbench.first_difference(shown, expected) is None


def test_a_run_that_succeeds_gives_its_score_and_no_failure_marks(user, window):
    debugging = run(user)
    assert debugging.score.text().startswith("1 of 1 trial right (100%). Mean response time 0.445")
    assert debugging.why_not.rules.rows[0][:2] == ["retrieving", "fired 1\u00d7"]
    assert not (debugging.why_not.conditions.rows or failing(window))
    debugging.why_not.rules.selectRow(0)
    user.wait_until_idle()
    assert failing(window)


def test_utilities_are_plotted_over_time(user):
    window = user.start("probability-learning")
    window.debugging.seconds = 10
    panel = run(user).utilities
    window.show_panel(panel)
    user.wait_for(lambda: panel.chart.lines)
    at_the_end = {each.rule: each.value for each in window.debugging.inspection.view.moment.rules}
    assert (
        dict(zip(panel.legend.keys, [n.y[-1] for n in panel.chart.lines], strict=True))
        == at_the_end
    )
    assert len(utilities_plot(panel.curves).figure().axes[0].lines) == 2


def test_a_click_on_the_timeline_moves_every_view(user, window, qtbot):
    debugging = run(user)
    timeline = debugging.run_panel.timeline
    assert timeline.lanes[:2] == ["STIMULI", "RESPONSES"]
    assert set(timeline.lanes[2:]) == {"PROCEDURAL", "GOAL", "VISION", "DECLARATIVE", "MOTOR"}
    qtbot.mouseClick(timeline, Qt.MouseButton.LeftButton, pos=QPoint(round(timeline.x_of(186)), 5))
    user.wait_until_idle()
    assert "0.185 PROCEDURAL  CONFLICT-RESOLUTION" in marked(debugging.run_panel.trace)
    assert user.buffer("retrieval").endswith('form "elephant"')
    assert window.display.screen.view.items[0][0] == "elephant"
    assert debugging.why_not.rules.rows[0] == ["lexeme-retrieved", "selected", "0.000"]
    editor = window.editor
    assert editor.text()[editor.marks.spans("moment")[0][0] :].startswith("(p lexeme-retrieved")
    assert debugging.retrieval.table.rows[0][0] == "elephant"

    whole = timeline.width_ms
    qtbot.keyClick(timeline, Qt.Key.Key_Plus)
    assert timeline.width_ms == whole / 2
    assert move(user, "end").snapshot.screen[0][0] == "FINISHED"
    assert timeline.start_ms + timeline.width_ms == pytest.approx(580)
    assert move(user, "rule back").rule == "finished"
    assert move(user, "event back").conflict_set == ["finished"]


def test_a_line_of_the_trace_and_a_typed_time_pick_moments(user, window):
    panel = run(user).run_panel
    panel.trace.selectRow(next(at for at, line in enumerate(lines(panel.trace)) if "PRESS" in line))
    user.wait_until_idle()
    assert (panel.time.value(), user.buffer("manual")) == (0.235, "manual (busy): empty")
    user.type_into(panel.time, "0.1")
    assert panel.time.value() == 0.085


def test_run_stops_at_breakpoints(user, window, qtbot):
    window.go_to_rule("finished")
    window.editor.breakpoint_toggled.emit("finished")
    assert window.editor.gutter.breakpoints == {"finished"}
    assert run(user).inspection.view.moment.rule == "finished"
    menu = window.debug.breakpoints
    menu.fill()
    next(action for action in menu.buffers.actions() if action.text() == "retrieval").trigger()
    user.answers += ["0,1", "soon"]
    menu.add_time()
    menu.add_time()
    assert "not a time" in user.errors[0]
    assert [move(user, "break back").snapshot.seconds for _ in range(3)] == [0.235, 0.185, 0.135]


def test_a_stall_shows_the_nearest_rule_and_marks_what_it_lacks(user, window):
    user.replace_in_model('     value "FINISHED"', "     value finished")
    panel = run(user).why_not
    assert in_front(window, panel)
    assert "stalled" in panel.headline.text() and window.debugging.score.tone == "bad"
    assert panel.rules.rows[0][:2] == ["finished", "lacks 1"]
    assert "is a string" in panel.verdict.text()
    assert failing(window) == ["value finished"]
    user.replace_in_model("value finished", 'value "FINISHED"')
    window.document.commit_edits()
    assert failing(window) == []


def test_why_not_runs_the_model_and_can_stay_on_its_rule(user, window):
    window.editor.why_not_asked.emit("no-lexeme-found")
    user.wait_until_idle()
    panel = window.debugging.why_not
    panel.keep.click()
    move(user, "rule back")
    move(user, "rule back")
    assert ["✗", "?retrieval> buffer failure", "failure", "full"] in panel.conditions.rows


def test_memory_is_searched_and_plotted(user, window, qtbot, tmp_path):
    window.document.set_project(window.document.project.changed({":bll": 0.5, ":rt": -5}))
    panel = run(user).memory
    qtbot.keyClicks(panel.search, "eleph")
    user.wait_until_idle()
    assert panel.table.rows[0][0] == "elephant"
    assert "dog" not in str(panel.table.rows)
    panel.table.selectRow(0)
    user.wait_until_idle()
    heights = panel.chart.lines[-1].y
    assert f"{heights[-1]:.3f}" == panel.table.rows[0][1]


def test_two_traces_are_compared_at_their_first_difference(user, window, tmp_path):
    other = run(user).run_panel.other
    assert not window.debug.with_previous.isEnabled()
    (saved := tmp_path / "t.txt").write_text("\r\n".join(lines(window.debugging.run_panel.trace)))
    user.answers.append(saved)
    window.debug.with_file.trigger()
    user.wait_until_idle()
    assert "the same" in other.heading.text()
    user.replace_in_model('key "j"', 'key "k"')
    panel = run(user).run_panel
    window.debug.with_previous.trigger()
    user.wait_until_idle()
    assert "PRESS-KEY KEY j" in marked(other.view)
    assert "PRESS-KEY KEY k" in marked(panel.trace)


def test_an_episode_of_a_trained_agent_is_debugged_beside_the_reference(user, window):
    trained = user.train(40)
    learned, reference = window.display.graph.graph.sides
    assert learned.counts == workbench.transitions(trained.summary.greedy.rules)
    assert reference.counts["retrieving", "lexeme-retrieved"] == 1
    window.debug.episode.trigger()
    dialog = window.findChild(EpisodeDialog)
    dialog.kinds.button(1).click()
    dialog.number.setValue(33)
    dialog.accept()
    user.wait_until_idle()
    inspection = window.debugging.inspection
    assert f"return {trained.curves['return'][32]:.3f}" in inspection.recording.reason
    assert inspection.view.moment.value_name == "Value"
    assert not window.debug.with_reference.isEnabled()
    window.debug.episode.trigger()
    window.findChildren(EpisodeDialog)[-1].accept()
    user.wait_until_idle()
    window.debug.with_reference.trigger()
    user.wait_until_idle()
    assert window.debugging.run_panel.other.heading.text().startswith("The reference")


def test_more_detail_keeps_the_place_and_slow_speed_plays_to_the_end(user, window):
    panel = run(user).run_panel
    move(user, "rule back")
    window.debug.details.actions()[-1].trigger()
    user.wait_until_idle()
    assert "PRODUCTION-SELECTED FINISHED" in marked(panel.trace)
    window.controls.speed.setValue(3)
    inspection = run(user).inspection
    user.wait_for(lambda: not inspection.playing)
    assert inspection.step == len(inspection.recording) - 1


def test_step_goes_from_rule_to_rule_when_there_is_nothing_to_train(user, window):
    window.document.change({("rewards", "goal_condition"): "", ("learning", "withheld"): ()})
    for rule in ("retrieving", "lexeme-retrieved"):
        user.press("step")
        user.wait_until_idle()
        assert window.debugging.inspection.view.moment.rule == rule


def test_the_timeline_and_the_graph_export(user, window):
    for picture, word in (
        (run(user).run_panel.timeline, "key j"),
        (window.display.graph.graph, "start"),
    ):
        assert QImage.fromData(picture.as_file("png")).width() == 3 * picture.width()
        assert word in "".join(ElementTree.fromstring(picture.as_file("svg")).itertext())
        assert picture.as_file("pdf").startswith(b"%PDF")


def test_a_participant_is_replayed_and_what_it_says_is_shown(user, window):
    model = """(define-model reader (attend-visual-coordinates 160 106)
      (p read =visual> value =word ?vocal> state free ==> +vocal> cmd speak string =word))"""
    trials = [{"text": word, "say": word} for word in ("one", "two", "three", "four", "five")]
    project = window.document.project.replaced({("model",): model, ("learning",): {}})
    project = project.changed(goal_condition="")
    project = project.with_task({"trials": trials, "screens": [], "shuffle": True})
    window.document.set_project(project)
    user.answers.append(4)
    window.debug.participant.trigger()
    user.wait_until_idle()
    results = workbench.simulate(project, participants=4, workers=0)
    said = [row[results.columns.index("key")] for row in results.rows[-3:]]
    assert window.display.screen.said.text() == f"said: {', '.join(said)}"
    move(user, "start")
    assert window.display.screen.said.text().strip() == ""


def test_the_screen_shows_shapes_sounds_and_clicks_across_resets(user, window):
    window.document.set_project(POINTING.changed(reset_model=True))
    trace, panel = lines(run(user).run_panel.trace), window.display.screen
    assert sum("Model reset" in line for line in trace) == 2
    last = move(user, "end").snapshot
    assert ([item.shape for item in last.screen], last.click) == (["line"], last.cursor)
    assert panel.heard.text() == "sound: 7"
    move(user, "start")
    assert panel.heard.text() == "sound: 800 Hz"
    picture = panel.view.grab().toImage()
    places = ((x, y) for x in range(0, picture.width(), 3) for y in range(0, picture.height(), 3))
    assert {picture.pixelColor(*at).name() for at in places} >= {"#ff0000", "#0000ff", "#008000"}
