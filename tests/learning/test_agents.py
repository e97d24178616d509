import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from math import inf

import numpy as np
import pytest

import workbench
from workbench.learning.agents import AGENTS
from workbench.learning.agents.exploration import expected_value
from workbench.learning.evaluation import is_solved
from workbench.project.schema import ProjectSettings
from workbench.training.runs.file import save_run

# Without its condition, `stop` can fire too early, which leads nowhere.
ERRAND = """(define-model errand (chunk-type job step has) (define-chunks start away home bread)
(goal-focus (step start))
(p stop =goal> step away ==> =goal> step home)
(p buy =goal> step start ==> =goal> step away has bread))"""
TINY = {
    "model": ERRAND,
    "learning": {"withheld": ["stop: goal.step"], "observe": ["goal.step"], "step_cap": 6},
    "rewards": {"goal_condition": "goal.step = home and goal.has = bread"},
}
# These are set for long runs.
QUICKER = {"q": {"alpha": 0.1}, "double-dqn": {"update_every": 4, "replay_size": 300}}
NEURAL = ["dqn", "double-dqn"]

every_agent = pytest.mark.parametrize("agent", AGENTS)
both_ways = pytest.mark.parametrize("masking", [False, True], ids=["unmasked", "masked"])


def errand(agent, **changes):
    project = workbench.Project(ProjectSettings.model_validate(TINY))
    return project.changed(QUICKER.get(agent, {}) | changes, agent=agent)


def lexical(agent, **changes):
    changes = QUICKER.get(agent, {}) | {"task": "2-stim", "episodes": 30} | changes
    return workbench.open_project("lexical-decision").changed(changes, agent=agent)


def trained(project_or_training, episodes=inf):
    training = project_or_training
    if isinstance(training, workbench.Project):
        training = workbench.Training(training)
    while not training.done and training.episode < episodes:
        training.step()
    return training


def assert_same(one, other):
    np.testing.assert_equal(one.agent_state, other.agent_state)
    np.testing.assert_equal(one.curves, other.curves)
    np.testing.assert_equal(one.evaluations, other.evaluations)


@every_agent
@both_ways
def test_it_learns_a_tiny_problem(agent, masking):
    training = trained(errand(agent, masking=masking, episodes=200))
    assert training.greedy.rules == ("buy", "stop")
    assert is_solved(training.greedy, training.reference)


@every_agent
@both_ways
@pytest.mark.parametrize("stop_at", [0, 20])
def test_a_resumed_run_equals_an_unbroken_one(agent, masking, stop_at, tmp_path):
    stop_at = min(stop_at, 1) if agent == "search" else stop_at  # It ends early.
    project = lexical(agent, masking=masking)
    stored = save_run(trained(project, stop_at).result(), tmp_path / "run")
    resumed = trained(workbench.Training.resume(workbench.load_run(stored.path)))
    assert_same(resumed.result(), trained(project).result())


@every_agent
def test_asking_for_values_changes_nothing(agent):
    project = lexical(agent, episodes=6)
    training, env = workbench.Training(project), project.environment()
    start, _ = env.reset(seed=5)
    while not training.done:
        training.step()
        training.agent.values([start, *training.agent.states()])
        training.agent.policy(env)(start)
    assert_same(training.result(), trained(project).result())


@every_agent
def test_the_seed_matters(agent):
    one, other = (trained(errand(agent, seed=s, episodes=30)).result() for s in (1, 2))
    with pytest.raises(AssertionError):
        assert_same(one, other)


@every_agent
def test_a_masked_agent_keeps_to_what_is_offered(agent):
    training = workbench.Training(lexical(agent, masking=True))
    env, learner = training.env, training.agent
    for _ in range(10):
        assert all(env.action_masks()[action] for action in learner.learn_episode(env, 0))
    states = learner.states()
    for state, row in zip(states, learner.values(states), strict=True):
        assert set(np.flatnonzero(row > -inf)) <= set(env.interface.offered(state))


