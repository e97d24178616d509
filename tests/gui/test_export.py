from workbench.gui.shared.export import ExportButton
from workbench.reports.figures import new_figure
from workbench.tables import make_table


def test_export_writes_files_and_reports_errors(user, qtbot, tmp_path):
    button = ExportButton("my data", lambda: new_figure(1, 1), lambda: make_table(["a"], [[1]]))
    qtbot.addWidget(button)
    actions = {action.text(): action for action in button.exports.actions()}
    for text, name in ("Table as CSV…", "t.csv"), ("Figure as SVG…", "f.svg"):
        user.answers.append(tmp_path / name)
        with qtbot.waitSignal(button.exports.saved, timeout=60_000):
            actions[text].trigger()
    assert [path.name for path in user.questions] == ["my-data.csv", "my-data.svg"]
    assert (tmp_path / "t.csv").read_text("utf-8-sig") == '"a"\n1\n'
    assert "<svg" in (tmp_path / "f.svg").read_text()
    user.answers.append(tmp_path / "t.csv" / "inside-a-file.csv")
    actions["Table as CSV…"].trigger()
    user.wait_for(lambda: user.errors)
    assert "cannot be written" in user.errors[0]
