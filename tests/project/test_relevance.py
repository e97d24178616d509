"""A keyword or a --set that would change nothing is refused."""

import subprocess
import sys

import pytest

import workbench
from workbench import envs
from workbench.errors import SettingError

LEXICAL, FAN = "lexical-decision", "fan-effect"


def sweep(name, **changes):
    return workbench.sweep(name, changes.pop("vary", {":lf": [0.1, 0.2]}), workers=0, **changes)


def suite(name, **changes):
    return workbench.run_suite("q", models=[name], workers=0, **changes)


@pytest.mark.parametrize(
    ("call", "name", "changes", "reason"),
    [
        (workbench.simulate, LEXICAL, {"alpha": 0.9}, "only on training.*write :alpha"),
        (workbench.simulate, FAN, {"alpha": 0.9}, "only on training.*write :alpha"),
        (workbench.simulate, FAN, {"episodes": 9}, "no effect on a simulation"),
        (workbench.simulate, FAN, {"evaluations": 10}, "only on a fit"),
        (workbench.simulate, FAN, {":alpha": 0.9}, "Add :ul t"),
        (workbench.fit, FAN, {"rule_penalty": 1}, "no effect on a fit"),
        (workbench.train, LEXICAL, {"participants": 5}, "only on a simulation"),
        (workbench.train, LEXICAL, {"agents.sarsa.alpha": 0.5}, "The agent is q"),
        (workbench.train, LEXICAL, {"task": "1-stim", "2-stim.timeout": 1}, "The task is 1-stim"),
        (workbench.train, "tiger", {"rule_penalty": 1}, "no effect on a POMDP"),
        (workbench.run_model, LEXICAL, {"withheld": ["goal.state"]}, "no effect on a plain run"),
        (workbench.debug, FAN, {"time_limit": 1}, "no effect on a plain run"),
        (sweep, FAN, {"episodes": 9}, "no effect on a simulation"),
        (sweep, FAN, {":lf": 0.3}, "also varied"),
        (sweep, FAN, {"vary": {"rule_penalty": [0, 1]}}, "no effect on a simulation"),
        (suite, "count", {"participants": 5}, "no effect on training"),
        (envs.make, "count", {"episodes": 9}, "no effect on an environment"),
    ],
)
def test_a_keyword_that_changes_nothing_is_refused(call, name, changes, reason):
    with pytest.raises(SettingError, match=reason):
        call(name, **changes)


def test_a_parameter_counts_once_its_switch_is_on():
    assert workbench.run_model(FAN, 1, ul=True, **{":alpha": 0.9})


def test_a_choice_that_a_table_has_no_use_for_is_refused(tmp_path):
    (path := tmp_path / "words.csv").write_text("word,key\ndog,j\n")
    project = workbench.open_project(LEXICAL)
    with pytest.raises(SettingError, match="no sheets"):
        workbench.read_table(path, sheet="A")
    with pytest.raises(SettingError, match="No column holds time-outs"):
        workbench.import_trials(project, path, unit="ms")
    with pytest.raises(SettingError, match="No column holds frequencies"):
        workbench.import_lexicon(project, path, scale="zipf")


def test_the_terminal_calls_it_a_wrong_call():
    command = [sys.executable, "-m", "workbench", "simulate", LEXICAL, "--set", "alpha=0.9"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "alpha: It has no effect on a simulation" in done.stderr
