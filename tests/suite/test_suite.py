"""Running agents on the suite."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.jobs import Progress
from workbench.learning.agents.custom.source import TEMPLATE
from workbench.project.levels import at_level
from workbench.tasks.python.source import TEMPLATE as TASK
from workbench.training import suite
from workbench.training.player import Budget

EXAMPLE = "lexical-decision"


def call(*words):
    return CliRunner().invoke(app, ["suite", "--workers", "1", *map(str, words)])


def test_the_table_counts_runs_that_learn_and_rules_that_work():
    results = workbench.run_suite(
        "planner,dual-policy", "A,C", 2, EXAMPLE, workers=0, episodes=40, task="2-stim"
    )
    rows = {(row.level, row.agent): row for row in results.rows}
    assert results.complete and len(rows) == 4
    for level in "AC":
        assert rows[level, "planner"][3:8] == (4, 2, 2, 2, 1.0)
    assert "planner at level A learned 2 and solved 2 of 2 runs." in str(results)


def test_level_c_is_judged_against_the_model_as_it_was_written():
    written, budget = workbench.open_project("add"), Budget()
    assert suite._matches_original(written.model, budget, written)
    assert not suite._matches_original(at_level(written, "C").model, budget, written)
    # Without this fact it is still right on every training trial, but not on those held out.
    forgetful = written.model.replace("number 7 next 8", "number 7 next 0")
    assert forgetful != written.model
    assert not suite._matches_original(forgetful, budget, written)


@pytest.mark.parametrize(("name", "solved"), [("held-out", 0), ("another", 1)])
def test_a_task_called_held_out_must_be_passed_too(name, solved):
    impossible = TASK.replace('"j"', '"k"').replace('"f"', '"k"')
    project = workbench.open_project(EXAMPLE).with_task({"python": impossible}, name)
    options = {"trust": True, "episodes": 40, "task": "2-stim"}
    (row,) = workbench.run_suite("planner", "C", 1, project, **options).rows
    assert (row.learned, row.solved) == (1, solved)


def test_an_agent_without_rules_shows_its_held_out_accuracy(tmp_path):
    path = tmp_path / "forgetful.py"
    path.write_text(TEMPLATE.partition("    def state_dict")[0])
    (row,) = workbench.run_suite(path, seeds=1, models="stroop-speech", trust=True, episodes=3).rows
    assert row.solved is None and row.held_out_accuracy is not None
    assert "no state_dict" in row.note


def test_a_stop_keeps_the_runs_that_had_ended():
    results = workbench.run_suite(
        "q",
        "A",
        3,
        EXAMPLE,
        workers=0,
        progress=Progress(lambda p: p.done == 2 and p.cancel()),
        episodes=2,
    )
    assert not results.complete and results.rows[0].runs == 2
    assert "stopped" in results.warnings()[0]


def test_the_command_prints_json_writes_csv_and_outlives_a_faulty_agent(tmp_path):
    path, table = tmp_path / "faulty.py", tmp_path / "table.csv"
    path.write_text(TEMPLATE.replace("0.95 * ahead", "ahead / 0"))
    options = "--model", EXAMPLE, "--seeds", 1, "--episodes", 3, "--json", "-o", table
    assert "--trust" in call("--agent", f"q,{path}", *options).stderr
    found = json.loads(call("--agent", f"q,{path}", "--trust", *options).stdout)
    assert [row["agent"] for row in found["rows"]] == ["q", str(path)]
    assert "Line 23 of the agent: ZeroDivisionError" in found["warnings"][0]
    assert len(Path(table).read_text("utf-8-sig").splitlines()) == 3


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--agent", "sarsaa"], 2, "Did you mean sarsa?"),
        (["--level", "D"], 2, "Choose A, B or C"),
        (["--level", ","], 2, "at least one"),
        (["--set", "seeds=3"], 2, "no such setting"),
        (["--model", "addd"], 1, "Did you mean add?"),
        (["--model", "tiger"], 1, "POMDP"),
        (["--agent", "missing.py"], 1, "missing.py"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(words, status, said):
    result = call(*words)
    assert (result.exit_code, result.stdout) == (status, "") and said in result.stderr
