"""POMDPs as tasks: the environment, project files, and the commands."""

import json
from statistics import fmean

import pytest
from gymnasium.utils.env_checker import check_env
from typer.testing import CliRunner

import workbench
from workbench import Training, open_project
from workbench.cli import app
from workbench.learning.evaluation import play
from workbench.studies import shuttle_study

SHUTTLE, TIGER = open_project("shuttle"), open_project("tiger")
LOCK = "012100012100"


def call(*arguments, typed=None):
    return CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)


@pytest.fixture
def plain(tmp_path):
    path = tmp_path / "doors.POMDP"
    path.write_text(TIGER.task.pomdp)
    return path


def test_it_is_a_gymnasium_environment():
    check_env(SHUTTLE.environment(), skip_render_check=True)


def test_sampled_returns_agree_with_the_solver():
    env = SHUTTLE.environment()
    returns = [play(env, env.advice, seed).total_reward for seed in range(300)]
    assert fmean(returns) == pytest.approx(7.974, abs=0.06)


def test_the_step_cap_truncates():
    env = TIGER.changed(step_cap=2).environment()
    env.reset(seed=1)
    assert [env.step(0)[1:4] for _ in range(2)] == [(-1, False, False), (-1, False, True)]


@pytest.mark.parametrize(
    "agent", ["q", "sarsa", "expected-sarsa", "planner", "dqn", "double-dqn", "actor-critic"]
)
def test_agents_without_memory_run_and_cannot_beat_listening_once(agent):
    if agent in ("dqn", "double-dqn", "actor-critic"):
        pytest.importorskip("torch")
    summary = workbench.train(TIGER, store=False, agent=agent, episodes=20).summary
    assert -50 < summary.greedy.total_reward <= -7.175 + 1e-9
    assert (summary.queries, summary.audit, summary.learned_at) == (0, None, None)


def test_a_snapshot_shows_the_observation_and_the_hidden_state():
    training = Training(SHUTTLE.changed(fixed_rate=1))
    training.step(), training.step()
    snapshot = training.snapshot()
    rows = {buffer.name: dict(buffer.slots) for buffer in snapshot.buffers}
    assert (snapshot.screen[0][0], snapshot.choice) == ("nothing", "forward")
    assert rows["hidden"] == {"state": "back-to-home"}
    assert rows["last step"] == {"action": "forward", "reward": "0"}


def test_train_reports_expected_returns_and_queries():
    (run,) = json.loads(call("train", "shuttle", "--episodes", 20, "--json").stdout)["runs"]
    assert run["reference"]["return"] == pytest.approx(7.9742, abs=1e-4)
    assert run["reference"]["episodes"] > 100 and run["reference"]["accuracy"] == 1
    assert run["queries"] > 0 and run["audit"] is None
    assert "no errors" in call("check", run["file"]).stderr


@pytest.mark.parametrize("is_given_up", [False, True])
def test_a_run_is_not_solved_against_a_poor_bound(is_given_up, tmp_path, monkeypatch):
    """Random actions never open this lock, so doing nothing once looked optimal."""
    if is_given_up:
        monkeypatch.setattr("workbench.tasks.pomdp.solver._GAP_WORK", 0)
    steps = (f"T: {key} : {n} : 0 0\nT: {key} : {n} : {n + 1} 1\n" for n, key in enumerate(LOCK))
    rows = "".join([*steps, *(f"O: * : {n} : {n} 1\n" for n in range(13))])
    (path := tmp_path / "lock.POMDP").write_text(
        f"# {is_given_up}\ndiscount: 0.95 values: reward states: 13 actions: 3\n"
        f"observations: 13 start include: 0\nT: * : * : 0 1\n{rows}R: 0 : 11 : * : * 100"
    )
    arguments = "train", path, "--agent", "q", "--episodes", 12
    (run,) = json.loads(call(*arguments, "--json").stdout)["runs"]
    low, high = run["reference"]["return"], run["reference"]["upper_bound"]
    assert run["learned_at"] is None
    if is_given_up:
        assert low < 116 < 117 < high and "have not met" in run["warnings"][0]
        assert "(undecided)" in call(*arguments).stdout
    else:
        assert (low, high) == pytest.approx((116.879, 116.879), abs=1e-3) and not run["warnings"]


def test_a_plain_file_opens_wherever_a_project_does(plain, tmp_path):
    assert call("check", plain).exit_code == 0
    assert call("train", plain, "--episodes", 2, "--set", "end_actions=open-left").exit_code == 0
    call("new", tmp_path / "mine.actrproj", "--from", plain)
    assert open_project(tmp_path / "mine.actrproj") == open_project(plain)


def test_faults_have_the_lines_of_the_file_that_holds_them(plain, tmp_path):
    project = workbench.save_project(TIGER, tmp_path / "mine.actrproj").path
    for path, old, new in (
        (plain, "T: * identity", "T: * identical"),
        (project, '"open-left", ', '"open-lift", '),
        (project, "T: * identity", "T: * identical"),
    ):
        path.write_text(text := path.read_text().replace(old, new))
        line = text[: text.index(new)].count("\n") + 1
        for command in ("check", "train"):
            result = call(command, path)
            assert result.exit_code == 1 and f"{path}:{line}:" in result.output


def test_a_discount_of_one_is_read_but_not_trained(plain):
    plain.write_text(TIGER.task.pomdp.replace("0.95", "1"))
    assert "warning" in (checked := call("check", plain)).stdout and checked.exit_code == 0
    assert "below 1" in (trained := call("train", plain)).stderr and trained.exit_code == 1


def test_what_needs_productions_says_so():
    call("train", "shuttle", "--episodes", 1)
    for command in ("run", "induce", "audit", "train --agent utility"):
        result = call(*command.split(), "shuttle")
        assert result.exit_code == 1 and "POMDP" in result.stderr, command


def test_the_terminal_asks_until_its_input_ends():
    options = "--episodes", 3, "--set", "oracle=user", "--set", "fixed_rate=1", "--json"
    result = call("train", "shuttle", *options, typed="forward\n9\n2\n-\nTURN\n")
    assert json.loads(result.stdout)["runs"][0]["queries"] == 3
    assert "[2] forward" in result.stderr and "from 1 to 3" in result.stderr
    assert "back-to-home" not in result.stderr  # The hidden state.


def test_the_study_writes_both_figures(tmp_path):
    study = shuttle_study.run_study(tmp_path, seeds=1, episodes=3)
    assert {path.name for path in study.files} >= {"figure-1-random.png", "figure-2-oracle.png"}
    assert all(path.stat().st_size for path in study.files)
