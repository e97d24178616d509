from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.figure_editor import FigureEditor
from workbench.reports.figures import Plot, Subplot
from workbench.tables import make_table


def test_export_writes_files_and_reports_errors(user, qtbot, tmp_path):
    button = ExportButton("my data", table=lambda: make_table(["a"], [[1]]))
    qtbot.addWidget(button)
    actions = {action.text(): action for action in button.exports.actions()}
    user.answers.append(tmp_path / "t.csv")
    with qtbot.waitSignal(button.exports.saved, timeout=60_000):
        actions["Table as CSV…"].trigger()
    assert [path.name for path in user.questions] == ["my-data.csv"]
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == '"a"\n1\n'
    user.answers.append(tmp_path / "t.csv" / "inside-a-file.csv")
    actions["Table as CSV…"].trigger()
    user.wait_for(lambda: user.errors)
    assert "cannot be written" in user.errors[0]


def test_a_figure_keeps_its_options_but_shows_its_warnings_again(qtbot):
    def editor(name):
        made = FigureEditor(None, Plot(name, "A figure", [Subplot("panel", print)]), print)
        qtbot.addWidget(made)
        return made

    editor("means").change(width=3, font="serif", warnings=False)
    again, other = editor("means").options, editor("curves").options
    assert (again.width, again.font, again.warnings) == (3, "serif", True)
    assert (other.width, other.font) == (None, "serif")
