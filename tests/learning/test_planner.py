import numpy as np
import pytest

import workbench
from workbench.learning.agents.planner import Planner, PlannerSettings
from workbench.learning.evaluation import is_perfect, is_solved, play
from workbench.learning.interface import Dimension, Interface
from workbench.training.evaluator import held_out_accuracy
from workbench.training.runs.file import save_run


class Corridor:
    """Going on costs a little, and only the far end pays. Leaving is free."""

    def __init__(self, length):
        self.length = length
        self.interface = Interface((Dimension("place", range(length + 1)),), ("leave", "go on"))

    def reset(self):
        self.place = 0
        return (0,), {}

    def step(self, action):
        self.place += action
        arrived = self.place == self.length
        return (self.place,), 5.0 * arrived - 0.01 * action, arrived or not action, False, {}


def practised(env, episodes, **settings):
    agent = Planner(env.interface, PlannerSettings(**settings), seed=1)
    for _ in range(episodes):
        list(agent.learn_episode(env, 0.0))
    return agent


def project(example, **changes):
    return workbench.open_project(example).changed(changes, agent="planner")


def trained(training, episodes=None):
    while not training.done and training.episode != episodes:
        training.step()
    return training


def test_it_finds_a_reward_that_random_choices_would_never_reach():
    agent = practised(Corridor(30), 150)
    assert agent.values([(place,) for place in range(30)]).argmax(axis=1).all()


def test_its_values_are_the_discounted_returns():
    values = practised(Corridor(2), 20, gamma=0.9).values([(0,), (1,)])
    np.testing.assert_allclose(values, [[0, -0.01 + 0.9 * 4.99], [0, 4.99]], atol=1e-4)


def test_a_step_cap_is_not_an_ending():
    class Treadmill(Corridor):
        def step(self, action):
            return (0,), 1.0, False, True, {}

    assert practised(Treadmill(1), 10, gamma=0.5).values([(0,)]).max() == pytest.approx(2, 1e-3)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_it_is_perfect_on_four_stimuli_within_fifty_episodes(seed):
    chosen = project("lexical-decision", task="4-stim", episodes=60, seed=seed)
    summary = workbench.train(chosen, store=False).summary
    assert summary.learned_at <= 50
    assert is_perfect(summary.greedy, summary.reference)
    assert summary.audit.spurious_on_path == 0


def test_it_learns_four_stimuli_without_masking():
    chosen = project("lexical-decision", task="4-stim", masking=False, episodes=120)
    training = trained(workbench.Training(chosen))
    assert is_solved(training.greedy, training.reference)


def test_it_learns_sixteen_stimuli():
    training = trained(workbench.Training(project("word-lists", task="16-stim", episodes=30)))
    assert is_perfect(training.greedy, training.reference)


@pytest.mark.parametrize(
    ("example", "task", "episodes"),
    [("word-lists", "fresh-words", 40), ("parser", "transitive", 800)],
)
def test_it_is_right_on_trials_that_it_never_met(example, task, episodes):
    training = workbench.Training(project(example, task=task, episodes=episodes))
    assert held_out_accuracy(training.project, training.agent) == 0
    assert held_out_accuracy(training.project, trained(training).agent) >= 0.95


def test_it_resumes_exactly_with_draws_to_make_and_plans_unfinished(tmp_path):
    chosen = project("parser", task="transitive", episodes=50, planning=3, step_cap=60)
    stored = save_run(trained(workbench.Training(chosen), 30).result(), tmp_path / "run")
    assert stored.agent_state["urgency"].any()
    resumed = trained(workbench.Training.resume(workbench.load_run(stored.path))).result()
    unbroken = trained(workbench.Training(chosen)).result()
    np.testing.assert_equal(resumed.agent_state, unbroken.agent_state)
    np.testing.assert_equal(resumed.curves, unbroken.curves)


def test_what_it_carries_over_works_at_once():
    earlier = trained(workbench.Training(project("word-lists", episodes=40)))
    later = workbench.Training(project("word-lists", task="16-stim"))
    later.agent.carry_over(earlier.agent)
    assert play(later.env, later.agent.policy(later.env), 1).accuracy == 1


def test_what_it_carries_over_gives_way_to_new_experience():
    earlier = trained(workbench.Training(project("lexical-decision", task="1-stim", episodes=300)))
    later = workbench.Training(project("lexical-decision", task="4-stim", episodes=40))
    later.agent.carry_over(earlier.agent)
    assert is_perfect(trained(later).greedy, later.reference)
