import json

from typer.testing import CliRunner

import workbench
from workbench.cli import app


def call(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_why_shows_a_rule_a_retrieval_and_memory():
    arguments = "why", "lexical-decision", "finished", "--at", 0.2, "--retrieval", "--memory", "dog"
    text = call(*arguments).stdout
    assert "lexeme-retrieved is selected" in text
    assert 'a request for form "elephant"' in text
    found = json.loads(call(*arguments, "--json").stdout)
    assert [c["actual"] for c in found["rule"]["conditions"] if c["holds"] is False] == [
        "retrieval-done",
        '"elephant"',
    ]
    assert [chunk["name"] for chunk in found["memory"]] == ["dog"]
    assert "Did you mean finished" in call("why", "lexical-decision", "finish", status=1).stderr


def test_why_plays_an_episode_of_the_latest_run():
    assert "Train an agent" in call("why", "lexical-decision", "--episode", 1, status=1).stderr
    run = workbench.train("lexical-decision", episodes=20)
    found = json.loads(call("why", run.path, "--kind", "reference", "--json").stdout)
    assert found["seconds"] == run.summary.reference.seconds
    call("why", run.path, "--seed", 2, status=2)


def test_run_names_the_nearest_rule_only_when_it_stalls(tmp_path):
    assert "matching" not in call("run", "lexical-decision").stderr
    source = workbench.open_project("lexical-decision").source
    (path := tmp_path / "p.actrproj").write_text(
        source.replace("buffer full", "buffer failure"), encoding="utf-8"
    )
    assert "lexeme-retrieved needs ?retrieval> buffer failure" in call("run", path).stderr


def test_diff_takes_saved_traces_and_models(tmp_path):
    (saved := tmp_path / "t.txt").write_text(call("run", "lexical-decision").stdout)
    assert "the same" in call("diff", saved, "lexical-decision").stdout
    assert (
        "first differ at line" in call("diff", saved, "lexical-decision", "--task", "2-stim").stdout
    )
