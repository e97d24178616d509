"""Replaying a simulated participant by its number in the trial table."""

import json

import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.errors import SettingError
from workbench.project.file import parse_project
from workbench.project.plain_run import TASK_OVER
from workbench.tasks.seeds import LARGEST_SEED, reported_seed

TEXT = """format = 3
model = '''(define-model guesser
(sgp :esc t :egs 1 :seed (9 0) :trace-detail high)
(attend-visual-coordinates 160 106)
(p left =visual> ?manual> state free ==> +manual> cmd press-key key "f")
(p right =visual> ?manual> state free ==> +manual> cmd press-key key "j"))'''
[learning]
observe = ["visual.value"]
[tasks.t]
advance = "any-key"
gap = 4.0
draw = 20
replace = true
trials = [{ text = "a", key = "f" }, { text = "b", key = "j" }]
"""
PROJECT = parse_project(TEXT, "guesser.actrproj")


def call(*arguments, status=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def keys_in_table(results, number):
    rows = [dict(zip(results.columns, row, strict=True)) for row in results.rows]
    own = [row for row in rows if row["participant"] == number]
    return [(round(row["onset"] + row["rt"], 3), row["key"]) for row in own]


def keys_in_trace(lines):
    words = [str(line).split() for line in lines if "output-key" in str(line)]
    return [(float(each[0]), each[-1]) for each in words]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "guesser.actrproj").write_text(TEXT, encoding="utf-8")
    return path


@pytest.mark.parametrize("seed", [{}, {"seed": 5}])
def test_a_participant_is_replayed_to_the_end_of_its_task(seed):
    results = workbench.simulate(PROJECT, participants=3, workers=0, **seed)
    expected = keys_in_table(results, 3)
    assert expected != keys_in_table(results, 2) and expected[-1][0] > 60
    assert keys_in_trace(workbench.run_model(PROJECT, participant=3, **seed)) == expected
    assert (
        keys_in_trace(workbench.debug(PROJECT, participant=3, **seed).recording.lines()) == expected
    )


def test_the_terminal_takes_a_participants_number_or_its_own_seed(file):
    expected = keys_in_table(workbench.simulate(file, participants=2, seed=5, workers=0), 2)
    trace = call("run", file, "--participant", 2, "--seed", 5).stdout
    assert keys_in_trace(trace.splitlines()) == expected
    assert call("run", file, "--seed", reported_seed(5, 2), "--time", 999).stdout == trace
    why = "why", file, "--participant", 2, "--seed", 5, "--json", "--at", expected[17][0]
    assert json.loads(call(*why).stdout)["seconds"] == expected[17][0]


def test_seeds_and_numbers_out_of_range_are_refused(file):
    call("run", file, "--seed", LARGEST_SEED, "--quiet")
    call("run", file, "--seed", LARGEST_SEED + 1, status=2)
    call("run", file, "--participant", 0, status=2)
    call("why", file, "--participant", 1, "--seed", 2**40, status=2)
    call("why", file, "--participant", 1, "--episode", 1, status=2)
    call("why", file, "--run", "latest", status=2)
    for wrong in {"participant": 0}, {"participant": 1.5}, {"seed": -1}:
        with pytest.raises(SettingError):
            workbench.run_model(PROJECT, **wrong)


def test_a_participant_who_never_stops_is_stopped_after_the_task():
    restless = PROJECT.changed(model=PROJECT.model[:-1] + "(p fidget ==> !eval! 1))", draw=2)
    debugger = workbench.debug(restless, participant=1)
    assert debugger.recording.reason == TASK_OVER
    assert debugger.recording.seconds(-1) <= 20
    assert not debugger.moment().stalled


def test_a_participant_whose_rules_an_agent_chose_is_replayed(file):
    run = workbench.train(file, agent="q", episodes=30)
    expected = keys_in_table(workbench.simulate(file, participants=2, run=run, workers=0), 2)
    debugger = workbench.debug(file, participant=2, run=run)
    assert keys_in_trace(debugger.recording.lines()) == expected
    assert expected != keys_in_trace(workbench.run_model(file, participant=2))
    why = "why", file, "--participant", 2, "--run", "latest", "--json"
    assert json.loads(call(*why).stdout)["seconds"] == debugger.moment().snapshot.seconds


def test_a_simulation_names_a_participant_who_did_not_finish():
    stuck = PROJECT.changed(advance="correct-key", timeout=0, draw=1, gap=0.1)
    results = workbench.simulate(stuck, participants=10, workers=0)
    number = next(row[0] for row in results.rows if not row[results.columns.index("correct")])
    assert f"Debug participant {number} at" in results.warnings[0]
    assert results.stalls[0].participant == number
