"""A user's own agent. `test_agents.py` also tries its template, as it does every agent."""

import json
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import workbench
from workbench.cli import app
from workbench.jobs import Progress
from workbench.learning.agents.custom import instance
from workbench.learning.agents.custom.packing import pack, unpack
from workbench.learning.agents.custom.source import TEMPLATE
from workbench.tasks.python.user_code import UntrustedError

GRU = (Path(__file__).parents[2] / "docs" / "examples" / "gru_agent.py").read_text(encoding="utf-8")
STATELESS = TEMPLATE.partition("    def state_dict")[0]


def project(code, name="lexical-decision", **changes):
    changes = {"agent": "custom", "code": code, "episodes": 12} | changes
    return workbench.open_project(name).changed(changes)


def trained(code, **changes):
    return workbench.train(project(code, **changes), store=False, trust=True)


def call(*words):
    return CliRunner().invoke(app, list(map(str, words)))


def test_nothing_runs_it_without_consent(tmp_path):
    mark = tmp_path / "ran"
    code = f"open({str(mark)!r}, 'w').close()\n{TEMPLATE}"
    saved = workbench.save_project(project(code), tmp_path / "own.actrproj")
    training = workbench.Training(saved.trusting())
    training.step()
    run = workbench.finish(training, Progress(Progress.cancel))
    mark.unlink()
    for words in ("check", "run", "runs"):
        assert call(words, saved.path).exit_code == 0
    assert call("check", run.path).exit_code == 0
    assert call("report", run.path, "-o", tmp_path / "report.html").exit_code == 0
    for words in ("train", "resume", "induce"):
        assert "--trust" in call(words, saved.path).stderr, words
    with pytest.raises(UntrustedError, match="agent"):
        workbench.Training(saved.trusting().changed(code=f"{code}\n"))
    assert not mark.exists()
    assert call("resume", saved.path, "--trust").exit_code == 0 and mark.exists()


def test_a_file_is_trained_stored_and_induced(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(f"print('hello')\n{TEMPLATE}")
    words = "--agent", path, "--task", "2-stim", "--episodes", 200, "--trust", "--json"
    (found,) = json.loads(call("train", "lexical-decision", *words).stdout)["runs"]
    assert found["agent"] == "custom" and found["learned_at"] and found["audit"]
    path.unlink()
    assert workbench.induce(workbench.load_run(found["file"]).trusting()).verified


@pytest.mark.parametrize("code", [TEMPLATE, STATELESS], ids=["stored", "not stored"])
def test_greedy_tests_cannot_disturb_training(code):
    meddling = code.replace(
        "        if not greedy and",
        "        if greedy and self.testing:\n"
        "            self.random.random()\n"
        "            self.q.clear()\n"
        "        if not greedy and",
    ).replace("        ahead = ", "        self.testing = False\n        ahead = ")
    meddling = meddling.replace(
        "        target = ", "        self.testing = True\n        target = "
    )
    meddling = meddling.replace("class Agent:", "class Agent:\n    testing = True\n")
    np.testing.assert_equal(trained(meddling).curves, trained(code).curves)


def test_without_a_state_dict_it_trains_and_says_what_is_lost():
    (warning,) = workbench.check_project(project(STATELESS))
    run = trained(STATELESS, episodes=100)
    assert run.summary.learned_at and run.summary.audit is None
    assert warning.severity == "warning" and "no state_dict" in warning.message
    with pytest.raises(workbench.WorkbenchError, match="Add both"):
        workbench.induce(run)


def test_without_values_it_has_no_table_but_is_still_audited():
    run = trained(TEMPLATE.replace("values", "row_of"), episodes=100)
    assert not run.table.states and run.summary.audit
    assert workbench.induce(run).verified


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("import random", "import randum", "Line 1 of the agent: ModuleNotFoundError"),
        ("class Agent:", "class Agent", "Line 4 of the agent: This is not valid Python"),
        ("class Agent:", "class Mine:", "no class called Agent"),
        (", seed):", "):", r"Agent\(observation_space, action_space, seed\) failed: TypeError"),
        ("def learn", "def study", r"no method learn. Add def learn\(self, observation"),
        ("mask, greedy):", "mask):", r"act\(self, observation, mask, greedy\) failed"),
        ("return max(", "return 0.5 or max(", "Line 15 of the agent: act returned 0.5.*0 to 4"),
        ("return max(", "return -1 or max(", "act returned -1"),
        ("0.95 * ahead", "ahed", "Line 23 of the agent: NameError"),
        ("0.95 * ahead", "exit()", "Line 23 of the agent: SystemExit"),
        ("0.95 * ahead", "float('nan')", "values returned.*diverged"),
        ("* self.actions", "* 9", "values returned.*5 numbers"),
        ('"q": self.q', '"q": self.random', "returned a Random, which cannot be stored"),
        ('state["q"]', 'state["Q"]', "Line 31 of the agent: KeyError"),
    ],
)
def test_a_fault_is_told_with_its_line_and_cause(old, new, said):
    assert old in TEMPLATE
    with pytest.raises(workbench.WorkbenchError, match=said):
        workbench.train(project(TEMPLATE.replace(old, new)), trust=True)


def test_an_endless_loop_is_ended(monkeypatch):
    monkeypatch.setattr(instance, "LONGEST_CALL_S", 0.05)
    with pytest.raises(workbench.WorkbenchError, match="Line 2 of the agent: This loop"):
        trained(f"\nwhile True: pass\n{TEMPLATE}")


def test_it_is_carried_over_only_where_codes_keep_their_meaning():
    stages = {"curriculum": "1-stim", "tasks.1-stim.episodes": 5, "task": "4-stim"}
    with pytest.raises(workbench.WorkbenchError, match="cannot be carried over"):
        trained(TEMPLATE, **stages)
    first = workbench.Training(project("", observe=["goal.state"], **stages))
    workbench.finish(first, store=False)
    states = first.agent.states()
    np.testing.assert_equal(first.next_stage().agent.values(states), first.agent.values(states))


def test_on_a_pomdp_it_must_have_no_memory():
    assert trained(TEMPLATE, name="tiger").summary.status == "finished"
    with pytest.raises(workbench.WorkbenchError, match="Remove begin_episode"):
        trained(f"{TEMPLATE}\n    def begin_episode(self): pass", name="tiger")


def test_a_state_comes_back_as_it_was():
    state = {
        (1, 2): [None, "a", 2**100, -np.inf, {3}],
        0: deque([(np.float32(0.1), np.arange(6).reshape(2, 3).T)], maxlen=4),
    }
    back = unpack(pack(state))
    assert repr(back) == repr(state)


def test_the_manuals_recurrent_agent_learns_and_resumes_exactly(tmp_path):
    pytest.importorskip("torch")
    own = project(GRU, episodes=60).trusting()
    training = workbench.Training(own)
    while training.episode < 25:
        training.step()
    stopped = workbench.save_run(training.result(), tmp_path / "stopped.actrrun")
    resumed, whole = workbench.resume(stopped.path, trust=True), workbench.train(own, store=False)
    np.testing.assert_equal(resumed.curves, whole.curves)
    np.testing.assert_equal(resumed.agent_state, whole.agent_state)
    assert whole.summary.greedy.accuracy == 1


def test_it_takes_part_in_an_experiment_only_with_consent(tmp_path):
    path = workbench.save_run(trained(TEMPLATE), tmp_path / "own.actrrun").path
    options = {"run": path, "participants": 1, "workers": 0}
    with pytest.raises(UntrustedError, match="agent"):
        workbench.simulate("lexical-decision", **options)
    assert workbench.simulate("lexical-decision", trust=True, **options).rows
