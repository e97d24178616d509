import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbench.save_project(workbench.open_project("lexical-decision"), "p.actrproj")
    text = "word;key;cond;RT;freq\ncafé;j;high;542;12,5\nnull;f;low;674;1\n"
    (tmp_path / "t.csv").write_text(text, encoding="utf-8-sig")
    return lambda line: CliRunner().invoke(app, line.split())


def test_one_table_gives_trials_data_and_a_lexicon(run, tmp_path):
    for line in (
        "trials t.csv --task new --column rt=ignore --column freq=ignore",
        "human t.csv --task new",
        "lexicon t.csv --column key=ignore --column cond=ignore --column RT=ignore --uses 10",
    ):
        assert run(f"table {line} --into p.actrproj").exit_code == 0
    settings = workbench.open_project("p.actrproj").settings
    assert [point.mean for point in settings.tasks["new"].measures[0].human] == [0.542, 0.674]
    assert settings.lexicons["t"].words == "form,frequency\ncafé,12.5\nnull,1\n"
    assert run("table export p.actrproj --task new -o out.csv").exit_code == 0
    assert list(workbench.read_table("out.csv")["text"]) == ["café", "null"]


def test_a_preview_changes_nothing_and_says_how_the_table_was_read(run, tmp_path):
    before = (tmp_path / "p.actrproj").read_bytes()
    result = run("table human t.csv")
    assert result.stdout.splitlines()[1].split() == ["high", "0.542"]
    assert "read as milliseconds" in result.stderr
    assert "12,5" in run("table show t.csv").stdout
    assert (tmp_path / "p.actrproj").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ("table trials t.csv --column cond=key --column key=ignore", 1, "t.csv:2:3: error: Column"),
        ("table trials t.csv --into tiger", 2, "POMDP"),
        ("table lexicon t.csv --into lexical-decision", 1, "An example cannot be changed"),
        ("table human t.csv --unit percent", 2, "choose s or ms"),
        ("table show t.csv --encoding hex", 2, "hex is unknown"),
        ("table export p.actrproj --lexicon x -o x.csv", 2, "no lexicon called x"),
        ("check t.csv", 0, "no errors"),
    ],
)
def test_faults_of_the_file_and_of_the_call_are_told_apart(run, line, status, complaint):
    result = run(line)
    assert (result.exit_code, complaint in result.stderr) == (status, True)