@pytest.mark.parametrize("agent", [name for name in AGENTS if name not in ("planner", "custom")])
@both_ways
def test_values_carry_over_by_their_words(agent, masking):
    earlier = trained(lexical(agent, masking=masking)).agent
    later = workbench.Training(lexical(agent, masking=masking, task="4-stim", seed=9)).agent
    assert later.interface.sizes != earlier.interface.sizes
    later.carry_over(earlier)
    states = earlier.states()
    same_states = [later.interface.translate(state, earlier.interface) for state in states]
    assert same_states != states or agent == "utility"  # Which never gets past the first word.
    np.testing.assert_allclose(later.values(same_states), earlier.values(states), atol=1e-5)


def test_the_expected_value_leaves_out_what_is_not_offered():
    assert expected_value([1.0, -inf, 3.0], 0.5) == pytest.approx(0.5 * 2 + 0.5 * 3)


@pytest.mark.parametrize("agent", NEURAL)
def test_a_network_shows_every_state_with_those_met_first(agent):
    training = trained(lexical(agent, episodes=2))
    states, met = training.agent.states(), list(training.agent.met)
    assert len(set(states)) == len(states) == np.prod(training.env.interface.sizes)
    assert states[: len(met)] == met


def test_a_huge_product_of_values_is_cut_short():
    observe = [f"goal.state = {number}" for number in range(40)]
    assert len(trained(lexical("dqn", observe=observe, episodes=1)).agent.states()) == 5000


@pytest.mark.parametrize("agent", NEURAL)
def test_a_diverging_network_stops_with_a_message(agent):
    training = workbench.Training(lexical(agent, alpha=1, gamma=0.5, hidden=2048))
    with pytest.raises(workbench.WorkbenchError, match=r"diverged.*Lower the learning rate, alpha"):
        trained(training)
    assert training.result().summary.status == "failed"


@pytest.mark.parametrize("agent", NEURAL)
def test_a_network_trains_alike_in_any_thread(agent):
    training = trained(lexical(agent), 5)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(trained, training).result()
    assert_same(training.result(), trained(lexical(agent)).result())


@pytest.mark.parametrize("agent", NEURAL)
def test_a_network_leaves_arithmetic_and_global_seeds_alone(agent):
    torch = pytest.importorskip("torch")

    before = torch.get_rng_state()
    training = workbench.Training(lexical(agent, episodes=1))
    while not training.done:
        training.step()
        assert (sys.float_info.min / 4).hex() != "0x0.0p+0"
    assert torch.equal(torch.get_rng_state(), before)


def test_only_neural_agents_need_torch():
    script = """import sys, workbench
sys.modules["torch"] = None
workbench.train("lexical-decision", agent="sarsa", episodes=2, store=False)
try:
    workbench.train("lexical-decision", agent="dqn", store=False)
except workbench.WorkbenchError as error:
    print(error)"""
    said = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "python start.py" in said.stdout
    assert "pip install torch --index-url https://download.pytorch.org/whl/cpu" in said.stdout


def test_utility_learning_follows_actrs_equation():
    project = errand("utility", withheld=[], episodes=1, alpha=0.5, rule_penalty=0.15)
    earned = 1 - 2 * 0.15 - 0.1 * 0.1
    stop, buy = trained(project).agent.utilities
    assert (stop, buy) == pytest.approx((0.5 * (earned - 0.05), 0.5 * (earned - 0.1)))


def test_utility_learning_changes_neither_the_reference_nor_the_timing():
    symbolic = {":esc": False, "withheld": []}
    plain = workbench.Training(lexical("q", **symbolic))
    training = trained(lexical("utility", episodes=3, **symbolic))
    assert training.greedy[:6] == training.reference[:6]
    assert training.reference[:4] == pytest.approx(plain.reference[:4])
    assert not training.project.environment(reference=True).simulation.program.params.ul


def test_utility_learning_is_evaluated_without_noise():
    run = trained(errand("utility", noise=50, alpha=0.02, episodes=200)).result()
    assert run.curves["accuracy"][-50:].mean() < 0.8
    assert run.evaluations["solved"][-50:].all()
